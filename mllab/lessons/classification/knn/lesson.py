from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.classifier import Classifier, query_mark
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, chosen_metric
from mllab.lessonkit.supervised import accuracy_lines, class_shares, labelled, verdict
from mllab.lessons.classification.knn import questions
from mllab.lessons.classification.knn.algorithm import vote, weights
from mllab.maths.distances import blocks
from mllab.maths.history import checkpoints
from mllab.maths.neighbours import Neighbours
from mllab.maths.trees.nodes import best_class
from mllab.scene.charts import SHARE, Curve, bars, chart
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Question, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Mark, Points, Role, Segments
from mllab.text import join, tex, tr

GROWN, SWEPT = 9, 12  # steps


@dataclass(frozen=True)
class State:
    phase: str  # measure, neighbour, vote or sweep
    k: int


class NearestNeighbours(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, self.classes, n = self.values["k"], len(job.data.classes), len(job.X)
        if self.k > n:
            message = tr("There are only {count} training points, too few for {k} neighbours.", count=n, k=self.k)
            raise Unsuitable(message, Remedy(tr("Set k to {k}", k=min(n, 3)), {"k": min(n, 3)}))
        self.metric = chosen_metric(job)
        self.index, self.x = Neighbours(job.X, self.metric), self.query()
        self.distances, self.near = (found[0] for found in self.index.nearest(self.x[None], min(n, self.k + 1)))

    def run(self, rng: Rng) -> Iterator[State | None]:
        yield State("measure", 0)
        yield from (State("neighbour", k) for k in sorted(checkpoints(self.k, GROWN)))
        yield State("vote", self.k)
        X, found = np.vstack([self.job.X, self.job.test.X]), []
        for block in blocks(len(X), 20 * X.shape[1] ** 2):
            found.append(self.index.nearest(X[block], len(self.near)))
            yield None
        self._distances, self._rows = map(np.vstack, zip(*found, strict=True))
        yield from (State("sweep", k) for k in sorted(checkpoints(self.k, SWEPT)))

    def votes(self, distances: Floats, rows: Ints) -> Floats:
        return vote(self.job.y[rows], weights(distances, self.values["weights"] == "distance"), self.classes)

    def shares(self, state: State, X: Floats) -> Floats:
        votes = self.votes(*self.index.nearest(X, max(state.k, 1)))
        return votes / votes.sum(axis=1, keepdims=True)

    def measure(self, state: State) -> Measures:
        if state.phase != "sweep":
            return {}
        job, k, n = self.job, state.k, len(self.job.X)
        right = self.votes(self._distances[:, :k], self._rows[:, :k]).argmax(axis=1) == np.concatenate(
            [job.y, job.test.y]
        )
        found = {"k": k, "train_accuracy": right[:n].mean()} | (
            {"test_accuracy": right[n:].mean()} if len(job.test.y) else {}
        )
        if k < n:
            others = self._rows[:n, : k + 1] != np.arange(n)[:, None]
            others[others.all(axis=1), k] = False  # among many copies of a point, it may not be listed itself
            distances, rows = (table[:n, : k + 1][others].reshape(n, k) for table in (self._distances, self._rows))
            found["loo_accuracy"] = (self.votes(distances, rows).argmax(axis=1) == job.y).mean()
        return found

    def _query_votes(self, k: int) -> Floats:
        return self.votes(self.distances[None, :k], self.near[None, :k])[0] if k else np.zeros(self.classes)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, votes = step.state, self.job, self._query_votes(step.state.k)
        decided = state.phase in ("vote", "sweep")
        marks = self.regions(state) if state.phase == "sweep" else []
        marks += [
            *self._reach(state),
            labelled(job),
            query_mark(self.x, int(votes.argmax()) if decided else Role.PAPER),
        ]
        shown = np.unique(job.y[self.near] if self.classes > 6 else job.y)[:8]
        curves = [
            Curve(tr("training"), step.curve("k", "train_accuracy")),
            Curve(tr("test"), step.curve("k", "test_accuracy"), Role.WARNING, dashed=True),
            Curve(tr("leave-one-out"), step.curve("k", "loo_accuracy"), 2, dashed=True),
        ]
        return {
            PLANE: job.plane(marks, class_keys(job.data)),
            "votes": bars([job.data.classes[c] for c in shown], votes[shown], shown),
            "sweep": chart(curves, "k", self.k, y=SHARE) if state.phase == "sweep" else self._ranking(state),
        }

    def _ranking(self, state: State) -> Plot:
        ranks = np.arange(len(self.near))
        colours = np.where(ranks < state.k, self.job.y[self.near], Role.FAINT)
        return bars([str(rank + 1) for rank in ranks], self.distances, colours, title=tr("The nearest points"))

    def _ties(self, x: Floats, rows: Ints, width: float) -> Mark:
        start = x[None, :2].repeat(len(rows), axis=0)
        return Segments(
            key="ties", start=start, end=self.job.xy[rows], colour=self.job.y[rows], width=width, motion="cut"
        )

    def _reach(self, state: State) -> list[Mark]:
        if state.phase == "measure":
            return [self._ties(self.x, np.arange(len(self.job.X))[:: 1 + len(self.job.X) // 200], 0)]
        rows = self.near[: state.k]
        marks = [
            self._ties(self.x, rows, 2.6),
            Points(key="near", xy=self.job.xy[rows], shape="ring", size=23, motion="cut"),
        ]
        if self.job.planar:
            radius = self.distances[[state.k - 1]]
            marks.append(
                Contours(
                    key="ball", at=lambda xy: self.metric.between(xy, self.x[None])[:, 0], levels=radius, dashed=True
                )
            )
        return marks

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (x := self.point_at(pointer)) is None:
            return None
        state = step.state if step.state.phase == "sweep" else State("vote", self.k)
        return Probe(
            class_shares(self.job, self.shares(state, x)[0]),
            {PLANE: [self._ties(x[0], self.index.nearest(x, state.k)[1][0], 2)]},
        )

    def explain(self, step: Step[State]) -> Explanation:
        state, job, names = step.state, self.job, self.job.data.classes
        if state.phase == "sweep":
            how = tr(
                "Every place takes the vote of its {k} nearest points. A larger k gives a smoother border.", k=state.k
            )
            return Explanation(
                f"k = {state.k}",
                join(how, verdict(step.measures)),
                4,
                *accuracy_lines(step.measures["train_accuracy"], len(job.X)),
            )
        last = max(state.k, 1) - 1
        rows = [
            Row([i + 1, names[job.y[r]], self.distances[i]], int(job.y[r]), i == last) for i, r in enumerate(self.near)
        ]
        table = Table(tr("The nearest points"), ["#", tr("Class"), tr("Distance")], rows)
        if state.phase == "vote":
            return self._tell_vote(table)
        pair = f"d({tex(self.x, job.digits)},{tex(job.X[self.near[last]], job.digits)})"
        lines = [DISTANCE_FORMULAS[self.metric.name]], [pair, f"={tex(self.distances[last])}"]
        if state.phase == "measure":
            caption = tr(
                "To classify the point marked ?, measure its distance to all {count} training points. Drag it "
                "anywhere.",
                count=len(job.X),
            )
            return Explanation(tr("Measure the distances"), caption, 1, *lines, table)
        caption = tr(
            "The neighbourhood grows to radius {d}, and takes in a point of class {name}.",
            d=self.distances[last],
            name=names[job.y[self.near[last]]],
        )
        return Explanation(tr("Neighbour {n} of {k}", n=state.k, k=self.k), caption, 2, *lines, table)

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self, step.state.phase, step.state.k)

    def _tell_vote(self, table: Table) -> Explanation:
        votes, weighted = self._query_votes(self.k), self.values["weights"] == "distance"
        winner = int(best_class(votes[None] / votes.sum())[0])
        caption = join(
            tr("Each neighbour votes with weight 1/d.") if weighted else tr("Each neighbour has one vote."),
            tr(
                "Class {name} wins, with {votes} of {total}.",
                name=self.job.data.classes[winner],
                votes=votes[winner],
                total=votes.sum(),
            ),
            tr("It is a tie, which goes to the first class.") if (votes == votes[winner]).sum() > 1 else None,
        )
        symbols = r"\hat y=\arg\max_c\sum_{i:\,y_i=c}" + (r"1/d_i" if weighted else "1")
        return Explanation(tr("The vote"), caption, 3, [symbols], [rf"\max{tex(votes)}={tex(votes[winner])}"], table)


LESSON = NearestNeighbours
