from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, TOO_FEW_TO_TEST, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.room import require_width
from mllab.lessonkit.supervised import class_shares
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.workflow.about import Settings
from mllab.lessons.measures.workflow.algorithm import Findings, Phase, State, workflow
from mllab.lessons.measures.workflow.story import PHASES, Cases, Story, reached
from mllab.scene.frame import NO_PLOT, PLANE, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Field, Mark, Matrix, Points, Regions, Role, Segments
from mllab.text import Words, number, tr

MOST_COLUMNS, SHOWN_ROWS, SHOWN_COLUMNS, MOST_LINES = 100, 14, 5, 1500
UNLABELLED = (Phase.REGRESS, Phase.CLUSTER, Phase.OUTLIERS)


class Workflow(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        require_width(job, MOST_COLUMNS)
        aside = np.zeros(len(job.y), bool)
        if not len(job.test.y):
            aside = job.set_aside(self.settings.share)
        order = (rows := np.append(job.train.rows, job.test.rows)).argsort()
        X, y = np.vstack([job.X, job.test.X])[order], np.append(job.y, job.test.y)[order]
        train = np.append(~aside, np.zeros(len(job.test.y), bool))[order]
        if train.all() or train.sum() < 3:
            raise Unsuitable(TOO_FEW_TO_TEST, LESSON_DATA)
        varied = np.fmax.reduce(X[train]) > np.fmin.reduce(X[train])
        self.kept = [j for j, levels in enumerate(job.levels) if levels is None and varied[j]]
        if len(self.kept) < 2 or tuple(self.kept[:2]) != job.projection.pair:
            raise Unsuitable(tr("This lesson needs two numeric columns whose values vary."), LESSON_DATA)
        k = min(self.settings.k, int(train.sum()) - 1)
        self.cases = Cases(rows[order], X.take(self.kept, axis=1), y, train, [job.names[j] for j in self.kept], k)
        self.story = Story(job, self.cases, self.settings)

    def run(self, rng: Rng) -> Iterator[State]:
        c, s = self.cases, self.settings
        return workflow(c.X, c.y, c.train, s.scaling, c.k, s.clusters, rng)

    def predict(self, state: State, X: Floats) -> Ints:
        honest, X = state.found.honest, X[:, self.kept]
        return honest.votes(np.where(np.isnan(X), honest.X[self.cases.train].mean(axis=0), X)).argmax(axis=1)

    def measure(self, state: State) -> Measures:
        found = {"test_accuracy": state.found.honest.accuracy} if reached(state, Phase.EVALUATE) else {}
        return found | ({"leaked_accuracy": state.found.leaky.accuracy} if reached(state, Phase.LEAK) else {})

    def result(self, state: State) -> dict[str, Any]:
        job, c, found = self.job, self.cases, state.found
        rule, items = found.rule, self.story.items(found)
        return {
            "test_rows": c.rows[~c.train].tolist(),
            "transformed": {name: job.per_row(z, c.rows) for name, z in zip(c.names, found.honest.Z.T, strict=True)},
            "predictions": job.per_row([job.data.classes[i] for i in found.honest.answers], c.rows),
            "line": found.line.tolist(),
            "labels": job.per_row(found.clusters, c.rows[c.train]),
            "scores": job.per_row(found.strangeness, c.rows[c.train]),
            "rule": rule
            and {"if": [items[i] for i in rule.left], "then": items[rule.right[0]], "confidence": rule.confidence},
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        tabled = not reached(state, Phase.CLASSIFY) or state.phase is Phase.BASKETS
        return {"table": self._table(state) if tabled else NO_PLOT, PLANE: self._plane(step)}

    def _table(self, state: State) -> Plot:
        """The first rows, as they stand at this stage."""
        c, data, honest, shown = self.cases, self.job.data, state.found.honest, slice(SHOWN_ROWS)
        used = [self.job.columns[j] for j in self.kept][: SHOWN_COLUMNS - 1]
        spare = [i for i in range(len(data.columns)) if i not in self.job.columns or data.columns[i].levels]
        spare = [] if reached(state, Phase.SPLIT) else [i for i in spare if i != data.label]
        columns = [*sorted([*used, *spare][: SHOWN_COLUMNS - 1]), data.label or 0]
        cells: list[list[Words]] = [[data.columns[i].cell(row)[:10] or "?" for i in columns] for row in c.rows[shown]]
        header: list[Words] = [data.columns[i].name for i in columns]
        colours = np.full((len(cells), len(columns)), Role.PAPER)
        colours[:, -1] = c.y[shown]
        if state.phase is Phase.SELECT:
            colours[:, [columns.index(i) for i in used]] = Role.ACCENT
        if reached(state, Phase.SPLIT):
            values = (honest.Z if reached(state, Phase.TRANSFORM) else honest.X if state.phase is Phase.CLEAN else c.X)[
                shown
            ]
            for row, own, training in zip(cells, values, c.train, strict=False):
                row[:-1] = ["?" if np.isnan(v) else number(v) for v in own[: len(used)]]
                row.append(tr("training") if training else tr("test"))
            header = [*c.names[: len(used)], header[-1], ""]
            colours[:, :-1][np.isnan(c.X[shown, : len(used)]) & (state.phase is Phase.CLEAN)] = Role.WARNING
            colours = np.column_stack([colours, np.where(c.train[shown], Role.PAPER, Role.MUTED)])
        if state.phase is Phase.BASKETS:
            items, held = self.story.items(state.found), state.found.baskets[shown]
            header, cells = [tr("Baskets")], [["{" + ", ".join(np.compress(row, items)) + "}"] for row in held]
            colours = np.full((len(cells), 1), Role.PAPER)
        colours = np.vstack([np.full(len(header), Role.PAPER), colours])
        edges = np.linspace(0, 1, len(header) + 1).tolist()
        table = Matrix(key="table", cells=[header, *cells], edges=edges, colour=colours, header=True, size=18)
        return Plot([table], table.bounds, title=tr("The first rows"))

    def _plane(self, step: Step[State]) -> Plot:
        state, job, c, found = step.state, self.job, self.cases, step.state.found
        phase, xy, legend = state.phase, found.honest.X[:, :2], class_keys(job.data)
        colours, hollow = np.full(len(job.data), Role.FAINT, np.int16), np.zeros(len(job.data), bool)
        colours[c.rows], hollow[c.rows] = (
            Role.MUTED if phase in UNLABELLED else c.y,
            ~c.train & reached(state, Phase.SPLIT),
        )
        if phase is Phase.CLUSTER:
            colours[c.rows[c.train]] = found.clusters
        cloud = replace(job.cloud(job.y), colour=colours, hollow=hollow, dimmed=hollow & reached(state, Phase.REGRESS))
        under, over = self._marks(step, xy, xy[c.train])
        gappy = np.flatnonzero(np.isnan(c.X[:, :2]).any(axis=1) & reached(state, Phase.CLEAN))
        mended = Points(key="mended", xy=xy[gappy], colour=colours[c.rows[gappy]], shape="star", size=20, motion="fade")
        legend = [] if phase in UNLABELLED else legend
        legend += [Key(tr("filled in"), Role.MUTED, "star")] * bool(len(gappy))
        legend += [Key(tr("test"), Role.MUTED, "circle", hollow=True)] * bool(hollow.any() and not len(job.test.y))
        return job.plane([*under, cloud, mended, *over], legend)

    def _votes(self, found: Findings, phase: Phase, xy: Floats) -> Floats:
        return (found.leaky if phase is Phase.LEAK else found.honest).votes(self.job.lift(xy)[:, self.kept])

    def _marks(self, step: Step[State], xy: Floats, trained: Floats) -> tuple[list[Mark], list[Mark]]:
        """Those under the points, and those over them."""
        c, found, phase, box = self.cases, step.state.found, step.state.phase, self.job.bounds
        field = Field(key="classes", at=lambda xy: self._votes(found, phase, xy))
        regions: list[Mark] = [field] if len(self.job.columns) <= 12 else []

        def rings(places: Floats) -> Mark:
            return Points(key="rings", xy=places, colour=Role.WARNING, shape="ring", size=30, motion="fade")

        def lines(start: Floats, end: Floats, **style: Any) -> Mark:
            start, end = np.broadcast_arrays(start[:MOST_LINES], end[:MOST_LINES])
            return Segments(key=f"lines of {phase}", start=start, end=end, motion="grow", **style)

        match phase:
            case Phase.CLEAN:
                return [], [rings(xy[np.isnan(c.X).any(axis=1)][:MOST_LINES])]
            case Phase.CLASSIFY:
                i = self.story.worked_row(step)
                return [
                    *regions,
                    lines(xy[[i]], trained[found.honest.neighbours(found.honest.X[[i]])[0]], width=2.5),
                ], []
            case Phase.EVALUATE | Phase.LEAK:
                wrong = (found.leaky if phase is Phase.LEAK else found.honest).answers != c.y
                return regions, [rings(xy[wrong & ~c.train])]
            case Phase.REGRESS:
                ends = np.array([(x, found.line @ (1, x)) for x in (box.x0, box.x1)])
                return [], [lines(ends[:1], ends[1:], colour=Role.ACCENT, width=4)]
            case Phase.CLUSTER:
                centres = (found.centres * found.honest.scale + found.honest.offset)[:, :2]
                sites = Points(key="centres", xy=centres, colour=np.arange(len(centres)), size=24, outlined=True)
                return [lines(centres[found.clusters], trained, colour=found.clusters[:MOST_LINES], opacity=0.4)], [
                    sites
                ]
            case Phase.OUTLIERS:
                i = int(found.strangeness.argmax())
                near = found.honest.index.nearest(found.honest.Z[c.train][[i]], c.k + 1)[1][0]
                return [lines(trained[[i]], trained[near], colour=Role.WARNING, dashed=True)], [rings(trained[[i]])]
            case Phase.ASSOCIATE if found.rule:
                sides = list(box.scaled(1.5, 1.5))
                for item in found.rule.left:  # a low item brings the upper side in, and a high one the lower
                    sides[item ^ 1] = found.medians[item // 2]
                return [
                    Regions(key="rule", polygons=[Bounds(*sides).corners()], colour=found.rule.right[0] - 4, outline=2)
                ], []
            case Phase.SEQUENCE:
                first, places = trained[:9], list("123456789"[: len(trained)])
                beads = Points(key="order", xy=first, colour=c.y[c.train][:9], size=28, text=places, motion="fade")
                return [lines(first[:-1], first[1:], width=2.2)], [beads]
            case Phase.GRAPH:
                return [lines(*trained[found.links.T], colour=Role.MUTED, width=2.2)], []
        return [], []

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        c, found, phase = self.cases, step.state.found, step.state.phase
        if pointer.panel != PLANE:
            return None
        if phase in (Phase.CLASSIFY, Phase.EVALUATE, Phase.LEAK):
            return Probe(class_shares(self.job, self._votes(found, phase, pointer.xy)[0] / c.k))
        if phase is Phase.REGRESS:
            return Probe([tr("Predicted: {name}", name=found.line @ (1, pointer.x))])
        if (i := pointer.nearest(found.honest.X[:, :2])) is None:
            return None
        cells = zip(c.names[:6], found.honest.X[i], found.honest.Z[i], strict=False)
        return Probe(
            [tr("Row {row}", row=int(c.rows[i]) + 1), *(f"{name}: {number(x)} → {number(z)}" for name, x, z in cells)]
        )

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)


LESSON = Workflow
