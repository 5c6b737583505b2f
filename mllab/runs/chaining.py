"""A step's output as the next lesson's data."""

from dataclasses import replace
from typing import Any

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.data.edits import unused_name
from mllab.documents.experiment import Experiment
from mllab.lessonkit.job import Job
from mllab.runs.recordings import recording_of
from mllab.text import InputError, Words, tr


def output_of(experiment: Experiment, step: int) -> Dataset:
    recording = recording_of(experiment.base).finish(step)
    if not len(recording):
        raise InputError(recording.ending.message if recording.ending else "")
    job, result = recording.lesson.job, recording.result()
    for key, make in (
        ("transformed", _coordinates),
        ("vectors", _vectors),
        ("labels", _clusters),
        ("predictions", _predictions),
    ):
        if key in result:
            if not len(result[key]):
                raise InputError(tr("There is nothing to use yet. Go on to a later step."))
            what, data = make(job, result)
            source = experiment.data.name if experiment.uses_data else tr("the text")
            title = tr(
                "{what} from {lesson} on {source}",
                what=what,
                lesson=experiment.title,
                source=source,
            )
            return replace(data, name=title, guessed=())
    raise InputError(tr("This lesson makes nothing that could be another's data."))


def _numbers(values: Any) -> Any:
    found = np.array(values, float)
    return np.where(np.isinf(found), np.nan, found)


def _coordinates(job: Job, result: dict[str, Any]) -> tuple[Words, Dataset]:
    """They take the place of the columns that they were made from."""
    data, made = job.data, tuple(Column(name, _numbers(values)) for name, values in result["transformed"].items())
    kept = [
        i for i, column in enumerate(data.columns) if i not in job.columns and column.name not in result["transformed"]
    ]
    label, target, split = (
        len(made) + kept.index(i) if i in kept else None for i in (data.label, data.target, data.split)
    )
    names = [column.name for column in made]
    target = names.index(name) if (name := data.name_of(data.target)) in names else target
    columns = (*made, *(data.columns[i] for i in kept))
    return tr("Coordinates"), Dataset("", columns, tuple(range(len(made))), label, target=target, split=split)


def _vectors(job: Job, result: dict[str, Any]) -> tuple[Words, Dataset]:
    words, vectors = tuple(result["words"]), _numbers(result["vectors"])
    names = Column("word", np.arange(len(words), dtype=float), words, is_id=True)
    columns = (names, *(Column(f"v{i + 1}", x.copy()) for i, x in enumerate(vectors.T)))
    return tr("Word vectors"), Dataset("", columns, tuple(range(1, len(columns))))


def _with_label(data: Dataset, name: str, values: list[str | None], levels: list[str]) -> Dataset:
    codes = {level: i for i, level in enumerate(levels)}
    column = Column(unused_name(data, name), _numbers([codes.get(value or "") for value in values]), tuple(levels))
    if column.missing == len(data):
        raise InputError(tr("This step has no such output yet. Go to a later one."))
    return replace(data, columns=(*data.columns, column), label=len(data.columns))


def _clusters(job: Job, result: dict[str, Any]) -> tuple[Words, Dataset]:
    """Noise is left without a class."""
    found = [None if label is None or label < 0 else str(label + 1) for label in result["labels"]]
    return tr("Clusters"), _with_label(job.data, "cluster", found, sorted(set(filter(None, found)), key=int))


def _predictions(job: Job, result: dict[str, Any]) -> tuple[Words, Dataset]:
    data = job.data
    if job.takes != "values":
        return tr("Predictions"), _with_label(data, "prediction", result["predictions"], list(data.classes))
    target = data.columns[data.find(job.target_name)]
    residuals = Column(unused_name(data, "residual"), target.values - _numbers(result["predictions"]))
    features = (*dict.fromkeys(job.columns), len(data.columns))
    return tr("Residuals"), replace(
        data, columns=(*data.columns, residuals), features=features, target=len(data.columns)
    )
