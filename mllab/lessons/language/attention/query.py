"""The first part of the lesson: one query, worked through on vectors that the user drags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessons.language.attention.algorithm import one_query
from mllab.scene.charts import SHARE, bars
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Axis, Explanation, Plot, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Drag, Mark, Points, Role, Segments
from mllab.text import Words, join, percent, tex, tr

PHASES = ("vectors", "score", "scale", "softmax", "sum")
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
    def __init__(self, job: Job) -> None:
        def places(name: str, count: int) -> Floats:
            given = job.values[name]
            return np.array([*given, *job.experiment.about.parameter(name).default[len(given) :]][:count], float)

        self.n, self.scaled = job.values["items"], job.values["scaled"]
        self.q, self.K, self.V = places("query", 1)[0], places("keys", self.n), places("values", self.n)
        self.dots, (self.scores, self.weights, self.blend) = (
            self.K @ self.q,
            one_query(self.q, self.K, self.V, self.scaled),
        )
        items = range(self.n)
        self.walk = [
            ("vectors", 0),
            *(("score", i) for i in items),
            ("scale", 0),
            ("softmax", 0),
            *(("sum", i) for i in items),
        ]

    def sketch(self, phase: str, i: int) -> Sketches:
        stage, colours, numbers = PHASES.index(phase), np.arange(self.n), range(1, self.n + 1)
        keys = arrows("keys", self.K, colours, [f"k{j}" for j in numbers], Drag("keys"))
        keys += arrows("query", self.q[None], Role.INK, ["q"], Drag("query"))
        if phase == "score":  # the key's shadow on the query's line
            foot = self.dots[i] / max(self.q @ self.q, 1e-300) * self.q[None]
            keys[:0] = [
                Segments(key="shadow", start=0 * foot, end=foot, colour=i, width=12, opacity=0.45),
                Segments(key="drop", start=self.K[[i]], end=foot, colour=i, dashed=True),
            ]
        values = arrows("values", self.V, colours, [f"v{j}" for j in numbers], Drag("values"))
        if phase == "sum":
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
            "chart": bars([f"k{j}" for j in numbers], self.weights, colours, SHARE),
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
        d.nodes(
            [table.cells(0, j).at(0.5, 0, dy=-20) for j in range(self.n)],
            28,
            np.arange(self.n),
            text="123456"[: self.n],
        )
        if stage:
            d.outline({1: table.cells(0, i), 4: table.cells(3, i, 2)}.get(stage, table.row(stage - 1)), key="now")
        return d

    def explain(self, phase: str, i: int) -> Explanation:
        top = int(self.weights.argmax())
        if phase == "vectors":
            caption = tr(
                "Each of {n} items has a key, to be found by, and a value, to hand over. The query says what is "
                "wanted. Drag any of them.",
                n=self.n,
            )
            return Explanation(tr("Query, keys and values"), caption, 1, [FORMULA], [f"q={tex(self.q)}"])
        if phase == "score":
            caption = tr(
                "The dot product is the key's shadow on the query, times the query's length: {score}. It is negative "
                "if they point apart.",
                score=self.dots[i],
            )
            filled = rf"{tex(self.q)}\cdot{tex(self.K[i])}={tex(self.dots[i])}"
            return Explanation(tr("Score key {n}", n=i + 1), caption, 2, [r"q\cdot k=q_xk_x+q_yk_y"], [filled])
        if phase == "scale":
            caption = (
                tr(
                    "Dot products grow with the number of dimensions, d. Dividing by √d, here √2, keeps softmax from "
                    "saturating."
                )
                if self.scaled
                else tr("Scaling is off, so the scores stay as they are, and the weights will be sharper.")
            )
            return Explanation(
                tr("Scale"),
                caption,
                3,
                [r"s_i=q\cdot k_i" + r"/\sqrt{d}" * self.scaled],
                [f"s_{top + 1}={tex(self.scores[top])}"],
            )
        if phase == "softmax":
            caption = tr(
                "Softmax turns the scores into weights that add up to 1. Key {n} matches best, and gets {share}.",
                n=top + 1,
                share=percent(self.weights[top]),
            )
            rows = [Row([f"k{j + 1}", self.scores[j], percent(self.weights[j])], j, j == top) for j in range(self.n)]
            table = Table(tr("Weights"), [tr("Keys"), "s", "a"], rows)
            return Explanation(
                "Softmax",
                caption,
                4,
                [r"a_i=e^{s_i}/\Sigma_j e^{s_j}"],
                [f"a_{top + 1}={tex(self.weights[top])}"],
                table,
            )
        total = self.weights[: i + 1] @ self.V[: i + 1]
        caption = join(
            tr("Value {n} is shrunk to {share} of its length, and added on.", n=i + 1, share=percent(self.weights[i])),
            tr("The star is the output: a blend that leans to the values whose keys matched.")
            if i + 1 == self.n
            else None,
        )
        lines = [rf"{tex(self.weights[i])}\cdot{tex(self.V[i])}", f"y={tex(total)}"]
        return Explanation(tr("Add value {n}", n=i + 1), caption, 5, [r"y=\Sigma_i\,a_i\,v_i"], lines)
