"""What agglomerative clustering asks: which pair merges next."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.engine.job import Job
from mllab.lessons.asking import by_hand, coordinates, digits_for, distances_are, highest, shown, use
from mllab.lessons.clustering.agglomerative.algorithm import Merge
from mllab.lessons.clustering.agglomerative.story import Story
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.scene.frame import PLANE, Plot
from mllab.scene.marks import Labels, Role, Segments
from mllab.scene.question import Option, Question
from mllab.text import Words, join, tr, vector

LISTED = 8  # with no more points than this, the student gets them all
LINKAGES = {
    "single": tr("Single linkage measures between their nearest points."),
    "complete": tr("Complete linkage measures between their farthest points."),
    "average": tr("Average linkage takes the mean distance from a point of one to a point of the other."),
    "ward": tr("Ward's linkage, for sizes p and q, is √(2pq/(p + q)) times the distance between their means."),
}


def ask(story: Story, tree: Hierarchy, merge: Merge, plane: Plot) -> Question | None:
    job = story.job
    if not merge.rivals or not by_hand(job):
        return None
    pairs = sorted(
        (merge.pair, *merge.rivals[:3]),
        key=lambda p: job.X[tree.members(p.a), 0].min() + job.X[tree.members(p.b), 0].min(),
    )
    groups = [(np.sort(tree.members(p.a)), np.sort(tree.members(p.b))) for p in pairs]
    exact, letters = np.array([p.distance for p in pairs]), "ABCD"[: len(pairs)]
    start, end = (np.array([job.X[both[side]].mean(axis=0) for both in groups]) for side in (0, 1))
    digits = digits_for(np.vstack([start, end]), float(np.abs(start - end).max(axis=1).mean()))
    names: list[Words] = list(letters)
    if story.n <= LISTED:
        facts = coordinates(job, [str(row + 1) for row in job.train.rows], job.X, digits)
        names = [
            f"{letter}: " + " + ".join(_set(job, g) for g in both) for letter, both in zip(letters, groups, strict=True)
        ]
        read = np.array([_linkage(story, shown(job.X[a], digits), shown(job.X[b], digits)) for a, b in groups])
    else:
        cells, found = zip(
            *(_summary(story, a, b, d, digits) for (a, b), d in zip(groups, exact, strict=True)), strict=True
        )
        facts = [["", *letters], *map(list, zip([tr("Sizes"), tr("One end"), tr("Other end")], *cells, strict=True))]
        read = np.array(found)
    right = highest(-exact) | highest(-read)
    start, end = start[:, :2], end[:, :2]
    along = np.linspace(0.1, 0.9, 9)[:, None]
    options = [
        Option(name, bool(ok), a + along * (b - a)) for name, ok, a, b in zip(names, right, start, end, strict=True)
    ]
    links = [
        Segments(key="rivals", start=start, end=end, colour=Role.ACCENT, width=3, motion="cut"),
        Labels(
            key="letters",
            xy=(start + end) / 2,
            text=letters,
            anchor="below",
            size=18,
            colour=Role.ACCENT,
            bold=True,
            motion="cut",
        ),
    ]
    prompt = join(tr("Which pair of clusters merges next?"), LINKAGES[story.linkage], use(story.metric))
    plots = {PLANE: replace(plane, marks=[*links, *plane.marks])}
    return Question(prompt, distances_are(letters, read), plots, options, facts=facts)


def _set(job: Job, points: Ints) -> str:
    return "{" + ", ".join(str(row + 1) for row in job.train.rows[points]) + "}"


def _linkage(story: Story, A: Floats, B: Floats) -> float:
    if story.linkage == "ward":
        return _ward(len(A), len(B)) * story.metric.between(A.mean(axis=0)[None], B.mean(axis=0)[None]).item()
    d = story.metric.between(A, B)
    return float({"single": d.min(), "complete": d.max(), "average": d.mean()}[story.linkage])


def _ward(p: int, q: int) -> float:
    return float(np.sqrt(2 * p * q / (p + q)))


def _summary(story: Story, a: Ints, b: Ints, d: float, digits: int) -> tuple[list[Words], float]:
    """What the linkage needs of two clusters, and the distance that it gives."""
    sizes, count = f"{len(a)}, {len(b)}", len(a) * len(b)
    if story.linkage == "average" and count > 1:
        total = float(shown(d * count))
        return [sizes, tr("all distances"), tr("add up to {total}", total=total)], total / count
    start, end = (shown(ends, digits) for ends in story.measured_between(a, b))
    scale = _ward(len(a), len(b)) if story.linkage == "ward" else 1
    return [sizes, vector(start[0], digits), vector(end[0], digits)], scale * story.metric.between(start, end).item()
