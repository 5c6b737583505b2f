from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessons.measures.describe import story
from mllab.lessons.measures.describe.about import SCALE_NAMES
from mllab.lessons.measures.describe.algorithm import State, describe, ecdf, sturges
from mllab.lessons.measures.describe.attributes import attribute
from mllab.lessons.measures.describe.charts import Distribution, remark
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Matrix, Points, Regions, Role
from mllab.text import InputError, Words, number, percent, tr

MOST_COLUMNS, ROW = 6, 26  # that are shown; and the pixels for a row
HEAD = 3  # rows above the data: the name, the type and the count of gaps


class Describe(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.gaps = np.isnan(job.X)
        self.column = self._chosen()
        order = self.values["order"] if self.values["scale"] == "ordinal" else None
        self.of = attribute(job, self.column, self.values["scale"], order)
        self.spread = Distribution(self.of, self.values["bins"])
        job.chose("scale", self.of.scale)
        job.chose("bins", len(self.of.categories or ()) or self.values["bins"] or sturges(self.spread.n))
        shown = sorted(list(dict.fromkeys([self.column, *job.columns]))[:MOST_COLUMNS])
        self.attributes = {i: self.of if i == self.column else attribute(job, i) for i in shown}
        if len(shown) < len(job.columns):
            job.notes.append(tr("{shown} of {count} columns are shown.", shown=len(shown), count=len(job.columns)))

    def _chosen(self) -> int:
        job, name = self.job, self.values["column"].strip()
        filled = [index for index, gaps in zip(job.columns, self.gaps.T, strict=True) if not gaps.all()]
        job.offer("column", (job.data.columns[index].name for index in sorted(filled)))
        if not filled:
            raise Unsuitable(tr("Every cell is empty."), LESSON_DATA)
        usual = Remedy(tr("Describe another column"), {"column": "", "scale": "auto"})
        try:
            index = job.data.find(name) if name else min(filled, key=lambda i: job.data.columns[i].is_id)
        except InputError as error:
            raise Unsuitable(error.message, usual) from None
        if index not in filled:
            raise Unsuitable(tr("Every value of “{name}” is missing.", name=job.data.columns[index].name), usual)
        job.chose("column", job.data.columns[index].name)
        return index

    def run(self, rng: Rng) -> Iterator[State]:
        return describe(list(self.attributes), len(self.spread.counts), self.spread.n, self.of.scale)

    def measure(self, state: State) -> Measures:
        if state.phase == "scale":  # these steps are about other columns too
            return {}
        centres = {} if self.of.categories else {name: self.spread.summary[name] for name in ("mean", "median")}
        return {"values": self.spread.n, "missing": self.of.missing, **centres}

    def explain(self, step: Step[State]) -> Explanation:
        state, before = step.state, step.before
        match state.phase:
            case "scale":
                return story.scale(self.attributes[state.column])
            case "missing":
                return story.missing(self.gaps, self.of)
            case "scatter":
                return story.scatter(self.job)
            case "bin":
                return story.bins(self.spread, before.bins, state.bins)
            case "ecdf":
                return story.cdf(self.spread, before.points, state.points)
        return story.summary(self.spread)

    def _current(self, step: Step[State]) -> Ints:
        """The rows that this step is about."""
        state, before = step.state, step.before
        if state.phase == "missing":
            return np.flatnonzero(self.gaps.any(axis=1))
        if state.phase == "bin":
            return self.spread.inside(before.bins, state.bins)
        return self.of.order[before.points : state.points]

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        return {
            "table": self._table(step),
            PLANE: self._scatter(step),
            "histogram": self.spread.histogram(step.state, step.before),
            "ecdf": self.spread.ecdf(step.state, step.before),
        }

    def _rows(self, step: Step[State]) -> Ints:
        """As many as fit. From the histogram on they are sorted, and scroll to keep the current ones in sight."""
        port, phase, current = step.view.port("table"), step.state.phase, self._current(step)
        room = max(3, int(port.height / port.scale / ROW) - HEAD)
        if phase == "missing":
            first = np.setdiff1d(np.arange(min(2 * room, len(self.gaps))), current[:room])
            return np.sort(np.concatenate([current[:room], first])[:room])
        if phase in ("scale", "scatter"):
            return np.arange(min(room, len(self.gaps)))
        reached = {"bin": int(self.spread.counts[: step.state.bins].sum()), "ecdf": step.state.points}.get(phase, 0)
        start = int(np.clip(reached + 1 - room, 0, max(self.spread.n - room, 0)))
        return self.of.order[start : start + room]

    def _table(self, step: Step[State]) -> Plot:
        state, rows, attributes = step.state, self._rows(step), self.attributes.values()
        named = [state.phase != "scale" or index <= state.column for index in self.attributes]
        cells: list[list[Words]] = [
            ["#", *(a.name for a in attributes)],
            [tr("type"), *(SCALE_NAMES[a.scale] if known else "" for a, known in zip(attributes, named, strict=True))],
            [tr("gaps"), *("" if state.phase == "scale" else number(a.missing) for a in attributes)],
        ]
        cells += [[str(self.job.train.rows[r] + 1), *(a.text(a.values[r]) for a in attributes)] for r in rows]
        colours = np.full((len(cells), len(cells[0])), Role.PAPER)
        colours[1:HEAD] = Role.FAINT
        focus = 1 + list(self.attributes).index(state.column if state.phase == "scale" else self.column)
        if state.phase == "scale":
            colours[:, focus] = Role.ACCENT
        elif state.phase != "missing":
            colours[0, focus] = Role.ACCENT
            colours[HEAD:][np.isin(rows, self._current(step)), focus] = Role.ACCENT
        if state.phase != "scale":
            colours[HEAD:, 1:][np.isnan([a.values[rows] for a in attributes]).T] = Role.WARNING
        edges = [0, *np.linspace(0.13, 1, len(attributes) + 1).tolist()]
        table = Matrix(key="rows", cells=cells, edges=edges, colour=colours, header=True, size=15.5)
        port = step.view.port("table")
        lines = max(len(cells), port.height / port.scale / (1.4 * ROW))
        title = tr("Sorted by {name}", name=self.of.name) if state.bins else ""
        return Plot([table], Bounds(-0.02, 1.02, -lines - 0.3, 0.1), title=title)

    def _scatter(self, step: Step[State]) -> Plot:
        job, state = self.job, step.state
        if not job.data.drawn:
            return remark(tr("No two numeric columns to plot."))
        current = self._current(step)
        colours = np.full(len(job.X), Role.ACCENT if state.phase == "scatter" else Role.NONE)
        colours[current] = Role.WARNING if state.phase == "missing" else Role.ACCENT
        marks: list[Mark] = [job.cloud(colours)]
        if state.phase in ("bin", "ecdf") and self.column in job.data.drawn and self.of.categories is None:
            axis = job.data.drawn.index(self.column)
            box = np.reshape(job.bounds.scaled(9, 9), (2, 2))
            if state.phase == "bin":
                box[axis] = self.spread.edges[[step.before.bins, state.bins]]
            else:
                box[axis, 1] = self.of.ordered[state.points - 1]
            marks.insert(0, Regions(key="band", polygons=[Bounds(*box.ravel()).corners()], colour=Role.ACCENT))
        return job.plane(marks)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        spread, of = self.spread, self.of
        if pointer.panel == "ecdf" and of.scale != "nominal":
            t = float(np.clip(round(pointer.x), 0, of.ordered[-1])) if of.categories else pointer.x
            share = ecdf(of.ordered, t)
            dot = Points(key="reading", xy=np.array([[t, share]]), shape="ring", size=18, colour=Role.ACCENT)
            return Probe([f"F({of.text(t)}) = {percent(share)}"], {"ecdf": [dot]})
        if pointer.panel == "histogram" and spread.edges[0] <= pointer.x < spread.edges[-1]:
            k = int(np.searchsorted(spread.edges, pointer.x, side="right")) - 1
            return Probe(
                [tr("{name}: {value}", name=spread.bin_name(k), value=spread.counts[k])],
                self._rings(spread.inside(k, k + 1)),
            )
        rows, line = self._rows(step), int(np.floor(-pointer.y)) - HEAD
        row = int(rows[line]) if pointer.panel == "table" and 0 <= line < len(rows) else None
        if pointer.panel == PLANE and self.job.data.drawn:
            row = pointer.nearest(self.job.xy)
        if row is None:
            return None
        text = [tr("{name}: {value}", name=a.name, value=a.text(a.values[row])) for a in self.attributes.values()]
        return Probe(text, self._rings(np.array([row])))

    def _rings(self, rows: Ints) -> dict[str, list[Mark]]:
        if not self.job.data.drawn:
            return {}
        return {PLANE: [Points(key="rings", xy=self.job.xy[rows[:2000]], shape="ring", size=22, colour=Role.ACCENT)]}

    def result(self, state: State) -> dict[str, Any]:
        of, spread = self.of, self.spread
        every = (self.attributes.get(i) or attribute(self.job, i) for i in sorted(self.job.columns))
        distinct, counts = np.unique(of.ordered, return_counts=True)

        def named(value: float) -> float | str:
            return of.text(value) if of.categories else value

        bins = {"categories": list(of.categories)} if of.categories else {"edges": spread.edges.tolist()}
        cdf = {"values": list(map(named, distinct.tolist())), "shares": (counts.cumsum() / spread.n).tolist()}
        return {
            "columns": [{"name": a.name, "scale": a.scale, "guessed": a.guessed, "missing": a.missing} for a in every],
            "column": of.name,
            "summary": {name: named(value) for name, value in spread.summary.items()},
            "histogram": {**bins, "counts": spread.counts.tolist()},
            "ecdf": None if of.scale == "nominal" else cdf,
        }


LESSON = Describe
