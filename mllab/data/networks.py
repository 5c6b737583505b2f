"""A Bayesian network of true-or-false variables as typed text, such as `Wet | Sprinkler, Rain: 0.99, 0.9, 0.9, 0`."""

import re
import unicodedata
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from mllab.data.dataset import exact
from mllab.text import InputError, Words, quoted, tr

MOST_NODES, MOST_PARENTS = 10, 3


class Node(NamedTuple):
    name: str
    parents: tuple[str, ...]
    chances: tuple[float, ...]  # of being true, for the parents' values TT, TF, FT, FF

    def given(self, row: int) -> list[bool]:
        """The parents' values in a row of the table."""
        return [not row >> bit & 1 for bit in reversed(range(len(self.parents)))]


def read_network(text: str) -> list[Node]:
    lines = (line.strip() for line in re.split(r"[\r\n;]", unicodedata.normalize("NFKC", text)))
    nodes = [_node(line) for line in lines if line and not line.startswith("#")]
    if not 1 <= len(nodes) <= MOST_NODES:
        raise InputError(tr("A network has from 1 to {most} variables, not {n}.", most=MOST_NODES, n=len(nodes)))
    names = {node.name.casefold(): node.name for node in nodes}
    for node in nodes:
        if sum(other.name.casefold() == node.name.casefold() for other in nodes) > 1:
            raise InputError(tr("{name} has two lines.", name=quoted(node.name)))
        if unknown := [parent for parent in node.parents if parent.casefold() not in names]:
            message = tr("{parent}, a parent of {name}, has no line of its own.")
            raise InputError(message.with_values(parent=quoted(unknown[0]), name=quoted(node.name)))
    return checked([node._replace(parents=tuple(names[p.casefold()] for p in node.parents)) for node in nodes])


def _node(line: str) -> Node:
    if not (found := re.fullmatch(r"([^|:,=]+)(?:\|([^|:=]*))?:(.*)", line)):
        raise InputError(tr("Cannot read “{line}”. Write a line such as B | A: 0.9, 0.2.", line=line[:40]))
    name, parents = found[1].strip(), tuple(p.strip() for p in re.split("[,、]", found[2] or "") if p.strip())
    if len(parents) > MOST_PARENTS or len({p.casefold() for p in parents}) < len(parents):
        raise InputError(_too_many_parents(name))
    words = re.findall(r"[^\s,、]+", found[3])
    if wrong := [w for w in words if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-?\d+)?", w, re.I) or float(w) > 1]:
        raise InputError(
            tr("“{word}”, in the table of {name}, is no chance from 0 to 1.", word=wrong[0], name=quoted(name))
        )
    if len(words) != 2 ** len(parents):
        message = tr("{name} has {n} chances, and needs {rows}: one of being true for each way its parents can be.")
        raise InputError(message.with_values(name=quoted(name), n=len(words), rows=2 ** len(parents)))
    return Node(name, parents, tuple(map(float, words)))


def _too_many_parents(name: str) -> Words:
    return tr("{name} may have up to {most} parents, all different.", name=quoted(name), most=MOST_PARENTS)


def checked(nodes: list[Node]) -> list[Node]:
    try:
        TopologicalSorter({node.name: node.parents for node in nodes}).prepare()
    except CycleError as cycle:
        raise InputError(
            tr("A Bayesian network can have no cycle: {cycle}.", cycle=" → ".join(cycle.args[1]))
        ) from None
    return nodes


def written(nodes: Sequence[Node]) -> str:
    return "\n".join(
        f"{name}{' | ' * bool(parents)}{', '.join(parents)}: {', '.join(map(exact, chances))}"
        for name, parents, chances in nodes
    )


def with_link(nodes: Sequence[Node], parent: str, child: str) -> list[Node]:
    """Added, or removed if it is there. A new parent makes no difference at first; an old one is averaged out."""
    found = {node.name: node for node in nodes}
    _, parents, chances = found.get(child, Node(child, (), (0.5,)))
    if parent in parents:
        table = np.reshape(chances, (2,) * len(parents)).mean(axis=parents.index(parent)).round(10)
        parents = tuple(other for other in parents if other != parent)
    else:
        table, parents = np.repeat(chances, 2), (*parents, parent)
    found[child] = Node(child, parents, tuple(np.ravel(table).tolist()))
    return read_network(written(list(found.values())))
