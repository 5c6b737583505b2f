from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.lessonkit.classifier import Bulk, Classifier, query_mark
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, chosen_metric, distance
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room
from mllab.lessonkit.supervised import ACCURACY, class_shares, curve_pair, labelled, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.typed import shown_as_case, typed_case
from mllab.lessons.classification.knn import questions
from mllab.lessons.classification.knn.about import Code, Settings
from mllab.lessons.classification.knn.algorithm import Nearest, Phase, State, knn, vote, weights
from mllab.lessons.classification.knn.turns import turns
from mllab.maths.neighbours import Neighbours
from mllab.scene.charts import SHARE, Curve, bars, chart
from mllab.scene.formula import Expression, Work, term, total
from mllab.scene.frame import PLANE, Plot, Pointer, Probe, Question, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Mark, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr

PHASES: Phases = {
    Phase.MEASURE: (tr("Measure the distances"), Code.MEASURE),
    Phase.NEIGHBOUR: (tr("Take a neighbour"), Code.TAKE),
    Phase.VOTE: (tr("The vote"), Code.VOTE),
    Phase.SWEEP: (tr("Classify everywhere"), Code.SWEEP),
}


class NearestNeighbours(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, self.classes, n = self.settings.k, len(job.data.classes), len(job.X)
        if self.k > n:
            message = tr("There are only {count} training points, too few for {k} neighbours.", count=n, k=self.k)
            raise Unsuitable(message, Remedy(tr("Set k to {k}", k=min(n, 3)), {"k": min(n, 3)}))
        per_row = 1 + len(job.test.X) / n  # the held-out rows get their neighbours too
        require_room(job, lambda rows, k: int(6 * per_row * rows * k), Settings.k)
        self.metric, self.weighted = chosen_metric(job), self.settings.weights == "distance"
        case = typed_case(job, self.settings.case)
        self.index, self.x = Neighbours(job.X, self.metric), shown_as_case(job, self.query()) if case is None else case

    def run(self, rng: Rng) -> Iterator[State | None]:
        return knn(self.index, len(self.job.X), self.x, np.vstack([self.job.X, self.job.test.X]), self.k)

    def pace(self) -> Pace:
        return {
            Phase.NEIGHBOUR: Keep(of=self.k, spread=9, counted=True),
            Phase.SWEEP: Keep(of=self.k, spread=12, counted=True),
        }

    def votes(self, distances: Floats, rows: Ints) -> Floats:
        return vote(self.job.y[rows], weights(distances, self.weighted), self.classes)

    def shares(self, state: State, X: Floats) -> Floats:
        votes = self.votes(*self.index.nearest(X, max(state.k, 1)))
        return votes / votes.sum(axis=1, keepdims=True)

    def bulk(self, state: State) -> Bulk:
        n, d = self.job.X.shape
        return Bulk(n * (d + 1), state.k * (d + 1))

    def measure(self, state: State) -> Measures:
        if state.everyone is None:
            return {}
        job, k, n = self.job, state.k, len(self.job.X)
        right = self._right(state.everyone, k)
        found = {"k": k, "train_accuracy": right[:n].mean()}
        if len(job.test.y):
            found["test_accuracy"] = right[n:].mean()
        if k < n:
            found["loo_accuracy"] = (self.votes(*state.everyone.others(n, k)).argmax(axis=1) == job.y).mean()
        return found

    def result(self, state: State) -> dict[str, Any]:
        nearest, job = state.query.first(self.k), self.job
        answer = job.data.classes[self.votes(*nearest).argmax()]
        return {**super().result(state), "answer": answer, "neighbours": job.train.rows[nearest.rows[0]].tolist()}

    def _right(self, everyone: Nearest, k: int) -> Bools:
        return self.votes(*everyone.first(k)).argmax(axis=1) == np.concatenate([self.job.y, self.job.test.y])

    def _query_votes(self, state: State) -> Floats:
        return self.votes(*state.query.first(state.k))[0] if state.k else np.zeros(self.classes)

    def turns(self, step: Step[State]) -> list[Question]:
        return turns(self, step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, votes = step.state, self.job, self._query_votes(step.state)
        sweeping, near = state.phase is Phase.SWEEP, state.query.rows[0]
        answer = int(votes.argmax()) if sweeping or state.phase is Phase.VOTE else Role.PAPER
        marks = [
            *(self.regions(state) if sweeping else []),
            *self._reach(state),
            labelled(job),
            query_mark(job.place(self.x), answer),
        ]
        shown, ranks = np.unique(job.y[near] if self.classes > 6 else job.y)[:8], np.arange(len(near))
        if sweeping:
            left_out = Curve(tr("leave-one-out"), step.curve("k", "loo_accuracy"), 2, dashed=True)
            side = chart([*curve_pair(step, "k", "accuracy"), left_out], "k", self.k, y=SHARE)
        else:
            colours = np.where(ranks < state.k, job.y[near], Role.FAINT)
            side = bars(
                [str(rank + 1) for rank in ranks], state.query.distances[0], colours, title=tr("The nearest points")
            )
        return {
            PLANE: job.plane(marks, class_keys(job.data)),
            "votes": bars([job.data.classes[c] for c in shown], votes[shown], shown),
            "sweep": side,
        }

    def _ties(self, x: Floats, rows: Ints, width: float) -> Mark:
        start = self.job.place(x[None]).repeat(len(rows), axis=0)
        return Segments(
            key="ties", start=start, end=self.job.xy[rows], colour=self.job.y[rows], width=width, motion="cut"
        )

    def _reach(self, state: State) -> list[Mark]:
        if state.phase is Phase.MEASURE:
            return [self._ties(self.x, np.arange(len(self.job.X))[:: 1 + len(self.job.X) // 200], 0)]
        rows = state.query.rows[0, : state.k]
        marks = [
            self._ties(self.x, rows, 2.6),
            Points(key="near", xy=self.job.xy[rows], shape="ring", size=23, motion="cut"),
        ]
        if self.job.faithful:
            radius = state.query.distances[0, [state.k - 1]]
            marks.append(
                Contours(
                    key="ball",
                    at=lambda xy: self.metric.between(self.job.lift(xy), self.x[None])[:, 0],
                    levels=radius,
                    dashed=True,
                )
            )
        return marks

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (x := self.point_at(pointer)) is None:
            return None
        state = step.state if step.state.phase is Phase.SWEEP else replace(step.state, k=self.k)
        return Probe(
            class_shares(self.job, self.shares(state, x)[0]),
            {PLANE: [self._ties(x[0], self.index.nearest(x, state.k)[1][0], 2)]},
        )

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self, step.state)

    def tell(self, step: Step[State]) -> Telling:
        state, job, (distances, near) = step.state, self.job, (found[0] for found in step.state.query)
        match state.phase:
            case Phase.MEASURE:
                caption = tr(
                    "To classify the point marked ?, measure its distance to all {count} training points. Drag it "
                    "anywhere.",
                    count=len(job.X),
                )
                i = step.picked_row(job, 0)
                found = self.metric.between(self.x[None], job.X[[i]]).item()
                return self._distance(state, tr("Measure the distances"), caption, i, found)
            case Phase.NEIGHBOUR:
                i, found = near[state.k - 1], distances[state.k - 1]
                caption = tr(
                    "The neighbourhood grows to radius {d}, and takes in a point of class {name}.",
                    d=found,
                    name=job.quoted_class(job.y[i]),
                )
                return self._distance(state, tr("Neighbour {n} of {k}", n=state.k, k=self.k), caption, i, found)
            case Phase.VOTE:
                return self._vote(state)
            case Phase.SWEEP:
                assert state.everyone
                work = self.accuracy_work(step, self._right(state.everyone, state.k)[: len(job.X)])
                how = tr(
                    "Every place takes the vote of its {k} nearest points. A larger k gives a smoother border.",
                    k=state.k,
                )
                return Telling(f"k = {state.k}", join(how, verdict(step.measures)), [ACCURACY], [work])
            case _:
                assert_never(state.phase)

    def _table(self, state: State) -> Table:
        """A neighbour's class is told when it is taken in."""
        rows, names = [], self.job.data.classes
        for i, (d, c) in enumerate(
            zip(state.query.distances[0], self.job.y[state.query.rows[0]].tolist(), strict=True), 1
        ):
            rows.append(Row([i, names[c], d], c, i == state.k) if i <= state.k else Row([i, "", d], Role.FAINT))
        return Table(tr("The nearest points"), ["#", tr("Class"), tr("Distance")], rows)

    def _distance(self, state: State, heading: Words, caption: Words, i: int, found: float) -> Telling:
        of_z = self.job.tie(i, pick=state.phase is Phase.MEASURE)
        work = Work("d", distance(self.metric, self.x, self.job.X[i], Tie("query"), of_z), found, tie=of_z)
        return Telling(heading, caption, [DISTANCE_FORMULAS[self.metric.name]], [work], self._table(state))

    def _vote(self, state: State) -> Telling:
        votes, (distances, near) = self._query_votes(state), (found[0] for found in state.query.first(self.k))
        order, job, exact = np.argsort(-votes, kind="stable"), self.job, self.weighted and not distances[0]
        how = tr("Each neighbour votes with weight 1/d.") if self.weighted else tr("Each neighbour has one vote.")
        name = job.quoted_class(order[0])
        caption = join(
            tr("1/d is infinite at distance 0, so only the points there vote.") if exact else how,
            tr("Class {name} wins, with {votes} of {total}.", name=name, votes=votes[order[0]], total=votes.sum()),
            tr("It is a tie, which goes to the first class.") if votes[order[1]] == votes[order[0]] else None,
        )

        def ballot(i: int) -> Expression:
            tie = job.tie(near[i])
            return 1 / term(distances[i], tie=tie) if self.weighted and not exact else term(1, tie=tie)

        voting = distances == 0 if exact else True
        work = [
            Work(
                f"V_{{{c + 1}}}",
                total(map(ballot, np.flatnonzero(own).tolist()), 3 if self.weighted else 7),
                votes[c],
                tie=job.tie(near[own]),
            )
            for c in order[:3]
            if (own := (job.y[near] == c) & voting).any()
        ]
        symbols = r"\hat y=\arg\max_c V_c,\quad V_c=\sum_{i:\,y_i=c}" + ("1/d_i" if self.weighted else "1")
        return Telling(tr("The vote"), caption, [symbols], work, self._table(state))


LESSON = NearestNeighbours
