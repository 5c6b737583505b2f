"""The questions that any lesson gets from the step contract: a place, the winner of the table, or a blank."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from math import isclose, isfinite
from numbers import Real
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Lesson, Step
from mllab.lessonkit.telling import Telling
from mllab.runs.marking import fits
from mllab.scene.formula import Expression, Work, term
from mllab.scene.frame import PLANE, Blank, Option, Plot, Question, Table
from mllab.scene.lighting import lit, places_of
from mllab.scene.marks import Cloud, Labels, Mark, Matrix, Role, Rule
from mllab.scene.question import blank, lines, place_in
from mllab.scene.slips import slips
from mllab.scene.spelling import solution, spelt, spelt_name
from mllab.scene.ties import Tie
from mllab.scene.worked import as_displayed, worked
from mllab.text import Words, dotted, join, say, tr

TIMES = 3  # that a phase is asked about in one run
MOST_NODES, MOST_DIGITS, MOST_ROWS = 45, 3, 4  # in a line, in its answer, and among a table's rivals
NUMBER = re.compile(r"\d+\.?\d*(?:e-?\d+)?")


class Quiz:
    """One step's questions. They show the picture of the step before, which cannot know the answer."""

    def __init__(self, lesson: Lesson[Any], earlier: Step[Any], step: Step[Any], telling: Telling) -> None:
        self._lesson, self._earlier, self._step, self._telling = lesson, earlier, step, telling
        self._work = [line for line in telling.work if isinstance(line, Work)]
        self._rng = np.random.default_rng([lesson.job.experiment.seed, step.index])

    def question(self, times: int) -> Question | None:
        """`times` is how often the phase has come before. The kinds take turns."""
        kinds = (self._place, self._blank, self._winner) if times % 2 else (self._place, self._winner, self._blank)
        return next(filter(None, (kind() for kind in kinds)), None) if self._plots else None

    @cached_property
    def _plots(self) -> dict[str, Plot]:
        """The main pictures. The first step has none before it, so there it is the bare data."""
        lesson, earlier = self._lesson, self._earlier
        drawn, job = lesson.draw(earlier), lesson.job
        if self._step.index == 0:
            if PLANE not in drawn or not any(isinstance(mark, Cloud) for mark in drawn[PLANE].marks):
                return {}
            return {PLANE: job.plane([job.cloud(job.y if job.takes in ("classes", "table") else Role.NONE)])}
        panels = [p for p in job.experiment.about.panels if p.key in drawn and drawn[p.key].marks]
        return {p.key: drawn[p.key] for i, p in enumerate(panels) if p.leads_in(earlier.state.phase, i == 0)}

    @cached_property
    def _seen(self) -> list[str]:
        """The numbers, without their signs, that are beside the question or were on the screen just before it."""
        words = [self._telling.heading, *self._lesson.job.notes, *words_in(self._plots)]
        if self._step.index:
            told = self._lesson.tell(self._earlier)
            words += [told.caption, *(worked(line).shown for line in told.work if isinstance(line, Work))]
        return NUMBER.findall(" ".join(map(say, words)).replace("−", "-"))

    def _blank_in(self, work: Work) -> tuple[Expression, Blank] | None:
        """None for a line with nothing to work out, or whose result can be read off."""
        if (tree := as_displayed(work)) is None or len(nodes := list(tree.nodes())) > MOST_NODES:
            return None
        percent, found = any(node.percent for node in nodes), float(tree.evaluate())
        terms = [node.value for node in nodes if not node.operation]
        nearest = None if tree.operation in ("min", "max") else min(terms, key=lambda value: abs(value - found))
        if not 1e-4 < abs(found) < 1e10 or (nearest is not None and isclose(nearest, found)):
            return None
        asked = blank(
            spelt_name(work.name) or tr("Result"), float(work.equals) * (100 if percent else 1), found, nearest
        )
        asked = replace(asked, percent=percent, slips=slips(tree))
        if asked.digits > MOST_DIGITS or any(_gives_away(text, asked) for text in self._seen):
            return None
        return tree, asked

    def _blank(self) -> Question | None:
        """The more a line has to it, the likelier it is to be asked."""
        if not (found := [(work, *asked) for work in self._work if (asked := self._blank_in(work))]):
            return None
        sizes = np.array([len(list(tree.nodes())) for _, tree, _ in found])
        return self._filling(tr("Work out the blank."), [found[self._rng.choice(len(found), p=sizes / sizes.sum())]])

    def _filling(self, task: Words, found: Sequence[tuple[Work, Expression, Blank]]) -> Question:
        posed = (" = ".join(filter(None, [spelt_name(work.name), spelt(tree), "?"])) for work, tree, _ in found)
        return Question(
            lines(dotted(self._telling.heading, task), *posed),
            lines(*(solution(work) for work, *_ in found)),
            self._with_terms([tree for _, tree, _ in found]),
            blanks=[asked for *_, asked in found],
            symbols=self._telling.symbols,
            filled=[line for work, *_ in found for line in worked(work, blank=True).lines],
            general=True,
        )

    def _with_terms(self, trees: list[Expression]) -> dict[str, Plot]:
        """Rings the one or two data points that the numbers come from. Other marks change from step to step."""
        ties = (node.tie for tree in trees for node in tree.nodes() if node.tie and node.tie.key == "data")
        found = (lit(tie, self._plots, self._lesson.job.data) for tie in dict.fromkeys(ties))
        single = {int(each.items[0]): each for each in found if each and len(each.items) == 1}
        plots = dict(self._plots)
        for row, each in single.items():
            rings: list[Mark] = [replace(mark, key=f"term {row}", motion="cut") for mark in each.marks]
            plots[each.panel] = replace(plots[each.panel], marks=[*plots[each.panel].marks, *rings])
        return plots

    def _place(self) -> Question | None:
        """Two lines that work out the x and y of the item that they are tied to."""
        for pair in pairwise(self._work) if PLANE in self._plots and self._step.index else ():
            xy = np.array([float(work.equals) for work in pair])
            ties = filter(None, [work.tie for work in pair])
            tie = next((tie for tie in ties if _among(xy, self._places(tie, self._now))), None)
            found = [(work, *asked) for work in pair if tie and (asked := self._blank_in(work))]
            if tie and len(found) == 2 and found[0][2].name != found[1][2].name:
                start, plot = self._places(tie, self._plots), self._plots[PLANE]
                place, b = place_in(plot, xy, start[0] if len(start) == 1 else None), plot.bounds
                inside = b.x0 < xy[0] < b.x1 and b.y0 < xy[1] < b.y1
                if inside and not any(place.holds(old) for old in start):
                    return replace(self._filling(tr("Where does it come to lie?"), found), place=place)
        return None

    @cached_property
    def _now(self) -> Mapping[str, Plot]:
        return self._lesson.draw(self._step)

    def _places(self, tie: Tie, plots: Mapping[str, Plot]) -> Floats:
        return places_of(tie, plots[PLANE], self._lesson.job.data) if PLANE in plots else np.empty((0, 2))

    def _winner(self) -> Question | None:
        """The rows are shuffled. The student has to know which column decides, and which way."""
        table = self._telling.table
        if table is None or table.contest is None or sum(row.chosen for row in table.rows) != 1:
            return None
        column, sign = table.contest.column, 1 if table.contest.highest else -1
        rows = sorted(table.rows, key=lambda row: not row.chosen)[:MOST_ROWS]
        scores = np.array([sign * _amount(row.cells[column]) for row in rows])
        if len(rows) < 2 or not np.isfinite(scores).all() or not (right := scores == scores.max())[0] or right.all():
            return None
        order = self._rng.permutation(len(rows)).tolist()
        facts: list[list[Words]] = [["", *table.header]]
        facts += [[letter, *map(_cell, rows[i].cells)] for letter, i in zip("ABCD", order, strict=False)]
        title, _ = self._lesson.phases[self._step.state.phase]
        prompt = dotted(title, tr("Which row does the algorithm choose?"))
        options = [Option(letter, bool(right[i])) for letter, i in zip("ABCD", order, strict=False)]
        working = join(_rule(table, column), self._telling.caption)
        return Question(prompt, working, self._plots, options, facts=facts, symbols=self._telling.symbols, general=True)


