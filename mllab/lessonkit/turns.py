"""The three things that a student does to perform a step: take the best, take all that qualify, or drag to a place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.asking import coordinates, highest
from mllab.lessonkit.job import Job
from mllab.scene.formula import Work
from mllab.scene.frame import PLANE, Facts, Option, Plot, Question
from mllab.scene.marks import Labels, Mark
from mllab.scene.question import blank, lines, place_in
from mllab.scene.slips import slips
from mllab.scene.spelling import solution
from mllab.scene.worked import as_displayed
from mllab.text import Words

Target = tuple[Words, Floats | None]  # its name, and where to click it; without a place it is only a button


def points(job: Job, rows: Ints | Sequence[int]) -> list[Target]:
    return [(name, job.xy[[row]]) for name, row in zip(short_names(job, rows), rows, strict=True)]


def short_names(job: Job, rows: Ints | Sequence[int]) -> list[str]:
    return [name[:16] for name in job.point_names(rows)]


def named_plane(job: Job, marks: Sequence[Mark]) -> Plot:
    xy = job.xy + np.array([0, 0.02 * job.bounds.height])  # clear of a ring or a centre
    names = Labels(key="names", xy=xy, text=short_names(job, range(len(job.X))), anchor="above", size=16, bold=True)
    return job.plane([*marks, names], bounds=job.bounds.scaled(1.08, 1.12))


def all_coordinates(job: Job, names: Sequence[Words] = (), others: Floats | None = None) -> Facts:
    """Of the training rows, after some other points."""
    X = job.X if others is None else np.vstack([others, job.X])
    return coordinates(job, [*names, *short_names(job, range(len(job.X)))], X, job.digits)


@dataclass(frozen=True, eq=False)
class Setting:
    """What is on the screen during a turn. It holds all that the turn needs, and nothing that the step computes."""

    plots: Mapping[str, Plot]
    facts: Facts = ()

    def best(self, prompt: Words, working: Words, targets: Sequence[Target], scores: Floats, taken: int) -> Question:
        """The run takes one target. Any other with as high a score is as good."""
        return self.one_of(prompt, working, targets, [(i,) for i in range(len(targets))], scores, taken)

    def one_of(
        self,
        prompt: Words,
        working: Words,
        targets: Sequence[Target],
        moves: Sequence[Sequence[int]],
        scores: Floats,
        taken: int,
    ) -> Question:
        """Each move is some of the targets, such as a pair."""
        tied = [i for i in np.flatnonzero(highest(scores)).tolist() if i != taken]
        sets = [frozenset(moves[i]) for i in (taken, *tied)]
        return self._question(prompt, working, targets, sets, max(map(len, moves)))

    def every(
        self, prompt: Words, working: Words, targets: Sequence[Target], taken: Bools, tied: Bools | None = None
    ) -> Question:
        """A `tied` target may be taken or left."""
        question = self._question(prompt, working, targets, [frozenset(np.flatnonzero(taken).tolist())], 0)
        return question if tied is None else replace(question, either=frozenset(np.flatnonzero(tied).tolist()))

    def _question(
        self, prompt: Words, working: Words, targets: Sequence[Target], sets: list[frozenset[int]], picks: int
    ) -> Question:
        options = [Option(name, any(i in each for each in sets), xy) for i, (name, xy) in enumerate(targets)]
        return Question(prompt, working, self.plots, options, facts=self.facts, picks=picks, sets=sets)

    def drag(
        self, prompt: Words, work: Sequence[tuple[Words, Work]], start: Floats | None, end: Floats | None
    ) -> Question:
        """The named lines work out the end, which may be typed too. Without an end, it can only be typed."""
        blanks = []
        for name, line in work:
            tree = as_displayed(line) or line.expression
            blanks.append(replace(blank(name, line.equals, tree.evaluate()), slips=slips(tree)))
        working = lines(*(solution(line) for _, line in work))
        place = None if end is None else place_in(self.plots[PLANE], end, start)
        return Question(prompt, working, self.plots, blanks=blanks, facts=self.facts, place=place)
