"""A network's layers from left to right: as slabs, or with the maps that they made."""

from collections.abc import Sequence
from dataclasses import replace

from mllab.arrays import Floats
from mllab.lessons.neural.cnn_architectures.algorithm import Phase, State
from mllab.scene.diagram import Box, Diagram
from mllab.scene.marks import Role
from mllab.text import Words, join, tr

COLOURS = {Phase.INPUT: Role.NONE, Phase.CONV: 0, Phase.POOL: 2, Phase.DENSE: 1, Phase.JOIN: 3, Phase.ADD: 3}
HEIGHT = 450


def name(state: State) -> Words:
    return state.layer.name if state.inputs else tr("Input")


def shape(state: State) -> str:
    return f"{state.side}×{state.side}×{state.channels}" if state.layer.kind is not Phase.DENSE else str(state.channels)


def chain(states: Sequence[State], now: int, split: bool) -> Diagram:
    """A slab is as tall as the maps are wide, and as thick as there are channels; neither is to scale."""
    d, pitch, before = Diagram(850, HEIGHT), 836 / len(states), list[Box]()
    for i, state in enumerate(states):
        lanes, dense = (135, 305) if split and 0 < i < len(states) - 1 else (220,), state.layer.kind is Phase.DENSE
        tall = 150 if split else 280
        height = (
            tall * (state.channels / max(s.channels for s in states) if dense else state.side / states[0].side) ** 0.45
        )
        width, x = 10 if dense else min(5 + 1.9 * state.channels**0.5, 0.55 * pitch), 7 + pitch * (i + 0.5)
        boxes = [Box(x - width / 2, y - height / 2, width, height) for y in lanes]
        crossing = state.layer.kind is not Phase.POOL and state.layer.groups == 1
        pairs = [(a.at(1), b.at(0)) for j, a in enumerate(before) for k, b in enumerate(boxes) if crossing or j == k]
        if pairs:
            starts, ends = zip(*pairs, strict=True)
            d.flow(starts, ends) if i == now else d.arrows(starts, ends, Role.MUTED if i < now else Role.FAINT)
        for box in boxes:
            colour = COLOURS[state.layer.kind] if i <= now else Role.FAINT
            d.tint(box, colour, 4 if i == now else 1.8, 3.2 if i == now else 1.5)
        d.spot(f"layer {i}", Box(x - pitch / 2, 10, pitch, HEIGHT - 16), COLOURS[state.layer.kind])
        d.text((x, 26), name(state), 16, Role.ACCENT if i == now else Role.INK, bold=True)
        if i <= now:
            channels = f"2×{state.channels // 2}" if len(lanes) == 2 else str(state.channels)
            d.texts([(x, 405), (x, 428)], ["" if dense else f"{state.side}²", channels], 16)
        before = boxes
    if split:
        d.texts([(36, 70), (36, 370)], ["GPU 1", "GPU 2"], 15, Role.MUTED, bold=True)
    return d


def block(states: Sequence[State], now: int) -> Diagram:
    d, depths = Diagram(850, HEIGHT), [0]
    for state in states[1:]:
        depths.append(1 + max(depths[i] for i in state.inputs))
    branched = any(state.layer.lane for state in states)
    side = 78 if branched else 112
    boxes = []
    for state, depth in zip(states, depths, strict=True):
        size = side if state.layer.lane or not branched else 124
        x, y = 85 + 680 * depth / depths[-1], HEIGHT / 2 + 12 + 109 * state.layer.lane
        boxes.append(Box(x - size / 2, y - size / 2, size, size))
    for i, (state, box) in enumerate(zip(states, boxes, strict=True)):
        colour = Role.ACCENT if i == now else Role.MUTED if i < now else Role.FAINT
        for source in state.inputs:
            a = boxes[source]
            if state.layer.kind is Phase.ADD and source == 0:
                d.route([a.at(0.5, 1), a.at(0.5, 1, dy=70), box.at(0.5, 1, dy=70), box.at(0.5, 1)], colour, 3.2)
                d.text((425, a.at(0.5, 1)[1] + 88), tr("shortcut"), 16, Role.MUTED)
            elif depths[i] - depths[source] > 1:
                d.route([a.at(1), (boxes[-2].left + side + 30, a.at()[1]), box.at(0)], colour)
            else:
                d.flow(a.at(1), box.at(0), key=f"flow {source}") if i == now else d.arrows(a.at(1), box.at(0), colour)
        d.tint(box.grown(2), COLOURS[state.layer.kind] if i <= now else Role.FAINT, 1, 4 if i == now else 2)
        d.spot(f"layer {i}", box.grown(2), COLOURS[state.layer.kind])
        if i <= now and state.maps is not None:
            for k, values in enumerate(state.maps):
                d.image(replace(box, rows=2, columns=2).cells(k // 2, k % 2), values, name(state))
        label = join(name(state), "·", str(state.channels)) if i <= now else name(state)
        d.text(box.at(0.5, 0, dy=-14), label, 16, Role.ACCENT if i == now else Role.INK, bold=True)
    return d


def field(state: State, picture: Floats, side: int) -> Diagram:
    d, size = Diagram(200, 210), min(state.field, side)
    box = d.image(Box(16, 6, 168, 168), picture, tr("Input"), 1.6)
    d.outline(box.grown(84 * (size / side - 1)), Role.WARNING, key="field")
    d.text((100, 193), tr("{size}×{size} of {side}×{side}", size=size, side=side), 16)
    return d
