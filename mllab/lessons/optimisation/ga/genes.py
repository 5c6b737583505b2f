"""The genes that each step shows: a couple and its children, a mutation, or the fittest."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessons.optimisation.ga.algorithm import Phase, State
from mllab.scene.marks import Matrix, Role
from mllab.text import Words, number, tr

MOTHER, FATHER, CHILD = 0, 2, 3  # colours


def shown_child(step: Step[State]) -> int:
    """The one that was clicked, or else the first whose genes really mix or mutate."""
    state, usual = step.state, 0
    if state.phase is Phase.MUTATE:
        usual = int(state.jumps.any(axis=1).argmax())
    elif state.phase is Phase.CROSSOVER:
        parents = state.genes[state.parents]
        usual = 2 * int(((state.mixes != 1).any(axis=1) & (parents[0::2] != parents[1::2]).any(axis=1)).argmax())
    return step.picked("young", usual, len(state.crossed))


def gene_grid(step: Step[State], digits: int) -> Matrix:
    state, child = step.state, shown_child(step)
    if state.phase is Phase.CROSSOVER:
        couple, mix = slice(child // 2 * 2, child // 2 * 2 + 2), state.mixes[child // 2]
        genes = np.vstack([state.genes[state.parents[couple]], state.crossed[couple]])
        own = np.array([np.ones_like(mix), np.zeros_like(mix), mix, 1 - mix])[: len(genes)]
        names = [tr("parent"), tr("parent"), tr("child"), tr("child")][: len(genes)]
        return _grid(names, genes, np.where(own == 1, MOTHER, np.where(own == 0, FATHER, CHILD)), digits)
    if state.phase is Phase.MUTATE:
        changes = state.jumps != 0
        shown = list(dict.fromkeys([child, *np.argsort(~changes.any(axis=1), kind="stable")]))[:2]
        genes = np.vstack([(state.crossed[i], state.mutated[i]) for i in shown])
        tints = np.where(changes[shown].repeat(2, axis=0), Role.WARNING, Role.PAPER)
        return _grid([tr("before"), tr("after")] * len(shown), genes, tints, digits)
    best = np.argsort(state.values, kind="stable")[:4]
    return _grid([f"#{i + 1}" for i in best], state.genes[best], np.full(state.genes[best].shape, Role.PAPER), digits)


def _grid(names: Sequence[Words], genes: Floats, tints: Ints, digits: int) -> Matrix:
    width = genes.shape[1]
    header = [axis if i == 0 else "" for axis in "xy" for i in range(width // 2)]
    cells = [[name, *(number(g, digits) for g in row)] for name, row in zip(names, genes, strict=True)]
    colours = np.pad(tints, ((1, 0), (1, 0)), constant_values=Role.PAPER)
    edges = [0.0, *np.linspace(0.2, 1, width + 1).tolist()]
    return Matrix(key="genes", cells=[["", *header], *cells], edges=edges, colour=colours, header=True)
