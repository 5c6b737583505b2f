"""An experiment is all that decides a run: lesson, data, parameters and seed."""

from dataclasses import dataclass, replace
from typing import Self

from mllab import catalogue
from mllab.data.dataset import Dataset
from mllab.engine.about import SEED, About
from mllab.engine.parameters import Positions, Values


@dataclass(frozen=True)
class Experiment:
    lesson: str
    data: Dataset
    values: Values
    seed: int
    own_data: bool = False  # the user's, so it stays when the lesson changes
    preset: str | None = None  # set only while nothing has been changed since

    @classmethod
    def start(cls, lesson: str) -> Self:
        entry = catalogue.entry(lesson)
        about = entry.about()
        return cls(entry.id, about.data(), about.defaults(), about.seed)

    @property
    def about(self) -> About:
        return catalogue.entry(self.lesson).about()

    @property
    def uses_data(self) -> bool:
        return self.about.uses_data(self.values)

    def with_lesson(self, lesson: str) -> Self:
        fresh = self.start(lesson)
        if (old := self.about.corpus) and (new := fresh.about.corpus) and self.values[old.name] != old.default:
            fresh = fresh.with_values({new.name: self.values[old.name]})
        if not self.own_data:
            return fresh
        preparation = {p.name: self.values.get(p.name, p.default) for p in fresh.about.preparation}
        return replace(fresh, data=self.data, own_data=True, values={**fresh.values, **preparation})

    def with_preset(self, name: str) -> Self:
        preset = self.about.preset(name)
        fresh = self.start(self.lesson).with_values(preset.values)
        if self.about.takes == "nothing":  # the user's points wait for a lesson that takes them
            fresh = replace(fresh, data=self.data, own_data=self.own_data)
        seed = fresh.seed if preset.seed is None else preset.seed
        return replace(fresh, data=preset.data() if preset.data else fresh.data, seed=seed, preset=name)

    def with_values(self, changes: Values) -> Self:
        implied: dict[str, object] = {}
        checked = {}
        for name, value in changes.items():
            parameter = self.about.parameter(name)
            checked[name] = parameter.check(value)
            implied.update(parameter.implies)
        return replace(self, values={**self.values, **implied, **checked}, preset=None)

    def with_seed(self, seed: object) -> Self:
        return replace(self, seed=SEED.check(seed), preset=None)

    def with_edit(self, data: Dataset) -> Self:
        """The same data set, changed. A lesson that was ignoring the data now uses it."""
        values = {**self.values, **self.about.uses_data_with}
        return replace(self, data=data, values=values, own_data=True, preset=None)

    def with_data(self, data: Dataset) -> Self:
        """Another data set. Places that were chosen among the old points mean nothing now."""
        placed = {p.name: p.default for p in self.about.own_parameters if isinstance(p, Positions)}
        placed = {} if self.about.takes == "nothing" else placed
        return replace(self, values={**self.values, **placed}).with_edit(data)
