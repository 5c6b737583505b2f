"""What the k-means lesson says at each step."""

import numpy as np

from mllab.arrays import Ints
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.kmeans.algorithm import State
from mllab.maths.distances import Metric
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, apart, join, tex, tr, trn, vector

ASSIGN = r"c(x)=\arg\min_j\ d(x,\mu_j)"
COSTS = {
    "euclidean": r"J=\sum_x \Vert x-\mu_{c(x)}\Vert^2",
    "mahalanobis": r"J=\sum_x d(x,\mu_{c(x)})^2",
    "manhattan": r"J=\sum_x d(x,\mu_{c(x)})",
    "cosine": r"J=\sum_x d(x,\mu_{c(x)})",
}


class Story:
    def __init__(self, job: Job, metric: Metric) -> None:
        self.job, self.metric = job, metric

    def explain(self, state: State, before: State) -> Explanation:
        if state.labels is None:
            return self._start(state)
        tell = {"assign": self._assign, "refill": self._refill, "move": self._move}.get(state.phase, self._stop)
        return tell(state, before, state.labels)

    def _start(self, state: State) -> Explanation:
        k, n = len(state.centres), len(self.job.X)
        how = {
            "random": tr("The centres start on {k} of the {count} points, picked at random.", k=k, count=n),
            "kmeans++": tr(
                "The centres start on {k} of the {count} points, each more likely the farther it is from those before.",
                k=k,
                count=n,
            ),
            "manual": tr("The centres start where they were placed; k is {k}.", k=k),
        }[self.job.values["start"]]
        caption = join(how, tr("The start decides where k-means ends, so try dragging a centre."))
        rows = [Row([j + 1, vector(c, self.job.digits)], j) for j, c in enumerate(state.centres)]
        spread = self.job.values["start"] == "kmeans++"
        symbols = r"P(x)=\frac{D(x)^2}{\sum_z D(z)^2}" if spread else COSTS[self.metric.name]
        filled = rf"\mu_1={tex(state.centres[0], self.job.digits)}"
        table = Table(tr("Centres"), [tr("Centre"), tr("Position")], rows)
        return Explanation(tr("Choose the centres"), caption, 1, [symbols], [filled], table)

    def _assign(self, state: State, before: State, labels: Ints) -> Explanation:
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
        example = 0 if before.labels is None else int((labels != before.labels).argmax())
        x = self.job.X[example]
        distances = self.metric.between(x[None], state.centres)[0]
        rows = [Row([j + 1, d], j, j == labels[example]) for j, d in enumerate(distances)]
        table = Table(tr("The point at {x}", x=vector(x, self.job.digits)), [tr("Centre"), tr("Distance")], rows)
        filled = rf"c(x)=\arg\min\,{tex(distances)}={labels[example] + 1}"
        heading = tr("Round {t} · assign the points", t=state.round)
        return Explanation(heading, caption, 3, [ASSIGN], [filled], table)

    def _refill(self, state: State, before: State, labels: Ints) -> Explanation:
        moved = int((labels != before.labels).argmax())
        x, j = self.job.X[moved], int(labels[moved])
        distance = self.metric.nearest(x[None], state.centres)[1][0]
        caption = tr(
            "No point chose centre {j}, so it has no mean. It is given the point that lies farthest from its own "
            "centre, {d} away.",
            j=j + 1,
            d=distance,
        )
        symbols = r"x^{*}=\arg\max_x\ d(x,\mu_{c(x)})"
        filled = rf"x^{{*}}={tex(x, self.job.digits)},\ d={tex(distance)}"
        heading = tr("Round {t} · refill an empty cluster", t=state.round)
        return Explanation(heading, caption, 4, [symbols], [filled], self._sizes(state, labels, j))

    def _move(self, state: State, before: State, labels: Ints) -> Explanation:
        moves = np.linalg.norm(state.centres - state.trail[-2], axis=1)
        sizes = np.bincount(labels, minlength=len(moves))
        j = int(np.where(sizes > 0, moves, -1).argmax())
        centre = tex(state.centres[j], self.job.digits)
        if self.metric.name == "manhattan":
            rule = tr("Each centre moves to the median of its points.")
            symbols, filled = r"\mu_j=\text{median}\{x\in C_j\}", rf"\mu_{{{j + 1}}}={centre}"
        elif self.metric.name == "cosine":
            rule = tr("Each centre turns to the mean direction of its points.")
            symbols, filled = r"\mu_j\propto\sum_{x\in C_j}\frac{x}{\Vert x\Vert}", rf"\mu_{{{j + 1}}}={centre}"
        else:
            rule = tr("Each centre moves to the mean of its points.")
            total = tex(state.centres[j] * sizes[j], self.job.digits + 1)
            symbols = r"\mu_j=\frac{1}{|C_j|}\sum_{x\in C_j}x"
            filled = rf"\mu_{{{j + 1}}}=\frac{{{total}}}{{{sizes[j]}}}={centre}"
        caption = join(rule, tr("Centre {j} moves furthest, by {d}.", j=j + 1, d=moves[j]), _falls(before, state))
        rows = [Row([i + 1, sizes[i], moves[i]], i, i == j) for i in range(len(moves))]
        table = Table(tr("This step"), [tr("Centre"), tr("Points"), tr("Moved")], rows)
        heading = tr("Round {t} · move the centres", t=state.round)
        return Explanation(heading, caption, 5, [symbols], [filled], table)

    def _stop(self, state: State, before: State, labels: Ints) -> Explanation:
        if state.phase == "converged":
            heading = tr("Round {t} · nothing changes", t=state.round)
            caption = tr(
                "No point changes cluster, so no centre would move. The error rests at {cost}: a local minimum, "
                "which another start might beat.",
                cost=state.cost,
            )
        else:
            heading = tr("Stopped at the limit")
            caption = tr(
                "Round {t} was the last allowed, and points are still changing cluster. The error is {cost}.",
                t=state.round - 1,
                cost=state.cost,
            )
        filled = rf"J={tex(state.cost)}"
        return Explanation(heading, caption, 6, [COSTS[self.metric.name]], [filled], self._sizes(state, labels))

    def _sizes(self, state: State, labels: Ints, chosen: int | None = None) -> Table:
        sizes = np.bincount(labels, minlength=len(state.centres))
        rows = [Row([j + 1, sizes[j], vector(c, self.job.digits)], j, j == chosen) for j, c in enumerate(state.centres)]
        return Table(tr("Clusters"), [tr("Centre"), tr("Points"), tr("Position")], rows)


def _falls(before: State, state: State) -> Words:
    if state.cost >= before.cost:
        return tr("The error is {cost}.", cost=state.cost)
    old, new = apart(before.cost, state.cost)
    return tr("The error falls from {old} to {new}.", old=old, new=new)
