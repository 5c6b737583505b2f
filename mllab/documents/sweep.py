"""A sweep: one experiment run for each of some values and seeds, and shown as a chart in the lesson's place."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mllab.lessonkit.about import About, Exercise
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number, Parameter, Values
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import InputError, listed, tr

MOST_RUNS, MOST_FOLDS = 10_000, 20
CHART, PICTURES = "sweep", tuple(f"outcome {i + 1}" for i in range(6))  # panels
VALIDATED = ("accuracy", "mse")  # the scores that cross-validation can take


class Varied(NamedTuple):
    name: str
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Sweep:
    vary: tuple[Varied, ...] = ()  # with none, only the seed varies
    seeds: int = 1  # counted up from the experiment's
    score: str = ""  # a measure, or one without its train_ or test_; by default the lesson's main one
    folds: int = 0  # of cross-validation within the training rows
    importance: bool = False  # in place of all that: one run, scored with each column shuffled in turn

    @property
    def cells(self) -> list[Values]:
        names = [each.name for each in self.vary]
        return [dict(zip(names, values, strict=True)) for values in product(*(each.values for each in self.vary))]

    def checked(self, about: About) -> "Sweep":
        runs = math.prod(len(each.values) for each in self.vary) * self.seeds * (1 + self.folds)
        if self.seeds < 1 or not runs:
            raise InputError(tr("A sweep needs at least one value and one seed."))
        if runs > MOST_RUNS:
            raise InputError(tr("That is {runs} runs, and a sweep takes at most {most}.", runs=runs, most=MOST_RUNS))
        if len(self.vary) > 2 or len({each.name for each in self.vary}) < len(self.vary):
            raise InputError(tr("A sweep varies at most two parameters, each once."))
        if (self.folds or self.importance) and not is_supervised(about):
            raise InputError(tr("Cross-validation and importance are for lessons that learn to predict a column."))
        if self.folds and not 2 <= self.folds <= MOST_FOLDS:
            raise InputError(tr("Cross-validation takes from 2 to {most} folds.", most=MOST_FOLDS))
        if self.score and about.scores and self.score not in (known := score_names(about)):
            raise InputError(
                tr("There is no score “{name}”. There are: {names}.", name=self.score, names=listed(known))
            )
        return replace(self, vary=tuple(varied(about, *each) for each in self.vary))


class Code(Pseudocode):
    EACH = 0, tr("for each setting and each seed")
    RUN = 1, tr("run the lesson to its end")
    KEEP = 1, tr("keep its scores")
    COMPARE = 0, tr("compare the scores")


@cache
def swept(about: About) -> About:
    """The lesson as the window sees it during a sweep."""
    aspect = about.panels[0].aspect
    pictures = (Panel(key, row=1, aspect=aspect, height=0.42, leads=True, needs=110) for key in PICTURES)
    return replace(about, panels=(Panel(CHART), *pictures), pseudocode=Code.lines(), scores=(), exercise=Exercise())


def is_supervised(about: About) -> bool:
    tested = {f"test_{name}" for name in VALIDATED} & {score.name for score in about.scores}
    return bool(tested) and about.takes in ("classes", "table", "values")


def stem(name: str) -> str:
    return re.sub(r"^(train|test|validation|cv)_", "", name)


def score_names(about: About) -> list[str]:
    return list(dict.fromkeys(stem(score.name) for score in about.scores))


def can_vary(parameter: Parameter[Any]) -> bool:
    return isinstance(parameter, Number | Choice | Flag)


def varied(about: About, name: str, values: str | Iterable[Any]) -> Varied:
    """From values, or from a text: A,B,C or FROM:TO:COUNT, perhaps with :log."""
    parameter = about.parameter(name)
    if not can_vary(parameter):
        raise InputError(tr("{label} ({name}) is neither a number nor a choice.", label=parameter.label, name=name))
    found = _read(parameter, values) if isinstance(values, str) else values
    return Varied(
        name,
        tuple(dict.fromkeys(parameter.check(value) for _, value in zip(range(MOST_RUNS + 1), found, strict=False))),
    )


def _read(parameter: Parameter[Any], text: str) -> Iterable[Any]:
    if not (isinstance(parameter, Number) and re.search("[:：]", text)):
        return filter(None, re.split(r"[\s,;，；、]+", text))
    found = re.fullmatch(r"(?i)([^:]+):([^:]+):(\d{1,9})(:log)?", re.sub(r"\s", "", text).replace("：", ":"))
    if not found:
        raise InputError(tr("Write the values as A,B,C or as FROM:TO:COUNT, perhaps with :log."))
    low, high, count = parameter.check(found[1]), parameter.check(found[2]), int(found[3])
    if count > MOST_RUNS:
        raise InputError(tr("That is {runs} runs, and a sweep takes at most {most}.", runs=count, most=MOST_RUNS))
    if found[4] and min(low, high) <= 0:
        raise InputError(tr("A logarithmic range must lie above 0."))
    spread = (np.geomspace if found[4] else np.linspace)(low, high, count).tolist()
    return [round(value) if isinstance(parameter, Integer) else float(f"{value:.12g}") for value in spread]


def usual_values(parameter: Parameter[Any], unit: float = 1.0) -> tuple[Any, ...]:
    """Every choice, or about ten round numbers over the slider. `unit` is the data's extent."""
    if not isinstance(parameter, Number):
        return tuple(parameter.options) if isinstance(parameter, Choice) else (False, True)
    low, high = (end * (unit if parameter.length else 1) for end in parameter.slider or (parameter.low, parameter.high))
    low = low or (high / 10 if parameter.word else 0)  # 0 would stand for a word
    spread = (np.geomspace if parameter.log and low > 0 else np.linspace)(low, high, 10).tolist()
    if isinstance(parameter, Integer):
        spread = range(int(low), int(high) + 1) if high - low < 13 else [round(float(f"{v:.2g}")) for v in spread]
    else:
        spread = [float(f"{v:.2g}") for v in spread]
    return tuple(dict.fromkeys(parameter.check(min(max(v, parameter.low), parameter.high)) for v in spread))
