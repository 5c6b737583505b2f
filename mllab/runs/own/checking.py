"""`mllab check`: runs a starter file on the lesson's own inputs, its choices and some awkward data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from mllab.documents.program import Program
from mllab.lessonkit.parameters import Choice, Flag, Number
from mllab.runs.own.recordings import StarterRecording
from mllab.runs.own.standing_in import Ration
from mllab.text import InputError, Words, tr

MOST_ROWS, MOST_STEPS, MOST_PRESETS = 60, 60, 8
ENOUGH, PATIENCE = 12, 12  # calls of each function in one case; and steps that will do, once each has been called
RATION = Ration(30, 5000, 40)


@dataclass(frozen=True)
class Checked:
    cases: int  # that were tried, up to the one that went wrong
    case: Words = ""  # that one
    run: StarterRecording | None = None
    step: int | None = None  # from 1. An edge case has no steps


def check(program: Program, show: Callable[[str], None]) -> Checked:
    """`show` is given what the code prints in the case that goes wrong, or else in the first."""
    if program.task:
        raise InputError(tr("A new algorithm has no reference to be checked against. Use mllab run."))
    count, printed = 0, list[str]()
    for name, experiment in cases(program.lesson):
        run = StarterRecording(replace(experiment, program=program), program, RATION)
        while run.ending is None and (run.slip or not _has_enough(run)):
            run.advance()
        run.close()
        count += bool(run.stand_in and run.stand_in.calls)
        printed.append(run.printed)
        if run.ending and run.ending.name in ("differs", "error", "failed"):
            show(run.printed)
            return Checked(max(count, 1), name, run, 1 + (len(run) if run.wrong_at is None else run.wrong_at))
    if (run := _at_the_edges(program)).ending:
        show(run.printed)
        return Checked(count + 1, tr("an edge case from the description"), run)
    show(printed[0])
    return Checked(count + any(key.edges for key in run.keys))


def _at_the_edges(program: Program) -> StarterRecording:
    """Its ending, if it has one, says what went wrong."""
    run = StarterRecording(replace(Experiment.start(program.lesson), program=program), program, RATION)
    run.advance()  # which only loads the file
    for key in run.keys:
        for edge in key.edges:
            run.try_out(key, tuple(np.array(each) if isinstance(each, list) else each for each in edge))
    run.close()
    return run


def _has_enough(run: StarterRecording) -> bool:
    if run.stand_in is None or len(run) < 3:
        return False
    least = min(run.stand_in.calls[key] for key in run.keys)
    return len(run) >= MOST_STEPS or least >= ENOUGH or (least > 0 and len(run) >= PATIENCE)


def cases(lesson: str) -> Iterator[tuple[Words, Experiment]]:
    usual = Experiment.start(lesson)
    yield tr("the lesson as it opens"), _small(usual)
    for parameter in usual.about.own_parameters:
        options = parameter.options if isinstance(parameter, Choice) else (True, False)
        for value in options if isinstance(parameter, Choice | Flag) and parameter.name != "classifier" else ():
            if value != parameter.default:
                needed = {name: values[0] for name, values in parameter.when.items()}
                name = f"{parameter.name}={parameter.typed(value)}"
                yield name, _small(usual.with_values({**needed, parameter.name: value}))
    for preset in islice(sorted(usual.about.presets, key=lambda p: not (p.book or p.fails)), MOST_PRESETS):
        yield preset.title, _small(usual.with_preset(preset.id))
    if usual.uses_data:
        # On a grid, a radius of 1 puts points on the very rim.
        lengths = {p.name: 1 for p in usual.about.own_parameters if isinstance(p, Number) and p.length}
        yield from ((data.name, usual.with_data(data).with_values(lengths)) for data in _awkward())


def _small(experiment: Experiment) -> Experiment:
    many = experiment.uses_data and len(experiment.data) > MOST_ROWS
    return experiment.with_values({"sample": MOST_ROWS}) if many else experiment


def _awkward() -> Iterator[Dataset]:
    rng, classes = np.random.default_rng(0), np.arange(24) % 3
    cloud = rng.normal(size=(24, 3)) + 2 * np.eye(3)[classes]
    yield Dataset.of_points(tr("a grid, with ties and repeated points"), rng.integers(5, size=(24, 2)), classes % 2)
    yield Dataset.of_points(tr("three columns and three classes"), cloud, classes)
    yield Dataset.of_points(tr("a constant column"), cloud * (1, 1, 0) + (0, 0, 7), classes % 2)
    yield Dataset.of_points(tr("large negative numbers"), 300 * cloud[:, :2] - 2000, classes)
    yield Dataset.of_points(tr("only five points"), cloud[:5, :2], classes[:5] % 2)
