"""What each command does. Qt is imported only by those that draw."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec

from mllab import catalogue
from mllab.cli import sources
from mllab.engine.endings import ENDINGS
from mllab.engine.saved import SUFFIX, save
from mllab.engine.tables import export_table
from mllab.text import InputError, number, say, tr


def _print_json(value: object) -> None:
    """NaN and infinity come out as null."""
    print(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode())


def window(options: Namespace) -> int:
    lesson = options.lesson and catalogue.entry(options.lesson).id
    if options.file and not options.file.suffix and not options.file.exists():
        raise InputError(
            tr(
                "“{name}” is neither a file nor one of: {names}.",
                name=str(options.file),
                names="list, info, run, export",
            )
        )
    from mllab.ui.app import launch

    return launch(options.file, lesson, options.lang)


def list_lessons(options: Namespace) -> int:
    lessons = [
        {
            "id": entry.id,
            "family": entry.family,
            "title": say(entry.title, options.lang),
            "parameters": [p.describe(options.lang) for p in entry.about().parameters.values()],
            "presets": [{"id": p.id, "title": say(p.title, options.lang)} for p in entry.about().presets],
        }
        for entry in catalogue.ENTRIES
    ]
    if options.json:
        _print_json(lessons)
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
        "label": None if data.label is None else data.columns[data.label].name,
        "warnings": [say(warning, options.lang) for warning in report.warnings],
        "features": [data.columns[i].name for i in data.features],
        **{name: getattr(report, name) for name in ("separator", "encoding", "sheet", "header", "decimal")},
    }
    for facts_of, column in zip(columns, data.columns, strict=True):
        facts_of.update(column.summary())
    if options.json:
        _print_json(facts)
        return 0
    for name, value in facts.items():
        if value is not None and name not in ("columns", "warnings"):
            print(f"{name:<11}{value!r}")
    for column_facts in columns:
        print("  " + "  ".join(f"{name}={value}" for name, value in column_facts.items()))
    for warning in facts["warnings"]:
        print(f"! {warning}")
    return 0


def run(options: Namespace) -> int:
    if options.save and options.save.suffix.lower() != SUFFIX:
        raise InputError(tr("The name of an experiment file must end in .mllab."))
    saved, warnings = sources.chosen_work(options)
    recording, ending = sources.record(saved.experiment, warnings, options.lang)
    if options.save:
        save(options.save, saved)
    steps = range(len(recording)) if options.trace else () if options.json else (-1,)
    trace = [
        {"phase": recording.states[i].phase, "caption": say(recording.explain(i).caption, options.lang)} for i in steps
    ]
    metrics = recording.measures[-1]
    if options.json:
        facts = {"lesson": saved.experiment.lesson, "ending": ending.name, "steps": len(recording)}
        _print_json({**facts, "metrics": metrics, "result": recording.result(), **({"trace": trace} if trace else {})})
        return 0
    for i, step in enumerate(trace, len(recording) - len(trace) + 1):
        print(f"{i:>4}  {step['caption']}")
    print(say(ENDINGS[ending.name], options.lang), say(ending.message, options.lang))
    print("\n".join(f"{name}: {number(value, 6)}" for name, value in metrics.items()))
    return 0


def export(options: Namespace) -> int:
    out, kind = options.out, options.out.suffix.lower()
    if kind not in (".png", ".csv"):
        raise InputError(tr("Export writes .png and .csv files, not “{name}”.", name=out.name))
    saved, warnings = sources.chosen_work(options)
    if kind == ".csv" and options.table == "data":
        export_table(out, "data", saved.experiment, 0)
        return 0
    recording, _ = sources.record(saved.experiment, warnings, options.lang)
    for step in _chosen_steps(options, min(saved.step, len(recording) - 1), len(recording)):
        path = out.with_stem(f"{out.stem}-{step + 1:0{len(str(len(recording)))}}") if options.steps else out
        if kind == ".csv":
            export_table(path, options.table, saved.experiment, step)
        else:
            from mllab.export.picture import export_picture

            export_picture(
                path, recording, replace(saved, step=step), options.size, options.theme, options.lang, options.window
            )
    return 0


def _chosen_steps(options: Namespace, usual: int, steps: int) -> range:
    def index(text: str) -> int:
        if text.lower() != "last" and not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= steps):
            raise InputError(tr("There is no step “{step}”: this run has steps 1 to {steps}.", step=text, steps=steps))
        return steps - 1 if text.lower() == "last" else int(text) - 1

    if options.steps is None:
        step = usual if options.step is None else index(options.step)
        return range(step, step + 1)
    first, colon, last = options.steps.partition(":")
    chosen = range(index(first or "1"), index(last or "last") + 1)
    if not colon or not chosen:
        raise InputError(tr("Write the steps as A:B, with A no greater than B."))
    return chosen


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "window": window,
    "list": list_lessons,
    "info": info,
    "run": run,
    "export": export,
}
