"""One convolution and one pooling, forward and back, a cell at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.history import Round
from mllab.maths.keys import key, same_as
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

    wide, pooled = plain(padded(x.value, padding)), plain(tape.output)
    if pooling != "none":
        pooled = same_as(pooled, pool_pairs, plain(y.value), pooling == "average")
    return Pass(
        x=wide,
        K=kernel,
        y=same_as(plain(y.value), slide, wide, kernel, bias, stride),
        pooled=pooled,
        dy=plain(y.blame),
        dK=K.blame[:, :, 0, 0],
        db=float(b.blame[0]),
        spread=plain(spread(y.blame, x.value, K.value, stride, padding)),
        dx=plain(x.blame),
    )


@key("row", "column", edges=[([[1.0, 2, 3], [4, 5, 6]], [[1.0, -2]], 0.5, 1)])
def slide(x: Floats, K: Floats, bias: float, stride: int) -> Floats:
    """The feature map: y[r, c] = Σ x[r · stride + i, c · stride + j] · K[i, j] + bias, over the kernel's cells.

    The grid x is already padded. The result has a cell for each stop at which all of K lies on x.
    """
    stops = np.lib.stride_tricks.sliding_window_view(x, K.shape)[::stride, ::stride]
    return (stops * K).sum(axis=(2, 3)) + bias


@key("row", "column", edges=[([[1.0, 2, 9], [4, 3, 9], [9, 9, 9]], False)])
def pool_pairs(y: Floats, average: bool) -> Floats:
    """The largest value in each 2 × 2 block of the grid y, or if `average`, the mean. Returns a grid.

    The blocks do not overlap, and an odd last row or column is dropped.
    """
    rows, columns = len(y) // 2, y.shape[1] // 2
    blocks = y[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)
    return blocks.mean(axis=(1, 3)) if average else blocks.max(axis=(1, 3))


@key(edges=[(8, 3, 2, 1)])
def output_size(size: int, kernel: int, stride: int, padding: int) -> int:
    """How many stops a kernel makes along one side: (size + 2 · padding − kernel) / stride, rounded down, plus 1."""
    return (size + 2 * padding - kernel) // stride + 1


class Phase(StrEnum):
    START = auto()
    SLIDE = auto()
    POOL = auto()
    GRADIENT = auto()
    KERNEL = auto()
    TURN = auto()
    BACK = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round = ()  # the row and the column, from 1
    row: int = 0
    column: int = 0


def sweep(p: Pass, pooling: bool, backward: bool) -> Iterator[State]:
    def each_cell(phase: Phase, of: Floats) -> Iterator[State]:
        return (State(phase, (row + 1, column + 1), row, column) for row, column in np.ndindex(of.shape))

    yield State(Phase.START)
    yield from each_cell(Phase.SLIDE, p.y)
    if pooling:
        yield from each_cell(Phase.POOL, p.pooled)
    if backward:
        yield State(Phase.GRADIENT)
        yield from each_cell(Phase.KERNEL, p.dK)
        yield State(Phase.TURN)
        yield from each_cell(Phase.BACK, p.dx)
    yield State(Phase.DONE)


def operands(p: Pass, state: State, stride: int) -> tuple[Floats, Floats]:
    """The two grids whose products add up to this step's cell."""
    r, c, (down, across) = state.row, state.column, p.K.shape
    if state.phase is Phase.SLIDE:
        return p.x[r * stride :, c * stride :][:down, :across], p.K
    if state.phase is Phase.KERNEL:  # the inputs that this weight met, one at each stop
        return p.x[r::stride, c::stride][: len(p.dy), : p.dy.shape[1]], p.dy
    return p.spread[r:, c:][:down, :across], p.K[::-1, ::-1]


KEYS = (output_size, slide, pool_pairs)
