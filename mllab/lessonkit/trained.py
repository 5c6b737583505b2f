"""What the lessons that train a network share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.about import Score
from mllab.lessonkit.diagrammed import Diagrammed
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.parameters import Integer, Number
from mllab.maths.history import checkpoints
from mllab.maths.training import State
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import Axis, Explanation, Plot
from mllab.scene.marks import Role
from mllab.text import Words, apart, join, tex, tr

LIBRARY = tuple(f"mllab.maths.{name}" for name in ("layers", "training", "activations", "optimisers"))
CROSS_ENTROPY = r"L=-\frac{1}{n}\sum_i\ln p_i(y_i)"
SHOWN = 30  # epochs
LOSS = Score("loss", tr("Loss"))


def rate_parameter(usual: float, slider: tuple[float, float] = (1e-4, 1)) -> Number:
    return Number("rate", tr("Learning rate"), tr("The size of each step."), usual, 1e-8, 1e6, slider, log=True)


def epochs_parameter(usual: int) -> Integer:
    about = tr("How many times every example is used.")
    return Integer("epochs", tr("Epochs"), about, usual, 1, 1000, (1, min(4 * usual, 1000)))


def divergence(rate: float, *other: Remedy) -> Ending:
    slower = Remedy(tr("Use a tenth of the rate"), {"rate": max(1e-8, float(f"{rate / 10:.3g}"))})
    message = tr("Training diverged: a learning rate of {rate} is too large here.", rate=rate)
    return Ending("diverged", message, (slower, *other))


def blown_up(loss: float, rate: float, line: int) -> Explanation:
    caption = tr(
        "The loss has reached {loss}. Each step overshoots further than the last, so training stops. The earlier steps "
        "can still be viewed.",
        loss=float(np.nan_to_num(loss, nan=np.inf, posinf=np.inf)),
    )
    return Explanation(tr("Diverged"), caption, line, [r"w\leftarrow w-\eta\,g"], [rf"\eta={tex(rate)}"])


def loss_change(step: Step[Any], name: str = "loss") -> Words:
    was, now = step.history[step.index - 1].get(name, step.measures[name]), step.measures[name]
    old, new = apart(was, now)
    if now < was:
        return tr("Steps against the gradient lower the loss from {old} to {new}.", old=old, new=new)
    return tr("The loss goes from {old} to {new}: a step that suits one batch can harm the rest.", old=old, new=new)


@dataclass(frozen=True)
class Snapshot:
    phase: str  # start, epoch or diverged; a lesson adds its own
    epoch: int
    theta: Floats
    batch_loss: float
    measures: Measures
    at: int = 0  # the place in a walk through the network


def snapshots(states: Iterable[State], epochs: int, judge: Callable[[Floats], Measures]) -> Iterator[Snapshot | None]:
    shown = checkpoints(epochs, SHOWN)
    for state in states:
        if state.phase == "update":
            yield None
        elif state.phase in ("start", "diverged", "done") or (state.phase == "epoch" and state.epoch in shown):
            measures = {"epoch": state.epoch, **judge(state.theta)}
            finite = {name: value for name, value in measures.items() if not np.isnan(value)}
            yield Snapshot(state.phase.replace("done", "epoch"), state.epoch, state.theta, state.batch_loss, finite)


def side_by_side(first: Iterable[State], second: Iterable[State]) -> Iterator[State]:
    """Two trainings as one, whose θ is the first's and then the second's."""
    for a, b in zip(first, second, strict=False):
        yield replace(b if b.phase == "diverged" else a, theta=np.concatenate([a.theta, b.theta]))


Walk = Sequence[tuple[str, int]]  # phases and places


class Trained(Diagrammed[Snapshot]):
    def narrated(
        self, training: Iterable[Snapshot | None], before: Walk = (), after: Walk = ()
    ) -> Iterator[Snapshot | None]:
        """Training, with walks through the network before it and after."""
        for snapshot in training:
            yield snapshot
            if snapshot and snapshot.phase == "start":
                yield from (replace(snapshot, phase=phase, at=at) for phase, at in before)
            elif snapshot and snapshot.phase == "epoch" and snapshot.epoch == self.values["epochs"]:
                yield from (replace(snapshot, phase=phase, at=at) for phase, at in (*after, ("done", 0)))

    def measure(self, state: Snapshot) -> Measures:
        return state.measures

    def progress(self, state: Snapshot) -> float:
        return float(state.epoch / self.values["epochs"])

    def ending(self, state: Snapshot) -> Ending:
        return divergence(self.values["rate"]) if state.phase == "diverged" else Ending("done")

    def explain_epoch(self, step: Step[Snapshot], line: int, remark: Words) -> Explanation:
        state = step.state
        if state.phase == "diverged":
            return blown_up(state.batch_loss, self.values["rate"], line)
        caption, filled = join(loss_change(step), remark), f"L={tex(step.measures['loss'])}"
        return Explanation(tr("Epoch {n}", n=state.epoch), caption, line, [CROSS_ENTROPY], [filled])

    def curves(self, step: Step[Snapshot], names: Mapping[str, Words], title: Words, y: Axis) -> Plot:
        looks = ((Role.ACCENT, False), (Role.WARNING, True), (Role.MUTED, True))
        found = [Curve(label, step.curve("epoch", name), *looks[i]) for i, (name, label) in enumerate(names.items())]
        return chart(found, tr("epoch"), self.values["epochs"], title, y)
