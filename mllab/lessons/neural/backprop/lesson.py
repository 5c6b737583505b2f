from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.parameters import Grid
from mllab.lessonkit.trained import divergence
from mllab.lessons.neural.backprop import diagram, questions, story
from mllab.lessons.neural.backprop.algorithm import State, learn
from mllab.maths.activations import ACTIVATIONS
from mllab.maths.history import checkpoints
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import Explanation, Question
from mllab.text import tr


class Backpropagation(Diagrammed[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        shapes = {
            "hidden": (len(v["hidden"]), len(v["input"][0]) + 1),
            "output": (len(v["output"]), len(v["hidden"]) + 1),
            "target": (1, len(v["output"])),
        }
        grids = {p.name: p for p in job.experiment.about.own_parameters if isinstance(p, Grid)}
        for name, shape in shapes.items():
            if np.shape(v[name]) != shape:
                message = tr(
                    "To fit the layer before it, “{name}” needs this many columns: {count}.",
                    name=grids[name].label,
                    count=shape[1],
                )
                fitted = {other: grids[other].resized(v[other], *shapes[other]) for other in shapes}
                raise Unsuitable(message, Remedy(tr("Make the sizes fit"), fitted))

    def run(self, rng: Rng) -> Iterator[State | None]:
        v, shown = self.values, checkpoints(self.values["rounds"], 40)
        W, x, target = (np.array(v["hidden"]), np.array(v["output"])), np.array(v["input"][0]), np.array(v["target"][0])
        for state in learn(W, x, target, ACTIVATIONS[v["activation"]], v["rate"], v["rounds"]):
            yield state if state.phase != "round" or state.round in shown else None

    def measure(self, state: State) -> Measures:
        known = state.phase not in ("start", "forward")
        return {"updates": state.round} | ({"loss": state.numbers.loss} if known else {})

    def ending(self, state: State) -> Ending:
        return divergence(self.values["rate"]) if state.phase == "diverged" else Ending("done")

    def result(self, state: State) -> dict[str, Any]:
        p = state.numbers
        lists = {"weights": p.W, "deltas": p.delta, "gradients": p.gradient}
        return {"output": p.a[2].tolist(), **{name: [layer.tolist() for layer in both] for name, both in lists.items()}}

    def explain(self, step: Step[State]) -> Explanation:
        return story.explain(step, self.values)

    def ask(self, step: Step[State]) -> Question | None:
        plots = self.draw(replace(step, state=replace(step.before, phase="start")))  # with nothing singled out
        return questions.ask(step.state, self.values, {key: plots[key] for key in ("network", "weights")})

    def sketch(self, step: Step[State]) -> Sketches:
        return {
            "network": diagram.network(step.state, self.values["target"][0]),
            "weights": diagram.tables(step.state),
            "loss": chart([Curve(tr("Loss"), step.curve("updates", "loss"))], tr("updates"), self.values["rounds"]),
        }


LESSON = Backpropagation
