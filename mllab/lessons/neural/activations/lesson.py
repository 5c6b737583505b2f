from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.neural.activations import story
from mllab.lessons.neural.activations.about import Settings
from mllab.lessons.neural.activations.algorithm import FUNCTIONS, SMOOTH, Phase, State, chain, gradients, tempered, tour
from mllab.lessons.neural.activations.story import NAMES
from mllab.maths.activations import Activation
from mllab.scene.charts import LINEAR, LOG, SHARE, Curve, bars, chart
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Axis, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Mark, Paths, Points, Role, Rule, Segments
from mllab.text import Words, number, tr

ZS = np.union1d(np.linspace(-6, 6, 241).round(2), [1e-9])
NOTCHES = np.linspace(-6, 6, 121).round(1)
DRAG = Drag("z", edges=tuple((NOTCHES[1:] - 0.05).tolist()), values=tuple(NOTCHES.tolist()))


class Activations(Diagrammed[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.z, self.scores = s.z, np.array(s.scores[0])
        self.here = {name: (float(a := g.apply(np.array(self.z))), float(g.slope(a))) for name, g in FUNCTIONS.items()}
        self.chains = {name: chain(FUNCTIONS[name], self.z, s.weight, s.depth) for name in SMOOTH}

    def run(self, rng: Rng) -> Iterator[State]:
        return tour(self.settings.part, self.settings.depth, self.settings.temperature)

    def measure(self, state: State) -> Measures:
        if state.phase is Phase.CURVE:
            return dict(zip(("output", "slope"), list(self.here.values())[state.at], strict=True))
        if state.phase is Phase.LAYER:
            return {name: float(gradients(factors)[state.at - 1]) for name, (_, factors) in self.chains.items()}
        return {"temperature": state.temperature, "largest": float(tempered(self.scores, state.temperature)[2].max())}

    def result(self, state: State) -> dict[str, Any]:
        return {
            "outputs": {name: a for name, (a, _) in self.here.items()},
            "slopes": {name: slope for name, (_, slope) in self.here.items()},
            "gradients": {name: gradients(factors).tolist() for name, (_, factors) in self.chains.items()},
            "softmax": tempered(self.scores, self.settings.temperature)[2].tolist(),
        }

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.CURVE:
                name = list(FUNCTIONS)[state.at]
                return story.curve(name, self.z, *self.here[name])
            case Phase.LAYER:
                return story.layer(step, self.settings, self.chains)
            case Phase.SCALE | Phase.EXPONENTIATE | Phase.NORMALISE | Phase.TEMPERATURE:
                return story.shares(step, self.scores, self.settings.temperature)
            case _:
                assert_never(state.phase)

    def sketch(self, step: Step[State]) -> Sketches:
        state = step.state
        made = {Phase.CURVE: self._curves, Phase.LAYER: self._layers}.get(state.phase, self._softmax)(state)
        return dict(zip(("value", "slope", "numbers"), made, strict=True))

    def _curves(self, state: State) -> tuple[Plot, Plot, Diagram]:
        names, d = list(FUNCTIONS)[: state.at + 1], Diagram(850, 230)
        words: list[list[Words]] = [["", *(NAMES[name] for name in FUNCTIONS)], ["g(z)"], ["g′(z)"]]
        for row in (1, 2):
            words[row] += [number(self.here[name][row - 1]) if name in names else "" for name in FUNCTIONS]
        colours = np.array([Role.PAPER, *range(len(FUNCTIONS))])
        d.cells(Box(40, 30, 770, 170), words, colours, strength=0.35 + 0.9 * (colours == state.at), size=22)
        return (
            self._graph(names, 0, Bounds(-6.2, 6.2, -1.3, 3.3)),
            self._graph(names, 1, Bounds(-6.2, 6.2, -0.1, 1.2)),
            d,
        )

    def _graph(self, names: list[str], derivative: int, bounds: Bounds) -> Plot:
        def line(g: Activation) -> Floats:
            return np.column_stack([ZS, g.slope(g.apply(ZS)) if derivative else g.apply(ZS)])

        lines, last = [line(FUNCTIONS[name]) for name in names], len(names) - 1
        a, slope = self.here[names[-1]]
        at = np.array([[self.z, (a, slope)[derivative]]])
        marks: list[Mark] = [
            Paths(key="earlier", lines=lines[:-1], colour=np.arange(last), width=2, opacity=0.4),
            Paths(key="curve", lines=lines[-1:], colour=last, width=4, motion="fade"),
            Rule(key="z", at=self.z, vertical=True, text=f"z = {number(self.z)}", drag=DRAG, colour=Role.ACCENT),
            Points(key="here", xy=at, colour=last, size=16, outlined=True),
        ]
        if not derivative:
            along = np.array([1.3, 1.3 * slope])
            marks.insert(2, Segments(key="tangent", start=at - along, end=at + along, width=2))
        return Plot(marks, bounds, Axis("z"), Axis())

    def _layers(self, state: State) -> tuple[Plot, Plot, Diagram]:
        depth, n, d = self.settings.depth, state.at, Diagram(850, 230)
        xs, layers = 120 + 710 * (np.arange(depth) + 0.75) / depth, np.arange(1, n + 1)
        size = min(30, 500 // depth)
        outputs, slopes = [], []
        for i, (name, (a, factors)) in enumerate(self.chains.items(), 1):
            y, reached = 72 * i - 22, np.abs(gradients(factors))
            outputs.append(Curve(NAMES[name], np.column_stack([layers, a[:n]]), i))
            slopes.append(Curve(NAMES[name], np.column_stack([layers, reached[:n]]), i))
            places, before = np.column_stack([xs, 0 * xs + y]), np.column_stack([[120, *xs[:-1]], 0 * xs + y])
            d.lines(before, places, Role.FAINT, 1)
            d.lines(before[:n], places[:n], i, 0.5 + 9 * np.sqrt(np.minimum(reached[:n], 2)))
            d.nodes(places[n:], size, Role.FAINT, hollow=True)
            d.nodes(places[:n], size, i, outlined=True)
            d.text((55, y), NAMES[name], 17, bold=True)
            middles = (before + places) / 2 - (0, 26)
            d.texts(middles[n - 1 :: -1], [f"× {number(f, 2)}" for f in factors[n - 1 :: -1]], 16)
        d.spot("chains", Box(6, 8, 838, 216, 3), np.arange(1, 4))
        layer = tr("layer")
        return chart(outputs, layer, depth), chart(slopes, layer, depth, tr("Gradient"), LOG), d

    def _softmax(self, state: State) -> tuple[Plot, Plot, Diagram]:
        rows = [self.scores, *tempered(self.scores, state.temperature)]
        known, d = {Phase.SCALE: 2, Phase.EXPONENTIATE: 3}.get(state.phase, 4), Diagram(850, 230)
        table = Box(230, 20, 580, 192, 4)
        for i, name in enumerate(("z", "s = (z − max) / T", "exp(s)", "p")[:known]):
            d.numbers(table.row(i), rows[i], name, 3)
            d.text(table.row(i).at(0), name, 18, anchor="left")
        d.outline(table.row(known - 1), key="row")
        names, colours = [f"z{i + 1}" for i in range(len(self.scores))], np.arange(len(self.scores))
        title = ("", "", "s", "exp(s)", tr("Probabilities"))[known]
        return (
            bars(names, self.scores, colours, title=tr("Scores")),
            bars(names, rows[known - 1], colours, SHARE if known == 4 else LINEAR, title),
            d,
        )


LESSON = Activations
