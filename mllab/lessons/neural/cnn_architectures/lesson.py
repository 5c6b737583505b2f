from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import zoom

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.neural.cnn_architectures import diagram, story
from mllab.lessons.neural.cnn_architectures.about import Settings
from mllab.lessons.neural.cnn_architectures.algorithm import (
    Phase,
    State,
    alexnet,
    basic,
    bottleneck,
    inception,
    lenet,
    steps,
    survey,
)
from mllab.lessons.neural.digits import drawn, handwritten
from mllab.scene.charts import bars
from mllab.text import tr


class Architectures(Diagrammed[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        layers, side, channels = {
            "lenet": (lenet(), s.size or 32, 1),
            "alexnet": (alexnet(2 if s.split else 1), s.size or 227, 3),
            "inception": (inception(s.reduce), 28, 192),
            "basic": (basic(), 56, 64),
            "bottleneck": (bottleneck(), 56, 256),
        }[s.network]
        job.chose("size", side)
        self.layers, self.whole = survey(layers, side, channels), layers[-1].kind is Phase.DENSE
        if gone := next((state for state in self.layers if state.side < 1), None):
            message = tr(
                "An input of {side} is too small: the kernel of {layer} is larger than what reaches it.",
                side=side,
                layer=gone.layer.name,
            )
            raise Unsuitable(message, Remedy(tr("Use the paper's size"), {"size": 0}))
        self.digit = drawn(s.drawing) if s.drawing else handwritten()[0][3]

    def run(self, rng: Rng) -> Iterator[State]:
        picture = None if self.whole else zoom(self.digit, self.layers[0].side / 8, order=1)
        for state in steps(self.layers, picture, rng):
            if state.phase is not Phase.DONE:
                self.layers[self._index(state)] = state  # later steps show its maps too
            yield state

    def _index(self, state: State) -> int:
        return [other.layer for other in self.layers].index(state.layer)

    def measure(self, state: State) -> Measures:
        return {"parameters": sum(s.parameters for s in self.layers[: self._index(state) + 1])}

    def result(self, state: State) -> dict[str, Any]:
        facts = ("side", "channels", "parameters", "field")
        return {"layers": [{"name": s.layer.name} | {fact: getattr(s, fact) for fact in facts} for s in self.layers]}

    def sketch(self, step: Step[State]) -> Sketches:
        now = self._index(step.state)
        lit = len(self.layers) if step.state.phase is Phase.DONE else now
        counted = [s for s in self.layers[: now + 1] if s.parameters]
        colours = np.array([diagram.COLOURS[s.layer.kind] for s in counted], int)
        sizes = bars([s.layer.name for s in counted], np.array([s.parameters for s in counted], int), colours)
        room = sizes.bounds._replace(x1=sum(s.parameters > 0 for s in self.layers) - 0.4)
        split = self.settings.network == "alexnet" and self.settings.split
        return {
            "network": diagram.chain(self.layers, lit, split) if self.whole else diagram.block(self.layers, lit),
            "parameters": replace(sizes, bounds=room, y=None),
            "field": diagram.field(step.state, self.digit, self.layers[0].side),
        }

    def tell(self, step: Step[State]) -> Telling:
        return story.tell(step.state, self.layers[: self._index(step.state) + 1], self.whole)


LESSON = Architectures
