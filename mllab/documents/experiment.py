"""An experiment is all that decides a run: lesson, data, parameters and seed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mllab import catalogue
from mllab.data.dataset import Dataset
from mllab.documents.program import Program, invented
from mllab.documents.sweep import Sweep, swept
from mllab.lessonkit.about import SEED, About, load_about
from mllab.lessonkit.pacing import Stretch
from mllab.lessonkit.parameters import Parameter, Positions, Values
from mllab.lessonkit.schedule import MOST_CHANGES, Change, in_force
from mllab.text import InputError, Words, tr

MOST_PANES = 4


class Setup(NamedTuple):
    """What one pane of a comparison has for itself."""

    lesson: str
    values: Values
    seed: int
    preset: str | None = None
    opened: tuple[Stretch, ...] = ()
    changes: tuple[Change, ...] = ()
    sweep: Sweep | None = None
    program: Program | None = None


@dataclass(frozen=True)
class Experiment:
    lesson: str
    data: Dataset
    values: Values
    seed: int
    own_data: bool = False  # the user's, so it stays when the lesson changes
    preset: str | None = None  # set only while nothing has been changed since
    others: tuple[Setup, ...] = ()  # the other panes of a comparison, which share the data
    pane: int = 0  # its own place among them
    opened: tuple[Stretch, ...] = ()  # skipped steps that the user has asked to see; any change closes them
    changes: tuple[Change, ...] = ()  # made in the middle of the run; any other change drops them
    sweep: Sweep | None = None  # shown in place of the run
    program: Program | None = None  # the user's own code, which is never stored

    @classmethod
    def start(cls, lesson: str) -> "Experiment":
        entry = catalogue.entry(lesson)
        about = load_about(entry)
        return cls(entry.id, about.data(), about.defaults(), about.seed)

    @property
    def about(self) -> About:
        about = load_about(catalogue.entry(self.lesson))
        return invented(about) if self.invention else swept(about) if self.sweep else about

    @property
    def invention(self) -> str:
        """The name of the file, if it holds a new algorithm. `lesson` then only lends its data and scores."""
        return self.program.path.name if self.program and self.program.task else ""

    @property
    def title(self) -> Words:
        return self.program.path.name if self.program else catalogue.entry(self.lesson).title

    @property
    def subject(self) -> tuple[str, bool, Words]:
        """Two experiments with the same have the same panels and pseudocode."""
        return self.lesson, self.sweep is not None, self.title

    @property
    def base(self) -> "Experiment":
        """This pane's run alone, with no sweep."""
        return replace(self, sweep=None, others=(), pane=0)

    @property
    def setup(self) -> Setup:
        return Setup(*(getattr(self, name) for name in Setup._fields))

    @property
    def latest_values(self) -> Values:
        return in_force(self.values, self.changes, math.inf) if self.changes else self.values

    @property
    def uses_data(self) -> bool:
        return self.about.uses_data(self.values)

    @property
    def input(self) -> Parameter | None:
        return self.about.input(self.values)

    @property
    def panes(self) -> list["Experiment"]:
        """Each pane as an experiment of its own."""
        panes = [Experiment(data=self.data, own_data=self.own_data, **s._asdict()) for s in self.others]
        panes.insert(self.pane, replace(self, others=(), pane=0))
        return panes

    @staticmethod
    def comparing(panes: Sequence["Experiment"], active: int = 0) -> "Experiment":
        """All of them on the active one's data."""
        others = tuple(e.setup for i, e in enumerate(panes) if i != active)
        return replace(panes[active], others=others, pane=active)

    def runs_like(self, other: "Experiment") -> bool:
        """Whichever pane is active, and however its values came about."""
        mine, theirs = ([(e.data, e.setup._replace(preset=None)) for e in each.panes] for each in (self, other))
        return mine == theirs

    def with_active(self, pane: int) -> "Experiment":
        return self.comparing(self.panes, pane)

    def with_another_pane(self) -> "Experiment":
        panes = self.panes
        return self.comparing([*panes, panes[self.pane]], len(panes)) if len(panes) < MOST_PANES else self

    def without_pane(self, pane: int) -> "Experiment":
        rest = [e for i, e in enumerate(self.panes) if i != pane]
        return self.comparing(rest, min(self.pane - (pane < self.pane), len(rest) - 1)) if rest else self

    def _in_place_of_this(self, fresh: "Experiment") -> "Experiment":
        return replace(fresh, others=self.others, pane=self.pane)

    def _in_each_pane(self, change: Callable[["Experiment"], "Experiment"]) -> "Experiment":
        return self.comparing([change(e) for e in self.panes], self.pane)

    def _problem(self) -> Values:
        """The values that say what is being solved, rather than how."""
        return {p.name: self.values[p.name] for p in self.about.own_parameters if p.shared}

    def _posed(self, problem: Values) -> "Experiment":
        own = self._problem()
        changes = {name: value for name, value in problem.items() if own.get(name, value) != value}
        return self._with(changes) if changes else self

    def _with(self, checked: Values) -> "Experiment":
        implied: dict[str, object] = {}
        for name, value in checked.items():
            implied |= self.about.parameter(name).implied(value, self.values)
        return replace(self, values={**self.values, **implied, **checked}, preset=None, opened=(), changes=())

    def with_lesson(self, lesson: str) -> "Experiment":
        fresh = self.start(lesson)
        if (given := self.input) and self.values[given.name] != given.default:
            fresh = fresh._posed(self._problem())
        for pane in self.panes if self.others else ():
            fresh = fresh._posed(pane._problem())
        if self.own_data or (self.others and len(self.data)):
            preparation = {p.name: self.values.get(p.name, p.default) for p in fresh.about.preparation}
            fresh = replace(fresh, data=self.data, own_data=self.own_data, values={**fresh.values, **preparation})
        return self._in_place_of_this(fresh)

    def with_preset(self, name: str) -> "Experiment":
        preset = self.about.preset(name)
        fresh = replace(self.start(self.lesson).with_values(preset.values), program=self.program)
        if self.about.takes == "nothing":  # the user's points wait for a lesson that takes them
            fresh = replace(fresh, data=self.data, own_data=self.own_data)
        seed = fresh.seed if preset.seed is None else preset.seed
        fresh = replace(fresh, data=preset.data() if preset.data else fresh.data, seed=seed, preset=name)
        return self._in_place_of_this(fresh)._in_each_pane(lambda e: e._posed(fresh._problem()))

    def with_values(self, changes: Values) -> "Experiment":
        changed = self._with({name: self.about.parameter(name).check(value) for name, value in changes.items()})
        return changed._in_each_pane(lambda e: e._posed(changed._problem()))

    def with_opened(self, stretch: Stretch) -> "Experiment":
        return replace(self, opened=(*self.opened, stretch))

    def with_changes(self, place: int, values: Values) -> "Experiment":
        """From the state after this place on. Later changes go."""
        for name in values:
            if not (parameter := self.about.parameter(name)).live:
                raise InputError(
                    tr("{label} ({name}) cannot change in the middle of a run.", label=parameter.label, name=name)
                )
        kept = [c for c in self.changes if c.place < place or (c.place == place and c.name not in values)]
        if len(kept) + len(values) > MOST_CHANGES:
            raise InputError(tr("A run takes at most {most} changes.", most=MOST_CHANGES))
        made = (Change(place, name, self.about.parameter(name).check(value)) for name, value in values.items())
        return replace(self, changes=(*kept, *made), preset=None, sweep=None)

    def with_program(self, program: Program) -> "Experiment":
        """A starter stands beside its reference. A new algorithm takes the active pane."""
        if program.task:
            fresh = replace(self.with_lesson(program.lesson), program=program)
            return replace(fresh, values={name: fresh.values[name] for name in fresh.about.parameters})
        plain = self.base.without_programs()
        plain = plain if plain.lesson == program.lesson else plain.with_lesson(program.lesson).as_suggested()
        return self.comparing([replace(plain, program=program), plain])

    def is_reference_of(self, before: "Experiment") -> bool:
        """The pane after a starter's, if it shows that lesson."""
        return bool(before.program and not before.invention and not self.program and self.lesson == before.lesson)

    def paired(self) -> "Experiment":
        """What was changed in a starter's pane, or in its reference's, holds for the other too."""
        panes, i = self.panes, self.pane
        for first, other in ((i, i + 1), (i - 1, i - 1)):
            if 0 <= first < len(panes) - 1 and panes[first + 1].is_reference_of(panes[first]) and not self.sweep:
                panes[other] = replace(panes[i], program=panes[other].program)
                return self.comparing(panes, i)
        return self

    def without_programs(self) -> "Experiment":
        """The other panes; or if there are none, the lesson on the same data.

        A starter with no reference beside it becomes its lesson, since no other pane holds its settings.
        """
        panes = self.panes
        if not any(pane.program for pane in panes):
            return self
        referred = {i for i, pane in enumerate(panes[1:]) if pane.is_reference_of(panes[i])}
        if kept := [i for i, pane in enumerate(panes) if not pane.invention and i not in referred]:
            plain = [replace(panes[i], program=None) for i in kept]
            return self.comparing(plain, kept.index(self.pane) if self.pane in kept else 0)
        alone = replace(self.base, program=None)
        return replace(alone, values={**alone.about.defaults(), **self.values})

    def with_sweep(self, sweep: Sweep | None) -> "Experiment":
        if sweep and self.program:
            raise InputError(tr("A sweep cannot run your own code."))
        return replace(self, sweep=sweep and sweep.checked(self.base.about), preset=None, opened=(), changes=())

    def with_seed(self, seed: object) -> "Experiment":
        return replace(self, seed=SEED.check(seed), preset=None, opened=(), changes=())

    def with_edit(self, data: Dataset) -> "Experiment":
        """The same data set, changed. A lesson that was ignoring the data now uses it."""
        return self._in_each_pane(
            lambda e: replace(
                e,
                data=data,
                values={**e.values, **e.about.uses_data_with},
                own_data=True,
                preset=None,
                opened=(),
                changes=(),
            )
        )

    def with_data(self, data: Dataset) -> "Experiment":
        return self._in_each_pane(Experiment._unplaced).with_edit(data)

    def as_suggested(self) -> "Experiment":
        """With the values that its lesson suggests for this data."""
        values = self.about.suggests(self.data)
        return self.with_values(values) if values else self

    def _unplaced(self) -> "Experiment":
        """Places that were chosen among other points mean nothing now."""
        placed = {p.name: p.default for p in self.about.own_parameters if isinstance(p, Positions)}
        return self if self.about.takes == "nothing" else replace(self, values={**self.values, **placed})
