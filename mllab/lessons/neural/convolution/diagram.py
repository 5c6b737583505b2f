"""The grids of a convolution side by side, and the arithmetic of one cell."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.neural.convolution.about import Settings
from mllab.lessons.neural.convolution.algorithm import Pass, Phase, State, operands
from mllab.scene.diagram import Box, Diagram
from mllab.scene.marks import Role
from mllab.text import Words, tr

INPUT, KERNEL, OUTPUT, POOLED = tr("Input"), tr("Kernel weights"), tr("Output"), tr("Pooled")
TURNED, SPREAD = tr("Turned"), tr("δ, with zeros")
GAP, LOW = 52, 245  # between grids, and the height of one cell's arithmetic
Shown = tuple[Words, Floats]


def _row(d: Diagram, grids: Sequence[Shown], signs: str, filling: int = -1, state: State | None = None) -> list[Box]:
    """Grids as numbered spots, with signs between. The one that is `filling` is known up to the state's cell."""
    room = d.width - 30 - GAP * (len(grids) - 1)
    columns = sum(max(values.shape[1], 1.6) for _, values in grids)
    cell = min(58, room / columns, (d.height - 52) / max(len(values) for _, values in grids))
    left, boxes = (d.width - cell * columns - GAP * (len(grids) - 1)) / 2, []
    for i, (name, values) in enumerate(grids):
        (rows, across), slot = values.shape, cell * max(values.shape[1], 1.6)
        count = values.size
        if state and i >= filling:
            begun = i == filling and state.phase not in (Phase.START, Phase.TURN)
            count = state.row * across + state.column + 1 if begun else 0
        box = Box(left + (slot - cell * across) / 2, (d.height + 22 - cell * rows) / 2, cell * across, cell * rows)
        box = d.numbers(box, values, name, known=np.arange(values.size).reshape(values.shape) < count)
        boxes.append(d.spot(f"{'grid' if d.height > LOW else 'operand'} {i}", box))
        d.name(box, name)
        if i:
            d.text((left - GAP / 2, box.at()[1]), signs[i - 1], 26, Role.MUTED)
        left += slot + GAP
    return boxes


def _link(d: Diagram, window: Box, cell: Box) -> None:
    starts, ends = [window.at(1, 0), window.at(1, 1)], [cell.at(0, 0), cell.at(0, 1)]
    d.lines(starts, ends, Role.ACCENT, 1.2, key="link", opacity=0.5)
    d.outline(window, key="window")
    d.outline(cell, key="cell")


def grids(p: Pass, state: State, s: Settings) -> Diagram:
    d, r, c, stride = Diagram(850, 445), state.row, state.column, s.stride
    pooled: list[Shown] = [(POOLED, p.pooled)] * (s.pooling != "none")
    if state.phase is Phase.GRADIENT:
        boxes = _row(d, [(OUTPUT, p.y), ("δ = ∂L/∂y", p.dy), *pooled], " ←" if pooled else "→")
        _blocks(d, boxes[:2], p.pooled if pooled else None)
    elif state.phase is Phase.KERNEL:
        x, _, dK = _row(d, [(INPUT, p.x), ("δ", p.dy), ("∂L/∂K", p.dK)], "∗=", 2, state)
        met = [x.cells(r + i * stride, c + j * stride) for i, j in np.ndindex(p.dy.shape)]
        for k, box in enumerate(met if stride > 1 else [x.cells(r, c, *p.dy.shape)]):
            d.outline(box, key=f"met {k}")
        d.outline(dK.cells(r, c), key="cell")
    elif state.phase in (Phase.TURN, Phase.BACK) or (state.phase is Phase.DONE and s.backward):
        shown: list[Shown] = [(SPREAD, p.spread), (TURNED, p.K[::-1, ::-1]), ("∂L/∂x", p.dx)]
        delta, _, dx = _row(d, shown, "∗=", 2, None if state.phase is Phase.DONE else state)
        if state.phase is Phase.BACK:
            _link(d, delta.cells(r, c, *p.K.shape), dx.cells(r, c))
    else:
        filling = 2 + (state.phase is Phase.POOL)
        shown = [(INPUT, p.x), (KERNEL, p.K), (OUTPUT, p.y), *pooled]
        x, _, y, *rest = _row(d, shown, "∗=→", filling, None if state.phase is Phase.DONE else state)
        if pad := s.padding:
            d.outline(x.cells(pad, pad, x.rows - 2 * pad, x.columns - 2 * pad), Role.MUTED, width=2)
        if state.phase is Phase.SLIDE:
            _link(d, x.cells(r * stride, c * stride, *p.K.shape), y.cells(r, c))
        elif state.phase is Phase.POOL:
            _link(d, y.cells(2 * r, 2 * c, 2, 2), rest[0].cells(r, c))
    return d


def _blocks(d: Diagram, boxes: Sequence[Box], pooled: Floats | None) -> None:
    for box in boxes:
        for r, c in () if pooled is None else np.ndindex(pooled.shape):
            d.outline(box.cells(2 * r, 2 * c, 2, 2), Role.MUTED, width=2)


def arithmetic(p: Pass, state: State, s: Settings) -> Diagram:
    d, r, c = Diagram(850, LOW), state.row, state.column
    if state.phase is Phase.POOL:
        _row(d, [(tr("Block"), p.y[2 * r :, 2 * c :][:2, :2]), (POOLED, p.pooled[[r]][:, [c]])], "→")
    elif state.phase in (Phase.SLIDE, Phase.KERNEL, Phase.BACK):
        a, b = operands(p, state, s.stride)
        made: dict[Phase, Shown] = {Phase.SLIDE: (KERNEL, p.y), Phase.KERNEL: ("δ", p.dK), Phase.BACK: (TURNED, p.dx)}
        name, result = made[state.phase]
        total = tr("Sum + bias") if state.phase is Phase.SLIDE and s.bias else tr("Sum")
        _row(d, [(tr("Patch"), a), (name, b), (tr("Products"), a * b), (total, result[[r]][:, [c]])], "×=→")
    elif state.phase is Phase.TURN:
        _row(d, [(KERNEL, p.K), (TURNED, p.K[::-1, ::-1])], "↻")
    else:
        gradient = [("∂L/∂K", p.dK), ("∂L/∂b", np.array([[p.db]]))] * (state.phase is Phase.DONE and s.backward)
        _row(d, [(KERNEL, p.K), (tr("Bias"), np.array([[s.bias]])), *gradient], "   ")
    return d
