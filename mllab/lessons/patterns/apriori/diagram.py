"""The lattice, the rules and the baskets. Of long lists, the part around the item in hand is drawn."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Bools
from mllab.lessons.patterns.apriori.algorithm import Itemset, Phase, Rule, State, subsets
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Key
from mllab.scene.marks import Matrix, Role
from mllab.text import Words, number, percent, tr

WIDTH, HEIGHT, ROWS, LEVELS = 850, 420, 10, 3
ITEMS, BASKETS = 6, 20
FREQUENT, RARE = 2, 1  # colours


def spelt(items: Itemset, names: Sequence[str]) -> str:
    return ", ".join(names[item][:30] for item in items)


def lattice(state: State, names: Sequence[str], least: int, focus: Itemset) -> Diagram:
    legend = [Key(tr("frequent"), FREQUENT, "square"), Key(tr("rare"), RARE, "square")]
    d = Diagram(WIDTH, HEIGHT, tr("Itemsets and their counts"), [*legend, Key(tr("pruned"), Role.MUTED, "square")])
    sizes = range(max(len(state.levels) - LEVELS, 0) + 1, len(state.levels) + 1)
    columns, boxes = [(6, 180), (250, 245), (560, 284)], dict[Itemset, Box]()
    for k, (left, width) in zip(sizes, columns if sizes[0] == 1 else [(6, 250), (300, 250), (594, 250)], strict=False):
        level, newest = state.levels[k - 1], k == len(state.levels)
        counts, kept = dict(zip(level.kept, level.counts, strict=False)), set(level.kept)
        if k == len(focus):
            first = level.joined.index(focus) // ROWS * ROWS
            shown = level.joined[first : first + ROWS]
        else:
            wanted = set(subsets(focus)) if focus else set()
            shown = sorted(sorted(level.joined, key=lambda items: (items not in wanted, -counts.get(items, 0)))[:ROWS])
        pitch = min(54, (HEIGHT - 36) / len(shown))
        title = tr("Size {k}", k=k) if len(shown) == len(level.joined) else tr("Size {k}: {some} of {all}", k=k)
        d.name(Box(left, 32, width, 0), title.with_values(some=len(shown), all=len(level.joined)))
        for i, items in enumerate(shown):
            box = boxes[items] = Box(left, 34 + pitch * i, width, 0.86 * pitch)
            count, pruned = counts.get(items), items not in kept and not (newest and state.phase is Phase.JOIN)
            colour = Role.MUTED if pruned else Role.PAPER if count is None else (RARE, FREQUENT)[count >= least]
            cells = [[spelt(items, names), "×" if pruned else "" if count is None else number(count)]]
            edges = [left, left + width - max(42, 13 * len(cells[0][1])), left + width]
            d.add(Matrix(key="", cells=cells, edges=edges, top=-box.top, height=box.height, colour=colour, size=20))
            d.explain(box, cells[0][0], _verdict(count, pruned, least))
    links = [(boxes[part].at(1), box.at(0)) for items, box in boxes.items() for part in subsets(items) if part in boxes]
    d.lines([start for start, _ in links], [end for _, end in links], Role.FAINT, 1.2)
    if focus:
        frequent = {items for items, _ in state.frequent}
        for part in (part for part in subsets(focus)[: 2 if state.phase is Phase.JOIN else None] if part in boxes):
            d.arrows(boxes[part].at(1), boxes[focus].at(0), Role.ACCENT if part in frequent else Role.WARNING, 3)
        d.outline(d.spot("focus", boxes[focus]), key="here")
    return d


def _verdict(count: int | None, pruned: bool, least: int) -> Words:
    if count is None:
        return tr("Never counted: one of its subsets is rare.") if pruned else tr("Not counted yet.")
    return tr("Count {count}, where {least} is needed.", count=count, least=least)


def rules(shown: Sequence[Rule], names: Sequence[str], total: int, title: Words, focus: int) -> Diagram:
    d = Diagram(WIDTH, HEIGHT, title)
    head: list[Words] = [tr("Rule"), tr("Support"), tr("Confidence"), tr("Lift ratio")]
    cells = [
        [
            f"{spelt(r.left, names)} → {spelt(r.right, names)}",
            percent(r.counts[0] / total),
            percent(r.confidence),
            number(r.lift),
        ]
        for r in shown
    ]
    colours = np.full((len(shown) + 1, 4), Role.PAPER.value)
    for row, rule in zip(colours[1:], shown, strict=True):
        row[2:] = FREQUENT if rule.strong else RARE, Role.WARNING if rule.lift < 1 - 1e-9 else Role.PAPER
    height, edges = HEIGHT / (ROWS + 1), [6, 474, 594, 734, 844]
    d.add(Matrix(key="", cells=[head, *cells], edges=edges, height=height, colour=colours, header=True, size=21))
    box = d.spot("rules", Box(6, height, 838, height * len(shown), len(shown)))
    for i, rule in enumerate(shown):
        both, left, right = rule.counts
        counts = tr(
            "Baskets with the left side: {left}. The right: {right}. Both: {both}.", left=left, right=right, both=both
        )
        d.explain(box.row(i), cells[i][0], counts)
    if shown:
        d.outline(box.row(focus), key="here")
    return d


def baskets(held: Bools, names: Sequence[str], common: Sequence[int], focus: Itemset, given: Itemset = ()) -> Diagram:
    """Those that hold all of `focus` are tinted, and so are those with only the `given` items."""
    items = sorted(list(dict.fromkeys([*focus, *common[:ITEMS]]))[: max(ITEMS, len(focus))])
    part, d = held[:BASKETS], Diagram(WIDTH, 34 + 30 * max(len(items), ITEMS))
    whole, partly = (part[:, list(some)].all(axis=1) & bool(some) for some in (focus, given))
    wanted = np.isin(items, focus)[:, None] & part[:, items].T
    colours = np.where(wanted & whole, FREQUENT, np.where(wanted & partly, RARE, Role.PAPER))
    ticks = np.where(part[:, items].T, "●", "").tolist()
    box = Box(170, 30, min(58 * len(part), WIDTH - 176), 30 * len(items))
    box = d.spot("baskets", d.cells(box, ticks, colours, strength=1.8))
    d.cells(Box(box.left, 0, box.width, 30), [[str(b + 1) for b in range(len(part))]], header=True)
    marked = np.where(np.isin(items, focus), Role.ACCENT, Role.PAPER)[:, None]
    d.cells(Box(6, 30, 164, box.height), [[names[item]] for item in items], marked, size=18)
    for b, basket in enumerate(part):
        d.explain(
            box.cells(0, b, len(items)), tr("Basket {n}", n=b + 1), spelt(tuple(np.flatnonzero(basket)[:8]), names)
        )
    if len(part) < len(held) or len(items) < len(names):
        d.title = tr(
            "{some} of {n} baskets, {few} of {d} items", some=len(part), n=len(held), few=len(items), d=len(names)
        )
    return d
