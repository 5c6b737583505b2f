from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Bools, Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.clustering.base import Clustering, membership, noise_keys, outcome, sizes_table, tinted
from mllab.lessons.clustering.chameleon.algorithm import Pair, knn_graph, merge, partition, stopping_level
from mllab.lessons.clustering.common import require_distinct
from mllab.maths.history import checkpoints, thinning
from mllab.maths.labels import NOISE, UNSEEN, from_members, survivors_first
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Colour, Mark, Role, Segments
from mllab.text import fraction, join, tex, tr

MOST_EDGES, MOST_PARTS = 12_000, 2000  # drawn, and cut
SCORE = r"RI\cdot RC^{\alpha},\quad RI=\frac{|EC_{AB}|}{(|EC_A|+|EC_B|)/2}"
CLOSENESS = r"RC=\frac{(|A|+|B|)\,\bar S_{AB}}{|A|\,\bar S_A+|B|\,\bar S_B}"

_work: Memo[Any] = Memo()


@dataclass(frozen=True)
class State:
    phase: str  # graph, bisect, merge or finish
    labels: Ints
    before: Ints | None = None  # the labels just before this cut or merge
    number: int = 0
    pairs: tuple[Pair, ...] = ()


class Chameleon(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.k = len(job.X), self.values["k"]
        require_distinct(job.X, self.k)
        self.metric = chosen_metric(job)
        self.largest = job.chose("part_size", self.values["part_size"] or max(12, self.n // 50))
        if self.n / self.largest > MOST_PARTS:
            raise Unsuitable(
                tr("Parts this small would number over {most}.", most=MOST_PARTS),
                Remedy(tr("Choose the size automatically"), {"part_size": 0}),
            )

    def run(self, rng: Rng) -> Iterator[State | None]:
        self.graph = knn_graph(self.job.X, self.values["neighbours"], self.metric)
        edges = self.graph.tocoo()
        once = edges.row < edges.col
        self.ends, self.weights = np.array([edges.row[once], edges.col[once]]), edges.data[once]
        yield State("graph", np.full(self.n, UNSEEN))
        # Colours can be chosen to last only when the merges are known.
        fewest = self.k if self.k * self.largest > self.n else 0  # or there would be too few parts to leave k
        names = ("neighbours", "part_size", "alpha", "metric", "r", *["k"] * bool(fewest))
        *levels, parts, choices = yield from _work.items(self.job, names, self._cut_and_merge(fewest))
        least = self.values["smallest"] * self.n / self.k
        made = choices[: stopping_level(list(map(len, parts)), [pairs[0] for pairs in choices], self.k, least)]
        owner, sizes = np.arange(len(parts)), np.array(list(map(len, parts)))
        for pairs in made:
            owner[owner == pairs[0].b] = pairs[0].a
        sizes = np.bincount(owner, sizes)
        kept = np.argsort(-sizes, kind="stable")[: max(self.k, ((sizes >= least) & (sizes > 0)).sum())].tolist()
        self.colour = survivors_first(len(parts), kept, [pairs[0].b for pairs in made])

        for number, before, after in levels:
            yield State("bisect", self.colour[after], self.colour[before], number)
        labels = self.colour[from_members(self.n, enumerate(parts))]
        shown = {len(made) + 1 - m for m in checkpoints(len(made), 26)} | {1, 2, 3}
        for m, pairs in enumerate(made, 1):
            before, labels = labels, np.where(labels == self.colour[pairs[0].b], self.colour[pairs[0].a], labels)
            yield State("merge", labels, before, m, tuple(pairs)) if m in shown else None
        yield State("finish", np.where(labels < len(kept), labels, NOISE))

    def _cut_and_merge(self, fewest: int) -> Iterator[Any]:
        """Some of the bisections, then the parts, then the best pairs at each merge."""
        shown, held, parts = thinning(6, 1.4, self.n), None, tuple[Ints, ...]()
        for number, after in enumerate(partition(self.graph, self.largest, fewest)):
            held, parts = (number, parts, after) if number else None, after
            yield self._level(*held) if held and number in shown else None
        if held and held[0] not in shown:
            yield self._level(*held)
        yield parts
        choices = []
        for pairs in merge(self.graph, parts, self.values["alpha"]):
            choices += [pairs] if pairs else []
            yield None
        yield choices

    def _level(self, number: int, *partitions: tuple[Ints, ...]) -> tuple[Any, ...]:
        return number, *(from_members(self.n, enumerate(parts)) for parts in partitions)

    def labels(self, state: State) -> Ints | None:
        return None if state.phase == "graph" else state.labels

    def _border(self, state: State) -> Bools:
        """The edges that this step cuts or mends."""
        if state.before is None:
            return np.zeros(len(self.weights), bool)
        return np.equal(*state.labels[self.ends]) != np.equal(*state.before[self.ends])

    def _edges(self, key: str, chosen: Bools, colour: Colour, width: float, opacity: float) -> Mark:
        few = np.flatnonzero(chosen)[:: int(chosen.sum()) // MOST_EDGES + 1]
        start, end = self.job.xy[self.ends[:, few]]
        tint = colour[few] if isinstance(colour, np.ndarray) else colour
        return Segments(key=key, start=start, end=end, colour=tint, width=width, opacity=opacity, motion="cut")

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        labels = state.before if state.pairs and state.before is not None else state.labels
        colours = tinted(labels)
        dimmed, legend = np.zeros(self.n, bool), noise_keys(colours)
        if state.before is not None:  # all but the part that is cut, or the two that merge
            whole = state.labels if state.pairs else state.before
            dimmed = whole != whole[(state.before != state.labels).argmax()]
            legend.append(Key(tr("the border") if state.pairs else tr("the cut"), Role.INK, "line"))
        inside, tints = np.equal(*labels[self.ends]), colours[self.ends[0]]
        marks = [
            self._edges("edges", inside & dimmed[self.ends[0]], tints, 1, 0.2),
            self._edges("own", inside & ~dimmed[self.ends[0]], tints, 1, 0.5),
            self._edges("border", self._border(state), Role.INK, 2, 1),
        ]
        return {PLANE: self.job.plane([*marks, self.job.cloud(colours, dimmed=dimmed)], legend)}

    def explain(self, step: Step[State]) -> Explanation:
        state = step.state
        if state.phase == "graph":
            caption = tr(
                "Each point is joined to its {k} nearest, which makes {edges} edges. Short edges weigh more. In "
                "sparse regions the neighbourhoods widen by themselves.",
                k=min(self.values["neighbours"], self.n - 1),
                edges=len(self.weights),
            )
            symbols = r"w=\frac{1}{0.1+d/\text{median}(d)}"
            return Explanation(
                tr("The neighbour graph"), caption, 1, [symbols], [rf"\Sigma\,w={tex(self.weights.sum())}"]
            )
        if state.pairs:
            return self._merge(state)
        if state.before is not None:
            cut, part = self.weights[self._border(state)], state.before[(state.before != state.labels).argmax()]
            caption = tr(
                "The largest part has {size} points. The lightest cut found that leaves each side a quarter of them "
                "crosses {edges} edges. Parts may hold {most} points at most.",
                size=int((state.before == part).sum()),
                edges=len(cut),
                most=self.largest,
            )
            symbols = r"|EC|=\sum_{a\in A,\,b\in B}w(a,b)\to\min"
            table = sizes_table(np.where(state.before == part, state.labels, UNSEEN))
            return Explanation(
                tr("Bisection {m}", m=state.number), caption, 3, [symbols], [f"|EC|={tex(cut.sum())}"], table
            )
        found = int(state.labels.max()) + 1
        reason = tr("Merging stops here, before the clusters that count become fewer than {k}.", k=self.k)
        if found > self.k:
            reason = tr(
                "No edge joins these clusters, so they cannot merge down to {k}. Try more neighbours.", k=self.k
            )
        share = self.values["smallest"]
        filled = rf"|C|\geq {tex(share)}\times {self.n}/{self.k}={tex(share * self.n / self.k)}"
        return Explanation(
            tr("The clusters"),
            join(reason, outcome(state.labels)),
            6,
            [r"|C|\geq s\cdot n/k"],
            [filled],
            sizes_table(state.labels),
        )

    def _merge(self, state: State) -> Explanation:
        best, name = state.pairs[0], self.colour + 1
        caption = tr(
            "Clusters {a} and {b} score best. Their border weighs {ri} times what it takes to cut either in half "
            "(RI), and its edges are {rc} times as close (RC).",
            a=name[best.a],
            b=name[best.b],
            ri=best.ri,
            rc=best.rc,
        )
        rows = [
            Row([f"{name[p.a]} + {name[p.b]}", p.ri, p.rc, p.score], int(self.colour[p.a]), p is best)
            for p in state.pairs
        ]
        table = Table(tr("The best pairs"), [tr("Pair"), "RI", "RC", tr("Score")], rows)
        ri, rc = fraction(best.between.weight, best.inner_weight), fraction(best.between.mean, best.inner_mean)
        filled = rf"{ri}\times\left({rc}\right)^{{{tex(best.alpha)}}}={tex(best.score)}"
        return Explanation(tr("Merge {m}", m=state.number), caption, 5, [SCORE, CLOSENESS], [filled], table)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (point := self.pointed(pointer)) is None:
            return None
        own = (self.ends == point).any(axis=0)
        text = [
            membership(self.row(point), step.state.labels[point]),
            tr("Edges: {count}; their weight: {w}.", count=int(own.sum()), w=self.weights[own].sum()),
        ]
        return Probe(text, {PLANE: [self._edges("own", own, Role.ACCENT, 2.2, 1)]})


LESSON = Chameleon
