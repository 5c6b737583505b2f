"""The trellis, and the model's three tables."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.probability.hmm.algorithm import Phase, State
from mllab.scene.diagram import Box, Diagram, Place
from mllab.scene.marks import Role
from mllab.text import number, tr

WIDTH, HEIGHT, TIMES = 850, 420, 8  # TIMES columns are seen at once
LEARNING = (Phase.EXPECT, Phase.MAXIMISE)


def values_of(state: State) -> tuple[str, Floats]:
    """The trellis's numbers, with NaN for those that are still to come."""
    if state.phase in LEARNING:
        return "γ", state.counts.gamma
    name, cells = ("δ", state.viterbi) if state.phase in (Phase.VITERBI, Phase.BACKTRACK) else ("α", state.forward)
    (t, j), order = state.cell, np.arange(cells.cells.size).reshape(cells.cells.shape)
    last = {Phase.START: -1, Phase.BACKTRACK: order.size}.get(state.phase, order[t, j])
    return name, np.where(order <= last, cells.cells, np.nan)


def trellis(state: State, symbols: Ints) -> Diagram:
    d, (name, values), (now, here) = Diagram(WIDTH, HEIGHT), values_of(state), state.cell
    (length, n), count = values.shape, min(len(values), TIMES)
    first = min(max(now - count + 2, 0), length - count)
    grid, times = Box(50, 80, WIDTH - 55, HEIGHT - 84, n, count), range(first, first + count)
    wide, tall = min(0.72 * grid.width / count, 104), min(0.8 * grid.height / n, 62)

    def box(t: int, j: int) -> Box:
        x, y = grid.cells(j, t - first).at()
        return Box(x - wide / 2, y - tall / 2, wide, tall)

    def ends(moves: list[tuple[int, int, int]]) -> tuple[list[Place], list[Place]]:
        """Of the moves into time t, from state i to state j."""
        seen = [move for move in moves if move[0] in times[1:]]
        return [box(t - 1, i).at(1) for t, i, _ in seen], [box(t, j).at(0) for t, _, j in seen]

    d.lines(*ends([(t, i, j) for t in times for i in range(n) for j in range(n)]), Role.FAINT, 1.2)
    if name == "δ":
        pointed = [(t, state.pointers[t, j], j) for t in times for j in range(n) if not np.isnan(values[t, j])]
        d.arrows(*ends(pointed)[::-1], Role.MUTED, 2.2)
    if state.phase is Phase.FORWARD:
        d.flow(*ends([(now, i, here) for i in range(n)]))
    elif name == "δ":
        path = [(t, state.path[t - 1], state.path[t]) for t in range(now + 1, length)]
        chosen = path if state.phase is Phase.BACKTRACK else [(now, state.pointers[now, here], here)]
        d.arrows(*ends(chosen)[::-1], Role.WARNING, 4)
    for t in times:
        shares = np.nan_to_num(values[t]) / (np.nansum(values[t]) or 1)
        for j, value in enumerate(values[t].tolist()):
            text = "" if np.isnan(value) else number(round(value, 3) if name == "γ" else value)
            size = min(23, 1.75 * wide / max(len(text), 1))
            d.cells(
                box(t, j), [[text]], 0, strength=0.15 + 1.5 * shares[j] * (name == "γ") + 0.5 * bool(text), size=size
            )
            d.spot(f"cell {t} {j}", box(t, j))
            if text:
                where = tr("{name} of state {state} at time {t}", name=name, state=j + 1, t=t + 1)
                d.explain(box(t, j), where, number(value, 6))
            if state.phase is Phase.BACKTRACK and t >= now and state.path[t] == j:
                d.outline(box(t, j), Role.WARNING)
        seen = d.cells(Box(box(t, 0).at()[0] - 24, 30, 48, 42), [[str(symbols[t] + 1)]], 1, size=24)
        changed = np.where(np.arange(length) == t, (symbols + 1) % state.model.B.shape[1], symbols)
        d.link(seen, {"observations": ", ".join(map(str, changed + 1))})
        d.name(seen, f"t = {t + 1}")
    if state.phase in (Phase.FORWARD, Phase.VITERBI):
        d.outline(box(now, here), key="here")
    d.texts([(25, 51), *((25, box(first, j).at()[1]) for j in range(n))], ["O", *states(n)], 19, bold=True)
    titles = {
        "α": tr("α: the chance of the symbols so far, ending in this state"),
        "δ": tr("δ: the chance of the best path to this state. Arrows point back"),
        "γ": tr("γ: the chance of each state, given the whole sequence"),
    }
    d.title = titles[name]
    return d


def states(n: int) -> list[str]:
    return ["s" + "₁₂₃₄₅₆"[j] for j in range(n)]


def tables(state: State) -> Diagram:
    model, (n, symbols) = state.model, state.model.B.shape
    d, left = Diagram(130 + 66 * (1 + n + symbols), 66 + 42 * n), 50.0
    parts = (
        ("initial", "π", model.initial[:, None], [""]),
        ("A", tr("Transitions A"), model.A, [f"→{name}" for name in states(n)]),
        ("B", tr("Emissions B"), model.B, [str(k + 1) for k in range(symbols)]),
    )
    for key, title, values, heads in parts:
        box = d.spot(key, d.numbers(Box(left, 58, 66 * len(heads), 42 * n), values, title, 3, top=1.6))
        d.text(box.at(0.5, 0, dy=-44), title, 16, Role.MUTED, bold=True)
        d.texts([box.cells(0, k).at(0.5, 0, dy=-14) for k in range(len(heads))], heads, 16)
        left += box.width + 34
    d.texts([(25, 79 + 42 * j) for j in range(n)], states(n), 18, bold=True)
    return d
