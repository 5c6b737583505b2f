"""What each command does. Qt is imported only by those that draw."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

from mllab.cli import assignments, sources
from mllab.cli.exporting import export
from mllab.cli.own_code import check, starter
from mllab.cli.sweeping import sweep
from mllab.cli.worksheet import worksheet
from mllab.data.roles import guess_target, with_all_features
from mllab.documents.program import WITHOUT_CODE
from mllab.documents.saved import check_name, save
from mllab.lessonkit.decisions import Used
from mllab.lessonkit.endings import ENDINGS
from mllab.lessonkit.job import Job
from mllab.runs.trace import traced
from mllab.text import number, say


def list_lessons(options: Namespace) -> int:
    lessons = sources.lessons_described(options.lang)
    if options.json:
        sources.print_json(lessons)
    else:
        print("\n".join("{id:<16}{family:<17}{title}".format_map(lesson) for lesson in lessons))
    return 0


def info(options: Namespace) -> int:
    reading = sources.read(options.file, options)
    data, report = reading.data, reading.report
    columns = [{"name": c.name, "kind": c.kind, "missing": c.missing, "id": c.is_id} for c in data.columns]
    facts: dict[str, Any] = {
        "rows": len(data),
        "columns": columns,
        "label": data.name_of(data.label),
        "warnings": [say(warning, options.lang) for warning in report.warnings],
        "features": [data.columns[i].name for i in data.features],
        "target": data.name_of(guess_target(data)),
        "split": data.name_of(data.split),
        "kind": report.kind,
        "guessed": with_all_features(data).guessed,
        **{name: getattr(report, name) for name in ("separator", "encoding", "sheet", "header", "decimal")},
    }
    for facts_of, column in zip(columns, data.columns, strict=True):
        facts_of.update(column.summary())
    if options.json:
        sources.print_json(facts)
        return 0
    for name, value in facts.items():
        if value is not None and name not in ("columns", "warnings"):
            print(f"{name:<11}{value!r}")
    for column_facts in columns:
        print("  " + "  ".join(f"{name}={value}" for name, value in column_facts.items()))
    for warning in facts["warnings"]:
        print(f"! {warning}")
    return 0


def _used(job: Job) -> dict[str, Any]:
    used = job.used or Used((), None, 0)
    return {
        "features": list(map(job.data.name_of, used.features)),
        "label": job.data.name_of(used.label),
        "rows": used.rows,
    }


def run(options: Namespace) -> int:
    if options.save:
        check_name(options.save)
    saved, warnings = sources.chosen_work(options)
    warnings += [WITHOUT_CODE] if options.save and saved.experiment.program else []
    recording, ending = sources.record(saved.experiment, warnings, options.lang, options.json)
    status = sources.status_of(recording)
    if options.save:
        save(options.save, saved)
    steps = range(len(recording)) if options.trace else () if options.json else (-1,)
    trace = [traced(recording, i, options.lang) for i in steps]
    metrics = recording.measures[-1]
    if options.json:
        facts: dict[str, Any] = {"lesson": saved.experiment.lesson, "ending": ending.name, "steps": len(recording)}
        facts |= {
            "metrics": metrics,
            "result": None if status else recording.result(),
            "used": _used(recording.lesson.job),
        }
        sources.print_json(facts | ({"trace": trace} if trace else {}))
        return status
    for i, step in enumerate(trace, len(recording) - len(trace) + 1):
        print(f"{i:>4}  {step['caption']}")
    print(
        say(ENDINGS[ending.name], options.lang),
        say("" if status else ending.message or recording.verdict, options.lang),
    )
    print("\n".join(f"{name}: {number(value, 6)}" for name, value in metrics.items()))
    return status


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "list": list_lessons,
    "info": info,
    "run": run,
    "sweep": sweep,
    "export": export,
    "starter": starter,
    "check": check,
    "worksheet": worksheet,
    "assign": assignments.assign,
    "answer": assignments.answer,
    "grade": assignments.grade,
}
