from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step, collected
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, hulls, noise_keys, tinted
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.cure.about import Settings
from mllab.lessons.clustering.cure.algorithm import Cluster, Merge, Phase, Plan, State, cure
from mllab.lessons.clustering.cure.story import PHASES, Story, closest
from mllab.maths.labels import NOISE, UNSEEN, from_members, survivors_first
from mllab.progress import counted
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import tr

USUAL_SAMPLE = 5000


class Cure(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.n = self.settings, len(job.X)
        require_distinct(job.X, s.k)
        size = s.sample_size or USUAL_SAMPLE
        job.chose("sample_size", min(size, self.n))
        self.plan = Plan(s.k, s.representatives, s.shrink, size, s.partitions, s.outliers, s.wary, chosen_metric(job))
        self._milestones = set(np.geomspace(s.k + 8, 3000, 26).round().tolist())  # by clusters left

    def run(self, rng: Rng) -> Iterator[State | None]:
        states = cure(self.job.X, self.plan, rng)
        first = next(states)
        self.sample = np.sort(first.parts[0])
        yield first
        # Colours can be chosen to last only when the merges are known. A merge leaves a cluster's first member first.
        rest = yield from collected(counted(states, 2 * len(self.sample), (0, 0.6)))
        lost = [c for state in rest for c in ([state.merges[-1].b] if state.phase is Phase.MERGE else state.dropped)]
        self.colour = survivors_first(self.n, *([c.members[0] for c in some] for some in (rest[-1].clusters, lost)))
        yield from rest

    def pace(self) -> Pace:
        return {Phase.MERGE: Keep(), Phase.SHRINK: Keep()}

    def notable(self, state: State) -> bool:
        """The last merges in two steps each, and some before them in one. None within the parts."""
        final, milestone = state.left < self.plan.k + 8, state.phase is Phase.MERGE and state.left in self._milestones
        return state.round[0] > 1 and (final or milestone)

    def _colour(self, cluster: Cluster) -> int:
        return int(self.colour[cluster.members[0]])

    def labels(self, state: State) -> Ints | None:
        if state.labels is not None or not state.start:
            return state.labels
        return from_members(self.n, [(NOISE, self.sample), *((self._colour(c), c.members) for c in state.clusters)])

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, xy, labels = step.state, self.job.xy, self.labels(step.state)
        labels = from_members(self.n, enumerate(state.parts)) if labels is None else labels
        colours = np.where(labels == UNSEEN, Role.FAINT, tinted(labels))
        if state.phase is Phase.SAMPLE:
            colours[self.sample] = Role.INK
        clusters, merge = list(state.clusters), state.merges[-1] if state.merges else None
        if merge and state.phase is Phase.MERGE:  # as they were when the choice was made
            clusters = [c for c in clusters if c is not merge.merged] + [merge.a, merge.b]
            colours[merge.b.members] = self._colour(merge.b)
        few = len(clusters) <= 40 and bool(clusters)
        groups = sorted((c for c in clusters if len(c.members) > 1), key=lambda c: -len(c.members))[:250]
        marks: list[Mark] = [
            hulls("hulls", xy, [c.members for c in groups], np.array([self._colour(c) for c in groups], int), 1.2)
        ]
        marks.append(self.job.cloud(colours, dimmed=(labels >= 0) & (few and state.phase is not Phase.LABEL)))
        legend = noise_keys(colours) + [Key(tr("not sampled"), Role.FAINT)] * bool((colours == Role.FAINT).any())
        if few:
            tints = np.repeat([self._colour(c) for c in clusters], [len(c.representatives) for c in clusters])
            places = self.job.place(np.vstack([c.representatives for c in clusters]))
            marks.append(Points(key="representatives", xy=places, colour=tints, size=13, outlined=True, motion="fade"))
            legend.append(Key(tr("representative"), Role.INK, "ring"))
        if state.dropped:
            marks.append(self.rings("dropped", np.concatenate([c.members for c in state.dropped]), Role.WARNING))
        if merge:
            marks += self._link(merge) if state.phase is Phase.MERGE else self._shrinking(merge.merged)
        return {PLANE: self.job.plane(marks, legend)}

    def _link(self, merge: Merge) -> list[Mark]:
        ends = self.job.place(closest(merge, self.plan.metric))
        link = Segments(key="link", start=ends[:1], end=ends[1:], width=4, motion="grow")
        return [link, Points(key="ends", xy=ends, shape="ring", size=26, motion="fade")]

    def _shrinking(self, cluster: Cluster) -> list[Mark]:
        start, end = self.job.place(cluster.scattered), self.job.place(cluster.representatives)
        arrows = Segments(key="shrink", start=start, end=end, width=2, arrow=True, motion="grow")
        return [Points(key="scattered", xy=start, shape="ring", size=16, motion="fade"), arrows]

    def tell(self, step: Step[State]) -> Telling:
        return Story(self.job, self.plan, len(self.sample), self._colour, step).tell()

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        clusters = step.state.clusters
        if not clusters or not self.job.faithful:
            return None
        places = np.vstack([c.representatives for c in clusters])
        (nearest,), (distance,) = self.plan.metric.nearest(self.job.lift(pointer.xy), places)
        j = self._colour(clusters[np.cumsum([len(c.representatives) for c in clusters]).searchsorted(nearest, "right")])
        text = tr("The nearest representative is {d} away, in cluster {j}.", d=distance, j=j + 1)
        return Probe(
            [text],
            {PLANE: [Segments(key="tie", start=pointer.xy, end=self.job.place(places[[nearest]]), colour=j, width=3)]},
        )

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "representatives": [c.representatives.tolist() for c in state.clusters]}


LESSON = Cure
