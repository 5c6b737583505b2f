"""`mllab sweep`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from mllab.cli import sources
from mllab.data.writing import write_csv
from mllab.documents.saved import LAST, Saved, check_name, save
from mllab.documents.sweep import Sweep, varied
from mllab.export.request import Request, kind_of
from mllab.runs.recorder import Recording
from mllab.runs.tables import result_columns
from mllab.text import InputError, number, tr


def sweep(options: Namespace) -> int:
    if options.save:
        check_name(options.save)
    if options.out and options.out.suffix.lower() != ".csv" and kind_of(options.out, False) != "picture":
        raise InputError(tr("A sweep is written as .png, .svg, .pdf or .csv."))
    saved, warnings = sources.chosen_work(options)
    experiment = replace(saved.experiment, others=(), pane=0)
    vary = tuple(varied(experiment.about, *each) for each in options.vary)
    if vary or options.seeds is not None or options.importance:
        seeds = 1 if options.seeds is None else options.seeds
        experiment = experiment.with_sweep(Sweep(vary, seeds, options.score, options.cv, options.importance))
    elif experiment.sweep is None:
        raise InputError(tr("Say what to sweep, with --vary or --seeds."))
    recording, _ = sources.record(experiment, warnings, options.lang)
    if options.save:
        save(options.save, Saved(experiment, LAST))
    if options.out:
        _write(options, recording)
    if options.json:
        sources.print_json(recording.result())
    elif not options.out:
        _print(recording.result())
    return 0


def _write(options: Namespace, recording: Recording) -> None:
    if options.out.suffix.lower() == ".csv":
        write_csv(options.out, result_columns(recording))
        return
    from mllab.export import jobs
    from mllab.export.stills import Replay

    work = Saved(recording.experiment, len(recording) - 1)
    jobs.export(
        options.out, Request("picture", work, language=options.lang), Replay(work.experiment, work.viewpoint, recording)
    )


def _print(result: dict[str, Any]) -> None:
    def pairs(values: dict[str, Any]) -> list[str]:
        return [f"{name}={number(value, 6) if isinstance(value, float) else value}" for name, value in values.items()]

    for run in result.get("runs", ()):
        print(*pairs(run["parameters"]), f"seed={run['seed']}", run["ending"], *pairs(run["metrics"]), sep="  ")
    for name in result.keys() - {"runs"}:
        print(f"{name}:", *pairs(result[name]), sep="  ")
