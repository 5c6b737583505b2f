"""What is said of each layer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.neural.cnn_architectures import diagram
from mllab.lessons.neural.cnn_architectures.about import Code
from mllab.lessons.neural.cnn_architectures.algorithm import Phase, State
from mllab.scene.formula import Expression, Work, floor, maximum, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    Phase.INPUT: (tr("Input"), Code.EACH),
    Phase.CONV: (tr("Convolution"), Code.CONV),
    Phase.POOL: (tr("Pooling"), Code.POOL),
    Phase.DENSE: (tr("Dense"), Code.DENSE),
    Phase.JOIN: (tr("Concatenation"), Code.BRANCHES),
    Phase.ADD: (tr("Sum"), Code.BRANCHES),
    Phase.DONE: (tr("The result"), Code.TOTAL),
}
SIZE, FIELD = r"m=\lfloor(n+2p-k)/s\rfloor+1", r"r\leftarrow r+(k-1)\,\Pi s"


def tell(state: State, layers: Sequence[State], whole: bool) -> Telling:
    """`layers` ends with this one."""
    rows = [
        Row([diagram.name(s), diagram.shape(s), s.parameters, min(s.field, layers[0].side)], chosen=s is layers[-1])
        for s in layers[-5:]
    ]
    table = Table(tr("The layers"), [tr("Layer"), tr("Shape"), tr("Parameters"), tr("Field")], rows)
    return replace(_told(state, layers, whole), table=table)


def _told(state: State, layers: Sequence[State], whole: bool) -> Telling:
    def of(i: int, fact: str) -> Expression:
        return term(getattr(layers[i], fact), tie=Tie(f"layer {i}"))

    layer, shape, heading, now = state.layer, diagram.shape(state), diagram.name(state), len(layers) - 1
    source, c = (*state.inputs, 0)[0], of(now, "channels")
    x, k = layers[source], term(layer.kernel)
    geometry = [
        Work("m", floor((of(source, "side") + 2 * term(layer.padding) - k) / layer.stride) + 1, state.side),
        Work("r", x.field + (k - 1) * x.jump, state.field, tie=Tie("field")),
    ]
    sees = tr("A cell now sees {n} pixels across.", n=min(state.field, layers[0].side))
    match state.phase:
        case Phase.INPUT:
            caption: Words = join(
                tr("The input is {shape}: height, width and channels.", shape=shape),
                tr("Under each layer are the size of its maps and their number.")
                if whole
                else tr(
                    "Here they come from the digit. Each layer shows four of its maps, made with untrained weights."
                ),
            )
            count = Work("", term(state.side) * state.side * c, state.side**2 * state.channels)
            return Telling(heading, caption, [r"n\times n\times c"], [count])
        case Phase.CONV:
            caption = join(
                tr("{c} filters of {k}×{k} give {shape}.", c=state.channels, k=layer.kernel, shape=shape),
                tr("Each sees only the half of the channels on its own GPU.") if layer.groups > 1 else None,
                tr("Only {n} pairs of maps are connected.", n=layer.links) if layer.links else None,
                tr("A 1×1 filter only mixes channels.") if layer.kernel == 1 else sees,
                tr("Batch normalisation adds two numbers a channel.") if layer.scaled else None,
            )
            seen = of(source, "channels") / layer.groups if layer.groups > 1 else of(source, "channels")
            weights = k**2 * layer.links if layer.links else k**2 * seen * c
            count = Work("P", weights + (2 * c if layer.scaled else c), state.parameters)
            symbols = [rf"P=k^2\,c_{{in}}\,c+{'2' * layer.scaled}c", SIZE, FIELD]
            return Telling(heading, caption, symbols, [count, *geometry])
        case Phase.POOL:
            caption = join(
                tr("Pooling over {k}×{k} with stride {s} gives {shape}.", k=layer.kernel, s=layer.stride, shape=shape),
                tr("LeNet learns a scale and a shift for each map.")
                if layer.scaled
                else tr("It has nothing to learn."),
                sees,
            )
            learnt = [Work("P", 2 * c, state.parameters)] * layer.scaled
            return Telling(heading, caption, [SIZE, FIELD], [*geometry, *learnt])
        case Phase.DENSE:
            n = x.side**2 * x.channels
            caption = (
                tr("The {c} outputs compare their {n} inputs with fixed patterns, so nothing here is learnt.")
                if layer.fixed
                else tr(
                    "Each of {c} neurons has a weight for each of {n} inputs. Nothing is shared, so this takes {p} "
                    "parameters."
                )
            ).with_values(c=state.channels, n=n, p=state.parameters)
            inputs = of(source, "side") ** 2 * of(source, "channels") if x.side > 1 else of(source, "channels")
            count = Work("P", term(0) if layer.fixed else (inputs + 1) * c, state.parameters)
            return Telling(heading, caption, [r"P=(n+1)\,c"], [count])
        case Phase.JOIN:
            caption = tr(
                "The branches kept the same height and width, so their maps can simply be stacked: {shape}.",
                shape=shape,
            )
            count = Work("c", total(of(i, "channels") for i in state.inputs), state.channels)
            return Telling(heading, caption, [r"c=\Sigma_b c_b"], [count])
        case Phase.ADD:
            caption = tr(
                "The input is added back, cell by cell, so the layers need only learn a change to it. Both must be "
                "{shape}. Below is the strongest cell.",
                shape=shape,
            )
            change, kept = (term(v, tie=Tie(f"layer {i}")) for i, v in zip(state.inputs, state.cell, strict=False))
            return Telling(
                heading, caption, [r"y=\max(0,\ x+F(x))"], [Work("y", maximum(0, kept + change), state.cell[-1])]
            )
        case Phase.DONE:
            most, whole_count = max(layers, key=lambda s: s.parameters), sum(s.parameters for s in layers)
            caption = tr(
                "There are {total} parameters in all. {layer} alone holds {share} of them.",
                total=whole_count,
                layer=most.layer.name,
                share=percent(most.parameters / whole_count),
            )
            counted = total((of(i, "parameters") for i, s in enumerate(layers) if s.parameters), 8)
            return Telling(tr("The result"), caption, [r"P=\Sigma_l P_l"], [Work("P", counted, whole_count)])
        case _:
            assert_never(state.phase)
