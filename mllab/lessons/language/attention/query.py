"""The first part of the lesson: one query, worked through on vectors that the user drags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import along, share, weighted
from mllab.lessonkit.telling import Telling
from mllab.lessons.language.attention.about import Settings
from mllab.lessons.language.attention.algorithm import Phase, one_query
from mllab.maths.training import State
from mllab.scene.charts import SHARE, bars
from mllab.scene.diagram import Box, Diagram, Place
from mllab.scene.formula import Work, sqrt, term
from mllab.scene.frame import Axis, Plot, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Drag, Mark, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tex, tr

PARTS = (Phase.VECTORS, Phase.SCORE, Phase.SCALE, Phase.SOFTMAX, Phase.SUM)
FORMULA = r"y=\Sigma_i\,\text{softmax}_i(q\cdot k_i/\sqrt{d})\,v_i"


def arrows(
    key: str, xy: Floats, colour: Colour, names: Sequence[str], drag: Drag | None = None, dashed: bool = False
) -> list[Mark]:
    return [
        Segments(key=key, start=0 * xy, end=xy, colour=colour, width=3, dashed=dashed),
        Points(
            key=f"{key} tips", xy=xy, colour=colour, size=32, text=names, drag=drag, hollow=dashed, outlined=bool(drag)
        ),
    ]


def plane(marks: Sequence[Mark], xy: Floats, title: Words = "") -> Plot:
    reach = max(3.6, 1.18 * float(np.abs(np.nan_to_num(xy)).max()))
    far = 9 * reach * np.eye(2)
    axes = Segments(key="axes", start=-far, end=far, colour=Role.FAINT, width=1.2, motion="cut")
    return Plot([axes, *marks], Bounds(-reach, reach, -reach, reach), Axis(), Axis(), title=title)


class Query:
    def __init__(self, s: Settings) -> None:
        def places(given: Sequence[Place], usual: Sequence[Place], count: int) -> Floats:
            return np.array([*given, *usual[len(given) :]][:count], float)

        self.n, self.scaled, self.q = s.items, s.scaled, places(s.query, Settings.query.default, 1)[0]
        self.K, self.V = (
            places(s.keys, Settings.keys.default, self.n),
            places(s.values, Settings.values.default, self.n),
        )
        self.dots = one_query(self.q, self.K, self.V, scaled=False)[0]
        self.scores, self.weights, self.blend = one_query(self.q, self.K, self.V, self.scaled)

    def sketch(self, phase: Phase, i: int) -> Sketches:
        stage, colours, numbers = PARTS.index(phase), np.arange(self.n), range(1, self.n + 1)
        known = self.n if phase in (Phase.SOFTMAX, Phase.SUM) else 0  # weights
        keys = arrows("keys", self.K, colours, [f"k{j}" for j in numbers], Drag("keys"))
        keys += arrows("query", self.q[None], Role.INK, ["q"], Drag("query"))
        if phase is Phase.SCORE:  # the key's shadow on the query's line
            foot = self.dots[i] / max(self.q @ self.q, 1e-300) * self.q[None]
            keys[:0] = [
                Segments(key="shadow", start=0 * foot, end=foot, colour=i, width=12, opacity=0.45),
                Segments(key="drop", start=self.K[[i]], end=foot, colour=i, dashed=True),
            ]
        values = arrows("values", self.V, colours, [f"v{j}" for j in numbers], Drag("values"))
        if phase is Phase.SUM:
            parts = (self.weights[:, None] * self.V)[: i + 1]
            tips = parts.cumsum(axis=0)
            values[0] = replace(values[0], opacity=0.25)
            values.insert(
                1, Segments(key="parts", start=tips - parts, end=tips, colour=colours[: i + 1], width=5, arrow=True)
            )
            values.append(Points(key="blend", xy=tips[-1:], shape="star", size=24, colour=Role.ACCENT, outlined=True))
        return {
            "keys": plane(keys, np.vstack([self.K, self.q])),
            "values": plane(values, self.V),
            "table": self._table(stage, i),
            "chart": bars([f"k{j}" for j in numbers[:known]], self.weights[:known], colours[:known], SHARE),
        }

    def _table(self, stage: int, i: int) -> Diagram:
        d, table = Diagram(535, 265), Box(112, 44, 410, 205, 5, self.n)
        rows = [(1, "q · k", self.dots), (2, "s", self.scores), (3, "a", self.weights)]
        rows += [(4, f"a v  ({axis})", self.weights * self.V[:, j]) for j, axis in enumerate("xy")]
        for r, (needed, name, values) in enumerate(rows):
            known = np.arange(self.n) <= (
                i if stage == needed and needed in (1, 4) else self.n if stage >= needed else -1
            )
            d.numbers(table.row(r), values, name, 3, known=known[None])
            d.text(table.row(r).at(0), name, 17, anchor="left", bold=True)
        heads = [table.cells(0, j).at(0.5, 0, dy=-20) for j in range(self.n)]
        d.nodes(heads, 28, np.arange(self.n), text="123456"[: self.n])
        d.spot("scores", table, np.tile(np.arange(self.n), 5))
        if stage:
            d.outline({1: table.cells(0, i), 4: table.cells(3, i, 2)}.get(stage, table.row(stage - 1)), key="now")
        return d

    def vectors(self) -> Telling:
        caption = tr(
            "Each of {n} items has a key, to be found by, and a value, to hand over. The query says what is wanted. "
            "Drag any of them.",
            n=self.n,
        )
        return Telling(tr("Query, keys and values"), caption, [FORMULA], [f"q={tex(self.q)}"])

    def score(self, i: int) -> Telling:
        caption = tr(
            "The dot product is the key's shadow on the query, times the query's length: {score}. It is negative if "
            "they point apart.",
            score=self.dots[i],
        )
        products = weighted(self.q, self.K[i], lambda j: Tie("query tips"), lambda j: Tie("keys tips", i))
        work = Work(rf"q\cdot k_{i + 1}", products, self.dots[i], tie=Tie("scores", (0, i)))
        return Telling(tr("Score key {n}", n=i + 1), caption, [r"q\cdot k=q_xk_x+q_yk_y"], [work])

    def _picked(self, step: Step[State[Phase]]) -> int:
        return step.picked("scores", int(self.weights.argmax()), 5 * self.n) % self.n

    def scale(self, step: Step[State[Phase]]) -> Telling:
        caption = tr(
            "Dot products grow with the number of dimensions, d. Dividing by √d, here √2, keeps softmax from "
            "saturating."
        )
        if not self.scaled:
            caption = tr("Scaling is off, so the scores stay as they are, and the weights will be sharper.")
        i = self._picked(step)
        dot, tie = term(self.dots[i], tie=Tie("scores", (0, i))), Tie("scores", (1, i), pick=True)
        work = Work(f"s_{i + 1}", dot / sqrt(2) if self.scaled else dot, self.scores[i], tie=tie)
        return Telling(tr("Scale"), caption, [r"s_i=q\cdot k_i" + r"/\sqrt{d}" * self.scaled], [work])

    def softmax(self, step: Step[State[Phase]]) -> Telling:
        top, i = int(self.weights.argmax()), self._picked(step)
        caption = tr(
            "Softmax turns the scores into weights that add up to 1. No key beats key {n}, which gets {share}.",
            n=top + 1,
            share=percent(self.weights[top]),
        )
        rows = [Row([f"k{j + 1}", self.scores[j], percent(self.weights[j])], j, j == top) for j in range(self.n)]
        weight, tie = share(self.scores, i, along("scores", self.n)), Tie("scores", (2, i), pick=True)
        work, table = (
            Work(f"a_{i + 1}", weight, self.weights[i], tie=tie),
            Table(tr("Weights"), [tr("Keys"), "s", "a"], rows),
        )
        return Telling("Softmax", caption, [r"a_i=e^{s_i}/\Sigma_j e^{s_j}"], [work], table)

    def add(self, i: int) -> Telling:
        last, a = i + 1 == self.n, term(self.weights[i], tie=Tie("scores", (2, i)))
        caption = join(
            tr("Value {n} is shrunk to {share} of its length, and added on.", n=i + 1, share=percent(self.weights[i])),
            tr("The star is the output: a blend that leans to the values whose keys matched.") if last else None,
        )
        was, now = self.weights[:i] @ self.V[:i], self.blend if last else self.weights[: i + 1] @ self.V[: i + 1]
        work = [
            Work(f"y_{axis}", was[j] + a * term(self.V[i, j], tie=Tie("values tips", i)), now[j], tie=Tie("blend"))
            for j, axis in enumerate("xy")
        ]
        return Telling(tr("Add value {n}", n=i + 1), caption, [r"y=\Sigma_i\,a_i\,v_i"], work)
