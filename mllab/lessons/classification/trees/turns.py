"""To grow a tree by hand: click each node's test, and give each leaf its answer."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import pairs
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.turns import Setting, Target
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.questions import IMPURITY, Grower
from mllab.lessons.classification.trees.wording import count
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Candidate, Growth, Phase
from mllab.maths.trees.nodes import Cases
from mllab.maths.trees.tests import Intervals, Levels, Test, primary
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import PLANE, Plot, Question
from mllab.scene.marks import Labels, Mark, Matrix, Role, Segments
from mllab.text import Words, join, listed, number, tr

MOST_TESTS = 4
ALONG = np.linspace(0, 1, 60)[:, None]  # places to click on a line


def turns(lesson: Grower, step: Step[Growth]) -> list[Question]:
    state = step.state
    if state.phase is not Phase.SEARCH and not (state.phase is Phase.LEAF and state.node.weight):
        return []
    picture = lesson.picture(lesson.job, state.tree, step.view, state.path)
    return [(_test if state.phase is Phase.SEARCH else _leaf)(lesson, state, picture)]


def _gain(lesson: Grower, cases: Cases, test: Test) -> float:
    if lesson.sample.classes:
        counts, impurity = lesson.sample.counts(cases, test), IMPURITIES[lesson.criterion]
        return float(
            impurity(counts.sum(axis=0)) - sum(row.sum() * impurity(row) for row in counts if row.any()) / counts.sum()
        )
    y, branch = lesson.sample.y[cases.rows], test.branch(lesson.sample.X, cases.rows)
    return float(
        y[branch >= 0].var() - sum(y[branch == b].var() * np.mean(branch == b) for b in set(branch.tolist()) - {-1})
    )


def _other_cuts(lesson: Grower, cases: Cases, best: Candidate) -> list[Candidate]:
    """On the attribute of a two-way cut. One that gains more is not allowed, or the algorithm would have taken it."""
    test = best.test
    if not isinstance(test, Intervals) or test.branches > 2 or lesson.sample.gaps:
        return []
    values, most = np.unique(lesson.sample.X[cases.rows, test.attribute]), _gain(lesson, cases, test)
    middles = np.delete((values[:-1] + values[1:]) / 2, np.searchsorted(values, test.thresholds[0], "right") - 1)
    cuts = [Intervals(test.attribute, (middle,)) for middle in middles.tolist()]
    losses = [most - _gain(lesson, cases, cut) for cut in cuts]
    slack = 1e-9 * most
    return [
        best._replace(test=cut, gain=best.gain - loss, eligible=best.eligible and loss <= slack)
        for cut, loss in zip(cuts, losses, strict=True)
        if loss >= -slack
    ]


def _test(lesson: Grower, state: Growth, picture: Picture) -> Question:
    assert state.decision.test
    words, chosen = lesson.words, primary(state.decision.test)
    ranked = sorted(state.decision.candidates, key=lambda c: (c.test != chosen, -c.gain))
    others = sorted((c for best in ranked for c in _other_cuts(lesson, state.cases, best)), key=lambda c: -c.gain)
    listing = sorted([*ranked, *others][:MOST_TESTS], key=lambda c: (words.subject(c.test), repr(c.test)))
    names = [words.offered(c.test, lesson.two_way) for c in listing]
    plane = picture.plane()
    places = [_places(lesson, picture, plane, state.cases, c.test) for c in listing]
    if not lesson.job.tabular:
        plane = replace(plane, marks=[*plane.marks, *_cut_marks(names, places)])
    classes = (
        [lesson.job.quoted_class(c) for c in np.flatnonzero(state.node.counts > 0)] if lesson.sample.classes else []
    )
    heading = tr("Rows in each branch ({classes})", classes=listed(classes)) if classes else tr("Values in each branch")
    facts: list[list[Words]] = [[tr("Test"), heading]]
    facts += [[name, _branches(lesson, state, c.test)] for name, c in zip(names, listing, strict=True)]
    impurity = IMPURITY.get(lesson.criterion, tr("variance"))
    prompt = join(
        tr("Click the best test for {place}.", place=words.place(state.tree, state.path)),
        tr("Gain is the fall in {impurity}, with the branches weighted by size.", impurity=impurity),
        lesson.choosing(state, listing),
    )
    working = tr("The gains are {list}.", list=pairs(names, [round(c.gain, 12) for c in listing]))
    if any(c.score != c.gain for c in ranked):
        working = join(
            working,
            tr(
                "The ratios are {list}.",
                list=pairs(
                    [n for n, c in zip(names, listing, strict=True) if c in ranked],
                    [c.score for c in listing if c in ranked],
                ),
            ),
        )
    scores = np.array([c.score if c.eligible else -1 for c in listing])
    setting = Setting({PLANE: plane, "tree": picture.diagram.plot()}, facts)
    return setting.best(prompt, working, list(zip(names, places, strict=True)), scores, listing.index(ranked[0]))


def _branches(lesson: Grower, state: Growth, test: Test) -> str:
    sample, rows = lesson.sample, state.cases.rows
    if sample.classes:
        parts = [
            list(map(count, row)) if row.any() else []
            for row in sample.counts(state.cases, test)[:, state.node.counts > 0]
        ]
    else:
        parts = [list(map(number, sample.y[rows[test.branch(sample.X, rows) == b]])) for b in range(test.branches)]
    return "     ".join(f"{lesson.words.outcome(test, b)}: ({', '.join(part)})" for b, part in enumerate(parts) if part)


def _places(lesson: Grower, picture: Picture, plane: Plot, cases: Cases, test: Test) -> Floats | None:
    """Down an attribute's column of the table, or along a cut through the node's points."""
    job, table = lesson.job, plane.marks[0]
    if isinstance(table, Matrix) and isinstance(test, Intervals | Levels) and test.attribute in picture.rows.columns:
        column = picture.rows.columns.index(test.attribute) + 1
        across = np.linspace(table.edges[column], table.edges[column + 1], 5)[1:-1]
        return np.array([(x, -line - 0.5) for line in range(len(table.cells)) for x in across])
    if job.tabular or not picture.flat or not isinstance(test, Intervals) or test.branches > 2:
        return None
    xy, margin = job.xy[cases.rows], 0.04 * np.array([job.bounds.width, job.bounds.height])
    ends = np.array([np.nanmin(xy, axis=0) - margin, np.nanmax(xy, axis=0) + margin])
    ends[:, 0 if job.curve else job.projection.pair.index(test.attribute)] = test.thresholds[0]
    return ends[0] + ALONG * (ends[1] - ends[0])


def _cut_marks(names: list[str], places: list[Floats | None]) -> list[Mark]:
    if not (cuts := [(name, xy) for name, xy in zip(names, places, strict=True) if xy is not None]):
        return []
    start, end = (np.array([xy[i] for _, xy in cuts]) for i in (0, -1))
    spots = np.array([xy[-1 - 8 * i] for i, (_, xy) in enumerate(cuts)])  # staggered, since cuts may lie close
    return [
        Segments(key="offered", start=start, end=end, colour=Role.INK, width=2, dashed=True, motion="cut"),
        Labels(key="tests", xy=spots, text=[name for name, _ in cuts], boxed=True, colour=Role.PAPER, motion="cut"),
    ]


def _leaf(lesson: Grower, state: Growth, picture: Picture) -> Question:
    """The tree and the regions are left out, since they show what each node answers."""
    job, rows, place = lesson.job, state.cases.rows, lesson.words.place(state.tree, state.path)
    cloud, legend = (None, []) if job.tabular else picture.cloud(~np.isin(np.arange(len(job.X)), rows))
    setting = Setting({PLANE: job.plane([cloud], legend) if cloud else picture.rows.plot()})
    stop = tr("Growth stops at {place}.", place=place)
    if not lesson.sample.classes:
        y, mean = job.y[rows], state.node.output[0]
        prompt = join(
            stop, tr("Its values are {values}. Put its answer at the right height.", values=listed(map(number, y)))
        )
        work = Work(r"\bar y", total(map(term, y), len(y)) / len(y), mean, digits=job.digits)
        end = np.array([job.xy[rows, 0].mean(), mean]) if job.curve else None
        turn = setting.drag(prompt, [(job.target_name, work)], None, end)
        return replace(turn, place=replace(turn.place, reach=turn.place.reach * (np.inf, 1))) if turn.place else turn
    classes = np.unique(job.y)
    targets: list[Target] = [(job.data.classes[c], _class_places(lesson, picture, setting, c)) for c in classes]
    prompt = join(stop, tr("Its rows are the bright ones. Click the class that it answers."))
    return setting.best(
        prompt, lesson.holds(state.node), targets, state.node.counts[classes], classes.tolist().index(state.node.label)
    )


def _class_places(lesson: Grower, picture: Picture, setting: Setting, c: int) -> Floats:
    job, table = lesson.job, setting.plots[PLANE].marks[0]
    if not isinstance(table, Matrix):
        return job.xy[(job.y == c) & ~np.isnan(job.xy).any(axis=1)]
    lines = np.flatnonzero(job.y[picture.rows.rows] == c)
    return np.array(
        [(x, -line - 1.5) for line in lines for x in np.linspace(table.edges[-2], table.edges[-1], 5)[1:-1]]
    )
