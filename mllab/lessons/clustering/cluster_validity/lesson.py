from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import Clustering, hulls
from mllab.lessons.clustering.cluster_validity import algorithm
from mllab.lessons.clustering.cluster_validity.about import Code, Settings
from mllab.lessons.clustering.cluster_validity.algorithm import Phase, State, Trial
from mllab.lessons.evaluation.fitting import chosen_classifier, finished
from mllab.maths.scores import sse
from mllab.progress import part
from mllab.scene.charts import Curve, chart
from mllab.scene.formula import Work, maximum, term, total
from mllab.scene.frame import HIGHEST, LOWEST, PLANE, Axis, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Mark, Points, Role, Rule, Segments
from mllab.scene.ties import Tie
from mllab.text import dotted, join, percent, tr

USE_KMEANS = Remedy(tr("Use k-means"), {"clusterer": "kmeans", "settings": ""})
PHASES: Phases = {
    Phase.CLUSTER: (tr("Clusters"), Code.CLUSTER),
    Phase.POINT: (tr("One point"), Code.POINT),
    Phase.SILHOUETTE: (tr("Silhouette"), Code.MEAN),
    Phase.OVERLAP: ("Davies-Bouldin", Code.OVERLAP),
    Phase.ELBOW: (tr("The elbow"), Code.CHOOSE),
    Phase.CHOOSE: (tr("The best k"), Code.CHOOSE),
    Phase.COMPARE: (tr("Against the classes"), Code.COMPARE),
}
MOST_LINES = 150


