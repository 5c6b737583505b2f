"""Famous convolutional networks as lists of layers, and the arithmetic of their shapes and sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessons.neural.convolution.algorithm import output_size
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.layers import convolve, pool, standardise


class Phase(StrEnum):
    INPUT = auto()
    CONV = auto()
    POOL = auto()
    DENSE = auto()
    JOIN = auto()
    ADD = auto()
    DONE = auto()


@dataclass(frozen=True)
class Layer:
    name: str
    kind: Phase
    channels: int = 0
    kernel: int = 1
    stride: int = 1
    padding: int = 0
    groups: int = 1  # a filter sees only its own group's share of the channels
    links: int = 0  # pairs of channels that are connected, if not all
    scaled: bool = False  # each channel learns a scale and a shift, in place of a bias
    fixed: bool = False  # its weights are set by hand
    linear: bool = False  # no ReLU follows
    after: tuple[str, ...] = ()  # its inputs, if not the layer before
    lane: float = 0  # the branch that it is on


def lenet() -> list[Layer]:
    return [
        Layer("C1", Phase.CONV, 6, 5),
        Layer("S2", Phase.POOL, kernel=2, stride=2, scaled=True),
        Layer("C3", Phase.CONV, 16, 5, links=60),
        Layer("S4", Phase.POOL, kernel=2, stride=2, scaled=True),
        Layer("C5", Phase.DENSE, 120),
        Layer("F6", Phase.DENSE, 84),
        Layer("RBF", Phase.DENSE, 10, fixed=True),
    ]


def alexnet(gpus: int) -> list[Layer]:
    """Each GPU holds half of the channels. They exchange them only at conv3 and the dense layers."""
    return [
        Layer("conv1", Phase.CONV, 96, 11, stride=4),
        Layer("pool1", Phase.POOL, kernel=3, stride=2),
        Layer("conv2", Phase.CONV, 256, 5, padding=2, groups=gpus),
        Layer("pool2", Phase.POOL, kernel=3, stride=2),
        Layer("conv3", Phase.CONV, 384, 3, padding=1),
        Layer("conv4", Phase.CONV, 384, 3, padding=1, groups=gpus),
        Layer("conv5", Phase.CONV, 256, 3, padding=1, groups=gpus),
        Layer("pool5", Phase.POOL, kernel=3, stride=2),
        Layer("fc6", Phase.DENSE, 4096),
        Layer("fc7", Phase.DENSE, 4096),
        Layer("fc8", Phase.DENSE, 1000),
    ]


def inception(reduce: bool) -> list[Layer]:
    """GoogLeNet's module 3a. The 1×1 layers thin the channels before the costly kernels."""
    start = ("input",)
    layers = [
        Layer("1×1", Phase.CONV, 64, after=start, lane=-1.5),
        Layer("1×1 a", Phase.CONV, 96, after=start, lane=-0.5),
        Layer("3×3", Phase.CONV, 128, 3, padding=1, after=() if reduce else start, lane=-0.5),
        Layer("1×1 b", Phase.CONV, 16, after=start, lane=0.5),
        Layer("5×5", Phase.CONV, 32, 5, padding=2, after=() if reduce else start, lane=0.5),
        Layer("pool", Phase.POOL, kernel=3, padding=1, after=start, lane=1.5),
        Layer("1×1 c", Phase.CONV, 32, lane=1.5),
        Layer("concat", Phase.JOIN, after=("1×1", "3×3", "5×5", "1×1 c" if reduce else "pool")),
    ]
    return [layer for layer in layers if reduce or not layer.name.startswith("1×1 ")]


def basic() -> list[Layer]:
    return [
        Layer("3×3 a", Phase.CONV, 64, 3, padding=1, scaled=True),
        Layer("3×3 b", Phase.CONV, 64, 3, padding=1, scaled=True, linear=True),
        Layer("add", Phase.ADD, after=("3×3 b", "input")),
    ]


def bottleneck() -> list[Layer]:
    return [
        Layer("1×1 a", Phase.CONV, 64, scaled=True),
        Layer("3×3", Phase.CONV, 64, 3, padding=1, scaled=True),
        Layer("1×1 b", Phase.CONV, 256, scaled=True, linear=True),
        Layer("add", Phase.ADD, after=("1×1 b", "input")),
    ]


