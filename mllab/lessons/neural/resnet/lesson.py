from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import OUTPUTS, example_loss, weighted
from mllab.lessonkit.supervised import accuracies, class_shares, labelled
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.neural.resnet.about import Code, Settings
from mllab.lessons.neural.resnet.algorithm import Deep, Phase, steps
from mllab.maths.activations import ACTIVATIONS, softmax
from mllab.maths.optimisers import Momentum
from mllab.maths.scaling import standard_units
from mllab.maths.training import State, Training, side_by_side, train
from mllab.scene.charts import LINEAR, LOG, Curve, chart
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, term
from mllab.scene.frame import PLANE, Pointer, Probe, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Field, Paths, Role
from mllab.scene.ties import Tie
from mllab.text import join, number, percent, tr

BATCH, WATCHED = 50, 200  # points in a batch, and in the profile of the layers
NAMES, COLOURS = (tr("Residual"), tr("Plain")), (Role.ACCENT, Role.WARNING)
LAYER, BACK = r"h_{l+1}=h_l+F(h_l),\quad F(h)=g(Wh+b)", r"\partial h_{l+1}/\partial h_l=I+\partial F/\partial h_l"
PHASES: Phases = {
    **training_phases(Code.START, Code.TRAIN, Code.COMPARE),
    Phase.FORWARD: (tr("Forward"), Code.FORWARD),
    Phase.BACKWARD: (tr("Backward"), Code.BACKWARD),
}
MARKS = ("_+", "")  # in a formula, the network with shortcuts has a plus


def _thetas(training: Training) -> tuple[Floats, ...]:
    return training.theta, *training.rivals


