"""What the multilayer perceptron's lesson says at each step."""

from dataclasses import replace
from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import CROSS_ENTROPY, OUTPUTS, RULES, SLOPES, example_loss, weight_update, weighted
from mllab.lessonkit.supervised import verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import overshot, training_phases
from mllab.lessons.neural.mlp.about import Code, Settings
from mllab.lessons.neural.mlp.algorithm import Network
from mllab.lessons.neural.mlp.diagram import drawn_edges
from mllab.maths.activations import softmax
from mllab.maths.training import Stage, Training
from mllab.scene.formula import Work, others, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, tr

PHASES: Phases = {
    **training_phases(Code.START, Code.UPDATE, Code.ANSWER),
    Stage.FORWARD: (tr("Forward"), Code.FORWARD),
    Stage.BACKWARD: (tr("Backward"), Code.BACKWARD),
}
LAYER = r"a^{(l)}=g(W^{(l)}a^{(l-1)}+b^{(l)})"
LOSSES = {"cross-entropy": CROSS_ENTROPY, "squared": r"L=\frac{1}{2n}\sum_i\Vert p_i-t_i\Vert^2"}


class Story:
    """X and y are as the network sees them."""

    def __init__(self, job: Job, settings: Settings, net: Network, X: Floats, y: Ints, step: Step[Training]) -> None:
        self.job, self.settings, self.net, self.X, self.y = job, settings, net, X, y
        self.step, self.state = step, step.state

    def tell(self) -> Telling:
        state, symbols = self.state, [LOSSES[self.settings.loss]]
        match state.phase:
            case Stage.START:
                return self._start()
            case Stage.FORWARD:
                return self._forward()
            case Stage.BACKWARD:
                return self._backward()
            case Stage.UPDATE:
                return self._update()
            case Stage.EPOCH:
                caption = join(_epoch(self.step), tr("Below is the ringed point's loss."))
                return Telling(tr("Epoch {n}", n=state.round[0]), caption, symbols, self._loss())
            case Stage.DIVERGED:
                return overshot(state)
            case Stage.DONE:
                caption = join(tr("Training ends after {n} updates.", n=state.updates), verdict(self.step.measures))
                return Telling(tr("The trained network"), caption, symbols, self._loss())
            case _:
                assert_never(state.phase)

    def _start(self) -> Telling:
        i, theta = self.step.picked_row(self.job, 0), self.state.theta
        caption = join(
            tr(
                "All {count} weights and biases start at random, so the border is arbitrary. Each tile maps one "
                "neuron's output over the plane. Below is the top neuron, for the ringed point.",
                count=len(theta),
            ),
            tr("Its inputs are standardised.") if self.settings.standardise else None,
        )
        tape, (W, b), tie = self.net.run(theta, self.X[[i]]), self.net.layers(theta)[0], self.job.tie(i, pick=True)
        z = tape.values("z")[0][0, 0]
        work = [Work("z", weighted(W[:, 0], self.X[i], x_ties=lambda _: tie) + b[0], z)]
        work += [Work("a", OUTPUTS[self.settings.activation](term(z)), a[0, 0]) for a in tape.values("hidden")[:1]]
        return Telling(tr("Random weights"), caption, [LAYER], work)

    def _loss(self, i: int | None = None) -> list[Work]:
        """Of one point."""
        i = self.step.picked_row(self.job, 0) if i is None else i
        z, k = self.net.scores(self.state.theta, self.X[[i]])[0], self.y[i]
        p, loss = example_loss(self.net, z, k, self.job.tie(i, pick=True))
        if self.settings.loss == "squared":
            errors = ((term(share) - int(j == k)) ** 2 for j, share in enumerate(softmax(z)))
            loss = Work("L", total(errors, 2) / 2, loss.equals)
        return [p, loss]

    def _in_batch(self) -> int:
        """The place in the batch of the point to work."""
        batch = self.state.batch
        return int((batch == self.step.picked_row(self.job, batch[0])).argmax())

    def _forward(self) -> Telling:
        state, batch = self.state, self.state.batch
        caption = tr(
            "A batch of {count} points flows from left to right. The loss measures how little probability their true "
            "classes get: here {loss}.",
            count=len(batch),
            loss=state.loss,
        )
        (p, own), rest = self._loss(batch[at := self._in_batch()]), np.delete(batch, at)
        losses = term(own.equals)
        if len(rest):
            mean = self.net.judge(self.net.scores(state.theta, self.X[rest]), self.y[rest])[0]
            losses += others(np.full(len(rest), mean))
        work = [p, replace(own, name="L_i"), Work("L", losses / len(batch), state.loss)]
        heading = tr("Batch {n} · forward", n=state.updates + 1)
        return Telling(heading, caption, [LAYER, LOSSES[self.settings.loss]], work)

    def _edge(self) -> tuple[int, int, int, Tie]:
        """The layer and the two neurons of the edge that was clicked, or else of the first layer's steepest."""
        gradients = self.net.layers(self.state.update.gradient)
        drawn = gradients if self.state.phase is Stage.BACKWARD else self.net.layers(self.state.theta)
        edges = [drawn_edges(W) for W, _ in drawn]
        slopes = [np.abs(dW[ends]) for (dW, _), ends in zip(gradients, edges, strict=True)]
        clicked = ((layer, self.step.picked(f"edges {layer}", -1, len(own))) for layer, own in enumerate(slopes))
        layer, item = next((pair for pair in clicked if pair[1] >= 0), (0, int(slopes[0].argmax())))
        return layer, edges[layer][0][item], edges[layer][1][item], Tie(f"edges {layer}", item, pick=True)

    def _backward(self) -> Telling:
        state, net, batch = self.state, self.net, self.state.batch
        gradients = [dW for dW, _ in net.layers(state.update.gradient)]
        sizes = [float(np.abs(dW).max()) for dW in gradients]
        caption = tr(
            "The error flows back by the chain rule. Each edge now shows how fast the loss would change with its "
            "weight; the steepest, in layer {layer}, is {g}. Each point adds its own δ × a.",
            layer=int(np.argmax(sizes)) + 1,
            g=max(sizes),
        )
        (layer, i, j, tie), n = self._edge(), self._in_batch()
        tape, weights = net.trace(state.theta, self.X[batch], self.y[batch])[1], net.layers(state.theta)
        a, delta, w = [self.X[batch], *tape.values("hidden")], tape.gradients("z"), weights[layer][0][i, j]
        slope = weighted(delta[layer][:, j], a[layer][:, i], most=2)
        if net.l1 or net.l2:
            slope += term(net.l1 or net.l2) * (int(np.sign(w)) if net.l1 else w)
        work = [Work("g", slope, gradients[layer][i, j], tie=tie)]
        if layer + 1 < len(weights):
            back = weighted(weights[layer + 1][0][j], delta[layer + 1][n], most=2)
            own = back * SLOPES[self.settings.activation][1](term(a[layer + 1][n, j]))
            work.insert(0, Work(r"\delta", own, delta[layer][n, j], tie=self.job.tie(batch[n], pick=True)))
        rows = [
            Row([k + 1, np.abs(dW).mean(), sizes[k]], chosen=sizes[k] == max(sizes)) for k, dW in enumerate(gradients)
        ]
        table = Table(tr("Size of the gradients"), [tr("Layer"), tr("Mean"), tr("Largest")], rows)
        penalty = r"+\lambda\,\text{sign}\,w" if net.l1 else r"+\lambda w" if net.l2 else ""
        symbols = [r"\delta^{(l)}=(W^{(l+1)})^{T}\delta^{(l+1)}\odot g^{\prime}", r"g=\Sigma\,\delta_j\,a_i" + penalty]
        return Telling(tr("Batch {n} · backward", n=state.updates + 1), caption, symbols, work, table)

    def _update(self) -> Telling:
        step, update, (layer, i, j, tie) = self.step, self.state.update, self._edge()
        old, new = apart(step.history[step.index - 1]["train_loss"], step.measures["train_loss"])
        caption = tr(
            "Every weight takes a step, and the border shifts. Over all the points, the loss goes from {old} to {new}. "
            "Below is the marked weight.",
            old=old,
            new=new,
        )
        work = weight_update(update, self.net.places(f"W{layer}")[i, j], tie)
        return Telling(tr("Batch {n} · update", n=self.state.updates), caption, [RULES[type(update.before)]], work)


def _epoch(step: Step[Training]) -> Words:
    was, now, count = step.history[step.index - 1], step.measures, step.state.updates - step.before.updates
    if not count:
        return tr("Every point has had its turn, and the loss is {loss}.", loss=now["train_loss"])
    old, new = apart(was["train_loss"], now["train_loss"])
    fell = now["train_loss"] < was["train_loss"]
    falls = tr("Over {count} more steps against the gradient, the loss falls from {old} to {new}.")
    rises = tr(
        "Over {count} more steps the loss goes from {old} to {new}: a step that suits one batch can harm the rest."
    )
    least = min(measures.get("test_loss", np.inf) for measures in step.history)
    overfit = fell and now.get("test_loss", 0) > 1.25 * least
    return join(
        (falls if fell else rises).with_values(count=count, old=old, new=new),
        tr("Test loss has risen from {least} to {now}: it is overfitting.", least=least, now=now["test_loss"])
        if overfit
        else None,
    )