@dataclass(frozen=True)
class State:
    phase: Phase
    layer: Layer
    inputs: tuple[int, ...]  # the earlier states that feed it
    side: int
    channels: int
    field: int = 1  # the side of the patch of input that one cell depends on
    jump: int = 1  # how far apart the patches of neighbouring cells are
    parameters: int = 0
    maps: Floats | None = None  # a few of its channels, if it was run
    cell: tuple[float, ...] = ()  # of a shortcut's sum: one cell of each input, and of the output
    round: Round = ()


def follow(layer: Layer, earlier: Sequence[State]) -> State:
    names = [state.layer.name for state in earlier]
    inputs = tuple(map(names.index, layer.after)) or (len(earlier) - 1,)
    sources = [earlier[i] for i in inputs]
    x = sources[0]
    if layer.kind in (Phase.JOIN, Phase.ADD):
        channels = sum(s.channels for s in sources) if layer.kind is Phase.JOIN else x.channels
        return State(layer.kind, layer, inputs, x.side, channels, max(s.field for s in sources), x.jump)
    k = x.side if layer.kind is Phase.DENSE else layer.kernel  # a dense layer is a kernel as large as its input
    side, channels = output_size(x.side, k, layer.stride, layer.padding), layer.channels or x.channels
    links = 0 if layer.kind is Phase.POOL else layer.links or connections(x.channels, channels, layer.groups)
    extras = 2 * channels if layer.scaled else channels if links else 0
    parameters = 0 if layer.fixed else k * k * links + extras
    return State(
        layer.kind,
        layer,
        inputs,
        side,
        channels,
        receptive_field(x.field, x.jump, k),
        x.jump * layer.stride,
        parameters,
    )


@key()
def connections(inputs: int, outputs: int, groups: int) -> int:
    """How many kernels a layer has: one from each output channel to each input channel of its own group.

    Both kinds of channel are shared equally among the groups.
    """
    return outputs * inputs // groups


@key()
def receptive_field(field: int, jump: int, kernel: int) -> int:
    """The side of the patch of input that one cell depends on, after a layer: field + (kernel − 1) · jump.

    field is that side before the layer, and jump is how far apart the patches of neighbouring cells were.
    """
    return field + (kernel - 1) * jump


def survey(layers: Sequence[Layer], side: int, channels: int) -> list[State]:
    states = [State(Phase.INPUT, Layer("input", Phase.INPUT), (), side, channels)]
    for layer in layers:
        states.append(follow(layer, states))
    return states


def run_block(states: Sequence[State], picture: Floats, rng: Rng) -> Iterator[Floats]:
    """Each layer's output, with untrained weights. One random convolution makes the block's input."""

    def filtered(x: Floats, layer: Layer) -> Floats:
        shape = (layer.kernel, layer.kernel, x.shape[3], layer.channels)
        K = rng.normal(0, np.sqrt(2 / np.prod(shape[:3])), shape)
        z = convolve(x, K, np.zeros(1), layer.stride, layer.padding)[0]
        z = standardise(z)[0] if layer.scaled else z
        return z if layer.linear else np.maximum(z, 0)

    outputs = [filtered(picture[None, :, :, None], Layer("stem", Phase.CONV, states[0].channels, 3, padding=1))]
    yield outputs[0]
    for state in states[1:]:
        xs, layer = [outputs[i] for i in state.inputs], state.layer
        if layer.kind is Phase.CONV:
            outputs.append(filtered(xs[0], layer))
        elif layer.kind is Phase.POOL:
            outputs.append(pool(xs[0], layer.kernel, layer.stride, layer.padding)[0])
        else:
            outputs.append(np.concatenate(xs, axis=3) if layer.kind is Phase.JOIN else np.maximum(xs[0] + xs[1], 0))
        yield outputs[-1]


def steps(states: Sequence[State], picture: Floats | None, rng: Rng) -> Iterator[State]:
    """Layer by layer. With a picture, each is run, and keeps the liveliest map of each quarter of its channels."""
    outputs, running = [], None if picture is None else run_block(states, picture, rng)
    for state in states:
        if running:
            outputs.append(y := next(running))
            quarters = np.array_split(y[0].transpose(2, 0, 1), 4)
            state = replace(state, maps=np.array([maps[maps.std(axis=(1, 2)).argmax()] for maps in quarters]))
        if state.phase is Phase.ADD:
            state = replace(state, cell=tuple(outputs[i].flat[y.argmax()] for i in (*state.inputs, -1)))
        yield state
    yield replace(state, phase=Phase.DONE)


KEYS = (output_size, connections, receptive_field)
