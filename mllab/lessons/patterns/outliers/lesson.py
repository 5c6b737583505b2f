from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, chosen_metric, neighbours_within_reach
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import point_distance
from mllab.lessons.patterns.outliers import algorithm
from mllab.lessons.patterns.outliers.about import Code, Settings
from mllab.lessons.patterns.outliers.algorithm import Cut, Phase, State
from mllab.maths.distances import Metric
from mllab.scene.charts import bars
from mllab.scene.formula import Work, maximum, sqrt, term, total
from mllab.scene.frame import HIGHEST, PLANE, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Ellipses, Labels, Mark, Points, Regions, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, tr

PHASES: Phases = {
    Phase.SPREAD: (tr("Mean and deviation"), Code.SPREAD),
    Phase.NEIGHBOURS: (tr("The nearest points"), Code.NEIGHBOURS),
    Phase.REACH: (tr("Reachability"), Code.DENSITY),
    Phase.DENSITY: (tr("Local density"), Code.DENSITY),
    Phase.CUT: (tr("A random cut"), Code.CUT),
    Phase.TREE: (tr("Tree"), Code.CUT),
    Phase.SCORE: (tr("Score"), Code.SCORE),
    Phase.RANK: (tr("The outliers"), Code.RANK),
}
SCORED = (Phase.TREE, Phase.SCORE, Phase.RANK)
MOST_RINGS, MOST_BARS = 400, 10


