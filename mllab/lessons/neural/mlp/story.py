"""What the multilayer perceptron's lesson says at each step."""

import numpy as np

from mllab.lessonkit.lesson import Step
from mllab.lessonkit.parameters import Values
from mllab.lessonkit.supervised import verdict
from mllab.lessonkit.trained import CROSS_ENTROPY
from mllab.lessons.neural.mlp.algorithm import Network
from mllab.maths.training import State
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, apart, join, tex, tr

LAYER = r"a^{(l)}=g(W^{(l)}a^{(l-1)}+b^{(l)})"
LOSSES = {
    "cross-entropy": CROSS_ENTROPY,
    "squared": r"L=\frac{1}{2n}\sum_i\Vert p_i-t_i\Vert^2",
}
UPDATES = {
    "sgd": r"w\leftarrow w-\eta\,g",
    "momentum": r"v\leftarrow 0.9v+g,\quad w\leftarrow w-\eta\,v",
    "adam": r"w\leftarrow w-\eta\,\hat m/\sqrt{\hat v}",
}


def explain(step: Step[State], net: Network, values: Values) -> Explanation:
    state, loss = step.state, step.measures["train_loss"]
    symbols = [LOSSES[values["loss"]]]
    if state.phase == "start":
        caption = tr(
            "All {count} weights and biases start at random, so the border is arbitrary. Each tile maps one neuron's "
            "output over the plane.",
            count=len(state.theta),
        )
        return Explanation(tr("Random weights"), caption, 1, [LAYER], [f"L={tex(loss)}"])
    if state.phase == "forward":
        caption = tr(
            "A batch of {count} points flows from left to right. The loss measures how little probability their true "
            "classes get: here {loss}.",
            count=len(state.batch),
            loss=state.batch_loss,
        )
        filled = (
            rf"L=\frac{{{tex(state.batch_loss * len(state.batch), 4)}}}{{{len(state.batch)}}}={tex(state.batch_loss)}"
        )
        return Explanation(tr("Batch {n} · forward", n=state.updates + 1), caption, 3, [LAYER, *symbols], [filled])
    if state.phase in ("backward", "update"):
        return _backward(state, net) if state.phase == "backward" else _update(step, values)
    if state.phase == "diverged":
        caption = tr(
            "By update {n} the batch's loss is {loss}, and the largest gradient is {g}. The steps overshoot ever "
            "further, so training stops.",
            n=state.updates,
            loss=state.batch_loss,
            g=float(np.abs(state.gradient).max()),
        )
        return Explanation(tr("Diverged"), caption, 5, [UPDATES[values["optimiser"]]], [rf"\eta={tex(values['rate'])}"])
    if state.phase == "done":
        caption = join(tr("Training ends after {n} updates.", n=state.updates), verdict(step.measures))
        return Explanation(tr("The trained network"), caption, 6, symbols, [f"L={tex(loss)}"])
    return Explanation(tr("Epoch {n}", n=state.epoch), _epoch(step), 5, symbols, [f"L={tex(loss)}"])


def _epoch(step: Step[State]) -> Words:
    was, now = step.history[step.index - 1], step.measures
    old, new = apart(was["train_loss"], now["train_loss"])
    fell = now["train_loss"] < was["train_loss"]
    falls = tr("Over {count} more steps against the gradient, the loss falls from {old} to {new}.")
    rises = tr(
        "Over {count} more steps the loss goes from {old} to {new}: a step that suits one batch can harm the rest."
    )
    least = min(measures.get("test_loss", np.inf) for measures in step.history)
    overfit = fell and now.get("test_loss", 0) > 1.25 * least
    return join(
        (falls if fell else rises).with_values(count=step.state.updates - step.before.updates, old=old, new=new),
        tr("Test loss has risen from {least} to {now}: it is overfitting.", least=least, now=now["test_loss"])
        if overfit
        else None,
    )


def _backward(state: State, net: Network) -> Explanation:
    layers = [dW for dW, _ in net.layers(state.gradient)]
    sizes = [float(np.abs(dW).max()) for dW in layers]
    caption = tr(
        "The error flows back by the chain rule. Each edge now shows how fast the loss would change with its weight; "
        "the steepest, in layer {layer}, is {g}.",
        layer=int(np.argmax(sizes)) + 1,
        g=max(sizes),
    )
    rows = [
        Row([i + 1, float(np.abs(dW).mean()), sizes[i]], chosen=sizes[i] == max(sizes)) for i, dW in enumerate(layers)
    ]
    table = Table(tr("Size of the gradients"), [tr("Layer"), tr("Mean"), tr("Largest")], rows)
    symbols = [
        r"\delta^{(l)}=(W^{(l+1)})^{T}\delta^{(l+1)}\odot g^{\prime}",
        r"\partial L/\partial w_{ij}=\delta_j\,a_i",
    ]
    filled = rf"\Vert\nabla L\Vert={tex(float(np.linalg.norm(state.gradient)))}"
    return Explanation(tr("Batch {n} · backward", n=state.updates + 1), caption, 4, symbols, [filled], table)


def _update(step: Step[State], values: Values) -> Explanation:
    state, before = step.state, step.before
    i = int(np.abs(state.gradient).argmax())
    old, new = apart(step.history[step.index - 1]["train_loss"], step.measures["train_loss"])
    caption = tr(
        "Every weight takes a small step downhill, and the border shifts. Over all the points, the loss goes from "
        "{old} to {new}. Below is the weight with the steepest gradient.",
        old=old,
        new=new,
    )
    was, now = before.theta[i], state.theta[i]
    filled = [
        rf"g={tex(state.gradient[i])},\ \eta={tex(values['rate'])}",
        f"w={tex(was)}{'+-'[int(now < was)]}{tex(abs(now - was))}={tex(now)}",
    ]
    return Explanation(tr("Batch {n} · update", n=state.updates), caption, 5, [UPDATES[values["optimiser"]]], filled)