class ClusterValidity(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.k_max = min(s.k_max, len(np.unique(job.X, axis=0)), len(job.X) - 1)
        if self.k_max < 2:
            raise Unsuitable(tr("This lesson needs at least three points, not all in one place."), LESSON_DATA)
        if self.k_max < s.k_max:
            job.notes.append(tr("With so few points, k goes only up to {k}.", k=self.k_max))
        self.metric, self.clusterer = chosen_metric(job), chosen_classifier(job, s.clusterer, s.settings)
        self.known = job.y >= 0

    def run(self, rng: Rng) -> Iterator[State | None]:
        X, has_classes = self.job.X, len(np.unique(self.job.y[self.known])) > 1
        return algorithm.validate(X, self.metric.between(X, X), self._clusterings(rng), has_classes)

    def _clusterings(self, rng: Rng) -> Iterator[Ints | None]:
        yield np.zeros(len(self.job.X), int)
        for k in range(2, self.k_max + 1):
            found, starts = [], self.settings.starts
            for start in range(starts):
                before, span = rng.bit_generator.state, (k - 1 + np.array([start, start + 1]) / starts) / self.k_max
                found.append((yield from part(span[0], span[1], self._clustered(k, rng))))
                if rng.bit_generator.state == before:  # another start would be the same
                    break
            yield min(found, key=lambda labels: sse(self.job.X, labels))

    def _clustered(self, k: int, rng: Rng) -> Generator[None, None, Ints]:
        """Clusters are numbered by their first rows, so that colours change little with k."""
        rows = self.job.train.rows
        lesson, last = yield from finished(self.clusterer.with_values({"k": k}), rows, rng, USE_KMEANS)
        labels = np.array(lesson.result(last)["labels"])[rows].astype(int)
        _, first, groups = np.unique(labels, return_index=True, return_inverse=True)
        return first.argsort().argsort()[groups]

    def pace(self) -> Pace:
        return {Phase.POINT: Keep(first=3), Phase.OVERLAP: Keep(first=4)}

    def labels(self, state: State) -> Ints:
        return state.trials[state.k].labels

    def _counts(self, state: State) -> Ints:
        return algorithm.counts_of(self.labels(state)[self.known], self.job.y[self.known])

    def measure(self, state: State) -> Measures:
        found, trial = {"k": state.k, **super().measure(state)}, state.trials[state.k]
        if state.phase not in (Phase.CLUSTER, Phase.POINT):
            found |= {"silhouette": trial.silhouette, "davies_bouldin": trial.davies_bouldin}
        if state.phase is Phase.COMPARE:
            found |= {"purity": algorithm.purity(counts := self._counts(state)), "rand": algorithm.rand_index(counts)}
        return found

    def result(self, state: State) -> dict[str, Any]:
        found = {
            name: {str(k): getattr(trial, name) for k, trial in state.trials.items() if k > 1 or name == "sse"}
            for name in ("sse", "silhouette", "davies_bouldin")
        }
        best = max(found["silhouette"], key=found["silhouette"].__getitem__, default=1)
        return {**super().result(state), **found, "best_k": int(best)}

    def _point(self, step: Step[State]) -> tuple[int, int, int]:
        """The point to work, its cluster, and the nearest other one."""
        trial = step.state.trials[step.state.k]
        i = step.picked_row(self.job, int(trial.silhouettes.argsort(kind="stable")[len(trial.labels) // 8]))
        own = int(trial.labels[i])
        return i, own, next((int(j) for j in trial.to_clusters[i].argsort(kind="stable") if j != own), own)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        trial, xy = state.trials[state.k], job.xy
        labels, means = trial.labels, job.place(trial.means)
        clusters, order = np.arange(len(means)), np.lexsort((-trial.silhouettes, labels))
        marks: list[Mark] = [hulls("hulls", xy, [np.flatnonzero(labels == j) for j in clusters], clusters)]
        centres = Points(key="means", xy=means, colour=clusters, size=26, outlined=True, text=[*map(str, clusters + 1)])
        if state.phase is Phase.POINT:
            i, own, other = self._point(step)
            ends = np.flatnonzero(np.isin(labels, (own, other)))[:: 1 + len(xy) // MOST_LINES]
            rays = Segments(key="rays", start=xy[i], end=xy[ends], colour=labels[ends], width=1, opacity=0.6)
            marks = [replace(rays, motion="grow"), job.cloud(labels, dimmed=~np.isin(labels, (own, other)))]
        elif state.phase is Phase.OVERLAP:
            rivals = means[trial.overlaps.argmax(axis=1)]
            marks += [job.cloud(labels), Segments(key="gaps", start=means, end=rivals, width=3, motion="grow"), centres]
        else:
            marks += [job.cloud(job.y if state.phase is Phase.COMPARE else labels), centres]
        scored = {k: t for k, t in state.trials.items() if k > 1 and (k < state.k or "silhouette" in step.measures)}
        costs = [Curve("", np.array([(k, t.sse) for k, t in state.trials.items()]))]
        scores = [
            Curve(name, np.array([(k, getattr(t, field)) for k, t in scored.items()]).reshape(-1, 2), colour)
            for name, field, colour in (
                (tr("silhouette: high is good"), "silhouette", Role.ACCENT),
                (tr("Davies-Bouldin: low is good"), "davies_bouldin", Role.WARNING),
            )
        ]
        return {
            PLANE: job.plane(marks),
            "silhouettes": _silhouette_plot(trial, order, "silhouette" in step.measures and bool(state.round)),
            "elbow": self._by_k(costs, state, Phase.ELBOW),
            "scores": self._by_k(scores, state, Phase.CHOOSE),
        }

    def _by_k(self, curves: list[Curve], state: State, phase: Phase) -> Plot:
        """In its own phase a chart marks the winner. The scores wait until every k has been tried."""
        plot = chart(curves, "k", self.k_max)
        if state.phase is phase:
            return replace(plot, marks=[Rule(key="k", at=state.k, vertical=True, colour=Role.MUTED), *plot.marks])
        return replace(plot, marks=[]) if phase is Phase.CHOOSE and state.round else plot

    def tell(self, step: Step[State]) -> Telling:
        state, job = step.state, self.job
        trial, heading = state.trials[state.k], dotted(f"k = {state.k}", PHASES[state.phase][0])
        groups = [trial.labels == j for j in range(len(trial.means))]
        match state.phase:
            case Phase.CLUSTER:
                parts = [
                    term(((job.X[g] - m) ** 2).sum(), tie=job.tie(g)) for g, m in zip(groups, trial.means, strict=True)
                ]
                caption = tr("With one cluster the SSE is {sse}: all of the data's scatter.", sse=trial.sse)
                if state.k > 1:
                    caption = tr(
                        "The SSE goes from {old} to {new}. More clusters nearly always lower it, so the least SSE "
                        "cannot choose k.",
                        old=state.trials[state.k - 1].sse,
                        new=trial.sse,
                    )
                symbols = r"\text{SSE}=\Sigma_j\Sigma_{x\in C_j}\Vert x-\mu_j\Vert^2"
                return Telling(heading, caption, [symbols], [Work(r"\text{SSE}", total(parts), trial.sse)])
            case Phase.POINT:
                return replace(self._tell_point(step, trial), heading=heading)
            case Phase.SILHOUETTE:
                caption = tr(
                    "Each bar is a point: near 1 it is well placed, and below 0 it is nearer to another cluster. The "
                    "mean is {mean}, with {n} below 0.",
                    mean=trial.silhouette,
                    n=int((trial.silhouettes < 0).sum()),
                )
                sums = total(term(trial.silhouettes[g].sum(), tie=job.tie(g)) for g in groups)
                work = Work(r"\bar s", sums / len(job.X), trial.silhouette)
                return Telling(heading, caption, [r"\bar s=\frac{1}{n}\,\Sigma_i\,s_i"], [work])
            case Phase.OVERLAP:
                return replace(_tell_overlap(step, trial), heading=heading)
            case Phase.ELBOW:
                bends, (a, b, c) = algorithm.bends(state.trials), (state.trials[state.k + d].sse for d in (-1, 0, 1))
                rows = [Row([k, state.trials[k].sse, v], chosen=k == state.k) for k, v in enumerate(bends.tolist(), 2)]
                caption = tr(
                    "The curve bends most at k = {k}: up to there a new cluster parts real groups, and after it only "
                    "cuts them. A smooth curve has no elbow worth the name.",
                    k=state.k,
                )
                bend = [Work("B", (term(a) - b) / (term(b) - c), bends[state.k - 2])] if b > c else []
                table = Table(tr("The elbow"), ["k", tr("SSE"), tr("Bend B")], rows, HIGHEST)
                return Telling(
                    heading,
                    caption,
                    [r"B_k=\frac{\text{SSE}_{k-1}-\text{SSE}_k}{\text{SSE}_k-\text{SSE}_{k+1}}"],
                    bend,
                    table,
                )
            case Phase.CHOOSE:
                scores = {k: (t.davies_bouldin, t.silhouette) for k, t in state.trials.items() if k > 1}
                caption = tr(
                    "The silhouette is highest at k = {k}, with {s}. Davies-Bouldin is lowest at k = {other}.",
                    k=state.k,
                    s=trial.silhouette,
                    other=min(scores, key=scores.__getitem__),
                )
                weak = (
                    tr("Below 0.5 the structure is weak: noise can score as much.") if trial.silhouette < 0.5 else None
                )
                rows = [Row([k, *both], chosen=k == state.k) for k, both in scores.items()]
                table = Table(tr("Scores by k"), ["k", "DB", tr("Silhouette")], rows, HIGHEST)
                return Telling(heading, join(caption, weak), [r"k^*=\arg\max_k\ \bar s(k)"], table=table)
            case Phase.COMPARE:
                counts, found = self._counts(state), step.measures
                together, apart, every = algorithm.agreeing_pairs(counts)
                caption = tr(
                    "Points now show their classes. Purity P: {share} are of their cluster's commonest class. Rand R "
                    "counts the pairs that are together in both groupings (a) or apart in both (b).",
                    share=percent(found["purity"]),
                )
                most = total(term(n, tie=Tie("means", j)) for j, n in enumerate(counts.max(axis=1)))
                lines = [
                    Work("P", most / counts.sum(), found["purity"]),
                    Work("R", (term(together) + apart) / every, found["rand"]),
                ]
                formulas = [r"P=\Sigma_j\max_c n_{jc}/n", r"R=(a+b)/(n(n-1)/2)"]
                return Telling(heading, caption, formulas, lines)
            case _:
                assert_never(state.phase)

    def _tell_point(self, step: Step[State], trial: Trial) -> Telling:
        (i, own, other), job, symbols = self._point(step), self.job, [r"s=(b-a)/\max(a,b)"]
        mates, strangers = (trial.labels == own) & (np.arange(len(job.X)) != i), trial.labels == other
        a, b = trial.to_clusters[i, [own, other]]
        if not mates.any() or not max(a, b):
            return Telling("", tr("Point {row} has nothing to compare, so it scores 0.", row=self.row(i)), symbols)
        d = self.metric.between(job.X[[i]], job.X)[0]
        a_, b_ = term(a, tie=job.tie(mates)), term(b, tie=job.tie(strangers))
        work = [
            Work("a", total(d[mates], 3) / mates.sum(), a, tie=a_.tie),
            Work("b", total(d[strangers], 3) / strangers.sum(), b, tie=b_.tie),
            Work("s", (b_ - a_) / maximum(a_, b_), trial.silhouettes[i], tie=job.tie(i, pick=True)),
        ]
        caption = tr(
            "On average, point {row} is a = {a} from its own cluster and b = {b} from the nearest other one.",
            row=self.row(i),
            a=a,
            b=b,
        )
        rows = [Row([j + 1, v], j, j == other) for j, v in enumerate(trial.to_clusters[i].tolist()) if j != own]
        table = Table(tr("The other clusters"), [tr("Cluster"), tr("Mean distance")], rows, LOWEST)
        return Telling("", caption, symbols, work, table if len(rows) > 1 else None)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (i := self.pointed(pointer)) is None:
            return None
        trial = step.state.trials[step.state.k]
        words = tr(
            "Point {row}: cluster {j}, silhouette {s}",
            row=self.row(i),
            j=int(trial.labels[i]) + 1,
            s=trial.silhouettes[i],
        )
        return Probe([words], {PLANE: [self.rings("probed", [i])]})


def _tell_overlap(step: Step[State], trial: Trial) -> Telling:
    worst = trial.overlaps.max(axis=1)
    i = step.picked("means", int(worst.argmax()), len(worst))
    j = int(trial.overlaps[i].argmax())
    spreads, gap = total(term(trial.spreads[c], tie=Tie("means", c)) for c in (i, j)), trial.means[i] - trial.means[j]
    ratio = Work("R", spreads / float(np.linalg.norm(gap)), worst[i], tie=Tie("means", i, pick=True))
    mean = Work(r"\text{DB}", total(worst) / len(worst), trial.davies_bouldin)
    caption = tr(
        "Each cluster is joined to the one that it overlaps most: their spreads S over the gap d between their means. "
        "For cluster {i} that is cluster {j}. The mean is {score}, and lower is better.",
        i=i + 1,
        j=j + 1,
        score=trial.davies_bouldin,
    )
    symbols = [r"R_{ij}=(S_i+S_j)/d_{ij}", r"\text{DB}=\Sigma_i\max_j R_{ij}/k"]
    return Telling("", caption, symbols, [ratio, mean] if gap.any() else [mean])


def _silhouette_plot(trial: Trial, order: Ints, shown: bool) -> Plot:
    order = order[:: 1 + len(order) // 400]
    x, heights = np.arange(len(order)) + 0.02 * len(order) * trial.labels[order], trial.silhouettes[order]
    marks = [
        Bars(key="silhouettes", x=x, height=heights, width=1, colour=trial.labels[order], motion="fade"),
        Rule(key="mean", at=trial.silhouette, text=tr("mean")),
    ]
    bounds = Bounds(-1.5, x[-1] + 1.5, min(heights.min(), 0) - 0.05, 1.05)
    return Plot(marks if shown else [], bounds, None, Axis("s"))


LESSON = ClusterValidity