class Outliers(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.method, near = self.settings.method, self.settings.method in ("knn", "lof")
        self.k = neighbours_within_reach(job, self.settings.k if near else 1)
        self.metric = chosen_metric(job) if near else Metric()
        if self.method == "lof" and (copies := int(np.unique(job.X, axis=0, return_counts=True)[1].max())) > self.k:
            job.notes.append(
                tr("{n} rows are the same, which makes the factors near them huge. Try a k of {n} or more.", n=copies)
            )

    def run(self, rng: Rng) -> Iterator[State]:
        if self.method == "zscore":
            return algorithm.by_z_score(self.job.X)
        if self.method == "isolation":
            return algorithm.by_isolation(self.job.X, self.settings.trees, rng)
        return (algorithm.by_distance if self.method == "knn" else algorithm.by_local_density)(
            self.job.X, self.k, self.metric
        )

    def pace(self) -> Pace:
        return {Phase.REACH: Keep(first=3), Phase.TREE: Keep(first=3, of=self.settings.trees, spread=7)}

    def progress(self, state: State) -> float | None:
        return state.round[0] / self.settings.trees if state.phase is Phase.TREE else None

    def _ranked(self, state: State) -> Ints:
        return np.argsort(-state.scores, kind="stable")

    def measure(self, state: State) -> Measures:
        if state.phase is Phase.RANK:
            return {
                "highest": state.scores.max(),
                "threshold": state.scores[self._ranked(state)[: self.settings.top]][-1],
            }
        return {"highest": state.scores.max()} if state.phase in SCORED else {}

    def result(self, state: State) -> dict[str, Any]:
        flagged = self.job.train.rows[self._ranked(state)[: self.settings.top]]
        return {"scores": self.job.per_row(state.scores), "outliers": flagged.tolist()}

    def _point(self, step: Step[State]) -> int:
        """The strangest, unless another was clicked. The cuts of the first tree follow the one that it parts first."""
        state = step.state
        if state.phase is Phase.CUT:
            return int(state.lengths.argmin())
        return step.picked_row(self.job, int(state.scores.argmax()))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, i, ranked = step.state, self.job, self._point(step), self._ranked(step.state)
        colours, marks, legend = np.full(len(job.X), Role.NONE), self._reasons(state, i), []
        if state.phase is Phase.RANK:
            colours[ranked[: self.settings.top]], marks = Role.WARNING, []
        if state.phase in SCORED or state.phase is Phase.DENSITY:
            values = state.scores if state.phase in SCORED else 1 / state.density
            rows, floor = np.argsort(-values)[:MOST_RINGS], values.min() * (state.phase in SCORED)
            sizes = 12 + 52 * (values[rows] - floor) / (values.max() - floor or 1)
            tints = np.where(colours[rows] == Role.WARNING, Role.WARNING, Role.MUTED)
            marks.append(
                Points(key="sizes", xy=job.xy[rows], shape="ring", size=sizes, colour=tints, opacity=0.7, motion="fade")
            )
            legend = [
                Key(tr("larger is stranger") if state.phase in SCORED else tr("larger is sparser"), Role.MUTED, "ring")
            ]
        named = ranked[: min(self.settings.top, MOST_BARS)] if state.phase is Phase.RANK else np.array([i])
        marks += [
            job.cloud(colours),
            Labels(
                key="named",
                xy=job.xy[named],
                text=job.point_names(named),
                anchor="above",
                bold=True,
                size=17,
                motion="cut",
            ),
        ]
        top = ranked[: MOST_BARS * (state.phase in SCORED)]
        chart = bars(
            job.point_names(top), state.scores[top], np.where(colours[top] == Role.WARNING, Role.WARNING, Role.MUTED)
        )
        return {PLANE: job.plane(marks, legend, job.bounds.scaled(1.08, 1.08)), "scores": chart}

    def _reasons(self, state: State, i: int) -> list[Mark]:
        """What point i is judged by."""
        job, xy = self.job, self.job.xy
        if self.method == "zscore":
            mean, deviation = xy.mean(axis=0), xy.std(axis=0)
            boxes = [mean + z * deviation * Bounds(-1, 1, -1, 1).corners() for z in (1, 2)]
            return [
                Regions(key="boxes", polygons=boxes, colour=Role.ACCENT, fill=0.5, outline=1.5),
                Labels(key="sigmas", xy=np.array(boxes)[:, 2], text=["1σ", "2σ"], anchor="right", colour=Role.ACCENT),
                Points(key="mean", xy=mean[None], shape="cross", size=20, colour=Role.ACCENT),
            ]
        if self.method == "isolation":
            return self._cuts(state, i) if job.planar and state.round else []
        ends = state.neighbours[i]
        centres = np.array([ends[state.round[0] - 1] if state.phase is Phase.REACH else i])
        ends, colour = (centres, Role.WARNING) if state.phase is Phase.REACH else (ends, Role.ACCENT)
        rays = Segments(key="rays", start=xy[i], end=xy[ends], colour=Role.ACCENT, width=2.2, motion="grow")
        axes = state.distances[centres, -1, None, None] * np.eye(2)
        ball = Ellipses(key="ball", centres=xy[centres], axes=axes, colour=colour, fill=0.6)
        return [ball, rays] if job.planar and self.metric.euclidean else [rays]

    def _cuts(self, state: State, i: int) -> list[Mark]:
        """The whole tree, or the cuts so far on the way to point i; and the cell that holds it."""
        way = algorithm.path(state.tree, self.job.X[i])[: state.round[1] if state.phase is Phase.CUT else None]
        whole = self.job.bounds.scaled(1.08, 1.08)
        lines, cell, waiting = [], whole, [(state.tree, whole)]
        while waiting:
            node, box = waiting.pop()
            on_way = any(node is cut for cut in way)
            if isinstance(node, Cut) and (on_way or state.phase is Phase.TREE):
                axis = "xy"[node.column]
                below, above = box._replace(**{f"{axis}1": node.at}), box._replace(**{f"{axis}0": node.at})
                lines.append([above.x0, above.y0, below.x1, below.y1])
                waiting += [(node.below, below), (node.above, above)]
                cell = (below if self.job.X[i, node.column] <= node.at else above) if on_way else cell
        start, end = np.hsplit(np.reshape(lines, (-1, 4)), 2)
        return [
            Regions(key="cell", polygons=[cell.corners()], colour=Role.ACCENT),
            Segments(key="cuts", start=start, end=end, colour=Role.ACCENT, width=1.8, motion="cut"),
        ]

    def tell(self, step: Step[State]) -> Telling:
        state, job, i = step.state, self.job, self._point(step)
        heading, me, row = PHASES[state.phase][0], job.tie(i, pick=True), job.point_names([i])[0]
        caption: Words
        match state.phase:
            case Phase.SPREAD:
                x = job.X[:, column := self._column(i)]
                caption = tr(
                    "Each column gets a mean and a deviation; those of {name} are worked below. The outliers count "
                    "too, and so widen the very scale that judges them.",
                    name=job.names[column],
                )
                work = [
                    Work(r"\mu", term(x.sum()) / len(x), x.mean(), tie=Tie("mean")),
                    Work(r"\sigma", sqrt(term(((x - x.mean()) ** 2).sum()) / len(x)), x.std()),
                ]
                return Telling(heading, caption, [r"\sigma=\sqrt{\Sigma_i(x_i-\mu)^2/n}"], work)
            case Phase.NEIGHBOURS:
                last, d = int(state.neighbours[i, -1]), state.distances[i, -1]
                caption = tr(
                    "The {k} nearest neighbours of point {row} lie within {d}: its k-distance.",
                    k=self.k,
                    row=row,
                    d=d,
                )
                line = point_distance(job, self.metric, "d_k", i, last, tie=me)
                return Telling(heading, caption, [DISTANCE_FORMULAS[self.metric.name]], [line])
            case Phase.REACH:
                j = state.round[0] - 1
                o = int(state.neighbours[i, j])
                caption = tr(
                    "From point {row} to its neighbour {other}, the distance counts as no less than that neighbour's "
                    "own k-distance. So one very close pair cannot make a place seem dense.",
                    row=row,
                    other=job.point_names([o])[0],
                )
                larger = maximum(
                    term(state.distances[i, j], tie=Tie("rays")), term(state.distances[o, -1], tie=job.tie(o))
                )
                work = [Work("r", larger, self._reach(state, i)[j], tie=me)]
                return Telling(heading, caption, [r"r(p,o)=\max(d(p,o),\,d_k(o))"], work)
            case Phase.DENSITY:
                reach = self._reach(state, i)
                caption = tr(
                    "Density is one over the mean reach. Point {row} has {own}, and its neighbours have {theirs} on "
                    "average. Alone, a low density says little: a whole group may be sparse.",
                    row=row,
                    own=state.density[i],
                    theirs=state.density[state.neighbours[i]].mean(),
                )
                exact = np.isclose(reach.mean() * state.density[i], 1)
                work = [Work(r"\rho", self.k / total(reach, 3), state.density[i], tie=me)] if exact else []
                return Telling(heading, caption, [r"\rho(p)=k/\Sigma_o\,r(p,o)"], work)
            case Phase.CUT:
                cut = algorithm.path(state.tree, job.X[i])[state.round[1] - 1]
                caption = tr(
                    "Cut {n} takes a random column, {name}, and a random place between its ends. We follow the side "
                    "that holds point {row}, until no other point of the tree's sample is left there.",
                    n=state.round[1],
                    name=job.names[cut.column],
                    row=row,
                )
                work = [Work("t", cut.low + cut.share * (term(cut.high) - cut.low), cut.at, tie=job.tie(i))]
                return Telling(heading, caption, [r"t=a+u\,(b-a),\quad 0\le u<1"], work)
            case Phase.TREE:
                t, h = state.round[0], state.lengths[i]
                caption = tr(
                    "In this tree the path to point {row} has length {h}, against {usual} for the median point. One "
                    "tree is mostly luck, so many are averaged.",
                    row=row,
                    h=h,
                    usual=np.median(state.lengths),
                )
                work = [Work(r"\bar h", (term(t * state.depths[i] - h) + h) / t, state.depths[i], tie=me)]
                return Telling(tr("Tree {n}", n=t), caption, [r"\bar h=(h_1+\dots+h_t)/t"], work)
            case Phase.SCORE:
                return Telling(heading, *self._score(state, i, row, me))
            case Phase.RANK:
                return self._tell_rank(state, i, row, me)
            case _:
                assert_never(state.phase)

    def _column(self, i: int) -> int:
        """In which point i is most extreme."""
        X = self.job.X
        return int((np.abs(X[i] - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)).argmax())

    def _reach(self, state: State, i: int) -> Floats:
        return np.maximum(state.distances[i], state.distances[state.neighbours[i], -1])

    def _score(self, state: State, i: int, row: str, me: Tie) -> tuple[Words, list[str], list[Work]]:
        job, score = self.job, state.scores[i]
        if self.method == "zscore":
            x = job.X[:, self._column(i)]
            words = tr("In its most extreme column, point {row} is {z} deviations from the mean.", row=row, z=score)
            work = [Work("z", abs(term(x[i]) - x.mean()) / x.std(), score, tie=me)] if score else []
            return words, [r"z=\max_j|x_j-\mu_j|/\sigma_j"], work
        if self.method == "knn":
            words = tr(
                "The score is the k-distance itself: {d} for point {row}. All of a sparse group score high.",
                row=row,
                d=score,
            )
            farthest = maximum(*state.distances[i, -3:]) if self.k > 1 else term(score)
            return words, [r"d_k(p)=\max_o d(p,o)"], [Work("d_k", farthest, score, tie=me)]
        if self.method == "lof":
            words = tr(
                "The neighbours of point {row} are {factor} times as dense as it is. Inside any group, dense or "
                "sparse, the factor is near 1.",
                row=row,
                factor=score,
            )
            theirs = total((term(state.density[o], tie=job.tie(o)) for o in state.neighbours[i]), 3)
            work = [Work(r"\text{LOF}", theirs / (self.k * term(state.density[i])), score, tie=me)]
            return words, [r"\text{LOF}(p)=\Sigma_o\,\rho(o)/(k\,\rho(p))"], work
        usual = algorithm.usual_depth(min(len(job.X), algorithm.SAMPLE))
        words = tr(
            "Point {row} takes {h} cuts on average, where c = {c} is usual. That would score 0.5, and shorter paths "
            "score nearer to 1.",
            row=row,
            h=state.depths[i],
            c=usual,
        )
        return words, [r"s=2^{-\bar h/c}"], [Work("s", 2 ** (-term(state.depths[i]) / usual), score, tie=me)]

    def _tell_rank(self, state: State, i: int, row: str, me: Tie) -> Telling:
        ranked, top = self._ranked(state), min(self.settings.top, len(state.scores))
        caption = tr(
            "The highest {n} are flagged, down to a score of {least}.", n=top, least=state.scores[ranked[top - 1]]
        )
        local = None
        if self.method == "lof":
            j = ranked[:top][state.distances[ranked[:top], -1].argmin()]
            if (place := 1 + int((state.distances[:, -1] > state.distances[j, -1]).sum())) > top:
                name = self.job.point_names([j])[0]
                local = tr(
                    "Point {row} is a local outlier: by k-distance alone it is only number {n}.", row=name, n=place
                )
        rows = [
            Row([name, state.scores[j]], chosen=j == ranked[0])
            for j, name in zip(ranked, self.job.point_names(ranked[:5]), strict=False)
        ]
        table = Table(tr("The strangest point"), [tr("Point"), tr("Score")], rows, HIGHEST)
        return Telling(tr("The outliers"), join(caption, local), *self._score(state, i, row, me)[1:], table)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE or (i := pointer.nearest(self.job.xy)) is None:
            return None
        scores, name = step.state.scores, self.job.point_names([i])[0]
        words = tr(
            "Point {row} scores {score}: number {place} of {n}.",
            row=name,
            score=number(scores[i]),
            place=1 + int((scores > scores[i]).sum()),
            n=len(scores),
        )
        return Probe([words], {PLANE: [] if self.method == "zscore" else self._reasons(step.state, i)})


LESSON = Outliers
