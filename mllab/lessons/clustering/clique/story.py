"""What the CLIQUE lesson says at each step."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import assert_never

import numpy as np

from mllab.arrays import Ints
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.clustering.base import outcome
from mllab.lessons.clustering.clique.about import Code
from mllab.lessons.clustering.clique.algorithm import Box, Level, Phase, State, Unit, describe, edge, members, subspace
from mllab.lessons.clustering.subspace import Columns
from mllab.maths.labels import NOISE, cluster_sizes
from mllab.scene.formula import Work, dot, floor, minimum, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, listed, number, tr, trn

PHASES: Phases = {
    Phase.GRID: (tr("Lay a grid"), Code.GRID),
    Phase.JOIN: (tr("Join and prune"), Code.JOIN),
    Phase.COUNT: (tr("Keep the dense units"), Code.COUNT),
    Phase.CONNECT: (tr("Connect the units"), Code.CONNECT),
    Phase.DESCRIBE: (tr("Describe a cluster"), Code.DESCRIBE),
    Phase.FINISH: (tr("The clusters"), Code.DESCRIBE),
}
DENSE = r"\text{count}(u)/n>\tau"
Worked = Callable[[int], tuple[int, Tie]]  # from the usual point to the one that is worked


class Story:
    def __init__(self, columns: Columns, cells: Ints, xi: int, tau: float) -> None:
        self.columns, self.job, self.cells, self.xi, self.tau, self.n = columns, columns.job, cells, xi, tau, len(cells)

    def edge(self, column: int, i: int) -> float:
        return edge(self.columns.low[column], self.columns.span[column], i, self.xi)

    def ranges(self, cluster: Sequence[Unit], box: Box) -> dict[int, tuple[float, float]]:
        sides = zip(subspace(cluster[0]), box, strict=True)
        return {c: (self.edge(c, side.start), self.edge(c, side.stop)) for c, side in sides}

    def tell(self, state: State, worked: Worked) -> Telling:
        match state.phase:
            case Phase.GRID:
                return self._grid(*worked(0))
            case Phase.JOIN:
                return self._join(state.round[0], state.levels[-2], state.levels[-1])
            case Phase.COUNT:
                return self._count(state.round[0], state.levels[-1], worked)
            case Phase.CONNECT | Phase.FINISH:
                assert state.labels is not None
                return self._clusters(state, state.labels)
            case Phase.DESCRIBE:
                return self._describe(state.cluster, state.clusters[state.cluster])
            case _:
                assert_never(state.phase)

    def _grid(self, point: int, tie: Tie) -> Telling:
        caption = tr(
            "Each of the {d} columns is cut into {xi} equal intervals. A unit is one interval from each of some "
            "columns.",
            d=self.columns.d,
            xi=self.xi,
        )
        work = []
        for c in np.flatnonzero(self.columns.span)[:2].tolist():
            share = (term(self.job.X[point, c], tie=tie) - self.columns.low[c]) / self.columns.span[c]
            place = floor(self.xi * share) + 1
            work.append(
                Work(
                    f"u_{{{c + 1}}}",
                    place if share.evaluate() < 1 else minimum(place, self.xi),
                    self.cells[point, c] + 1,
                )
            )
        return Telling(
            tr("Lay a grid"), caption, [r"u=\lfloor\xi\,\frac{x-\text{min}}{\text{max}-\text{min}}\rfloor+1"], work
        )

    def _join(self, k: int, earlier: Level, level: Level) -> Telling:
        left = len(level.candidates)
        caption = tr(
            "Dense units that agree in all but their last column are joined, which makes {joined}. Of those, "
            "{pruned} have a projection that was not kept, so {left} need counting.",
            joined=level.joined,
            pruned=level.joined - left,
            left=left,
        )
        endings: dict[Unit, Counter[int]] = defaultdict(Counter)
        for unit in earlier.kept:
            endings[unit[:-1]][unit[-1][0]] += 1
        pairs = np.array([pair for counts in endings.values() for pair in combinations(counts.values(), 2)])
        units = math.comb(self.columns.d, k) * float(self.xi) ** k
        work = [Work(r"\sum n_a\,n_b", dot(*pairs.T), level.joined, tie=Tie("units"))]
        terms = tr("Without the joining, all {count} units would need counting.", count=units)
        return Telling(
            tr("Candidates in {k} dimensions", k=k),
            join(caption, terms),
            [r"|C_k|\le\sum n_a\,n_b\le\binom{d}{k}\,\xi^k"],
            work,
        )

    def _count(self, k: int, level: Level, worked: Worked) -> Telling:
        dropped = len(level.dense) - len(level.kept)
        caption = join(
            tr(
                "The points in each candidate are counted. {dense} of the {left} hold more than {least}, and are "
                "dense.",
                dense=len(level.dense),
                left=len(level.candidates),
                least=self.tau * self.n,
            ),
            tr("Pruning drops {count} of them, in subspaces that cover few points.", count=dropped)
            if dropped
            else None,
        )
        best = heapq.nlargest(8, level.candidates, key=level.candidates.__getitem__)
        rows = [
            Row(
                [listed(f"{self.job.names[c]}:{i + 1}" for c, i in unit), level.candidates[unit]],
                chosen=unit in level.kept,
            )
            for unit in best
        ]
        table = Table(tr("The fullest units"), [tr("Column : interval"), tr("Points")], rows)
        # The fullest unit, or the one in the same columns that holds the point that was clicked.
        point, tie = worked(int(np.append(members(self.cells, best[:1]), 0)[0]))
        unit = tuple((c, int(self.cells[point, c])) for c in subspace(best[0]))
        count = len(members(self.cells, [unit]))
        share = Work(r"\text{count}/n", term(count, tie=tie) / self.n, level.candidates.get(unit, count) / self.n)
        least = Work(r"\tau\cdot n", term(self.tau) * self.n, self.tau * self.n)
        work = [least, compared(share, ">" if unit in level.dense else r"\le", self.tau)]
        heading = trn("Dense units in {n} dimension", "Dense units in {n} dimensions", k)
        return Telling(heading, caption, [DENSE], work, table, Code.INTERVALS if k == 1 else None)

    def _clusters(self, state: State, labels: Ints) -> Telling:
        sizes = cluster_sizes(labels, len(state.clusters))
        rows = [
            Row([j + 1, self.columns.named(subspace(cluster[0])), len(cluster), sizes[j]], j)
            for j, cluster in enumerate(state.clusters[:200])
        ]
        table = Table(tr("Clusters"), [tr("Cluster"), tr("Subspace"), tr("Dense units"), tr("Points")], rows)
        if state.phase is Phase.CONNECT:
            caption = tr(
                "Dense units that share a face, in the same columns, form a cluster. One that is only the shadow of a "
                "higher cluster is left out. Clusters: {count}.",
                count=len(state.clusters),
            )
            first = state.clusters[0]
            counts = total(state.levels[len(first[0]) - 1].kept[unit] for unit in first)
            symbols = [r"u\sim v\iff\sum_j|u_j-v_j|=1", r"|C|=\sum_{u\in C}\text{count}(u)"]
            work = Work("|C_1|", counts, sizes[0], tie=Tie("units", colour=0))
            return Telling(tr("Connect the units"), caption, symbols, [work], table)
        reason = tr("A point in no cluster's units is noise.") if state.clusters else tr("No unit is dense: lower τ.")
        work = Work(r"n_{\text{noise}}", self.n - total(sizes.tolist()), (labels == NOISE).sum())
        symbols = [r"n_{\text{noise}}=n-\sum_j|C_j|"]
        return Telling(tr("The clusters"), join(reason, outcome(labels)), symbols, [work], table)

    def _describe(self, j: int, cluster: Sequence[Unit]) -> Telling:
        boxes, columns, digits = describe(cluster), subspace(cluster[0]), self.job.digits
        caption = tr(
            "This cluster lies in the columns {columns}. Boxes are grown as far as they go, and spare ones dropped. "
            "Units: {units}; boxes: {boxes}.",
            columns=self.columns.named(columns),
            units=len(cluster),
            boxes=len(boxes),
        )
        rows = []
        for b, box in enumerate(boxes):
            for side, (c, (low, high)) in zip(box, self.ranges(cluster, box).items(), strict=True):
                sign = "≤" if side.stop == self.xi or low == high else "<"  # the last interval holds the maximum
                rows.append(
                    Row([b + 1, f"{number(low, digits)} ≤ {self.job.names[c]} {sign} {number(high, digits)}"], j)
                )
        c, side, box_one = columns[0], boxes[0][0], Tie("boxes", 0)
        work = [
            Work(
                f"{end}_{{1,{c + 1}}}",
                self.columns.low[c] + i * (term(self.columns.span[c]) / self.xi),
                self.edge(c, i),
                "",
                box_one,
                digits,
            )
            for end, i in (("l", side.start), ("h", side.stop))
        ]
        symbols = [r"C=\bigvee_b\ \bigwedge_j\ (l_{bj}\leq x_j<h_{bj})"]
        table = Table(tr("In any one box"), [tr("Box"), tr("Range")], rows)
        return Telling(tr("Describe cluster {j}", j=j + 1), caption, symbols, work, table)
