"""One convolution and one pooling, forward and back, a cell at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.maths.layers import convolve, padded, pool, spread
from mllab.maths.training import Signal, Tape


@dataclass(frozen=True)
class Pass:
    x: Floats  # padded
    K: Floats
    y: Floats
    pooled: Floats  # y again, if there is no pooling
    dy: Floats
    dK: Floats
    db: float
    spread: Floats
    dx: Floats


def both_ways(image: Floats, kernel: Floats, bias: float, stride: int, padding: int, pooling: str) -> Pass:
    """The loss is half the sum of the squared outputs, so the gradient at each output is the output itself."""
    tape = Tape()
    x, K, b = Signal(image[None, :, :, None]), Signal(kernel[:, :, None, None]), Signal(np.array([bias]))
    y = tape(convolve, x, K, b, stride=stride, padding=padding)
    if pooling != "none":
        tape(pool, y, average=pooling == "average")
    tape.backward(tape.output)

    def plain(picture: Floats) -> Floats:
        return picture[0, :, :, 0]

    return Pass(
        x=plain(padded(x.value, padding)),
        K=kernel,
        y=plain(y.value),
        pooled=plain(tape.output),
        dy=plain(y.blame),
        dK=K.blame[:, :, 0, 0],
        db=float(b.blame[0]),
        spread=plain(spread(y.blame, x.value, K.value, stride, padding)),
        dx=plain(x.blame),
    )


def output_size(size: int, kernel: int, stride: int, padding: int) -> int:
    return (size + 2 * padding - kernel) // stride + 1


@dataclass(frozen=True)
class State:
    phase: str  # start, slide, pool, gradient, kernel, turn, back or done
    row: int = 0
    column: int = 0


def sweep(p: Pass, pooling: bool, backward: bool) -> Iterator[State]:
    def each_cell(phase: str, of: Floats) -> Iterator[State]:
        return (State(phase, row, column) for row, column in np.ndindex(of.shape))

    yield State("start")
    yield from each_cell("slide", p.y)
    if pooling:
        yield from each_cell("pool", p.pooled)
    if backward:
        yield State("gradient")
        yield from each_cell("kernel", p.dK)
        yield State("turn")
        yield from each_cell("back", p.dx)
    yield State("done")


def operands(p: Pass, state: State, stride: int) -> tuple[Floats, Floats]:
    """The two grids whose products add up to this step's cell."""
    r, c, (down, across) = state.row, state.column, p.K.shape
    if state.phase == "slide":
        return p.x[r * stride :, c * stride :][:down, :across], p.K
    if state.phase == "kernel":  # the inputs that this weight met, one at each stop
        return p.x[r::stride, c::stride][: len(p.dy), : p.dy.shape[1]], p.dy
    return p.spread[r:, c:][:down, :across], p.K[::-1, ::-1]