class Residual(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.classes, self.y = np.unique(job.y, return_inverse=True)
        self.offset, self.scale = standard_units(job.X)
        self.X = (job.X - self.offset) / self.scale
        sizes = (job.X.shape[1], s.width, len(self.classes))
        self.nets = [Deep(sizes, s.depth, ACTIVATIONS[s.activation], s.gain, on) for on in (True, False)]

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        s = self.settings
        twins = zip(self.nets, (rng, deepcopy(rng)), strict=True)  # so that both meet the same chances
        both = [
            train(net, self.X, self.y, self.job.tuned(Momentum(s.rate)), BATCH, s.epochs, twin) for net, twin in twins
        ]
        return steps(side_by_side(*both))

    def _shares(self, training: Training, which: int, X: Floats) -> Floats:
        shares = np.zeros((len(X), len(self.job.data.classes)))
        scores = self.nets[which].scores(_thetas(training)[which], (X - self.offset) / self.scale)
        shares[:, self.classes] = softmax(scores)
        return shares

    def _shares_on(self, training: Training, which: int, xy: Floats) -> Floats:
        return self._shares(training, which, self.job.lift(xy))

    def _predictor(self, training: Training, which: int) -> Callable[[Floats], Ints]:
        return lambda X: self._shares(training, which, X).argmax(axis=1)

    def judge(self, training: Training) -> Measures:
        found: Measures = {}
        for which, (prefix, net, own) in enumerate(zip(("", "plain_"), self.nets, _thetas(training), strict=True)):
            loss = net.judge(net.run(own, self.X).output, self.y)[0]
            scores = {"loss": loss, **accuracies(self.job, self._predictor(training, which))}
            found |= {prefix + name: value for name, value in scores.items()}
        return found

    def _profiles(self, state: State[Phase]) -> Floats:
        """By network, then signal or gradient, then layer."""
        rows = slice(None, None, -(-len(self.X) // WATCHED))
        pairs = zip(self.nets, _thetas(state.training), strict=True)
        return np.nan_to_num([net.profile(own, self.X[rows], self.y[rows]) for net, own in pairs], nan=1e300)

    def predict(self, state: State, X: Floats) -> Ints:
        return self._predictor(state.training, 0)(X)

    def result(self, state: State[Phase]) -> dict[str, Any]:
        return {"predictions": self.job.predictions(self._predictor(state.training, 0))}

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        state, job, forward = step.state, self.job, step.state.phase in (Phase.START, Phase.FORWARD)
        sizes = self._profiles(state)[:, 0 if forward else 1]
        planes = []
        for which in (0, 1):
            field = Field(key="classes", at=partial(self._shares_on, state.training, which), soft=True)
            planes.append(job.plane([*[field] * job.sliceable, labelled(job)], () if which else class_keys(job.data)))
        layers = np.arange(sizes.shape[1])
        curves = [Curve(NAMES[i], np.column_stack([layers, sizes[i]]), COLOURS[i], bool(i)) for i in (0, 1)]
        return {
            PLANE: planes[0],
            "plain": planes[1],
            "layers": self._layers(sizes, forward),
            "profile": chart(curves, tr("layer"), 1, tr("Signal") if forward else tr("Gradient"), LOG),
            "loss": self.curves(step, {"loss": NAMES[0], "plain_loss": NAMES[1]}, tr("Loss"), LINEAR),
        }

    def _layers(self, sizes: Floats, forward: bool) -> Diagram:
        """Ink and arrows fade as what they carry does, over six powers of ten."""
        d, n = Diagram(850, 160), sizes.shape[1]
        xs, side = np.linspace(165, 768, n), min(22, 330 / n)
        for which, y in enumerate((58, 124)):
            size, colour = sizes[which], COLOURS[which]
            strength = np.clip(
                1 + np.log10(np.maximum(size, 1e-300) / max(size[0 if forward else -1], 1e-300)) / 6, 0, 1
            )
            left, right = (np.column_stack([x, 0 * x + y]) for x in (xs[:-1] + side / 2, xs[1:] - side / 2))
            ends = (left, right) if forward else (right, left)
            d.flow(*ends, colour, 0.5 + 2.5 * strength[1:], key=f"flow {which}")
            pitch = xs[1] - xs[0]
            d.spot(f"layers {which}", Box(xs[0] - pitch / 2, y - 20, n * pitch, 40, 1, n), colour)
            if not which:
                turn = np.linspace(0, np.pi, 9)
                arcs = [
                    np.column_stack([a + (b - a) * (1 - np.cos(turn)) / 2, 18 - y + 20 * np.sin(turn)])
                    for a, b in pairwise(xs)
                ]
                d.add(Paths(key="", lines=arcs, colour=colour, width=2.4))
            for x, share in zip(xs.tolist(), strength.tolist(), strict=True):
                d.tint(Box(x - side / 2, y - 18, side, 36), colour, 7 * share, 1.2)
            d.text((42, y), NAMES[which], 16, colour, bold=True)
            d.texts([(118, y), (815, y)], [number(size[0], 2), number(size[-1], 2)], 15)
        return d

    def probe(self, step: Step[State[Phase]], pointer: Pointer) -> Probe | None:
        if pointer.panel not in (PLANE, "plain") or not self.job.sliceable:
            return None
        shares = self._shares_on(step.state.training, int(pointer.panel == "plain"), pointer.xy)[0]
        return Probe(class_shares(self.job, shares))

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state, m = step.state, step.measures
        (signal, gradient), (plain_signal, plain_gradient) = self._profiles(state)
        reach = tr(
            "The gradient at the first layer is {plain} in the plain network, and {first} with shortcuts.",
            plain=plain_gradient[0],
            first=gradient[0],
        )
        losses = [r"L=-\ln p(y)"]
        match state.phase:
            case Phase.START:
                caption = tr(
                    "Two networks of {depth} layers start from the same {n} weights. In one, marked +, a shortcut "
                    "carries each layer's input round it.",
                    depth=self.settings.depth,
                    n=len(state.theta),
                )
                return Telling(tr("Random weights"), caption, [LAYER, *losses], self._losses(step))
            case Phase.FORWARD:
                caption = tr(
                    "The points enter with a spread of {first}. At the last layer it is {plain} in the plain network, "
                    "and {last} with shortcuts (+). Below is one neuron of the marked layer, for one point.",
                    first=signal[0],
                    plain=plain_signal[-1],
                    last=signal[-1],
                )
                return Telling(tr("Forward"), caption, [LAYER], self._through(step))
            case Phase.BACKWARD:
                rule = tr("Each plain layer scales the gradient. A shortcut also hands it on unchanged.")
                return Telling(tr("Backward"), join(rule, reach), [BACK], self._through(step))
            case Phase.UPDATE:
                return self.tell_update(state)
            case Phase.EPOCH:
                remark = join(reach, tr("Below is the ringed point's loss, with shortcuts (+) and without."))
                return self.tell_epoch(step, remark, losses, self._losses(step))
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.DONE:
                caption = tr(
                    "With shortcuts, {share} of the training points are right; without, {plain}. They had the same "
                    "start, batches and rate.",
                    share=percent(m["train_accuracy"]),
                    plain=percent(m["plain_train_accuracy"]),
                )
                both = m["loss"], m["plain_loss"]
                rows = [Row([name, loss], chosen=loss == min(both)) for name, loss in zip(NAMES, both, strict=True)]
                table = Table(tr("Loss"), [tr("Network"), tr("Loss")], rows)
                return Telling(tr("The result"), caption, losses, self._losses(step), table)
            case _:
                assert_never(state.phase)

    def _losses(self, step: Step[State[Phase]]) -> list[Work]:
        """Of one point, in both networks."""
        i, work = step.picked_row(self.job, 0), []
        for mark, net, theta in zip(MARKS, self.nets, _thetas(step.state.training), strict=True):
            tie = self.job.tie(i, pick=True) if mark else None
            lines = example_loss(net, net.scores(theta, self.X[[i]])[0], self.y[i], tie)
            work += [replace(line, name=line.name + mark) for line in lines]
        return work

    def _through(self, step: Step[State[Phase]]) -> list[Work]:
        """One point's signal or gradient through one layer's first neuron, in both networks."""
        state, depth, work = step.state, self.settings.depth, []
        layer = step.picked("layers 1", step.picked("layers 0", depth // 2, depth + 1), depth + 1)
        for which, (mark, net) in enumerate(zip(MARKS, self.nets, strict=True)):
            tape = net.trace(theta := _thetas(state.training)[which], self.X[:1], self.y[:1])[1]
            if state.phase is Phase.FORWARD:
                name, values, to = "h", tape.values("h"), max(layer, 1)
                change, source = OUTPUTS[self.settings.activation](term(tape.values("z")[to - 1][0, 0])), to - 1
            else:
                name, values, to = r"\delta", tape.gradients("h"), min(layer, depth - 1)
                change, source = weighted(net.weights(theta)[f"W{to}"][0], tape.gradients("z")[to], most=2), to + 1
            key = f"layers {which}"
            total = term(values[source][0, 0], tie=Tie(key, source)) + change if net.shortcuts else change
            work.append(Work(name + mark, total, values[to][0, 0], tie=Tie(key, to, pick=True)))
        return work


LESSON = Residual
