from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.trained import divergence
from mllab.lessons.neural.backprop import diagram, questions, story
from mllab.lessons.neural.backprop.about import Settings
from mllab.lessons.neural.backprop.algorithm import Phase, State, learn
from mllab.maths.activations import ACTIVATIONS
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import Question
from mllab.text import tr


class Backpropagation(Diagrammed[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        shapes = {
            Settings.hidden: (len(s.hidden), len(s.input[0]) + 1),
            Settings.output: (len(s.output), len(s.hidden) + 1),
            Settings.target: (1, len(s.output)),
        }
        for grid, shape in shapes.items():
            if np.shape(job.value(grid)) != shape:
                message = tr(
                    "To fit the layer before it, “{name}” needs this many columns: {count}.",
                    name=grid.label,
                    count=shape[1],
                )
                fitted = {other.name: other.resized(job.value(other), *shapes[other]) for other in shapes}
                raise Unsuitable(message, Remedy(tr("Make the sizes fit"), fitted))

    def run(self, rng: Rng) -> Iterator[State]:
        s = self.settings
        W, x, target = (np.array(s.hidden), np.array(s.output)), np.array(s.input[0]), np.array(s.target[0])
        return learn(W, x, target, ACTIVATIONS[s.activation], lambda: s.rate, s.rounds)

    def pace(self) -> Pace:
        return {Phase.ROUND: Keep(of=self.settings.rounds, spread=40)}

    def measure(self, state: State) -> Measures:
        known = state.phase not in (Phase.START, Phase.FORWARD)
        return {"updates": state.updates} | ({"loss": state.numbers.loss} if known else {})

    def ending(self, state: State) -> Ending:
        return divergence(self.settings.rate) if state.phase is Phase.DIVERGED else Ending("done")

    def result(self, state: State) -> dict[str, Any]:
        p = state.numbers
        lists = {"weights": p.W, "deltas": p.delta, "gradients": p.gradient}
        return {"output": p.a[2].tolist(), **{name: [layer.tolist() for layer in both] for name, both in lists.items()}}

    def tell(self, step: Step[State]) -> Telling:
        return story.tell(step, self.settings)

    def ask(self, step: Step[State]) -> Question | None:
        plots = self.draw(replace(step, state=replace(step.before, phase=Phase.START)))  # with nothing singled out
        return questions.ask(step.state, self.settings, {key: plots[key] for key in ("network", "weights")})

    def sketch(self, step: Step[State]) -> Sketches:
        return {
            "network": diagram.network(step.state, self.settings.target[0]),
            "weights": diagram.tables(step.state),
            "loss": chart([Curve(tr("Loss"), step.curve("updates", "loss"))], tr("updates"), self.settings.rounds),
        }


LESSON = Backpropagation
