from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.neural.convolution import diagram, questions, story
from mllab.lessons.neural.convolution.algorithm import State, both_ways, output_size, sweep
from mllab.lessons.neural.digits import drawn
from mllab.scene.frame import Explanation, Question
from mllab.text import tr


class Convolution(Diagrammed[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, kernel = self.values, np.array(self.values["kernel"], float)
        image = np.array(v["image"], float) if v["source"] == "numbers" else np.zeros((8, 8))
        if v["source"] == "drawing" and v["drawing"]:
            image = np.round(9 * drawn(v["drawing"]))
        room = np.add(image.shape, 2 * v["padding"])
        out = [output_size(n, k, v["stride"], v["padding"]) for n, k in zip(image.shape, kernel.shape, strict=True)]
        if min(out) < 1:
            message = tr(
                "The kernel ({kernel}) is larger than the input with its padding ({size}).",
                kernel="{}×{}".format(*kernel.shape),
                size="{}×{}".format(*room),
            )
            raise Unsuitable(
                message,
                Remedy(tr("Pad the input"), {"padding": int(np.subtract(kernel.shape, image.shape).max() + 1) // 2}),
            )
        if min(out) < 2 and v["pooling"] != "none":
            job.notes.append(tr("The output is too small to pool."))
            self.values = v = {**v, "pooling": "none"}
        self.numbers = both_ways(image, kernel, v["bias"], v["stride"], v["padding"], v["pooling"])

    def run(self, rng: Rng) -> Iterator[State]:
        return sweep(self.numbers, self.values["pooling"] != "none", self.values["backward"])

    def measure(self, state: State) -> Measures:
        return dict(zip(("rows", "columns"), self.numbers.y.shape, strict=True))

    def result(self, state: State) -> dict[str, Any]:
        p = self.numbers
        grids = {"output": p.y, "pooled": p.pooled, "kernel_gradient": p.dK, "input_gradient": p.dx}
        return {name: grid.tolist() for name, grid in grids.items()} | {"bias_gradient": p.db}

    def explain(self, step: Step[State]) -> Explanation:
        return story.explain(self.numbers, step.state, self.values)

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self.numbers, step.state, self.values)

    def sketch(self, step: Step[State]) -> Sketches:
        parts = self.numbers, step.state, self.values
        return {"grids": diagram.grids(*parts), "cell": diagram.arithmetic(*parts)}


LESSON = Convolution
