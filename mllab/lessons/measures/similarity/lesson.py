from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.meters import meters
from mllab.lessons.measures.similarity.about import Settings
from mllab.lessons.measures.similarity.algorithm import Phase, State, compare, similarities
from mllab.lessons.measures.similarity.story import NAMES, PHASES, Story
from mllab.lessons.measures.wording import denoised, shown
from mllab.maths.distances import Metric
from mllab.maths.similarities import contingency
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Drag, Labels, Mark, Matrix, Paths, Role, Segments
from mllab.text import Words, number, tr

X, Y, BOTH = 0, 1, 2  # colours
CELL_COLOURS = np.array([BOTH, X, Y, Role.NONE])
# The cells of the table that a measure leaves out, and the rows of terms that it reads.
WITHOUT_D = (Phase.JACCARD, Phase.DICE)
SUMS = {**dict.fromkeys((Phase.DICE, Phase.TANIMOTO, Phase.COSINE), (1, 1, 1, 0)), Phase.CLOSENESS: (0, 0, 0, 1)}
LINE = 0.36  # the height of a row of terms, against a full bar


class Similarity(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.binary = self.settings.kind == "binary"
        vectors = np.array(self.settings.vectors, float)
        self.x, self.y = (vectors > 0).astype(float) if self.binary else vectors
        self.top = 1.0 if self.binary else next(top for top in (9.0, 99.0, 999.0) if top >= vectors.max())
        self.metric = Metric(self.settings.metric, self.settings.r)
        self.story = Story(self.x, self.y, self.binary, self.metric)

    def run(self, rng: Rng) -> Iterator[State]:
        return compare(self.x, self.y, self.metric)

    def measure(self, state: State) -> Measures:
        return {name: denoised(value) for name, value in state.found.items() if not np.isnan(value)}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        values = [denoised(state.found[name]) if name in state.found else None for name in NAMES]
        colours = [Role.ACCENT if name == state.phase else Role.NONE for name in NAMES]
        return {
            "vectors": self._vectors(state),
            "table": self._angle(state) if "cosine" in state.found else self._table(state),
            "values": meters(list(NAMES.values()), values, colours, top=1),
        }

    def _vectors(self, state: State) -> Plot:
        n, top = len(self.x), self.top
        at, side = np.arange(n) + 0.5, max(1.0, n / 7)
        marks: list[Mark] = []
        if state.phase is Phase.TALLY:
            column = Bounds(state.seen - 1, state.seen, -5.3 * LINE * top, 2.55 * top).corners()
            marks.append(Segments(key="column", start=column, end=np.roll(column, 1, 0), colour=Role.ACCENT, width=3))
        for row, (name, vector, base) in enumerate((("x", self.x, 1.3 * top), ("y", self.y, 0.0))):
            drag = Drag("vectors", notch=1, within=(0, top), row=row)
            marks += [
                Bars(key=name, x=at, height=vector, base=base, width=0.7, colour=row, drag=drag),
                Labels(
                    key=f"name {name}",
                    xy=np.array([[-side / 2, base + top / 2]]),
                    text=[name],
                    size=24,
                    colour=row,
                    bold=True,
                ),
                Labels(
                    key=f"counts {name}",
                    xy=np.column_stack([at, np.full(n, base + 0.8 * top)]),
                    text=[number(v) for v in vector],
                    size=17,
                    bold=True,
                ),
            ]
        bounds = Bounds(-1.1 * side, n + 1.1 * side, -5.55 * LINE * top, 2.62 * top)
        return Plot([self._terms(state, side), *marks], bounds)

    def _terms(self, state: State, side: float) -> Matrix:
        """Under each attribute, its cell of the table and what it adds to each sum."""
        x, y, n = self.x[: state.seen], self.y[: state.seen], len(self.x)
        cells = [int(contingency(x[[j]], y[[j]]).argmax()) for j in range(state.seen)]
        blank = [""] * (n - state.seen)
        terms = {"x·y": x * y, "x·x": x * x, "y·y": y * y}
        rows: list[list[Words]] = [[tr("cell"), *("abcd"[c] for c in cells), *blank, tr("total")]]
        rows += [[name, *map(number, row), *blank, number(row.sum())] for name, row in terms.items()]
        distance = f"→ {number(self.story.distance)}" if state.phase is Phase.CLOSENESS else ""
        rows.append(["|x−y|", *map(number, np.abs(x - y)), *blank, distance])
        colours = np.full((5, n + 2), Role.PAPER)
        colours[0, 1 : state.seen + 1] = CELL_COLOURS[cells]
        if not (self.binary and state.phase is Phase.DICE):
            colours[1:, -1] = np.where(SUMS.get(state.phase, 0), Role.ACCENT, Role.PAPER)
        edges = [-side, *range(n + 1), n + side]
        return Matrix(
            key="terms",
            cells=rows,
            edges=edges,
            top=-0.3 * LINE * self.top,
            height=LINE * self.top,
            colour=colours,
            size=17,
        )

    def _table(self, state: State) -> Plot:
        read = np.array([1, 1, 1, state.phase not in WITHOUT_D], float)
        if state.phase is Phase.TALLY:
            read = 0.3 + contingency(self.x[[state.seen - 1]], self.y[[state.seen - 1]])
        a, b, c, d = (f"{name} = {count}" for name, count in zip("abcd", state.table, strict=True))
        sign = "= 1" if self.binary else "> 0"
        colours, strengths = np.full((3, 3), Role.PAPER), np.ones((3, 3))
        colours[1:, 1:], strengths[1:, 1:] = CELL_COLOURS.reshape(2, 2), 1.3 * read.reshape(2, 2)
        sketch = Diagram(400, 230)
        words = [["", f"y {sign}", "y = 0"], [f"x {sign}", a, b], ["x = 0", c, d]]
        box = sketch.cells(Box(20, 8, 360, 204), words, colours, strength=strengths, size=22)
        sketch.spot("cells", box.cells(1, 1, 2, 2), CELL_COLOURS)
        return sketch.plot()

    def _angle(self, state: State) -> Plot:
        """Two vectors span a plane, whatever their dimension, so this picture is exact."""
        angle = np.arccos(np.nan_to_num(denoised(state.found["cosine"]), nan=1.0))
        lengths = np.linalg.norm([self.x, self.y], axis=1)
        tips = np.array([[1, 0], [np.cos(angle), np.sin(angle)]]) * lengths[:, None] / (lengths.max() or 1)
        marks: list[Mark] = [
            Segments(
                key="arrows", start=0 * tips, end=tips, colour=np.array([X, Y]), width=np.array([4.5, 3]), arrow=True
            ),
            Labels(key="tip x", xy=tips[:1], text=["x"], colour=X, size=19, bold=True, anchor="below"),
            Labels(key="tip y", xy=tips[1:], text=["y"], colour=Y, size=19, bold=True, anchor="above"),
        ]
        legend = []
        if state.phase is Phase.CLOSENESS:
            legend = [Key(f"||x−y||₂ = {number(float(np.linalg.norm(self.x - self.y)))}", Role.ACCENT, "dashes")]
            marks.append(Segments(key="gap", start=tips[:1], end=tips[1:], colour=Role.ACCENT, width=2.5, dashed=True))
        elif lengths.all():
            turn = np.linspace(0, angle, 24)
            arc = 0.28 * np.column_stack([np.cos(turn), np.sin(turn)])
            text = f"θ = {number(round(float(np.degrees(angle)), 1))}°"
            marks += [
                Paths(key="arc", lines=[arc], colour=Role.ACCENT, width=2.5),
                Labels(key="angle", xy=arc[[12]] + [0, 0.04], text=[text], colour=Role.ACCENT, size=16, anchor="right"),
            ]
        return Plot(
            marks,
            Bounds(-0.15, 1.35, -0.22, max(0.6, tips[1, 1] + 0.2)),
            legend=legend,
            title=tr("The plane of x and y"),
        )

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != "vectors" or not 0 <= pointer.x < len(self.x) or pointer.y > -0.3 * LINE * self.top:
            return None
        j = int(pointer.x)
        rest = similarities(np.delete(self.x, j), np.delete(self.y, j), self.metric) if len(self.x) > 1 else {}
        lines = [
            tr("{name}: {value}", name=NAMES[name], value=shown(denoised(rest[name])))
            for name in step.state.found
            if rest
        ]
        return Probe([tr("Without attribute {j}", j=j + 1), *lines]) if lines else None

    def result(self, state: State) -> dict[str, Any]:
        table = dict(zip("abcd", state.table.tolist(), strict=True))
        return {"table": table, **{name: denoised(value) for name, value in state.found.items()}}


LESSON = Similarity
