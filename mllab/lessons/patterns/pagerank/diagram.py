"""The graph, with its nodes on a circle, and its matrix."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Wiring
from mllab.scene.marks import Ellipses, Paths, Role
from mllab.text import fixed, number, tr

SIDE, RING = 540, 192


def graph(names: Sequence[str], M: Floats, ranks: Floats, flowing: Floats, fresh: Ints, lit: Floats) -> Diagram:
    """M[i, j] is the share of j's rank that goes to i. `fresh` nodes have their new rank; `lit` links are in use."""
    d, n = Diagram(SIDE, SIDE), len(names)
    angles = 2 * np.pi * np.arange(n) / n
    outward = np.column_stack([np.sin(angles), -np.cos(angles)])
    xy, largest = SIDE / 2 + RING * outward, min(66, 1.15 * RING * np.sin(np.pi / max(n, 2)))
    radii = largest * np.clip(np.sqrt(ranks / max(0.5, ranks.max())), 0.3, 1)
    to, source = np.nonzero(M)
    ends = np.array([_arrow(xy, radii, outward, j, i, M[j, i] > 0) for i, j in np.argwhere(M).tolist()]).reshape(
        -1, 2, 2
    )
    amounts, used = M[to, source] * flowing[source], lit[to, source] > 0
    widths = 1.4 + np.minimum(16 * amounts, 5)
    d.arrows(ends[:, 0], ends[:, 1], Role.MUTED, widths, key="links", opacity=0.4 if used.any() else 0.8)
    d.flow(ends[used, 0], ends[used, 1], Role.ACCENT, widths[used] + 0.6)
    for i in np.flatnonzero(M.diagonal()).tolist():
        aside, turn = outward[i, ::-1] * (1, -1), np.linspace(-2.1, 1.7, 24)[:, None]
        loop = xy[i] + aside * (radii[i] + 10) + 17 * (np.cos(turn) * aside - np.sin(turn) * outward[i])
        d.add(Paths(key="", lines=[loop * (1, -1)], colour=Role.ACCENT if lit[i, i] else Role.MUTED, width=2.4))
    colours = np.where(np.isin(np.arange(n), fresh), 0, Role.MUTED)
    d.add(Ellipses(key="discs", centres=xy * (1, -1), axes=radii[:, None, None] * np.eye(2), colour=colours, fill=2))
    d.texts(xy, [name[:12] for name in names], 21 if n < 9 else 16, key="nodes", bold=True)
    beside = xy + outward * (radii[:, None] + (30 if n < 9 else 42, 15))
    d.texts(beside, [number(rank) for rank in ranks], 18 if n < 9 else 15, key="ranks", motion="cut")
    if (used := used & (to != source)).sum() <= 5:
        d.texts(
            0.6 * ends[used, 0] + 0.4 * ends[used, 1], [number(a) for a in amounts[used]], 16, Role.ACCENT, bold=True
        )
    boxes = [Box(x, y, 0, 0).grown(max(r, 24)) for (x, y), r in zip(xy, radii, strict=True)]
    for i, box in enumerate(boxes):
        d.explain(box, names[i], tr("Rank {rank}", rank=number(ranks[i], 6)))
    d.editing = Wiring("edges", tuple((name, box.bounds) for name, box in zip(names, boxes, strict=True)))
    return d


def _arrow(xy: Floats, radii: Floats, outward: Floats, j: int, i: int, two_way: bool) -> tuple[Floats, Floats]:
    """From node j to node i. A link to itself is the head of its loop, and a pair of links keep apart."""
    if i == j:
        aside = outward[i, ::-1] * (1, -1)
        head = xy[i] + aside * radii[i] - 14 * outward[i]
        return head + 16 * aside - 3 * outward[i], head - 2 * aside
    along = (xy[i] - xy[j]) / np.linalg.norm(xy[i] - xy[j])
    shift = 7 * two_way * along[::-1] * (1, -1)
    return xy[j] + along * (radii[j] + 3) + shift, xy[i] - along * (radii[i] + 3) + shift


def matrix(names: Sequence[str], M: Floats, row: int, column: int) -> Diagram:
    n = len(names)
    d, heads = (
        Diagram(52 * (n + 1) + 8, 52 * (n + 1) + 8),
        [name if len(name) <= 4 else name[:3] + "…" for name in names],
    )
    words = [[fixed(share) if share else "" for share in shares] for shares in M.tolist()]
    box = d.spot("M", d.cells(Box(56, 56, 52 * n, 52 * n), words, 0, strength=1.8 * M, size=18, text_share=0.4))
    d.cells(Box(56, 4, box.width, 52), [heads], header=True, size=18, text_share=0.4)
    d.cells(Box(4, 56, 52, box.height), [[head] for head in heads], size=18, text_share=0.4)
    for i, j in np.argwhere(M).tolist():
        d.explain(box.cells(i, j), f"{names[j]} → {names[i]}", number(M[i, j], 6))
    if max(row, column) >= 0:
        d.outline(box.row(row) if row >= 0 else box.cells(0, column, n), key="here")
    return d
