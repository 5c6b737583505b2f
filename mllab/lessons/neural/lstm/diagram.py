"""One step of an LSTM with all its numbers, and every step as strips of colour."""

from collections.abc import Mapping, Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.neural.lstm.algorithm import GATES, PARTS, Phase
from mllab.lessons.neural.sequences import LETTERS, NONE
from mllab.maths.training import Tape
from mllab.scene.diagram import Box, Diagram
from mllab.scene.marks import Role
from mllab.text import Words, percent, tr

Signals = Mapping[str, Floats]  # by name: a row for each step, after a row of zeros
TOP, BOTTOM, TALL, WIDE = 32, 212, 138, 58


def signals(tape: Tape) -> Signals:
    found = {name: np.concatenate(tape.values(name)) for name in (*"figoc", *(f"z {gate}" for gate in GATES), "forth")}
    return {name.replace("forth", "h"): np.pad(values, ((1, 0), (0, 0))) for name, values in found.items()}


def cell(s: Signals, t: int, letter: str, part: Phase, unit: int) -> Diagram:
    """Step t, from 1, as far as one of its parts."""
    d, reached, lane, bus = Diagram(850, 392), PARTS.index(part) if part in PARTS else 4, TOP + TALL / 2, 378

    def column(x: float, top: float, key: str, name: Words, stage: int) -> Box:
        values = s[key[-1]][t - 1 if stage < 0 else t][:, None]
        box, known = Box(x - WIDE / 2, top, WIDE, TALL), np.full(values.shape, stage <= reached)
        box = d.spot(key, d.numbers(box, values, name, 2, max(1, np.abs(values).max()), known))
        d.text(box.at(0.5, 0, dy=-14), name, 16, Role.ACCENT if stage == reached else Role.INK, bold=True)
        if stage <= reached:
            d.outline(box.row(unit), Role.INK, width=2)
        return box

    def wires(stage: int, *paths: Sequence[tuple[float, float]]) -> None:
        for path in paths:
            colour = Role.ACCENT if stage == reached else Role.MUTED if stage < reached else Role.FAINT
            d.route(path, colour, 3.4 if stage == reached else 1.8)

    old, h = column(45, TOP, "old c", tr("old c"), -1), column(45, BOTTOM, "old h", tr("old h"), -1)
    f, i = column(200, BOTTOM, "f", tr("forget f"), 0), column(315, BOTTOM, "i", tr("input i"), 1)
    g, c = column(465, BOTTOM, "g", tr("candidate g"), 1), column(490, TOP, "c", tr("new c"), 2)
    o, out = column(680, BOTTOM, "o", tr("output o"), 3), column(800, TOP, "h", tr("new h"), 3)
    middle = BOTTOM + TALL / 2
    d.lines([h.at(0.5, 1), (118, middle + 18), (45, bus)], [(45, bus), (118, bus), (680, bus)])
    for stage, gate in ((0, f), (1, i), (1, g), (3, o)):
        wires(stage, [(gate.at()[0] - 1, bus), (gate.at()[0], bus), gate.at(0.5, 1)])
    wires(0, [old.at(1), (184, lane)], [f.at(0.5, 0, dy=-26), (200, lane + 16)])
    wires(1, [i.at(1), (374, middle)], [g.at(0), (406, middle)])
    wires(2, [(216, lane), (374, lane)], [(390, middle - 16), (390, lane + 16)], [(406, lane), c.at(0)])
    wires(3, [c.at(1), (664, lane)], [o.at(0.5, 0, dy=-26), (680, lane + 16)], [(696, lane), out.at(0)])
    d.nodes([(200, lane), (390, middle), (390, lane), (680, lane)], 32, Role.INK, hollow=True, text="××+×")
    d.text((590, lane), "tanh", 16, Role.MUTED, boxed=True)
    d.text((118, middle), letter, 24, Role.ACCENT, boxed=True, bold=True)
    d.text((118, middle - 32), "x", 16, bold=True)
    return d


def weights(W: Floats, unit: int) -> Diagram:
    """One cell's weights: a column for each gate, and a row for each of the old h, each letter, and the bias."""
    d = Diagram(300, 300, tr("Weights of cell {n}", n=unit + 1))
    box = d.spot("weights", d.numbers(Box(54, 24, 240, 272), W, tr("Weights")))
    names = [*(f"h{j + 1}" for j in range(len(W) - NONE - 1)), *LETTERS[:NONE], tr("bias")]
    d.texts([box.row(j).at(0) for j in range(len(W))], names, 15, anchor="left", bold=True)
    d.texts([box.cells(0, j).at(0.5, 0, dy=-13) for j in range(len(GATES))], list(GATES), 16, bold=True)
    return d


def strips(s: Signals, sequence: Ints, t: int, answer: Floats | None) -> Diagram:
    d, steps = Diagram(555, 300), len(sequence)
    width = min(450, 60 * steps)
    for k, name in enumerate("fioch"):
        values = s[name][1:].T.copy()
        values[:, t:] = np.nan
        box = d.image(Box(36, 32 + 53 * k, width, 48), values, name, 3 if name == "c" else 1)
        d.text(box.at(0, dx=-17), name, 17, bold=True)
    whole = Box(36, 6, width, 288, 1, steps)
    d.texts([whole.cells(0, j).at(0.5, 0, dy=12) for j in range(steps)], [LETTERS[j] for j in sequence], 15, bold=True)
    d.outline(whole.cells(0, t - 1), key="now", width=2.4)
    if answer is not None:
        x, colour = 36 + width + 36, 2 if answer.argmax() == sequence[0] else Role.WARNING
        d.spot("answer", Box(x - 22, 246, 44, 44), colour)
        d.nodes((x, 268), 40, colour, text=[LETTERS[answer.argmax()]])
        d.texts([(x, 214), (x, 234)], [tr("answer"), percent(answer.max())], 14, Role.MUTED)
    return d
