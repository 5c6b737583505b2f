"""The network, with each variable's belief and table, and the terms of the sum."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mllab.data.networks import Node
from mllab.lessons.probability.bayes_net.algorithm import Phase, State, Variable
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Wiring
from mllab.scene.marks import Role
from mllab.text import number, tr

CARD, GAP, NAME, BAR, ROW = 200, 110, 40, 32, 28  # a card's width, the room between two, and its parts' heights
TERMS = 8
TRUE, FALSE, OBSERVED = 0, 1, 2  # colours


def typed(evidence: Mapping[int, bool], nodes: Sequence[Node]) -> str:
    return ", ".join(f"{nodes[i].name}={'FT'[value]}" for i, value in evidence.items())


def _cards(network: Sequence[Variable]) -> tuple[list[Box], float]:
    """Each stands to the right of its parents. Also the y of a lane, kept free for arrows that skip a column."""
    depths = [0] * len(network)
    for _ in network:
        depths = [max((depths[parent] + 1 for parent in v.parents), default=0) for v in network]
    heights = [NAME + BAR + ROW * (len(v.table) + 1) + 24 for v in network]
    passed = {c for v, end in zip(network, depths, strict=True) for p in v.parents for c in range(depths[p] + 1, end)}
    boxes = {}
    for c in set(depths):
        column = [i for i, depth in enumerate(depths) if depth == c]
        above = column[: (len(column) + 1) // 2] if c in passed else []
        top = -sum(heights[i] for i in above) - 12 if above else -sum(heights[i] for i in column) / 2
        for i in column:
            boxes[i] = Box(10 + c * (CARD + GAP), top + 12, CARD, heights[i] - 24)
            top += heights[i] + 24 * (above[-1:] == [i])
    lane = 12 - min(box.top for box in boxes.values())
    return [replace(boxes[i], top=boxes[i].top + lane) for i in range(len(network))], lane


def network(
    state: State, nodes: Sequence[Node], variables: Sequence[Variable], query: int, given: Mapping[int, bool]
) -> Diagram:
    """`given` is all the evidence, of which the state may have only the first part."""
    cards, lane = _cards(variables)
    width, height = np.max([card.at(1, 1, 10, 12) for card in cards], axis=0).tolist()
    d = Diagram(width, height, tr("Click a name to observe it. Drag from one to add or remove an arrow"))
    beliefs = state.now.beliefs if state.phase is Phase.NORMALISE else state.before
    world = state.now.worlds[state.term] if state.phase in (Phase.START, Phase.TERM) else None
    for node, variable, card in zip(nodes, variables, cards, strict=True):
        for k, parent in enumerate(variable.parents):
            start, end = cards[parent].at(1, dx=4), card.at(0, dx=-4, dy=26 * (k - (len(node.parents) - 1) / 2))
            y = lane + 7 * (parent % 3 - 1)
            via = [(start[0] + GAP - 20, y), (end[0] - GAP + 20, y)] if end[0] - start[0] > GAP else []
            d.route([start, *via, end], Role.INK, 2.6)
    for i, (node, variable, card) in enumerate(zip(nodes, variables, cards, strict=True)):
        name, bar = Box(card.left, card.top, CARD, NAME), Box(card.left, card.top + NAME, CARD, BAR)
        seen = state.evidence.get(i)
        belief = beliefs[i] if seen is None else float(seen)
        title = node.name + (" ?" * (i == query) if seen is None else f" = {'FT'[seen]}")
        d.cells(name, [[title]], Role.FAINT if seen is None else OBSERVED, strength=1.6, size=23)
        d.tint(Box(bar.left, bar.top, CARD * belief, BAR), TRUE, 3, 0)
        was = f"{number(state.before[i])} → " * (
            state.phase is Phase.NORMALISE and seen is None and number(state.before[i]) != number(belief)
        )
        d.cells(bar, [[(was or "P = ") + number(belief)]], strength=0.0, size=21)
        room = 20 // (len(node.parents) + 1)
        head = [*(parent if len(parent) <= room else parent[: room - 1] + "." for parent in node.parents), "P(T)"]
        rows = [[*("FT"[v] for v in node.given(r)), number(p, 4)] for r, p in enumerate(node.chances)]
        table = d.cells(Box(card.left, bar.top + BAR, CARD, ROW * (len(rows) + 1)), [head, *rows], header=True, size=18)
        d.spot(f"table {i}", table.cells(1, len(head) - 1, len(rows)))
        d.spot(f"belief {i}", bar)
        d.outline(card, Role.ACCENT if i == query else Role.MUTED, width=3 if i == query else 1.2)
        if world is not None:
            d.tint(table.row(1 + variable.row(world)), TRUE if world[i] else FALSE, 1.6, 2.2)
        d.explain(card, node.name, tr("True with chance {p}, on the evidence so far.", p=number(belief, 6)))
        others = {j: value for j, value in given.items() if j != i}
        d.link(name, {"evidence": typed(others if given.get(i) is False else {**given, i: i not in given}, nodes)})
    d.editing = Wiring("network", tuple((node.name, card.bounds) for node, card in zip(nodes, cards, strict=True)))
    return d


def terms(state: State, nodes: Sequence[Node], query: int) -> Diagram:
    """A column for each world that fits the evidence."""
    now, first = state.now, state.term // TERMS * TERMS if state.phase is Phase.TERM else 0
    worlds, done = now.worlds[first : first + TERMS], -1 if state.phase is Phase.OBSERVE else state.term
    d = Diagram(850, 30 * len(nodes) + 48)
    box = Box(130, 4, 89 * len(worlds), 30 * len(nodes))
    colours = np.full((len(nodes), len(worlds)), Role.PAPER.value)
    colours[query] = np.where(worlds[:, query], TRUE, FALSE)
    colours[list(state.evidence)] = OBSERVED
    box = d.cells(box, np.where(worlds.T, "T", "F").tolist(), colours, size=18)
    d.cells(Box(4, 4, 126, box.height), [[node.name] for node in nodes], size=18)
    values = [number(now.terms[first + k]) if first + k <= done else "" for k in range(len(worlds))]
    d.cells(Box(4, box.height + 8, 126, 36), [[tr("Joint")]], header=True, size=18)
    row = d.spot(
        "joint", d.cells(Box(box.left, box.height + 8, box.width, 36), [values], colours[query][None], size=18)
    )
    for k in range(min(len(worlds), done + 1 - first)):
        d.explain(row.cells(0, k), number(now.terms[first + k], 6))
    if state.phase in (Phase.START, Phase.TERM):
        d.outline(Box(row.cells(0, state.term - first).left, 4, 89, box.height + 40), key="here")
    d.title = (
        tr("Worlds that fit: {n}", n=len(now.worlds))
        if len(now.worlds) <= TERMS
        else tr("Worlds {first} to {last} of {n}", first=first + 1, last=first + TERMS, n=len(now.worlds))
    )
    return d
