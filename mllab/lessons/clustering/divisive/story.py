"""What the divisive lesson says at each step."""

import numpy as np

from mllab.arrays import Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import point_distance
from mllab.lessons.clustering.divisive.about import Code
from mllab.lessons.clustering.divisive.algorithm import Candidate, Phase, Split, State, mean_distances
from mllab.lessons.clustering.matrix import PointDistances, names
from mllab.scene.formula import Work, term
from mllab.scene.frame import HIGHEST, Row, Table
from mllab.text import Words, apart, join, number, tr

PHASES: Phases = {
    Phase.START: (tr("One cluster"), Code.START),
    Phase.OUTSIDER: (tr("The outsider leaves"), Code.OUTSIDER),
    Phase.DEFECT: (tr("Others follow"), Code.DEFECT),
    Phase.SPLIT: (tr("Split the cluster"), Code.SPLIT),
    Phase.CUT: (tr("Cut the tree"), Code.CUT),
}
PULL = r"D(x)=\bar d(x,A\setminus x)-\bar d(x,B)"
DIAMETER = r"\text{diam}=\max_{x,z}\ d(x,z)"


def start(distances: PointDistances, step: Step[State]) -> Telling:
    n = distances.n
    caption = tr(
        "All {count} points begin in one cluster. The ways to split it double with each point, so a splinter group "
        "is grown instead of trying them all.",
        count=n,
    )
    ways = Work("", 2 ** term(n - 1) - 1, 2 ** (n - 1) - 1) if n <= 40 else rf"2^{{{n - 1}}}-1"
    return Telling(tr("One cluster"), caption, ["2^{n-1}-1"], [ways, *distances.one(step)])


def leave(distances: PointDistances, step: Step[State], split: Split) -> Telling:
    state, s, best = step.state, step.state.round[0], step.state.candidates[0]
    (row,) = names(distances.job, [best.point])
    work, table = _pull(distances, step, split), _table(distances.job, state)
    if state.phase is Phase.OUTSIDER:
        caption = tr(
            "The widest cluster has diameter {d}. In it, point {row} is farthest from the others, {a} on average, "
            "so it starts a splinter group.",
            d=split.cluster.diameter,
            row=row,
            a=best.to_rest,
        )
        heading = tr("Split {s} · the outsider leaves", s=s)
        return Telling(heading, caption, [DIAMETER, PULL], [_diameter(distances, split), *work], table)
    a, b = apart(best.to_rest, best.to_splinter)
    caption = tr(
        "Point {row} is on average {a} from those that stay, but only {b} from the splinter group. No point "
        "gains more by leaving, so it goes.",
        row=row,
        a=a,
        b=b,
    )
    return Telling(tr("Split {s} · the splinter has {m} points", s=s, m=state.gone), caption, [PULL], work, table)


def done(distances: PointDistances, step: Step[State], split: Split) -> Telling:
    state, heading = step.state, tr("Split {s} · done", s=step.state.splits)
    parts = tr(
        "The cluster splits into parts of {p} and {q}, drawn at the height of its diameter, {d}.",
        p=len(split.rest),
        q=len(split.splinter),
        d=split.cluster.diameter,
    )
    if not state.candidates:
        why = tr("Only one point stays behind.") if split.cluster.diameter else tr("Its points cannot be told apart.")
        return Telling(heading, join(parts, why), [DIAMETER], [_diameter(distances, split)])
    caption = join(tr("No other point wants to leave."), parts)
    return Telling(heading, caption, [PULL], _pull(distances, step, split), _table(distances.job, state))


def _sides(state: State, split: Split) -> tuple[Ints, Ints]:
    """Those that stay and those that have gone, when the step's choice is made."""
    gone = state.gone - 1 if state.gone else len(split.splinter)
    return np.sort(np.concatenate([split.rest, split.splinter[gone:]])), split.splinter[:gone]


def worked_point(job: Job, step: Step[State], split: Split) -> int:
    staying = np.isin(np.arange(len(job.X)), _sides(step.state, split)[0])
    return step.picked_row(job, step.state.candidates[0].point, staying)


def _pull(distances: PointDistances, step: Step[State], split: Split) -> list[Work]:
    job, (rest, gone) = distances.job, _sides(step.state, split)
    point = worked_point(job, step, split)
    found = next((c for c in step.state.candidates if c.point == point), None)
    if found is None:
        d, rows = distances.metric.between(job.X[[point]], job.X), split.cluster.rows
        (a,), (b,) = mean_distances(d[:, rows].sum(axis=1), d[:, gone].sum(axis=1), len(rows), len(gone))
        found = Candidate(point, a, b, a - b)
    rest, x = rest[rest != point], job.tie(point, pick=True)
    stay = Work(r"\bar d_A", distances.sum_from(point, rest) / len(rest), found.to_rest, tie=x)
    if not len(gone):
        return [stay]
    go = Work(r"\bar d_B", distances.sum_from(point, gone) / len(gone), found.to_splinter)
    pull = term(found.to_rest, tie=job.tie(rest)) - term(found.to_splinter, tie=job.tie(gone))
    return [stay, go, Work("D", pull, found.pull, ">0" if found.leaves else r"\le 0")]


def _diameter(distances: PointDistances, split: Split) -> Work:
    (a, b), found = split.cluster.ends, split.cluster.diameter
    return point_distance(distances.job, distances.metric, r"\text{diam}", a, b, found)


def _table(job: Job, state: State) -> Table:
    """Its numbers end at one decimal place, so that each difference holds as it is shown."""
    largest = max(max(c.to_rest, c.to_splinter) for c in state.candidates) or 1.0
    places, rows = 3 - int(np.floor(np.log10(largest))), []
    for i, c in enumerate(state.candidates):
        a, b = round(c.to_rest, places), round(c.to_splinter, places)
        cells = [number(value, 4) for value in (a, b, round(a - b, places))]
        rows.append(Row([*names(job, [c.point]), *cells], chosen=i == 0 and state.gone > 0))
    header: list[Words] = [tr("Point"), tr("To the rest"), tr("To splinter"), "D"]
    return Table(tr("Mean distances"), header, rows, HIGHEST)
