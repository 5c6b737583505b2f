"""What the genetic algorithm's lesson says at each step, and the genes that it shows."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.optimisation.ga.algorithm import BitGenes, Coding, Settings, State, wheel
from mllab.lessons.optimisation.search import improvement, spread
from mllab.scene.frame import Explanation, Row, Table
from mllab.scene.marks import Matrix, Role
from mllab.text import Words, join, number, percent, tex, tr, trn, vector

MOTHER, FATHER, CHILD = 0, 2, 3  # colours


def example_couple(state: State) -> int:
    """The first whose genes really mix."""
    parents = state.genes[state.parents]
    mixed = (state.mixes != 1).any(axis=1) & (parents[0::2] != parents[1::2]).any(axis=1)
    return int(mixed.argmax())


def _tournament_chances(values: Floats, size: int) -> Floats:
    """An individual wins when no better one is drawn; equals share their chance."""
    ranked, n = np.sort(values), len(values)
    better, no_worse = np.searchsorted(ranked, values, "left"), np.searchsorted(ranked, values, "right")
    return ((1 - better / n) ** size - (1 - no_worse / n) ** size) / (no_worse - better)


class Story:
    def __init__(self, settings: Settings, coding: Coding, digits: int) -> None:
        self.settings, self.coding, self.digits = settings, coding, digits
        self.bits = coding.bits if isinstance(coding, BitGenes) else 0

    def explain(self, state: State, before: State) -> Explanation:
        if state.phase == "replace":
            return self._replace(state, before)
        tell = {"start": self._start, "select": self._select, "crossover": self._cross, "mutate": self._mutate}
        return tell[state.phase](state)

    def _fittest(self, state: State) -> Table:
        best = np.argsort(state.values, kind="stable")[:4]
        places = self.coding.decode(state.genes[best])
        rows = [
            Row([i + 1, vector(x, self.digits), state.values[i]], chosen=i == best[0])
            for i, x in zip(best, places, strict=True)
        ]
        return Table(tr("The fittest"), ["#", tr("Position"), "f"], rows)

    def _start(self, state: State) -> Explanation:
        caption = tr(
            "{count} individuals are scattered at random, and each is evaluated. Lower is fitter: the best has "
            "{value}.",
            count=len(state.genes),
            value=state.tally.value,
        )
        symbols = (
            r"x=x_{\min}+\frac{\text{bits}_2}{2^b-1}(x_{\max}-x_{\min})" if self.bits else r"x\sim U(x_{\min},x_{\max})"
        )
        filled = rf"f{tex(state.tally.best, self.digits)}={tex(state.tally.value)}"
        return Explanation(tr("The first generation"), caption, 1, [symbols], [filled], self._fittest(state))

    def _select(self, state: State) -> Explanation:
        n, size, order = len(state.genes), self.settings.tournament, np.argsort(state.values, kind="stable")
        times = np.bincount(state.parents, minlength=n)
        if size:
            chances = _tournament_chances(state.values, size)
            how = tr("Each parent is the fittest of {size} drawn at random.", size=size)
            symbols = r"P(\text{best})=1-\left(1-\frac{m}{n}\right)^{k}"
            tied = int((state.values == state.values.min()).sum())
            filled = rf"1-\left(1-\frac{{{tied}}}{{{n}}}\right)^{{{size}}}={tex(tied * chances[order[0]])}"
        else:
            chances = wheel(state.values)
            how = tr("Each spin of the wheel picks a parent, with a chance in proportion to its fitness.")
            symbols, filled = (
                r"P_i=\frac{f_{\max}-f_i}{\sum_j(f_{\max}-f_j)}",
                rf"P_{{{order[0] + 1}}}={tex(chances[order[0]])}",
            )
        outcome = tr("Larger dots were picked more often; {count} were never picked.", count=int((times == 0).sum()))
        shown = dict.fromkeys([*order[:3], order[n // 2], order[-1]])
        rows = [Row([i + 1, state.values[i], percent(chances[i]), times[i]], chosen=i == order[0]) for i in shown]
        table = Table(tr("From best to worst"), ["#", "f", tr("Chance"), tr("Picked")], rows)
        return Explanation(
            tr("Generation {t} · selection", t=state.t), join(how, outcome), 3, [symbols], [filled], table
        )

    def _cross(self, state: State) -> Explanation:
        i = example_couple(state)
        mix, (a, b) = state.mixes[i], state.genes[state.parents[2 * i : 2 * i + 2]]
        counts = tr(
            "{mixed} of the {couples} couples mix their genes; any others are copied.",
            mixed=int((state.mixes != 1).any(axis=1).sum()),
            couples=len(state.mixes),
        )
        if self.bits:
            cut = int(mix.sum())
            how = tr("The couple in bold swaps the bits after place {cut}.", cut=cut)
            symbols, filled = r"c=a_1\ldots a_k\ b_{k+1}\ldots b_L", rf"k={cut},\ L={len(mix)}"
        else:
            how = tr("A child's gene lies between its parents' genes, or a little beyond.")
            symbols = r"c=b+u\,(a-b),\quad u\sim U(\text{−0.5},1.5)"
            filled = (
                rf"c_x={tex(b[0], self.digits)}+({tex(mix[0])})({tex(a[0] - b[0])})="
                rf"{tex(state.crossed[2 * i, 0], self.digits)}"
            )
        return Explanation(tr("Generation {t} · crossover", t=state.t), join(counts, how), 4, [symbols], [filled])

    def _mutate(self, state: State) -> Explanation:
        changed, rate = int(self._changes(state).sum()), self.settings.mutation
        caption = join(
            tr("Each gene mutates with chance {rate}.", rate=percent(rate)),
            trn("{n} of the {total} does.", "{n} of the {total} do.", changed, total=state.mutated.size),
            tr("Mutation brings in genes that no parent has."),
        )
        symbols = r"g\leftarrow 1-g" if self.bits else r"g\leftarrow g+N(0,\sigma^2)"
        filled = rf"E={tex(rate)}\times {state.mutated.size}={tex(rate * state.mutated.size)}"
        return Explanation(tr("Generation {t} · mutation", t=state.t), caption, 5, [symbols], [filled])

    def _changes(self, state: State) -> np.ndarray:
        return state.mutated != (state.crossed if self.bits else self.coding.decode(state.crossed))

    def _replace(self, state: State, before: State) -> Explanation:
        elite, births = self.settings.elite, len(state.mutated)
        caption = join(
            tr("The children replace their parents."),
            trn(
                "The best {n} lives on, so nothing good is lost.",
                "The best {n} live on, so nothing good is lost.",
                elite,
            )
            if elite
            else None,
            improvement(before.tally, state.tally),
            tr("The population's spread is {spread}.", spread=spread(self.coding.decode(state.genes))),
        )
        symbols = r"\bar f=\frac{1}{n}\sum_i f(x_i)"
        filled = rf"n={births}+{elite},\ \bar f={tex(state.tally.mean)}"
        return Explanation(
            tr("Generation {t} · replacement", t=state.t), caption, 6, [symbols], [filled], self._fittest(state)
        )

    def genes(self, state: State) -> Matrix:
        if state.phase == "crossover":
            i = example_couple(state)
            genes = np.vstack([state.genes[state.parents[2 * i : 2 * i + 2]], state.crossed[2 * i : 2 * i + 2]])
            own = np.array(
                [np.ones_like(state.mixes[i]), np.zeros_like(state.mixes[i]), state.mixes[i], 1 - state.mixes[i]]
            )
            tints = np.where(own == 1, MOTHER, np.where(own == 0, FATHER, CHILD))
            return self._matrix(
                [tr("parent"), tr("parent"), tr("child"), tr("child")][: len(genes)], genes, tints[: len(genes)]
            )
        if state.phase == "mutate":
            changes = self._changes(state)
            shown = np.argsort(~changes.any(axis=1), kind="stable")[:2]
            genes = np.vstack([(state.crossed[i], state.mutated[i]) for i in shown])
            tints = np.where(changes[shown].repeat(2, axis=0), Role.WARNING, Role.PAPER)
            return self._matrix([tr("before"), tr("after")] * len(shown), genes, tints)
        best = np.argsort(state.values, kind="stable")[:4]
        return self._matrix(
            [f"#{i + 1}" for i in best], state.genes[best], np.full(state.genes[best].shape, Role.PAPER)
        )

    def _matrix(self, names: Sequence[Words], genes: Floats, tints: Ints) -> Matrix:
        width = genes.shape[1]
        header = [axis if i == 0 else "" for axis in "xy" for i in range(width // 2)]
        cells = [[name, *(number(g, self.digits) for g in row)] for name, row in zip(names, genes, strict=True)]
        colours = np.pad(tints, ((1, 0), (1, 0)), constant_values=Role.PAPER)
        edges = [0.0, *np.linspace(0.2, 1, width + 1).tolist()]
        return Matrix(key="genes", cells=[["", *header], *cells], edges=edges, colour=colours, header=True)
