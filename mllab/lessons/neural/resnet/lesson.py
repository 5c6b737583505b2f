from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import accuracies, class_shares, labelled
from mllab.lessonkit.trained import Snapshot, Trained, side_by_side, snapshots
from mllab.lessons.neural.resnet.algorithm import Deep
from mllab.maths.activations import ACTIVATIONS, softmax
from mllab.maths.optimisers import Momentum
from mllab.maths.scaling import standard_units
from mllab.maths.training import train
from mllab.scene.charts import LINEAR, LOG, Curve, chart
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import PLANE, Explanation, Pointer, Probe, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Field, Paths, Role
from mllab.text import join, number, percent, tex, tr

BATCH, WATCHED = 50, 200  # points in a batch, and in the profile of the layers
NAMES, COLOURS = (tr("Residual"), tr("Plain")), (Role.ACCENT, Role.WARNING)


class Residual(Trained):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        self.classes, self.y = np.unique(job.y, return_inverse=True)
        self.offset, self.scale = standard_units(job.X)
        self.X = (job.X - self.offset) / self.scale
        sizes = (job.X.shape[1], v["width"], len(self.classes))
        self.nets = [Deep(sizes, v["depth"], ACTIVATIONS[v["activation"]], v["gain"], on) for on in (True, False)]

    def run(self, rng: Rng) -> Iterator[Snapshot | None]:
        v = self.values
        twins = zip(self.nets, (rng, deepcopy(rng)), strict=True)  # so that both meet the same chances
        both = [train(net, self.X, self.y, Momentum(v["rate"]), BATCH, v["epochs"], twin) for net, twin in twins]
        return self.narrated(
            snapshots(side_by_side(*both), v["epochs"], self._judge), [("forward", 0), ("backward", 0)]
        )

    def _shares(self, theta: Floats, which: int, X: Floats) -> Floats:
        net, own, shares = self.nets[which], np.split(theta, 2)[which], np.zeros((len(X), len(self.job.data.classes)))
        shares[:, self.classes] = softmax(net.scores(own, (X - self.offset) / self.scale))
        return shares

    def _predictor(self, theta: Floats, which: int) -> Callable[[Floats], Ints]:
        return lambda X: self._shares(theta, which, X).argmax(axis=1)

    def _judge(self, theta: Floats) -> Measures:
        found: Measures = {}
        for which, (prefix, net, own) in enumerate(zip(("", "plain_"), self.nets, np.split(theta, 2), strict=True)):
            scores = {
                "loss": net.judge(net.run(own, self.X).output, self.y)[0],
                **accuracies(self.job, self._predictor(theta, which)),
            }
            found |= {prefix + name: value for name, value in scores.items()}
        return found

    def _profiles(self, state: Snapshot) -> Floats:
        """By network, then signal or gradient, then layer."""
        rows = slice(None, None, -(-len(self.X) // WATCHED))
        pairs = zip(self.nets, np.split(state.theta, 2), strict=True)
        return np.nan_to_num([net.profile(own, self.X[rows], self.y[rows]) for net, own in pairs], nan=1e300)

    def result(self, state: Snapshot) -> dict[str, Any]:
        return {"predictions": self.job.predictions(self._predictor(state.theta, 0))}

    def sketch(self, step: Step[Snapshot]) -> Sketches:
        state, job, forward = step.state, self.job, step.state.phase in ("start", "forward")
        sizes = self._profiles(state)[:, 0 if forward else 1]
        planes = []
        for which in (0, 1):
            field = Field(key="classes", at=partial(self._shares, state.theta, which), soft=True)
            planes.append(job.plane([*[field] * job.planar, labelled(job)], () if which else class_keys(job.data)))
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
            d.flow(
                *((left, right) if forward else (right, left)), colour, 0.5 + 2.5 * strength[1:], key=f"flow {which}"
            )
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

    def probe(self, step: Step[Snapshot], pointer: Pointer) -> Probe | None:
        if pointer.panel not in (PLANE, "plain") or not self.job.planar:
            return None
        return Probe(
            class_shares(self.job, self._shares(step.state.theta, int(pointer.panel == "plain"), pointer.xy)[0])
        )

    def explain(self, step: Step[Snapshot]) -> Explanation:
        state, m = step.state, step.measures
        if state.phase == "diverged":
            return self.explain_epoch(step, 4, "")
        (signal, gradient), (plain_signal, plain_gradient) = self._profiles(state)
        layer = r"h_{l+1}=h_l+F(h_l),\quad F(h)=g(Wh+b)"
        if state.phase == "start":
            caption = tr(
                "Two networks of {depth} layers start from the same {n} weights. In one, a shortcut carries each "
                "layer's input round it.",
                depth=self.values["depth"],
                n=len(state.theta) // 2,
            )
            return Explanation(tr("Random weights"), caption, 1, [layer])
        if state.phase == "forward":
            caption = tr(
                "The points enter with a spread of {first}. At the last layer it is {plain} in the plain network, and "
                "{last} with shortcuts.",
                first=signal[0],
                plain=plain_signal[-1],
                last=signal[-1],
            )
            return Explanation(tr("Forward"), caption, 2, [layer])
        reach = tr(
            "The gradient at the first layer is {plain} in the plain network, and {first} with shortcuts.",
            plain=plain_gradient[0],
            first=gradient[0],
        )
        back = r"\partial h_{l+1}/\partial h_l=I+\partial F/\partial h_l"
        if state.phase == "backward":
            caption = join(tr("Each plain layer scales the gradient. A shortcut also hands it on unchanged."), reach)
            filled = rf"{tex(plain_gradient[-1])}\to{tex(plain_gradient[0])}"
            return Explanation(tr("Backward"), caption, 3, [back], [filled])
        if state.phase == "epoch":
            return self.explain_epoch(step, 4, reach)
        caption = tr(
            "With shortcuts, {share} of the training points are right; without, {plain}. They had the same start, "
            "batches and rate.",
            share=percent(m["train_accuracy"]),
            plain=percent(m["plain_train_accuracy"]),
        )
        rows = [
            Row([NAMES[i], m[name]], chosen=m[name] == min(m["loss"], m["plain_loss"]))
            for i, name in enumerate(("loss", "plain_loss"))
        ]
        return Explanation(
            tr("The result"), caption, 5, [back], table=Table(tr("Loss"), [tr("Network"), tr("Loss")], rows)
        )


LESSON = Residual
