"""The perceptron's networks as pictures."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessons.neural.perceptron.algorithm import Fence, Rule, weighted_sums
from mllab.scene.diagram import Diagram, sign_colours
from mllab.scene.marks import Role
from mllab.text import Words, number, tr

WIDTH, HEIGHT = 340, 490
MOST_INPUTS = 5


def _column(x: float, count: int, gap: float) -> Floats:
    gap = min(gap, (HEIGHT - 60) / max(count, 1))
    return np.column_stack([np.full(count, x), HEIGHT / 2 + gap * (np.arange(count) - (count - 1) / 2)])


def unit(w: Floats, names: Sequence[str], label: int, x: Floats | None, rule: Rule) -> Diagram:
    """One unit with its weights, and if there is a point, the values that flow through it."""
    d, shown = Diagram(WIDTH, HEIGHT), [*range(len(names))[:MOST_INPUTS], -1]
    inputs, total, out = _column(45, len(shown), 130), (225, HEIGHT / 2), (305, HEIGHT / 2)
    d.lines(inputs, total, sign_colours(w[shown]), 1 + 6 * np.abs(w[shown]) / (np.abs(w).max() or 1))
    d.arrows(total, (out[0] - 24, out[1]), Role.INK, 2.2)
    d.nodes([*inputs, total], 54, Role.INK, hollow=True)
    d.text(total, "Σ", 22)
    d.texts(inputs - (0, 41), [*names[:MOST_INPUTS], tr("bias")], 15, Role.MUTED, bold=True)
    d.texts((inputs + total) / 2, [number(v) for v in w[shown]], 17, boxed=True, colour=sign_colours(w[shown]))
    d.text(inputs[-1], "1", 17)
    if x is None:
        d.nodes(out, 44, label, hollow=True)
        d.text(out, "ŷ", 17)
        return d
    z = float(weighted_sums(w[None], x, rule.decimal)[0])
    d.texts(inputs[:-1], [number(v) for v in x[:MOST_INPUTS]], 17)
    d.text((total[0], total[1] + 46), f"z = {number(float(f'{z:.10g}'))}", 17, bold=True)
    d.nodes(out, 44, label, hollow=z <= 0, text=[number(1 if z > 0 else rule.off)])
    return d


def fenced(fences: Sequence[Fence], joined: bool, x: Floats | None) -> Diagram:
    """With a point, the units that fire for it are filled."""
    d, inputs = Diagram(WIDTH, HEIGHT), _column(28, 2, 120)
    owner = np.repeat(np.arange(len(fences)), [len(fence.W) for fence in fences])
    labels = np.array([fence.label for fence in fences], int)
    classes, of_class = np.unique(labels, return_inverse=True)
    sides, ands = _column(120 if joined else 160, len(owner), 56), _column(215 if joined else 295, len(fences), 100)
    ors = _column(305, len(classes), 100)
    d.lines(np.repeat(inputs, len(sides), axis=0), np.tile(sides, (2, 1)), Role.FAINT)
    d.lines(sides, ands[owner], labels[owner], 2)
    firing = np.concatenate([[], *(weighted_sums(f.W, x) > 0 if x is not None else 0 * f.W[:, 0] for f in fences)]) > 0
    inside = np.bincount(owner, ~firing, len(fences)) == 0
    layers: list[tuple[Floats, Ints, Bools, int, Words]] = [
        (sides, labels[owner], firing, 26, ""),
        (ands, labels, inside, 46, tr("AND")),
    ]
    if joined:
        d.lines(ands, ors[of_class], labels, 2.6)
        layers.append((ors, classes, np.bincount(of_class, inside, len(classes)) > 0, 46, tr("OR")))
    for places, colours, on, size, name in layers:
        size = min(size, 400 // max(len(places), 1))
        d.nodes(places[~on], size, colours[~on], hollow=True)
        d.nodes(places[on], size, colours[on])
        if len(places):
            d.text((places[0, 0], 16), name or tr("sides"), 15, Role.MUTED, bold=True)
    d.nodes(inputs, 40, Role.INK, hollow=True, text=["x₁", "x₂"])
    return d
