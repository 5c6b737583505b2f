from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.describe import story
from mllab.lessons.measures.describe.about import SCALE_NAMES, Settings
from mllab.lessons.measures.describe.algorithm import Phase, State, describe, ecdf, sturges
from mllab.lessons.measures.describe.attributes import attribute
from mllab.lessons.measures.describe.charts import Distribution, remark
from mllab.scene.frame import PLANE, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Matrix, Points, Regions, Role
from mllab.text import InputError, Words, number, percent, tr

MOST_COLUMNS, ROW = 6, 26  # that are shown; and the pixels for a row
MOST_STEPS = 2000  # points of the CDF that can be stepped through singly
HEAD = 3  # rows above the data: the name, the type and the count of gaps


class Describe(Lesson[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.gaps = np.isnan(job.X)
        self.column = self._chosen()
        order = self.settings.order if self.settings.scale == "ordinal" else None
        self.of = attribute(job, self.column, self.settings.scale, order)
        self.spread = Distribution(self.of, self.settings.bins)
        self.usual = {Phase.BIN: _stops(len(self.spread.counts), 2, 8), Phase.ECDF: _stops(self.spread.n, 8, 24)}
        job.chose("scale", self.of.scale)
        job.chose("bins", len(self.of.categories or ()) or self.settings.bins or sturges(self.spread.n))
        shown = sorted(list(dict.fromkeys([self.column, *job.columns]))[:MOST_COLUMNS])
        self.attributes = {i: self.of if i == self.column else attribute(job, i) for i in shown}
        if len(shown) < len(job.columns):
            job.notes.append(tr("{shown} of {count} columns are shown.", shown=len(shown), count=len(job.columns)))

    def _chosen(self) -> int:
        job, name = self.job, self.settings.column.strip()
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
        spread = self.spread
        stops = sorted({*range(1, min(spread.n, MOST_STEPS)), *self.usual[Phase.ECDF]})
        return describe(list(self.attributes), self.of.ordered, spread.counts, self.of.scale, stops)

    def pace(self) -> Pace:
        return dict.fromkeys(self.usual, Keep())

    def notable(self, state: State) -> bool:
        reached = state.bins if state.phase is Phase.BIN else state.points
        return not reached or reached in self.usual.get(state.phase, ())

    def measure(self, state: State) -> Measures:
        if state.phase is Phase.SCALE:  # these steps are about other columns too
            return {}
        centres = ("mean", "median") if state.phase is Phase.SUMMARY and not self.of.categories else ()
        return {"values": self.spread.n, "missing": self.of.missing, **{c: self.spread.summary[c] for c in centres}}

    def tell(self, step: Step[State]) -> Telling:
        state, before = step.state, step.before
        match state.phase:
            case Phase.SCALE:
                return story.scale(self.attributes[state.column])
            case Phase.MISSING:
                return story.missing(self.gaps, self.of, 1 + list(self.attributes).index(self.column))
            case Phase.SCATTER:
                return story.scatter(self.job)
            case Phase.BIN:
                return story.bins(self.spread, step)
            case Phase.ECDF:
                return story.cdf(self.spread, before.points, state.points, state.share)
            case Phase.SUMMARY:
                return story.summary(self.spread)
            case _:
                assert_never(state.phase)

    def _current(self, step: Step[State]) -> Ints:
        """The rows that this step is about."""
        state, before = step.state, step.before
        if state.phase is Phase.MISSING:
            return np.flatnonzero(self.gaps.any(axis=1))
        if state.phase is Phase.BIN:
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
        if phase is Phase.MISSING:
            first = np.setdiff1d(np.arange(min(2 * room, len(self.gaps))), current[:room])
            return np.sort(np.concatenate([current[:room], first])[:room])
        if phase in (Phase.SCALE, Phase.SCATTER):
            return np.arange(min(room, len(self.gaps)))
        reached = {Phase.BIN: int(self.spread.counts[: step.state.bins].sum()), Phase.ECDF: step.state.points}.get(
            phase, 0
        )
        start = int(np.clip(reached + 1 - room, 0, max(self.spread.n - room, 0)))
        return self.of.order[start : start + room]

    def _table(self, step: Step[State]) -> Plot:
        state, rows, attributes = step.state, self._rows(step), self.attributes.values()
        named = [state.phase is not Phase.SCALE or index <= state.column for index in self.attributes]
        cells: list[list[Words]] = [
            ["#", *(a.name for a in attributes)],
            [tr("type"), *(SCALE_NAMES[a.scale] if known else "" for a, known in zip(attributes, named, strict=True))],
            [tr("gaps"), *("" if state.phase is Phase.SCALE else number(a.missing) for a in attributes)],
        ]
        cells += [[str(self.job.train.rows[r] + 1), *(a.text(a.values[r]) for a in attributes)] for r in rows]
        colours = np.full((len(cells), len(cells[0])), Role.PAPER)
        colours[1:HEAD] = Role.FAINT
        focus = 1 + list(self.attributes).index(state.column if state.phase is Phase.SCALE else self.column)
        if state.phase is Phase.SCALE:
            colours[:, focus] = Role.ACCENT
        elif state.phase is not Phase.MISSING:
            colours[0, focus] = Role.ACCENT
            colours[HEAD:][np.isin(rows, self._current(step)), focus] = Role.ACCENT
        if state.phase is not Phase.SCALE:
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
        colours = np.full(len(job.X), Role.ACCENT if state.phase is Phase.SCATTER else Role.NONE)
        colours[current] = Role.WARNING if state.phase is Phase.MISSING else Role.ACCENT
        marks: list[Mark] = [job.cloud(colours)]
        if state.phase in (Phase.BIN, Phase.ECDF) and self.column in job.data.drawn and self.of.categories is None:
            axis = job.data.drawn.index(self.column)
            box = np.reshape(job.bounds.scaled(9, 9), (2, 2))
            if state.phase is Phase.BIN:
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


def _stops(total: int, singly: int, most: int) -> set[int]:
    """Each of 1…total if they are few; otherwise the first ones, and then the rest in equal batches."""
    if total <= most:
        return set(range(1, total + 1))
    return {*range(1, singly), *np.linspace(singly, total, most - singly + 1).round().astype(int).tolist()}


LESSON = Describe
