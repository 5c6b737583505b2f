from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.clustering.base import Clustering, hulls, noise_keys, outcome, sizes_table, tinted
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.cure import algorithm
from mllab.lessons.clustering.cure.algorithm import Cluster, Merge, Settings, cure, label
from mllab.maths.labels import NOISE, UNSEEN, from_members, survivors_first
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import join, percent, tex, tr

USUAL_SAMPLE, FINAL = 5000, 8  # and the last merges, which are told in two steps each
DISTANCE = r"D(A,B)=\min_{a\in R_A,\,b\in R_B}\ d(a,b)"


@dataclass(frozen=True)
class State:
    phase: str  # the algorithm's, or shrink
    of: algorithm.State
    labels: Ints


class Cure(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, self.n = self.values, len(job.X)
        require_distinct(job.X, v["k"])
        size = v["sample_size"] or USUAL_SAMPLE
        job.chose("sample_size", min(size, self.n))
        self.settings = Settings(
            v["k"], v["representatives"], v["shrink"], size, v["partitions"], v["outliers"], chosen_metric(job)
        )

    def run(self, rng: Rng) -> Iterator[State | None]:
        k, kept, lost = self.settings.k, [], []
        counts = {*range(k, k + FINAL), *np.geomspace(k + FINAL, 3000, 26).round().tolist()}
        for state in cure(self.job.X, self.settings, rng):
            if state and state.phase == "sample":
                self.sample = np.sort(state.parts[0])
                yield State("sample", state, np.full(len(self.sample), UNSEEN))
            elif state:
                lost += [gone.members[0] for gone in ((state.merge.b,) if state.merge else state.dropped)]
                if not state.merge or len(state.clusters) in counts:
                    kept.append(state)
            yield None
        # A cluster is known by its first member, which a merge leaves first.
        self.colour = survivors_first(self.n, [cluster.members[0] for cluster in kept[-1].clusters], lost)
        for state in kept:
            yield State(state.phase, state, self._sample_labels(state))
            if state.merge and len(state.clusters) < k + FINAL:
                yield State("shrink", state, self._sample_labels(state))

    def _sample_labels(self, state: algorithm.State) -> Ints:
        """Of the sample only, except at the end."""
        if state.phase == "label":
            return label(self.job.X, state.clusters, self.sample, self.settings)
        if state.phase == "partition":
            return from_members(self.n, enumerate(state.parts))[self.sample]
        return from_members(self.n, ((self._colour(c), c.members) for c in state.clusters), NOISE)[self.sample]

    def _colour(self, cluster: Cluster) -> int:
        return int(self.colour[cluster.members[0]])

    def labels(self, state: State) -> Ints | None:
        if state.phase == "label":
            return state.labels
        return None if state.phase in ("sample", "partition") else self._spread(state)

    def _spread(self, state: State) -> Ints:
        labels = np.full(self.n, UNSEEN)
        labels[slice(None) if state.phase == "label" else self.sample] = state.labels
        return labels

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, of, xy = step.state, step.state.of, self.job.xy
        labels = self._spread(state)
        colours = np.where(labels == UNSEEN, Role.FAINT, tinted(labels))
        if state.phase == "sample":
            colours[self.sample] = Role.INK
        clusters = list(of.clusters)
        if of.merge and state.phase == "merge":  # as they were when the choice was made
            clusters = [c for c in clusters if c is not of.merge.merged] + [of.merge.a, of.merge.b]
            colours[of.merge.b.members] = self._colour(of.merge.b)
        few = len(clusters) <= 40 and bool(clusters)
        groups = sorted((c for c in clusters if len(c.members) > 1), key=lambda c: -len(c.members))[:250]
        marks: list[Mark] = [
            hulls("hulls", xy, [c.members for c in groups], np.array([self._colour(c) for c in groups], int), 1.2)
        ]
        marks.append(self.job.cloud(colours, dimmed=(labels >= 0) & (few and state.phase != "label")))
        legend = noise_keys(colours) + [Key(tr("not sampled"), Role.FAINT)] * bool((colours == Role.FAINT).any())
        if few:
            tints = np.repeat([self._colour(c) for c in clusters], [len(c.representatives) for c in clusters])
            places = np.vstack([c.representatives[:, :2] for c in clusters])
            marks.append(Points(key="representatives", xy=places, colour=tints, size=13, outlined=True, motion="fade"))
            legend.append(Key(tr("representative"), Role.INK, "ring"))
        if of.dropped:
            marks.append(self.rings("dropped", np.concatenate([c.members for c in of.dropped]), Role.WARNING))
        if of.merge:
            marks += self._link(of.merge) if state.phase == "merge" else self._shrinking(of.merge.merged)
        return {PLANE: self.job.plane(marks, legend)}

    def _closest(self, merge: Merge) -> Floats:
        A, B = merge.a.representatives, merge.b.representatives
        i, j = divmod(int(self.settings.metric.between(A, B).argmin()), len(B))
        return np.array([A[i], B[j]])

    def _link(self, merge: Merge) -> list[Mark]:
        ends = self._closest(merge)[:, :2]
        link = Segments(key="link", start=ends[:1], end=ends[1:], width=4, motion="grow")
        return [link, Points(key="ends", xy=ends, shape="ring", size=26, motion="fade")]

    def _shrinking(self, cluster: Cluster) -> list[Mark]:
        start, end = cluster.scattered[:, :2], cluster.representatives[:, :2]
        arrows = Segments(key="shrink", start=start, end=end, width=2, arrow=True, motion="grow")
        return [Points(key="scattered", xy=start, shape="ring", size=16, motion="fade"), arrows]

    def explain(self, step: Step[State]) -> Explanation:
        state, of, s, size = step.state, step.state.of, self.settings, len(self.sample)
        if of.merge:
            return self._merge(of.merge, len(of.clusters)) if state.phase == "merge" else self._shrink(of.merge.merged)
        if state.phase == "sample":
            caption = tr(
                "Merging is slow, so only a random {size} of the {count} points take part. Any cluster that matters "
                "will be among them.",
                size=size,
                count=self.n,
            )
            if size == self.n:
                caption = tr(
                    "These {count} points are few enough to use them all. Of a large data set, only a random sample "
                    "would be merged.",
                    count=size,
                )
            return Explanation(tr("Draw a sample"), caption, 1, ["s/n"], [f"{size}/{self.n}={tex(size / self.n)}"])
        if state.phase == "partition":
            p = len(of.parts)
            caption = tr(
                "The sample is dealt at random into parts of about {size}, shown by colour. Each is merged on its "
                "own, so far fewer pairs are compared.",
                size=size // p,
            )
            filled = rf"\frac{{{size}^2}}{{2\times {p}}}={tex(size**2 // (2 * p))}"
            return Explanation(tr("Partition"), caption, 2, [r"p\cdot\frac{(s/p)^2}{2}=\frac{s^2}{2p}"], [filled])
        if state.phase == "partial":
            caption = tr(
                "Within each part, the closest clusters merged until about a third were left. These {count} small "
                "clusters now go on together.",
                count=len(of.clusters),
            )
            return Explanation(tr("Merge within the parts"), caption, 2, [DISTANCE], [rf"s/3={tex(size / 3)}"])
        if state.phase == "label":
            caption = join(
                tr(
                    "Every point joins the cluster of its nearest representative, unless its nearest sampled point "
                    "was an outlier."
                ),
                outcome(state.labels),
            )
            filled = rf"|R|={sum(len(c.representatives) for c in of.clusters)}"
            symbols = r"c(x)=\arg\min_j\ \min_{r\in R_j}\ d(x,r)"
            return Explanation(tr("Label all the points"), caption, 7, [symbols], [filled], sizes_table(state.labels))
        points = sum(len(c.members) for c in of.dropped)
        caption = tr(
            "Outliers are far from everything, so their clusters grow slowly. Those of fewer than {least} points are "
            "removed. Clusters removed: {clusters}; points: {points}.",
            least=of.least,
            clusters=len(of.dropped),
            points=points,
        )
        heading = tr("Remove outliers") if state.phase == "thin" else tr("Remove small groups")
        filled = rf"{len(of.clusters) + len(of.dropped)}-{len(of.dropped)}={len(of.clusters)}\geq k={s.k}"
        return Explanation(heading, caption, 6, [rf"|C|\geq {of.least}"], [filled])

    def _merge(self, merge: Merge, left: int) -> Explanation:
        caption = tr(
            "Clusters of {p} and {q} points have the closest representatives, {d} apart, so they merge.",
            p=len(merge.a.members),
            q=len(merge.b.members),
            d=merge.distance,
        )
        pairs = [(merge.a, merge.b, merge.distance), *merge.rivals]
        rows = [Row([len(a.members), len(b.members), d], self._colour(a), i == 0) for i, (a, b, d) in enumerate(pairs)]
        filled = [
            f"d({','.join(tex(end, self.job.digits) for end in self._closest(merge))})",
            f"={tex(merge.distance)}",
        ]
        heading = tr("Merge · {left} left", left=left)
        return Explanation(
            heading, caption, 4, [DISTANCE], filled, Table(tr("Close pairs"), ["|A|", "|B|", "D(A, B)"], rows)
        )

    def _shrink(self, cluster: Cluster) -> Explanation:
        alpha, digits = self.settings.alpha, self.job.digits
        caption = tr(
            "The new cluster picks its scattered points, each as far as can be from those before. All {c} move "
            "{share} of the way to its mean, so those on the fringe move most.",
            c=len(cluster.scattered),
            share=percent(alpha),
        )
        filled = rf"{tex(cluster.scattered[0], digits)}\to {tex(cluster.representatives[0], digits)}"
        return Explanation(tr("New representatives"), caption, 5, [r"r=p+\alpha\,(\mu-p)"], [filled])

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        clusters = step.state.of.clusters
        if not clusters or not self.job.planar:
            return None
        places = np.vstack([c.representatives for c in clusters])
        (nearest,), (distance,) = self.settings.metric.nearest(pointer.xy, places)
        j = self._colour(clusters[np.cumsum([len(c.representatives) for c in clusters]).searchsorted(nearest, "right")])
        text = tr("The nearest representative is {d} away, in cluster {j}.", d=distance, j=j + 1)
        return Probe([text], {PLANE: [Segments(key="tie", start=pointer.xy, end=places[[nearest]], colour=j, width=3)]})

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "representatives": [c.representatives.tolist() for c in state.of.clusters]}


LESSON = Cure
