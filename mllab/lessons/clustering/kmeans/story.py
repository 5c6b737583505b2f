"""What the k-means lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.kmeans.about import Code, Settings
from mllab.lessons.clustering.kmeans.algorithm import Phase, State, cost, directions
from mllab.maths.distances import Metric
from mllab.scene.formula import Expression, Work, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, tr, trn, vector

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.CHOOSE),
    Phase.ASSIGN: (tr("Assign"), Code.ASSIGN),
    Phase.REFILL: (tr("Refill"), Code.REFILL),
    Phase.MOVE: (tr("Move the centres"), Code.MOVE),
    Phase.CONVERGED: (tr("Converged"), Code.UNTIL),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.UNTIL),
}
ASSIGN = r"c(x)=\arg\min_j\ d(x,\mu_j)"
COSTS = {
    "euclidean": r"J=\sum_x \Vert x-\mu_{c(x)}\Vert^2",
    "mahalanobis": r"J=\sum_x d(x,\mu_{c(x)})^2",
    "manhattan": r"J=\sum_x d(x,\mu_{c(x)})",
    "cosine": r"J=\sum_x d(x,\mu_{c(x)})",
}
MOVES = {
    "euclidean": (tr("Each centre moves to the mean of its points."), r"\mu_j=\frac{1}{|C_j|}\sum_{x\in C_j}x"),
    "manhattan": (tr("Each centre moves to the median of its points."), r"\mu_j=\text{median}\{x\in C_j\}"),
    "cosine": (
        tr("Each centre turns to the mean direction of its points."),
        r"\mu_j=\overline{\Vert x\Vert}\,\frac{1}{|C_j|}\sum_{x\in C_j}\frac{x}{\Vert x\Vert}",
    ),
}


class Story:
    def __init__(self, job: Job, settings: Settings, metric: Metric) -> None:
        self.job, self.settings, self.metric = job, settings, metric

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        labels = np.empty(0, int) if state.labels is None else state.labels
        match state.phase:
            case Phase.START:
                return self._start(state)
            case Phase.ASSIGN:
                return self._assign(step, labels)
            case Phase.REFILL:
                return self._refill(state, labels)
            case Phase.MOVE:
                return self._move(step, labels)
            case Phase.CONVERGED | Phase.LIMIT:
                return self._stop(state, labels)
            case _:
                assert_never(state.phase)

    def _start(self, state: State) -> Telling:
        k, n = len(state.centres), len(self.job.X)
        how = {
            "random": tr("The centres start on {k} of the {count} points, picked at random.", k=k, count=n),
            "kmeans++": tr(
                "The centres start on {k} of the {count} points, each more likely the farther it is from those before.",
                k=k,
                count=n,
            ),
            "manual": tr("The centres start where they were placed; k is {k}.", k=k),
        }[self.settings.start if len(state.trail) == 1 else "manual"]
        caption = join(how, tr("The start decides where k-means ends, so try dragging a centre."))
        rows = [Row([j + 1, vector(c, self.job.digits)], j) for j, c in enumerate(state.centres)]
        spread = self.settings.start == "kmeans++" and len(state.trail) == 1
        symbols = r"P(x)=\frac{D(x)^2}{\sum_z D(z)^2}" if spread else COSTS[self.metric.name]
        table = Table(tr("Centres"), [tr("Centre"), tr("Position")], rows)
        return Telling(tr("Choose the centres"), caption, [symbols], table=table)

    def _assign(self, step: Step[State], labels: Ints) -> Telling:
        state, before = step.state, step.before
        if before.labels is None:
            caption = tr(
                "Each of the {count} points joins its nearest centre, which makes its error least. "
                "The errors add up to {cost}.",
                count=len(labels),
                cost=state.cost,
            )
        else:
            switched = trn(
                "{n} point is now nearer to another centre, and changes cluster.",
                "{n} points are now nearer to another centre, and change cluster.",
                state.changed,
            )
            caption = join(switched, _falls(before, state))
        i = step.picked_row(self.job, 0 if before.labels is None else int((labels != before.labels).argmax()))
        x = self.job.X[i]
        distances = self.metric.between(x[None], state.centres)[0]
        rows = [Row([j + 1, d], j, j == labels[i]) for j, d in enumerate(distances)]
        table = Table(tr("The point at {x}", x=vector(x, self.job.digits)), [tr("Centre"), tr("Distance")], rows)
        work = self._distance(state, i, int(labels[i]), distances[labels[i]], pick=True)
        heading = tr("Round {t} · assign the points", t=state.round[0])
        return Telling(heading, caption, [ASSIGN, DISTANCE_FORMULAS[self.metric.name]], [work], table)

    def _distance(self, state: State, i: int, j: int, found: float, pick: bool = False) -> Work:
        sum_ = distance(self.metric, self.job.X[i], state.centres[j], self.job.tie(i, pick), Tie("centres", j))
        return Work(f"d_{{{j + 1}}}", sum_, equals=found)

    def _refill(self, state: State, labels: Ints) -> Telling:
        nearest, distances = self.metric.nearest(self.job.X, state.centres)
        i = int((labels != nearest).argmax())
        j, far = int(labels[i]), distances[i]
        caption = tr(
            "No point chose centre {j}, so it has no mean. It is given the point that lies farthest from its own "
            "centre, {d} away.",
            j=j + 1,
            d=far,
        )
        symbols, work = r"x^{*}=\arg\max_x\ d(x,\mu_{c(x)})", self._distance(state, i, int(nearest[i]), far)
        heading = tr("Round {t} · refill an empty cluster", t=state.round[0])
        return Telling(heading, caption, [symbols], [work], self._sizes(state, labels, j))

    def _move(self, step: Step[State], labels: Ints) -> Telling:
        state, before = step.state, step.before
        moves = np.linalg.norm(state.centres - state.trail[-2], axis=1)
        sizes = np.bincount(labels, minlength=len(moves))
        furthest = int(np.where(sizes > 0, moves, -1).argmax())
        j = step.picked("centres", furthest, len(sizes))
        j = j if sizes[j] else furthest
        rule, symbols = MOVES.get(self.metric.name, MOVES["euclidean"])
        members, own, centre = self.job.X[labels == j], self.job.tie(labels == j), Tie("centres", j, pick=True)
        work = [
            Work(rf"\mu_{{{j + 1},{axis + 1}}}", self.middle(members, axis, own), value, "", centre, self.job.digits)
            for axis, value in enumerate(state.centres[j, :2])
        ]
        moved = tr("Centre {j} moves furthest, by {d}.", j=furthest + 1, d=moves[furthest])
        rows = [Row([i + 1, sizes[i], moves[i]], i, i == furthest) for i in range(len(moves))]
        table = Table(tr("This step"), [tr("Centre"), tr("Points"), tr("Moved")], rows)
        heading = tr("Round {t} · move the centres", t=state.round[0])
        return Telling(heading, join(rule, moved, _falls(before, state)), [symbols], work, table)

    def middle(self, members: Floats, axis: int, tie: Tie | None = None) -> Expression:
        """One coordinate of a cluster's new centre."""
        n, values = len(members), members[:, axis]
        if self.metric.name == "manhattan":
            low, high = np.sort(values)[[(n - 1) // 2, n // 2]]
            return (term(low, tie=tie) + term(high, tie=tie)) / 2
        if self.metric.name == "cosine":
            length = np.linalg.norm(self.job.X, axis=1).mean()
            return term(length) * (term(directions(members)[:, axis].sum(), tie=tie) / n)
        return (total(term(v, tie=tie) for v in values) if n <= 4 else term(values.sum(), tie=tie)) / n

    def _stop(self, state: State, labels: Ints) -> Telling:
        if state.phase is Phase.CONVERGED:
            heading = tr("Round {t} · nothing changes", t=state.round[0])
            caption = tr(
                "No point changes cluster, so no centre would move. The error rests at {cost}: a local minimum, "
                "which another start might beat.",
                cost=state.cost,
            )
        else:
            heading = tr("Stopped at the limit")
            caption = tr(
                "Round {t} was the last allowed, and points are still changing cluster. The error is {cost}.",
                t=state.round[0] - 1,
                cost=state.cost,
            )
        X, clusters = self.job.X, range(len(state.centres))
        shares = (cost(X[labels == j], state.centres, labels[labels == j], self.metric) for j in clusters)
        work = Work("J", total(term(share, tie=Tie("centres", j)) for j, share in enumerate(shares)), state.cost)
        return Telling(heading, caption, [COSTS[self.metric.name]], [work], self._sizes(state, labels))

    def _sizes(self, state: State, labels: Ints, chosen: int | None = None) -> Table:
        sizes = np.bincount(labels, minlength=len(state.centres))
        rows = [Row([j + 1, sizes[j], vector(c, self.job.digits)], j, j == chosen) for j, c in enumerate(state.centres)]
        return Table(tr("Clusters"), [tr("Centre"), tr("Points"), tr("Position")], rows)


def _falls(before: State, state: State) -> Words:
    if state.cost >= before.cost:
        return tr("The error is {cost}.", cost=state.cost)
    old, new = apart(before.cost, state.cost)
    return tr("The error falls from {old} to {new}.", old=old, new=new)
