"""The rows of the parameter panel: a lesson's own parameters, and those of a lesson that it runs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from mllab import catalogue
from mllab.documents.experiment import Experiment
from mllab.documents.sweep import is_supervised
from mllab.lessonkit.about import About, Preparation, load_about
from mllab.lessonkit.decisions import Decisions
from mllab.lessonkit.parameters import Case, Parameter, Positions, Settings, TypedPositions, Values
from mllab.text import InputError, Words, tr

Section = Literal["common", "rare", "preparation"]


@dataclass(frozen=True)
class Advice:
    """What the latest run says of one parameter."""

    offered: tuple[Any, ...] | None = None
    chosen: Any = None
    current: bool = False  # that run had the value that is shown, so a `chosen` of None means that it made no use of it


@dataclass(frozen=True)
class Field:
    parameter: Parameter
    value: Any
    applies: bool
    section: Section
    within: Settings | None = None  # the parameter whose text holds this one
    note: Words = ""

    @property
    def key(self) -> str:
        return f"{self.within.name}.{self.parameter.name}" if self.within else self.parameter.name

    @property
    def changed(self) -> bool:
        return self.applies and self.value != self.parameter.default

    def setting(self, value: object, values: Values) -> Values:
        """The change to the experiment that gives it this value."""
        if not self.within:
            return {self.parameter.name: value}
        pairs = {**_pairs(values[self.within.name]), self.parameter.name: self.parameter.typed(value).lower()}
        if value == self.parameter.default:
            del pairs[self.parameter.name]
        return {self.within.name: Settings.written(pairs)}

    def advice(self, decisions: Decisions, ran_with: "Field | None") -> Advice:
        chosen = (decisions.chosen or {}).get(self.within.name, {}) if self.within else decisions.chosen or {}
        current = ran_with is not None and (ran_with.parameter, ran_with.value) == (self.parameter, self.value)
        return Advice(decisions.offered.get(self.key), chosen.get(self.parameter.name) if current else None, current)


def fields(experiment: Experiment) -> dict[str, Field]:
    about, values = experiment.about, experiment.latest_values
    found: list[Field] = []
    for parameter in about.own_parameters:
        if isinstance(parameter, Settings):
            found += _nested(parameter, values) if parameter.applies(values) else ()
        elif isinstance(parameter, TypedPositions) or not isinstance(parameter, Positions):
            found.append(_field(about, parameter, values))
    found += (Field(p, values[p.name], _prepares(experiment, p), "preparation") for p in about.preparation)
    if experiment.data.kind == "distances" and about.takes_distances:
        found = [replace(field, applies=False) if field.parameter.for_coordinates else field for field in found]
    return {field.key: field for field in found}


def _prepares(experiment: Experiment, parameter: Parameter) -> bool:
    """Whether it has anything to do with this data."""
    data, takes = experiment.data, experiment.about.takes
    columns = (data.columns[i] for i in data.features)
    if parameter is Preparation.missing:
        return experiment.uses_data and takes != "anything" and any(column.missing for column in columns)
    if parameter is Preparation.train_share:
        return is_supervised(experiment.base.about)
    if parameter is Preparation.coding:
        return experiment.uses_data and takes in ("points", "classes", "values") and any(c.levels for c in columns)
    return experiment.uses_data and not (parameter is Preparation.holdout and data.split is not None)


def _field(about: About, parameter: Parameter, values: Values, within: Settings | None = None) -> Field:
    section: Section = "rare" if parameter.name in about.rare else "common"
    return Field(parameter, values[parameter.name], parameter.applies(values), section, within)


def _nested(settings: Settings, values: Values) -> Iterator[Field]:
    """What has no row of its own, such as a mistake in a stored text, is quoted under the heading."""
    about, text = load_about(catalogue.entry(values[settings.of])), values[settings.name]
    editable = {p.name: p for p in about.own_parameters if not isinstance(p, Positions | Case)}
    editable = {name: p for name, p in editable.items() if name not in settings.without}
    inner, rest = about.defaults(), _pairs(text)
    unread = "" if rest else text.strip()
    for name in editable.keys() & rest.keys():
        with suppress(InputError):
            inner[name] = editable[name].check(rest[name])
            del rest[name]
    unread = unread or Settings.written(rest)
    yield Field(settings, text, True, "common", note=unread and tr("Also set: {settings}", settings=unread[:200]))
    yield from (_field(about, parameter, inner, settings) for parameter in editable.values())


def _pairs(text: str) -> dict[str, str]:
    try:
        return Settings.pairs(text)
    except InputError:
        return {}


def extent(experiment: Experiment) -> float:
    """About how wide the points lie, in the units that the lesson sees."""
    if experiment.values["normalise"] != "none" and experiment.data.kind != "distances":
        return 1.0 if experiment.values["normalise"] == "minmax" else 4.0
    data = experiment.data
    return min(max((data.columns[i].span for i in data.drawn or data.features), default=0) or 1.0, 1e100)
