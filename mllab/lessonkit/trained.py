"""What the lessons that train a network share."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from mllab.lessonkit.about import Score
from mllab.lessonkit.diagrammed import Diagrammed
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.neurons import RULES, weight_update
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.parameters import Integer, Number
from mllab.lessonkit.telling import Phases, Pseudocode, Telling
from mllab.maths.training import P, Stage, State, Training
from mllab.scene.charts import Curve, chart
from mllab.scene.formula import Work
from mllab.scene.frame import Axis, Plot
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, tex, tr

LIBRARY = tuple(f"mllab.maths.{name}" for name in ("layers", "training", "activations", "optimisers"))
SHOWN = 30  # epochs
MARKED = tr("the marked weight")
LOSS = Score("loss", tr("Loss"))


def rate_parameter(usual: float, slider: tuple[float, float] = (1e-4, 1), live: bool = False) -> Number:
    return Number(
        "rate", tr("Learning rate"), tr("The size of each step."), usual, 1e-8, 1e6, slider, log=True, live=live
    )


def epochs_parameter(usual: int) -> Integer:
    about = tr("How many times every example is used.")
    return Integer("epochs", tr("Epochs"), about, usual, 1, 1000, (1, min(4 * usual, 1000)))


def divergence(rate: float, *other: Remedy) -> Ending:
    slower = Remedy(tr("Use a tenth of the rate"), {"rate": max(1e-8, float(f"{rate / 10:.3g}"))})
    message = tr("Training diverged: a learning rate of {rate} is too large here.", rate=rate)
    return Ending("diverged", message, (slower, *other))


def training_phases(start: Pseudocode, train: Pseudocode, done: Pseudocode) -> Phases:
    return {
        Stage.START: (tr("Random weights"), start),
        Stage.UPDATE: (tr("Update"), train),
        Stage.EPOCH: (tr("Epoch"), train),
        Stage.DIVERGED: (tr("Diverged"), train),
        Stage.DONE: (tr("The result"), done),
    }


def blown_up(loss: float, rule: str, work: Sequence[Work | str]) -> Telling:
    caption = tr(
        "The batch's loss has reached {loss}. The steps are so large that the numbers run away, so training stops. The "
        "earlier steps can still be viewed.",
        loss=float(np.nan_to_num(loss, nan=np.inf, posinf=np.inf)),
    )
    return Telling(tr("Diverged"), caption, [rule], work)


def overshot(training: Training) -> Telling:
    """With the longest step of the update that was refused."""
    update = training.update
    work: Sequence[Work | str] = [rf"\eta={tex(update.after.rate)}"]
    if np.isfinite(update.new).all():
        work = weight_update(update, int(np.abs(update.new - update.old).argmax()), whole=False)
    return blown_up(training.loss, RULES[type(update.before)], work)


def loss_change(step: Step[Any]) -> Words:
    """Since it was last measured."""
    now = step.measures["loss"]
    was = next((m["loss"] for m in step.history[: step.index][::-1] if "loss" in m), now)
    old, new = apart(was, now)
    if now < was:
        return tr("Steps against the gradient lower the loss from {old} to {new}.", old=old, new=new)
    return tr("The loss goes from {old} to {new}: a step that suits one batch can harm the rest.", old=old, new=new)


class Trained(Diagrammed[State[P]]):
    """Its settings have `rate` and `epochs`, and its phases include `training_phases`."""

    _memos: ClassVar[dict[type, Memo[Training]]] = {}

    @abstractmethod
    def judge(self, training: Training) -> Measures:
        """How well the weights do, with their `loss`."""

    def remembered(self, training: Iterator[Training], *but: str) -> Iterator[Training | None]:
        """It is not repeated while only the parameters named change."""
        steps = (now for now in training if now.phase not in (Stage.FORWARD, Stage.BACKWARD))
        memo = self._memos.setdefault(type(self), Memo())
        return memo.paced(self.job, but, self.pace(), steps, lambda now: replace(now, scores=self._scores(now)))

    def pace(self) -> Pace:
        return {Stage.UPDATE: Keep(), Stage.EPOCH: Keep(of=self.settings.epochs, spread=SHOWN)}

    def _scores(self, training: Training) -> Measures:
        found = {"epoch": (*training.round, 0)[0], **self.judge(training)}
        return {name: value for name, value in found.items() if not np.isnan(value)}

    def measure(self, state: State[P]) -> Measures:
        if state.phase == Stage.UPDATE:  # judging would take far longer than the update did
            return {"batch_loss": state.training.loss}
        return dict(state.training.scores or self._scores(state.training))

    def ending(self, state: State[P]) -> Ending:
        return divergence(self.settings.rate) if state.phase == Stage.DIVERGED else Ending("done")

    def tell_update(self, state: State[P], weight: int | None = None, tie: Tie | None = None) -> Telling:
        """`weight` is the place in θ of the one to work, if not the one with the steepest gradient."""
        (epoch, batch), now = state.round, state.training
        caption = tr(
            "A batch of {count} examples has a loss of {loss}. Its gradient moves the weights; one is worked below.",
            count=len(now.batch),
            loss=now.loss,
        )
        weight = int(np.abs(now.update.gradient).argmax()) if weight is None else weight
        heading, rule = tr("Epoch {n} · batch {batch}", n=epoch, batch=batch), RULES[type(now.update.before)]
        return Telling(heading, caption, [rule], weight_update(now.update, weight, tie))

    def tell_epoch(self, step: Step[State[P]], remark: Words, symbols: Sequence[str], work: Sequence[Work]) -> Telling:
        return Telling(tr("Epoch {n}", n=step.state.round[0]), join(loss_change(step), remark), symbols, work)

    def tell_last_update(
        self, step: Step[State[P]], remark: Words, weight: int, tie: Tie, name: Words = MARKED
    ) -> Telling:
        """An epoch, with the last update of one weight."""
        update = step.state.training.update
        remark = join(remark, tr("Below is the last update of {weight}.", weight=name))
        return self.tell_epoch(
            step, remark, [RULES[type(update.before)]], weight_update(update, weight, tie, whole=False)
        )

    def curves(self, step: Step[State[P]], names: Mapping[str, Words], title: Words, y: Axis) -> Plot:
        looks = ((Role.ACCENT, False), (Role.WARNING, True), (Role.MUTED, True))
        found = [Curve(label, step.curve("epoch", name), *looks[i]) for i, (name, label) in enumerate(names.items())]
        return chart(found, tr("epoch"), self.settings.epochs, title, y)
