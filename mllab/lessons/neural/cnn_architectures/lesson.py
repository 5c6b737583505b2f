from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import zoom

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.neural.cnn_architectures import diagram
from mllab.lessons.neural.cnn_architectures.algorithm import (
    State,
    alexnet,
    basic,
    bottleneck,
    inception,
    lenet,
    run_block,
    survey,
)
from mllab.lessons.neural.digits import drawn, handwritten
from mllab.scene.charts import bars
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, percent, tex, tr


class Architectures(Diagrammed[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        layers, side, channels = {
            "lenet": (lenet(), v["size"] or 32, 1),
            "alexnet": (alexnet(2 if v["split"] else 1), v["size"] or 227, 3),
            "inception": (inception(v["reduce"]), 28, 192),
            "basic": (basic(), 56, 64),
            "bottleneck": (bottleneck(), 56, 256),
        }[v["network"]]
        job.chose("size", side)
        self.layers, self.whole = survey(layers, side, channels), layers[-1].kind == "dense"
        if gone := next((state for state in self.layers if state.side < 1), None):
            message = tr(
                "An input of {side} is too small: the kernel of {layer} is larger than what reaches it.",
                side=side,
                layer=gone.layer.name,
            )
            raise Unsuitable(message, Remedy(tr("Use the paper's size"), {"size": 0}))
        self.digit = drawn(v["drawing"]) if v["drawing"] else handwritten()[0][3]

    def run(self, rng: Rng) -> Iterator[State | None]:
        if not self.whole:
            picture = zoom(self.digit, self.layers[0].side / 8, order=1)
            for i, output in enumerate(run_block(self.layers, picture, rng)):
                quarters = np.array_split(output[0].transpose(2, 0, 1), 4)
                liveliest = np.array([maps[maps.std(axis=(1, 2)).argmax()] for maps in quarters])
                self.layers[i] = replace(self.layers[i], maps=liveliest)
                yield self.layers[i]
        else:
            yield from self.layers
        yield replace(self.layers[-1], phase="done")

    def _index(self, state: State) -> int:
        return [other.layer for other in self.layers].index(state.layer)

    def measure(self, state: State) -> Measures:
        return {"parameters": sum(s.parameters for s in self.layers[: self._index(state) + 1])}

    def result(self, state: State) -> dict[str, Any]:
        facts = ("side", "channels", "parameters", "field")
        return {"layers": [{"name": s.layer.name} | {fact: getattr(s, fact) for fact in facts} for s in self.layers]}

    def sketch(self, step: Step[State]) -> Sketches:
        now, v = self._index(step.state), self.values
        lit = len(self.layers) if step.state.phase == "done" else now
        counted = [s for s in self.layers[: now + 1] if s.parameters]
        colours = np.array([diagram.COLOURS[s.layer.kind] for s in counted], int)
        sizes = bars([s.layer.name for s in counted], np.array([s.parameters for s in counted], int), colours)
        room = sizes.bounds._replace(x1=sum(s.parameters > 0 for s in self.layers) - 0.4)
        split = v["network"] == "alexnet" and v["split"]
        return {
            "network": diagram.chain(self.layers, lit, split) if self.whole else diagram.block(self.layers, lit),
            "parameters": replace(sizes, bounds=room, y=None),
            "field": diagram.field(step.state, self.digit, self.layers[0].side),
        }

    def explain(self, step: Step[State]) -> Explanation:
        state, now = step.state, self._index(step.state)
        side = self.layers[0].side
        rows = [
            Row([diagram.name(s), diagram.shape(s), s.parameters, min(s.field, side)], chosen=s.layer == state.layer)
            for s in self.layers[max(now - 4, 0) : now + 1]
        ]
        table = Table(tr("The layers"), [tr("Layer"), tr("Shape"), tr("Parameters"), tr("Field")], rows)
        if state.phase == "done":
            most, total = max(self.layers, key=lambda s: s.parameters), int(step.measures["parameters"])
            caption = tr(
                "There are {total} parameters in all. {layer} alone holds {share} of them.",
                total=total,
                layer=most.layer.name,
                share=percent(most.parameters / total),
            )
            return Explanation(tr("The result"), caption, 6, [r"P=\Sigma_l P_l"], [f"P={tex(total)}"], table)
        return Explanation(diagram.name(state), *self._told(state), table)

    def _told(self, state: State) -> tuple[Words, int, list[str], list[str]]:
        layer, shape, sources = state.layer, diagram.shape(state), [self.layers[i] for i in state.inputs]
        if not sources:
            caption = join(
                tr("The input is {shape}: height, width and channels.", shape=shape),
                tr("Under each layer are the size of its maps and their number.")
                if self.whole
                else tr(
                    "Here they come from the digit. Each layer shows four of its maps, made with untrained weights."
                ),
            )
            return caption, 1, [r"n\times n\times c"], [shape.replace("×", r"\times")]
        x = sources[0]
        if layer.kind == "join":
            caption = tr(
                "The branches kept the same height and width, so their maps can simply be stacked: {shape}.",
                shape=shape,
            )
            return caption, 5, [r"c=\Sigma_b c_b"], ["+".join(str(s.channels) for s in sources) + f"={state.channels}"]
        if layer.kind == "add":
            caption = tr(
                "The input is added back, cell by cell, so the layers need only learn a change to it. Both must be "
                "{shape}.",
                shape=shape,
            )
            return caption, 5, [r"y=\max(0,\ x+F(x))"], []
        if layer.kind == "dense":
            n = x.side**2 * x.channels
            caption = (
                tr("The {c} outputs compare their {n} inputs with fixed patterns, so nothing here is learnt.")
                if layer.fixed
                else tr(
                    "Each of {c} neurons has a weight for each of {n} inputs. Nothing is shared, so this takes {p} "
                    "parameters."
                )
            ).with_values(c=state.channels, n=n, p=state.parameters)
            filled = "P=0" if layer.fixed else rf"({tex(n)}+1)\cdot{state.channels}={tex(state.parameters)}"
            return caption, 4, [r"P=(n+1)\,c"], [filled]
        size = rf"\lfloor({x.side}+{2 * layer.padding}-{layer.kernel})/{layer.stride}\rfloor+1={state.side}"
        sees = tr("A cell now sees {n} pixels across.", n=min(state.field, self.layers[0].side))
        if layer.kind == "pool":
            caption = join(
                tr("Pooling over {k}×{k} with stride {s} gives {shape}.", k=layer.kernel, s=layer.stride, shape=shape),
                tr("LeNet learns a scale and a shift for each map.")
                if layer.scaled
                else tr("It has nothing to learn."),
                sees,
            )
            return caption, 3, [r"m=\lfloor(n+2p-k)/s\rfloor+1"], [size]
        caption = join(
            tr("{c} filters of {k}×{k} give {shape}.", c=state.channels, k=layer.kernel, shape=shape),
            tr("Each sees only the half of the channels on its own GPU.") if layer.groups > 1 else None,
            tr("Only {n} pairs of maps are connected.", n=layer.links) if layer.links else None,
            tr("A 1×1 filter only mixes channels.") if layer.kernel == 1 else sees,
            tr("Batch normalisation adds two numbers a channel.") if layer.scaled else None,
        )
        links = str(layer.links) if layer.links else rf"{x.channels // layer.groups}\cdot{state.channels}"
        extra = "2" * layer.scaled
        filled = rf"{layer.kernel}^2\cdot{links}+{state.channels * (1 + layer.scaled)}={tex(state.parameters)}"
        return caption, 2, [rf"P=k^2\,c_{{in}}\,c+{extra}c"], [filled, size]


LESSON = Architectures
