"""A run as tables: the data, the result for each row, and the measures of each step."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.data.edits import unused_name
from mllab.data.writing import write_csv
from mllab.documents.experiment import Experiment
from mllab.runs.recorder import Recording
from mllab.runs.recordings import recording_of
from mllab.text import InputError

TABLES = ("results", "steps", "data")
PER_ROW = {"labels": "cluster", "predictions": "prediction"}


def export_table(path: Path, table: str, experiment: Experiment, step: int) -> None:
    """The results are those of `step`; the steps are always the whole run's."""
    if table == "data":
        write_csv(path, experiment.data.columns)
        return
    recording = recording_of(experiment).finish(step if table == "results" else np.inf)
    if recording.ending and (recording.ending.name in ("unsuitable", "failed") or not len(recording)):
        raise InputError(recording.ending.message)
    write_csv(path, result_columns(recording) if table == "results" else _steps(recording))


def result_columns(recording: Recording) -> list[Column]:
    data, result = recording.experiment.data, recording.result()
    if recording.experiment.sweep and "runs" in result:
        return _runs(result["runs"])
    found = [_per_row(data, name, result[key]) for key, name in PER_ROW.items() if key in result]
    found += [_per_row(data, name, values) for name, values in result.get("transformed", {}).items()]
    if not found:
        return _answer(result)
    job = recording.lesson.job
    if len(job.train.rows) < len(data):
        parts = np.full(len(data), np.nan)
        parts[job.train.rows], parts[job.test.rows] = 0, 1
        found.append(Column(unused_name(data, "part"), parts, ("training", "test")))
    return [*data.columns, *found]


def _runs(runs: Sequence[Mapping[str, Any]]) -> list[Column]:
    """A sweep's, one on each row."""
    columns = [_column(name, [run["parameters"][name] for run in runs]) for name in runs[0]["parameters"]]
    columns += [_column(name, [run[name] for run in runs]) for name in ("seed", "ending")]
    for name in dict.fromkeys(name for run in runs for name in run["metrics"]):
        title = f"metrics.{name}" if name in runs[0]["parameters"] else name
        columns.append(_column(title, [run["metrics"].get(name) for run in runs]))
    return columns


def _answer(result: Mapping[str, Any]) -> list[Column]:
    """One answer, and not one for each row: a search's best point, or else every number with its name."""
    if "best" in result:
        x, y = result["best"]
        answer = {"x": x, "y": y, "value": result["value"], "evaluations": result["evaluations"]}
        return [_column(name, [value]) for name, value in answer.items()]
    names, values = zip(*_flattened("", result), strict=True)
    numbers = _column("value", [None if isinstance(v, str) else v for v in values])
    return [_column("name", names), numbers, _column("text", [v if isinstance(v, str) else None for v in values])]


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flattened(f"{name}.{key}" if name else key, item)
    elif isinstance(value, list | tuple | np.ndarray):
        for i, item in enumerate(value, 1):
            yield from _flattened(f"{name}[{i}]", item)
    else:
        yield name, value


def _per_row(data: Dataset, name: str, values: Sequence[Any]) -> Column:
    if name == "cluster":  # numbered from 1, as on screen
        values = [v if v is None or v < 0 else v + 1 for v in values]
    return _column(unused_name(data, name), values)


def _steps(recording: Recording) -> list[Column]:
    names = dict.fromkeys(name for measures in recording.measures for name in measures)
    return [
        _column("step", range(1, len(recording) + 1)),
        _column("phase", [str(state.phase) for state in recording.states]),
        *(_column(name, [measures.get(name) for measures in recording.measures]) for name in names),
    ]


def _column(name: str, values: Sequence[Any]) -> Column:
    levels = {level: i for i, level in enumerate(dict.fromkeys(v for v in values if isinstance(v, str)))}
    numbers = np.array([levels.get(v, v) for v in values], float)
    return Column(name, np.where(np.isinf(numbers), np.nan, numbers), tuple(levels) or None)
