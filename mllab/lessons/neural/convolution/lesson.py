from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.neural.convolution import diagram, questions, story
from mllab.lessons.neural.convolution.about import Settings
from mllab.lessons.neural.convolution.algorithm import State, both_ways, output_size, sweep
from mllab.lessons.neural.digits import drawn
from mllab.scene.frame import Question
from mllab.text import tr


class Convolution(Diagrammed[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, kernel = self.settings, np.array(self.settings.kernel, float)
        image = np.array(s.image, float) if s.source == "numbers" else np.zeros((8, 8))
        if s.source == "drawing" and s.drawing:
            image = np.round(9 * drawn(s.drawing))
        room = np.add(image.shape, 2 * s.padding)
        out = [output_size(n, k, s.stride, s.padding) for n, k in zip(image.shape, kernel.shape, strict=True)]
        if min(out) < 1:
            message = tr(
                "The kernel ({kernel}) is larger than the input with its padding ({size}).",
                kernel="{}×{}".format(*kernel.shape),
                size="{}×{}".format(*room),
            )
            padding = int(np.subtract(kernel.shape, image.shape).max() + 1) // 2
            raise Unsuitable(message, Remedy(tr("Pad the input"), {"padding": padding}))
        if min(out) < 2 and s.pooling != "none":
            job.notes.append(tr("The output is too small to pool."))
            self.settings = s = Settings({**job.values, "pooling": "none"})
        self.numbers = both_ways(image, kernel, s.bias, s.stride, s.padding, s.pooling)

    def run(self, rng: Rng) -> Iterator[State]:
        return sweep(self.numbers, self.settings.pooling != "none", self.settings.backward)

    def measure(self, state: State) -> Measures:
        return dict(zip(("rows", "columns"), self.numbers.y.shape, strict=True))

    def result(self, state: State) -> dict[str, Any]:
        p = self.numbers
        grids = {"output": p.y, "pooled": p.pooled, "kernel_gradient": p.dK, "input_gradient": p.dx}
        return {name: grid.tolist() for name, grid in grids.items()} | {"bias_gradient": p.db}

    def tell(self, step: Step[State]) -> Telling:
        return story.tell(self.numbers, step, self.settings)

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self.numbers, step.state, self.settings)

    def sketch(self, step: Step[State]) -> Sketches:
        parts = self.numbers, step.state, self.settings
        return {"grids": diagram.grids(*parts), "cell": diagram.arithmetic(*parts)}


LESSON = Convolution
