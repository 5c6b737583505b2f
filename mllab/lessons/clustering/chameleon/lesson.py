from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

import numpy as np

from mllab.arrays import Bools, Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, membership, noise_keys, tinted
from mllab.lessons.clustering.chameleon import story
from mllab.lessons.clustering.chameleon.about import Settings
from mllab.lessons.clustering.chameleon.algorithm import Phase, State, chameleon, finish, knn_graph
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.matrix import given_matrix
from mllab.maths.history import checkpoints
from mllab.maths.labels import NOISE, UNSEEN, from_members, survivors_first
from mllab.progress import followed
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Colour, Mark, Role, Segments
from mllab.text import tr

MOST_EDGES, MOST_PARTS = 12_000, 2000  # drawn, and cut

_work: Memo[State] = Memo()


class Chameleon(Clustering[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.k = len(job.X), self.settings.k
        require_distinct(job.X, self.k)
        self.metric = chosen_metric(job)
        self.largest = job.chose("part_size", self.settings.part_size or max(12, self.n // 50))
        if self.n / self.largest > MOST_PARTS:
            raise Unsuitable(
                tr("Parts this small would number over {most}.", most=MOST_PARTS),
                Remedy(tr("Choose the size automatically"), {"part_size": 0}),
            )
        require_room(job, lambda n, neighbours: 30 * n * min(neighbours, n), Settings.neighbours)

    def run(self, rng: Rng) -> Iterator[State | None]:
        self.graph, self.usual = knn_graph(self.job.X, self.settings.neighbours, self.metric)
        edges = self.graph.tocoo()
        once = edges.row < edges.col
        self.ends, self.weights = np.array([edges.row[once], edges.col[once]]), edges.data[once]
        fewest = self.k if self.k * self.largest > self.n else 0  # or there would be too few parts to leave k
        states = chameleon(self.graph, self.largest, fewest, self.settings.alpha, self.settings.beta)
        first = next(states)
        assert first
        yield first
        # Colours can be chosen to last only when the merges are known.
        names = ("neighbours", "part_size", "alpha", "beta", "metric", "r", *["k"] * bool(fewest))
        rest = yield from _work.items(self.job, names, followed(states, self._share))
        last = finish(self.graph, [first, *rest][-1], self.k, self.settings.smallest, self.settings.tightest)
        self.colour = survivors_first(len(last.parts), last.kept, [pair.b for pair in last.merges])
        cuts, made = sum(state.phase is Phase.BISECT for state in rest), len(last.merges)
        self._milestones = {(1, cuts), *((2, made + 1 - m) for m in checkpoints(made, 26))}
        yield from (*rest[: cuts + made], last)

    def _share(self, state: State) -> float:
        """Each halving of the parts' size costs about the same, and so does each halving of the clusters' number."""
        if state.phase is Phase.MERGE:
            return 1 - 0.5 * float(np.log(len(state.parts) - len(state.merges)) / np.log(len(state.parts)))
        return 0.1 + 0.4 * min(float(np.log(len(state.parts)) / np.log(2 + 2 * self.n / self.largest)), 1)

    def pace(self) -> Pace:
        return {
            Phase.BISECT: Keep(first=6, growth=1.4, of=self.n, counted=True),
            Phase.MERGE: Keep(first=3, counted=True),
        }

    def notable(self, state: State) -> bool:
        return state.round in self._milestones

    def labels(self, state: State) -> Ints | None:
        return None if state.phase is Phase.GRAPH else self._labels(state)

    def _labels(self, state: State) -> Ints:
        if state.phase is Phase.GRAPH:
            return np.full(self.n, UNSEEN)
        labels = from_members(self.n, zip(self.colour[state.owners()], state.parts, strict=True))
        return np.where(labels < len(state.kept), labels, NOISE) if state.kept else labels

    def _change(self, state: State) -> tuple[Ints, Bools, Bools]:
        """The labels with the two sides apart, the points of those sides, and the edges between them."""
        labels, involved = self._labels(state), np.zeros(self.n, bool)
        if state.pairs:
            involved = labels == self.colour[state.pairs[0].a]
            labels = self._labels(replace(state, merges=state.merges[:-1]))
        elif state.halved is not None:
            involved[state.halved] = True
        return labels, involved, involved[self.ends].all(axis=0) & np.not_equal(*labels[self.ends])

    def _edges(self, key: str, chosen: Bools, colour: Colour, width: float, opacity: float) -> Mark:
        few = np.flatnonzero(chosen)[:: int(chosen.sum()) // MOST_EDGES + 1]
        start, end = self.job.xy[self.ends[:, few]]
        tint = colour[few] if isinstance(colour, np.ndarray) else colour
        return Segments(key=key, start=start, end=end, colour=tint, width=width, opacity=opacity, motion="cut")

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        labels, involved, border = self._change(state)
        colours = tinted(labels)
        dimmed, legend = ~involved & involved.any(), noise_keys(colours)
        if involved.any():
            legend.append(Key(tr("the border") if state.pairs else tr("the cut"), Role.INK, "line"))
        inside, tints = np.equal(*labels[self.ends]), colours[self.ends[0]]
        marks = [
            self._edges("edges", inside & dimmed[self.ends[0]], tints, 1, 0.2),
            self._edges("own", inside & ~dimmed[self.ends[0]], tints, 1, 0.5),
            self._edges("border", border, Role.INK, 2, 1),
        ]
        plane = self.job.plane([*marks, self.job.cloud(colours, dimmed=dimmed)], legend)
        return {PLANE: plane, "matrix": given_matrix(self.job, self.metric)}

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.GRAPH:
                return story.graph(self.job, step, self.graph, self.usual, self.metric, self.settings)
            case Phase.BISECT:
                labels, involved, border = self._change(state)
                return story.bisection(state, np.where(involved, labels, UNSEEN), self.weights[border], self.largest)
            case Phase.MERGE:
                labels, _, border = self._change(state)
                return story.merge(self.job, state, labels, self.colour, self.weights[border], self.settings)
            case Phase.FINISH:
                return story.finish(state, self._labels(state), self.ends, self.weights, self.settings)
            case _:
                assert_never(state.phase)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (point := self.pointed(pointer)) is None:
            return None
        own = (self.ends == point).any(axis=0)
        text = [
            membership(self.row(point), self._labels(step.state)[point]),
            tr("Edges: {count}; their weight: {w}.", count=int(own.sum()), w=self.weights[own].sum()),
        ]
        return Probe(text, {PLANE: [self._edges("own", own, Role.ACCENT, 2.2, 1)]})


LESSON = Chameleon
