"""What the genetic algorithm's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.optimisation.ga.about import Code
from mllab.lessons.optimisation.ga.algorithm import BitGenes, Phase, RealGenes, Rules, State, tournament_chances, wheel
from mllab.lessons.optimisation.ga.genes import shown_child
from mllab.lessons.optimisation.landscape import Landscape
from mllab.lessons.optimisation.working import AXES, Narrator, held, improvement, spread
from mllab.scene.formula import Work, others, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, percent, tr, trn, vector

PHASES: Phases = {
    Phase.START: (tr("The first generation"), Code.SCATTER),
    Phase.SELECT: (tr("Selection"), Code.SELECT),
    Phase.CROSSOVER: (tr("Crossover"), Code.CROSS),
    Phase.MUTATE: (tr("Mutation"), Code.MUTATE),
    Phase.REPLACE: (tr("Replacement"), Code.REPLACE),
    Phase.DONE: (tr("The result"), Code.RETURN),
}
DECODE = r"x=x_{\min}+\frac{\text{bits}_2}{2^b-1}(x_{\max}-x_{\min})"


class Story(Narrator):
    def __init__(self, land: Landscape, digits: int, rules: Rules, coding: BitGenes | RealGenes) -> None:
        super().__init__(land, digits)
        self.rules, self.coding = rules, coding

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.START:
                return self._start(step)
            case Phase.SELECT:
                return self._select(step)
            case Phase.CROSSOVER:
                return self._cross(state, shown_child(step))
            case Phase.MUTATE:
                return self._mutate(state, shown_child(step))
            case Phase.REPLACE:
                return self._replace(step)
            case Phase.DONE:
                return self.verdict(state.tally, tr("All the generations have been bred."))
            case _:
                assert_never(state.phase)

    def _fittest(self, state: State) -> Table:
        best = np.argsort(state.values, kind="stable")[:4]
        places = self.coding.decode(state.genes[best])
        rows = [
            Row([i + 1, vector(x, self.digits), state.values[i]], chosen=i == best[0])
            for i, x in zip(best, places, strict=True)
        ]
        return Table(tr("The fittest"), ["#", tr("Position"), "f"], rows)

    def _decoded(self, coding: BitGenes, genes: Floats, a: int, tie: Tie) -> Work:
        whole = int("".join(str(int(bit)) for bit in genes.reshape(2, -1)[a]), 2)
        place = coding.low[a] + term(whole, tie=tie) / (2**coding.bits - 1) * (coding.high[a] - coding.low[a])
        return Work(AXES[a], place, coding.decode(genes)[0, a], tie=tie, digits=self.digits)

    def _one_living(self, step: Step[State], decoded: bool = False) -> list[Work | str]:
        state = step.state
        i = step.picked("living", int(state.values.argmin()), len(state.values))
        tie, genes = Tie("living", i, pick=True), state.genes[[i]]
        work = self.evaluated(self.coding.decode(genes)[0], state.values[i], tie)
        return (
            [self._decoded(self.coding, genes, 0, tie), *work]
            if decoded and isinstance(self.coding, BitGenes)
            else work
        )

    def _start(self, step: Step[State]) -> Telling:
        state = step.state
        caption = tr(
            "{count} individuals are scattered at random, and each is evaluated. Lower is fitter: the best has "
            "{value}.",
            count=len(state.genes),
            value=state.tally.value,
        )
        symbols = [DECODE if isinstance(self.coding, BitGenes) else r"x\sim U(x_{\min},x_{\max})", *self.land.symbols]
        work = self._one_living(step, decoded=True)
        return Telling(tr("The first generation"), join(self.objective(), caption), symbols, work, self._fittest(state))

    def _select(self, step: Step[State]) -> Telling:
        state, size = step.state, self.rules.tournament
        values, n, parents = state.values, len(state.values), np.unique(state.parents)
        k = step.picked("parents", int(values[parents].argmin()), len(parents))
        i, tie, times = parents[k], Tie("parents", k, pick=True), np.bincount(state.parents, minlength=n)
        if size:
            chances, fitter, equal = (
                tournament_chances(values, size),
                (values < values[i]).sum(),
                (values == values[i]).sum(),
            )
            how = join(
                tr("Each parent is the fittest of {size} drawn at random.", size=size),
                tr(
                    "The ringed one has b = {b} ahead of it, and m = {m} at its value, itself included.",
                    b=fitter,
                    m=equal,
                ),
            )
            symbols = r"P=\frac{1}{m}\left(\left(1-\frac{b}{n}\right)^k-\left(1-\frac{b+m}{n}\right)^k\right)"
            chance = (1 - term(fitter) / n) ** size - (1 - term(fitter + equal) / n) ** size
            chance = chance / equal if equal > 1 else chance
        else:
            chances, defined = wheel(values), values[values < np.inf]
            how = tr("Each spin of the wheel picks a parent, with a chance in proportion to its fitness.")
            symbols, chance = r"P_i=\frac{f_{\max}-f_i}{\sum_j(f_{\max}-f_j)}", 1 / term(len(defined) or n)
            if len(defined) and np.ptp(defined):
                chance = (defined.max() - term(values[i], tie=tie)) / others(defined.max() - defined)
            else:
                how = tr("All are equally fit, so the wheel gives each the same chance.")
        outcome = tr("Larger dots were picked more often; {count} were never picked.", count=int((times == 0).sum()))
        order = np.argsort(values, kind="stable")
        shown = order[np.isin(order, [*order[:3], order[n // 2], order[-1], i])]
        rows = [Row([j + 1, values[j], chances[j], times[j]], chosen=j == i) for j in shown]
        table = Table(tr("From best to worst"), ["#", "f", tr("Chance"), tr("Picked")], rows)
        work = [Work(f"P_{{{i + 1}}}", chance, chances[i], tie=tie)]
        return Telling(tr("Generation {t} · selection", t=state.round[0]), join(how, outcome), [symbols], work, table)

    def _cross(self, state: State, child: int) -> Telling:
        mix, tie, coding = state.mixes[child // 2], Tie("young", child, pick=True), self.coding
        counts = tr(
            "{mixed} of the {couples} couples mix their genes; any others are copied.",
            mixed=int((state.mixes != 1).any(axis=1).sum()),
            couples=len(state.mixes),
        )
        if isinstance(coding, BitGenes):
            how = tr("The couple in bold swaps the bits after place {cut}.", cut=int(mix.sum()))
            symbols = [r"c=a_1\ldots a_k\ b_{k+1}\ldots b_L", DECODE]
            work = [self._decoded(coding, state.crossed[[child]], axis, tie) for axis in (0, 1)]
        else:
            how = tr("A child's gene lies between its parents' genes, or a little beyond.")
            symbols, work = [r"c=b+u\,(a-b),\quad u\sim U(\text{−0.5},1.5)"], []
            lines = Tie("family", 0), Tie("family", -1)  # from the mother, and from the father
            for axis, name in enumerate(AXES):
                a, b = (term(state.genes[state.parents[j], axis], tie=lines[j % 2]) for j in (child, child ^ 1))
                blend = b + term(mix[axis], under="u") * (a - b)
                work.append(Work(f"c_{name}", blend, state.crossed[child, axis], tie=tie, digits=self.digits))
        how = how if (mix != 1).any() else tr("The couple in bold is copied.")
        return Telling(tr("Generation {t} · crossover", t=state.round[0]), join(counts, how), symbols, work)

    def _mutate(self, state: State, child: int) -> Telling:
        rate, count, coding = self.rules.mutation, state.jumps.size, self.coding
        caption = join(
            tr("Each gene mutates with chance {rate}.", rate=percent(rate)),
            trn("{n} of the {total} does.", "{n} of the {total} do.", int(np.count_nonzero(state.jumps)), total=count),
            tr("On average, {expected} would.", expected=rate * count),
            tr("Mutation brings in genes that no parent has.") if state.jumps.any() else None,
        )
        tie, gene = Tie("young", child, pick=True), int((state.jumps[child] != 0).argmax())
        old, jump, new = (genes[child, gene] for genes in (state.crossed, state.jumps, state.mutated))
        if isinstance(coding, BitGenes):
            symbols = [r"g\leftarrow 1-g", DECODE]
            work = [Work(f"g_{{{gene + 1}}}", 1 - term(old), new)] if jump else []
            work.append(self._decoded(coding, state.mutated[[child]], gene // coding.bits, tie))
        else:
            symbols, low, high = [r"g\leftarrow g+N(0,\sigma^2)"], coding.low[gene], coding.high[gene]
            moved = held(old + term(jump, tie=Tie("jumps", child)), low, high)
            work = [
                Work(r"\sigma", term(coding.step) * (high - low), coding.sigma[gene]),
                Work(f"g_{AXES[gene]}", moved, new, tie=tie, digits=self.digits),
            ]
        return Telling(tr("Generation {t} · mutation", t=state.round[0]), caption, symbols, work)

    def _replace(self, step: Step[State]) -> Telling:
        state, elite = step.state, self.rules.elite
        kept = trn(
            "The best {n} lives on, so nothing good is lost.", "The best {n} live on, so nothing good is lost.", elite
        )
        caption = join(
            tr("The children replace their parents."),
            kept if elite else None,
            improvement(step.before.tally.value, state.tally.value),
            tr("The population's spread is {spread}.", spread=spread(self.coding.decode(state.genes))),
        )
        work, defined = self._one_living(step), np.sort(state.values[state.values < np.inf])
        if len(defined):
            work.append(Work(r"\bar f", total(defined, 2) / len(defined), state.tally.mean))
        symbols = [*self.land.symbols, r"\bar f=\Sigma_i\,f(x_i)\,/\,n"]
        return Telling(
            tr("Generation {t} · replacement", t=state.round[0]), caption, symbols, work, self._fittest(state)
        )
