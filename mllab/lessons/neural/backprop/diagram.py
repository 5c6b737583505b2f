"""The small network with every number on it, and its weights as tables."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.lessons.neural.backprop.algorithm import Item, Phase, State
from mllab.lessons.neural.backprop.story import name
from mllab.scene.diagram import Box, Diagram, sign_colours
from mllab.scene.marks import Role
from mllab.text import number, tr
from mllab.text.numbers import fixed

XS, HEIGHT, NODE = (75, 385, 695), 445, 62


def _worked(state: State, phase: Phase, layer: int) -> Bools:
    done = np.zeros(state.numbers.W[layer].shape, bool)
    for item in state.worked:
        if item[:2] == (phase, layer):
            done[item[2:]] = True
    return done


def _column(column: int, count: int) -> Floats:
    gap = min(150, (HEIGHT - 5) / count)
    return np.column_stack([np.full(count, XS[column]), HEIGHT / 2 + gap * (np.arange(count) - (count - 1) / 2)])


def _shortened(start: Floats, end: Floats) -> tuple[Floats, Floats]:
    along = (end - start) / np.linalg.norm(end - start, axis=-1, keepdims=True) * NODE / 2
    return start + along, end - along


def network(state: State, target: Sequence[float]) -> Diagram:
    d, p = Diagram(850, HEIGHT), state.numbers
    # The first of each column but the last is the bias's 1.
    columns = [_column(c, len(a) + (c < 2)) for c, a in enumerate(p.a)]
    neurons = [columns[0][1:], columns[1][1:], columns[2]]
    for layer, W in enumerate(p.W):
        to, source = np.indices(W.shape).reshape(2, -1)
        strength = np.abs(W.ravel()) / max(np.abs(W).max(), 1)
        ends = _shortened(columns[layer][source], neurons[layer + 1][to])
        d.lines(*ends, sign_colours(W.ravel()), 1 + 3.5 * strength, opacity=0.55)
    if state.phase is not Phase.START and not state.updates:
        _flow(d, state.worked[-1], columns, neurons)
    d.nodes([columns[0][0], columns[1][0]], 40, Role.MUTED, hollow=True, text="11")
    for c, places in enumerate(neurons):
        d.nodes(places, NODE, Role.INK, f"neurons {c}", hollow=True, motion="cut")
        lift = NODE / 2 if len(places) < 3 else 0.4 * NODE  # in a crowded column, the labels would meet
        for j, (x, y) in enumerate(places.tolist()):
            forward = c == 0 or _worked(state, Phase.FORWARD, c - 1)[j, 0]
            label, colour = (fixed(p.a[c][j], 3), Role.INK) if forward else (name(c, j), Role.MUTED)
            d.text((x, y), label, 17, colour, bold=True)
            if forward:
                words = name(c, j) + (f":  z = {number(p.z[c - 1][j])}" if c else "")
                d.text((x, y - lift), words, 16, Role.MUTED, anchor="above")
            if c and _worked(state, Phase.DELTA, c - 1)[j, 0]:
                words = f"δ = {number(p.delta[c - 1][j])}"
                d.text((x, y + lift), words, 16, Role.WARNING, bold=True, anchor="below")
    d.texts(neurons[2] + (95, 0), [f"t = {number(t)}" for t in target], 17, boxed=True, colour=Role.MUTED)
    for layer, W in enumerate(p.W):
        to, source = np.indices(W.shape).reshape(2, -1)
        new = _worked(state, Phase.UPDATE, layer).ravel() & (state.updates == 0)
        shown = np.where(new, state.stepped[layer].ravel(), W.ravel())
        places = 0.73 * columns[layer][source] + 0.27 * neurons[layer + 1][to]
        boxed = len(W) < 3 and W.shape[1] < 4  # where there is room
        colours = np.where(new, Role.ACCENT, Role.FAINT if boxed else Role.INK)
        d.texts(places, [fixed(w, 3) for w in shown], 16, colours, bold=True, boxed=boxed)
    return d


def _flow(d: Diagram, item: Item, columns: list[Floats], neurons: list[Floats]) -> None:
    phase, layer, j, i = item
    here = neurons[layer + 1][j]
    if phase is Phase.FORWARD:
        d.flow(*_shortened(columns[layer], here))
    elif phase is Phase.LOSS or (phase is Phase.DELTA and layer):
        ends = neurons[2] if phase is Phase.LOSS else here
        d.flow(np.add(ends, (62, 0)), np.add(ends, (NODE / 2, 0)), Role.WARNING)
    elif phase is Phase.DELTA:
        d.flow(*_shortened(neurons[2], here), Role.WARNING)
    else:
        d.flow(*_shortened(here, columns[layer][i]), Role.WARNING if phase is Phase.GRADIENT else Role.ACCENT, 4.5)
    if phase in (Phase.FORWARD, Phase.DELTA):
        d.nodes(here, NODE + 14, Role.ACCENT if phase is Phase.FORWARD else Role.WARNING, key="here")


def tables(state: State) -> Diagram:
    d, p, top = Diagram(590, 240), state.numbers, 34.0
    titles = tr("Bias and weights"), tr("Gradient"), tr("Updated")
    height = min(44, 184 / sum(map(len, p.W)))
    for layer, W in enumerate(p.W):
        parts = ((W, None), (p.gradient[layer], Phase.GRADIENT), (state.stepped[layer], Phase.UPDATE))
        for k, (values, phase) in enumerate(parts):
            box = Box((34, 190, 390)[k], top, 192 if k else 148, height * len(W))
            known = _worked(state, phase, layer) if phase else None
            box = d.numbers(box, values, titles[k], 4 if k else 3, known=known)
            d.spot(f"{phase or 'weights'} {layer}", box, Role.WARNING if phase is Phase.GRADIENT else Role.ACCENT)
            if not layer:
                d.name(box, titles[k])
            if state.phase == phase and state.worked[-1][1] == layer:
                d.outline(box.cells(*state.worked[-1][2:]), key="cell")
        d.texts([(17, top + height * (j + 0.5)) for j in range(len(W))], [name(layer + 1, j) for j in range(len(W))])
        top += height * len(W) + 12
    return d
