"""What agglomerative clustering asks: which pair merges next."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import (
    by_hand,
    closer,
    coordinates,
    digits_for,
    distances_are,
    highest,
    measured,
    shown,
    use,
)
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.agglomerative.algorithm import Pair
from mllab.lessons.clustering.agglomerative.story import Story, ward_factor
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.lessons.clustering.matrix import names as names_of
from mllab.maths.distances import Metric
from mllab.scene.frame import PLANE, Option, Plot, Question
from mllab.scene.marks import Labels, Points, Role, Segments
from mllab.scene.question import lines
from mllab.text import Words, join, tr, vector

LISTED = 8  # with no more points than this, the student gets them all
LINKAGES = {
    "single": tr("Single linkage measures between their nearest points."),
    "complete": tr("Complete linkage measures between their farthest points."),
    "average": tr("Average linkage takes the mean distance from a point of one to a point of the other."),
    "ward": tr("Ward's linkage, for sizes p and q, is √(2pq/(p + q)) times the distance between their means."),
}


def ask(story: Story, tree: Hierarchy, closest: tuple[Pair, ...], plane: Plot) -> Question | None:
    job = story.job
    if len(closest) < 2 or not by_hand(job):
        return None
    pairs = sorted(
        closest[:4],
        key=lambda p: job.xy[tree.members(p.a), 0].min() + job.xy[tree.members(p.b), 0].min(),
    )
    groups = [sorted((np.sort(tree.members(node)) for node in p[:2]), key=min) for p in pairs]
    exact, letters = np.array([p.distance for p in pairs]), "ABCD"[: len(pairs)]
    start, end = (np.array([job.X[both[side]].mean(axis=0) for both in groups]) for side in (0, 1))
    digits = digits_for(np.vstack([start, end]), float(np.abs(start - end).max(axis=1).mean()))
    names: list[Words] = list(letters)
    if story.n <= LISTED:
        facts = coordinates(job, names_of(job, range(story.n)), job.X, digits)
        names = [
            f"{letter}: " + " + ".join(_set(job, g) for g in both) for letter, both in zip(letters, groups, strict=True)
        ]
        read = np.array([story.apart(shown(job.X[a], digits), shown(job.X[b], digits)) for a, b in groups])
    else:
        cells, found = zip(
            *(_summary(story, a, b, d, digits) for (a, b), d in zip(groups, exact, strict=True)), strict=True
        )
        facts = [["", *letters], *map(list, zip([tr("Sizes"), tr("One end"), tr("Other end")], *cells, strict=True))]
        read = np.array(found)
    right = highest(-exact) | highest(-read)
    plot, places = _links(plane if story.n <= LISTED else _unnamed(plane), job.place(start), job.place(end), letters)
    options = [Option(name, bool(ok), xy) for name, ok, xy in zip(names, right, places, strict=True)]
    prompt = join(tr("Which pair of clusters merges next?"), LINKAGES[story.linkage], use(story.metric))
    best = int(read.argmin())
    working = lines(
        distances_are(letters, read), _written(story, letters[best], groups[best][0], groups[best][1], digits)
    )
    return Question(prompt, working, {PLANE: plot}, options, facts=facts)


def _written(story: Story, name: str, a: Ints, b: Ints, digits: int) -> Words:
    """Where the linkage comes down to one distance."""
    if len(a) * len(b) > 1 and story.linkage not in ("single", "complete"):
        return ""
    start, end = (shown(ends[0], digits) for ends in story.measured_between(a, b))
    return measured(story.metric, name, start, end)


def _unnamed(plane: Plot) -> Plot:
    return replace(plane, marks=[mark for mark in plane.marks if not isinstance(mark, Labels)])


def _links(plane: Plot, start: Floats, end: Floats, letters: str) -> tuple[Plot, list[Floats]]:
    """Each pair's link, and where to click it. Close pairs crowd, so each letter stands off where there is room."""
    plane = closer(plane, np.vstack([start, end]))
    middles, reach = (start + end) / 2, 0.13 * max(plane.bounds.height, plane.bounds.width / 2)
    around = reach * np.array([[1.2, 0], [-1.2, 0], [1, 0.6], [-1, 0.6], [1, -0.6], [-1, -0.6]])
    taken, (_, _, low, high) = np.vstack([start, end, middles]), plane.bounds
    for middle in middles:
        spots = np.clip(middle + around, (-np.inf, low + reach / 2), (np.inf, high - reach / 2))
        taken = np.vstack([taken, spots[Metric().between(spots, taken).min(axis=1).argmax()]])
    spots = taken[-len(letters) :]
    marks = [
        Segments(key="leaders", start=middles, end=spots, colour=Role.ACCENT, width=1.2, dashed=True, motion="cut"),
        *plane.marks,
        Segments(key="rivals", start=start, end=end, colour=Role.ACCENT, width=4.5, motion="cut"),
        Points(key="letters", xy=spots, text=letters, size=27, colour=Role.PAPER, outlined=True, motion="cut"),
    ]
    along = np.linspace(0.1, 0.9, 9)[:, None]
    places = [np.vstack([a + along * (b - a), spot]) for a, b, spot in zip(start, end, spots, strict=True)]
    return replace(plane, marks=marks), places


def _set(job: Job, points: Ints) -> str:
    return "{" + ", ".join(names_of(job, points)) + "}"


def _summary(story: Story, a: Ints, b: Ints, d: float, digits: int) -> tuple[list[Words], float]:
    """What the linkage needs of two clusters, and the distance that it gives."""
    sizes, count = f"{len(a)}, {len(b)}", len(a) * len(b)
    if story.linkage == "average" and count > 1:
        total = float(shown(d * count))
        return [sizes, tr("all distances"), tr("add up to {total}", total=total)], total / count
    start, end = (shown(ends, digits) for ends in story.measured_between(a, b))
    scale = ward_factor(len(a), len(b)) if story.linkage == "ward" else 1
    return [sizes, vector(start[0], digits), vector(end[0], digits)], scale * story.metric.between(start, end).item()
