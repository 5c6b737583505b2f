"""One digit on its way through the network, and the network's confusions."""

from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessons.neural.cnn.algorithm import STAGES, Phase
from mllab.maths.activations import softmax
from mllab.maths.training import Tape
from mllab.scene.diagram import Box, Diagram
from mllab.scene.marks import Role
from mllab.text import Words, percent, tr

TOP, HEIGHT = 50, 350


def stages(tape: Tape, picture: Floats) -> list[Floats]:
    """What each stage puts out. Maps have their channels first."""
    (first, second), (half, quarter) = ([a[0].transpose(2, 0, 1) for a in tape.values(n)] for n in ("maps", "pooled"))
    return [picture[None], first, half, second, quarter, tape.values("hidden")[0][0], softmax(tape.output[0])]


def followed(step: Step[Any], maps: Floats) -> tuple[int, int, int]:
    """The channel, row and column of the cell that was clicked, or else of the strongest."""
    cell = int(maps.argmax())
    for channel, values in enumerate(maps):
        if (item := step.picked(f"maps {step.state.at} {channel}", -1, values.size)) >= 0:
            cell = channel * values.size + item
    channel, row, column = map(int, np.unravel_index(cell, maps.shape))
    return channel, row, column


def _tiles(d: Diagram, left: float, width: float, maps: Floats, name: Words, key: str) -> list[Box]:
    """In two columns. Each is a spot, whose key ends in its channel."""
    columns, top = min(len(maps), 2), 0.7 * float(np.abs(maps).max())
    rows = -(-len(maps) // columns)
    side, pitch = min(width / columns - 4, HEIGHT / rows - 4), min(HEIGHT / rows, 76)
    boxes = []
    for i, values in enumerate(maps):
        x = left + width / 2 + (side + 4) * (i % columns - (columns - 1) / 2)
        y = TOP + HEIGHT / 2 + pitch * (i // columns - (rows - 1) / 2)
        boxes.append(d.spot(f"{key} {i}", d.image(Box(x - side / 2, y - side / 2, side, side), values, name, top)))
    return boxes


def network(step: Step[Any], found: list[Floats], filters: Floats, truth: int | None) -> Diagram:
    """All of it, or only as far as one stage."""
    stage = step.state.at if step.state.phase in STAGES else None
    d, last = Diagram(850, 410), 6 if stage is None else stage
    columns: list[tuple[float, float, Words]] = [
        (8, 88, tr("Input")),
        (186, 128, tr("Maps")),
        (334, 76, tr("Pooled")),
        (432, 90, tr("Maps")),
        (542, 60, tr("Pooled")),
        (622, 40, tr("Dense")),
        (690, 156, tr("Output")),
    ]
    tiles = []
    for i, (left, width, name) in enumerate(columns[: last + 1]):
        d.text((left + width / 2, 14), name, 15, Role.ACCENT if i == stage else Role.MUTED, bold=True)
        d.text((left + width / 2, 34), "×".join(map(str, found[i].shape[i == 0 :])), 13, Role.MUTED)
        if i < 5:
            tiles.append(_tiles(d, left, width, found[i], name, f"maps {i}"))
        if i:
            gap = (columns[i - 1][0] + columns[i - 1][1] + 2, TOP + HEIGHT / 2), (left - 2, TOP + HEIGHT / 2)
            ends = ((98, gap[0][1]), (116, gap[0][1])) if i == 1 else gap
            d.flow(*ends) if i == stage else d.arrows(*ends)
    if last >= 1:
        d.text((148, 14), tr("Filters"), 15, Role.MUTED, bold=True)
        _tiles(d, 116, 66, filters, tr("Filters"), "filter")
    if last >= 5:
        hidden = np.append(found[5], [np.nan] * (len(found[5]) % 2)).reshape(-1, 2)
        height = min(HEIGHT, 16 * len(hidden))
        d.spot("dense", d.image(Box(627, TOP + (HEIGHT - height) / 2, 30, height), hidden, tr("Dense")))
    if last == 6:
        p, verdict = found[6], Role.ACCENT if truth in (None, found[6].argmax()) else Role.WARNING
        colours = np.where(np.arange(10) == p.argmax(), verdict, Role.NONE)
        values = [percent(v) if v > 0.005 else "" for v in p]
        d.ranking(Box(716, TOP, 76, HEIGHT), list("0123456789"), p, values, colours)
        d.spot("output", Box(694, TOP, 152, HEIGHT, 10))
    if stage in (1, 2, 3, 4):
        _reach(d, tiles[stage - 1], tiles[stage], followed(step, found[stage]), STAGES[stage] is Phase.POOL)
    return d


def _reach(d: Diagram, before: list[Box], after: list[Box], cell: tuple[int, int, int], pooling: bool) -> None:
    """A cell, and what it was made from."""
    channel, r, c = cell
    size, target = before[0].rows, after[channel].cells(r, c)
    top, left = max(r - 1, 0), max(c - 1, 0)
    window = (2 * r, 2 * c, 2, 2) if pooling else (top, left, min(r + 2, size) - top, min(c + 2, size) - left)
    sources = [box.cells(*window) for box in ([before[channel]] if pooling else before)]
    d.lines([box.at(1) for box in sources], target.at(0), Role.WARNING, 1.5, key="reach", motion="grow", opacity=0.7)
    for box in (*sources, target):
        d.outline(box, Role.WARNING, width=2.4)


def confusion(truth: Ints, answers: Ints) -> Diagram:
    d, counts = Diagram(400, 250), np.bincount(10 * truth + answers, minlength=100).reshape(10, 10)
    words = [[str(n) if n else "" for n in row] for row in counts.tolist()]
    colours = np.where(np.eye(10, dtype=bool), Role.ACCENT, Role.WARNING)
    box = d.cells(Box(78, 20, 314, 224), words, colours, strength=np.minimum(counts, 3) / 2.5)
    d.texts([box.cells(0, i).at(0.5, 0, dy=-11) for i in range(10)], list("0123456789"), 14, Role.MUTED, bold=True)
    d.texts([box.cells(i, 0).at(0, dx=-11) for i in range(10)], list("0123456789"), 14, Role.MUTED, bold=True)
    d.texts([(30, 132), (32, 9)], [tr("true"), tr("read as")], 14, Role.MUTED)
    return d