def _rule(table: Table, column: int) -> Words:
    assert table.contest
    rule = (
        tr("The highest in the column “{name}” wins.")
        if table.contest.highest
        else tr("The lowest in the column “{name}” wins.")
    )
    return rule.with_values(name=table.header[column])


def _cell(cell: Words | float) -> Words:
    return say(cell) if isinstance(cell, Real | float) else cell


def _amount(cell: Words | float) -> float:
    """As it is shown."""
    try:
        return float(say(cell).replace("−", "-").replace(",", "").removesuffix("%"))
    except ValueError:
        return np.nan


def _among(xy: Floats, places: Floats) -> bool:
    return len(places) == 1 and np.allclose(places[0], xy, rtol=1e-6, atol=0)


def _gives_away(text: str, asked: Blank) -> bool:
    """A number of one digit is on any screen by chance."""
    seen = float(text)
    return len(text.replace(".", "").lstrip("0")) > 1 and isfinite(seen) and (fits(asked, seen) or fits(asked, -seen))


def words_in(plots: Mapping[str, Plot]) -> Iterator[Words]:
    for plot in plots.values():
        yield from (plot.title, *(key.text for key in plot.legend))
        for mark in plot.marks:
            if isinstance(mark, Matrix):
                yield from chain.from_iterable(mark.cells)
            elif isinstance(mark, Labels):
                yield from mark.text
            elif isinstance(mark, Rule):
                yield mark.text


def explained(question: Question, telling: Telling) -> Question:
    """A lesson's own question gets the working and the slips of the step's lines that reach its answers."""
    work = [line for line in telling.work if isinstance(line, Work) and as_displayed(line)]
    used, blanks = work if question.same_work else [], []
    for asked in question.blanks:
        line = next((line for line in work[::-1] if asked.value and isclose(line.equals, asked.value)), None)
        if line and not asked.slips:
            scale = 0.01 if any(node.percent for node in line.expression.nodes()) else 1
            asked, used = replace(asked, slips=slips(line.expression, scale)), [*used, line]
        blanks.append(asked if asked.slips else replace(asked, slips=slips(term(asked.by_hand))))
    return replace(
        question, blanks=blanks, working=lines(question.working, *map(solution, list(dict.fromkeys(used))[-2:]))
    )
