import re
import unicodedata
from collections.abc import Iterator
from math import log
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.chances import require_chances
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.probability.hmm import diagram
from mllab.lessons.probability.hmm.about import LONGEST, Code, Settings
from mllab.lessons.probability.hmm.algorithm import Model, Phase, State, solve, trellis
from mllab.scene.charts import Curve, chart
from mllab.scene.formula import Expression, Work, maximum, term, total
from mllab.scene.frame import HIGHEST, Row, Table
from mllab.scene.ties import Tie
from mllab.text import apart, few, number, tr

SMALLEST = 1e-280  # below this, a product of chances is about to be rounded to 0
PHASES: Phases = {
    Phase.START: (tr("The model"), Code.MODEL),
    Phase.FORWARD: (tr("Forward sums"), Code.FORWARD),
    Phase.TOTAL: (tr("Probability"), Code.TOTAL),
    Phase.VITERBI: (tr("Viterbi"), Code.VITERBI),
    Phase.BACKTRACK: (tr("Trace back"), Code.BACK),
    Phase.EXPECT: (tr("E step"), Code.EXPECT),
    Phase.MAXIMISE: (tr("M step"), Code.MAXIMISE),
}


class HiddenMarkov(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, restore = self.settings, example(*Settings.parameters())
        n, m = len(s.initial[0]), len(s.emissions[0])
        words = re.findall(r"[^\s,;、()\[\]]+", unicodedata.normalize("NFKC", s.observations))
        known = [str(k + 1) for k in range(m)]
        usable = {"observations": ", ".join([word for word in words if word in known][:LONGEST] or known[:1])}
        shapes = {Settings.initial: (1, n), Settings.transitions: (n, n), Settings.emissions: (n, m)}
        require_chances(job, shapes, {} if set(words) <= set(known) else usable)
        keep = Remedy(tr("Keep what can be used"), usable)
        if wrong := [word for word in words if word not in known]:
            message = tr("The observation “{word}” is no symbol. B has columns for 1 to {m}.", word=wrong[0][:20], m=m)
            raise Unsuitable(message, keep)
        if not 1 <= len(words) <= LONGEST:
            raise Unsuitable(tr("Give from 1 to {most} observations, such as 1, 2, 1.", most=LONGEST), keep)
        self.model = Model(np.array(s.initial[0]), np.array(s.transitions), np.array(s.emissions))
        self.symbols = np.array(words, int) - 1
        if (lost := trellis(self.model, self.symbols).cells.sum(axis=1) < SMALLEST).any():
            message = tr(
                "This model cannot give the sequence: at observation {t} its probability falls to 0, or below 1e−280.",
                t=int(lost.argmax()) + 1,
            )
            raise Unsuitable(message, restore)

    def run(self, rng: Rng) -> Iterator[State]:
        return solve(self.model, self.symbols, self.settings.iterations)

    def pace(self) -> Pace:
        length, rounds = len(self.symbols), self.settings.iterations
        cells, back = Keep(8, length, last=1), Keep(8, length, last=1, counted=True)
        learning: Pace = {Phase.EXPECT: Keep(2, rounds, last=1), Phase.MAXIMISE: Keep(2, rounds, 10)}
        return {Phase.FORWARD: cells, Phase.VITERBI: cells, Phase.BACKTRACK: back, **learning}

    def measure(self, state: State) -> Measures:
        if state.phase in (Phase.START, Phase.FORWARD):
            return {}
        found = {"iteration": state.updates, "probability": state.probability, "log_likelihood": log(state.probability)}
        return found | ({"path_probability": state.viterbi.cells[-1].max()} if state.phase is Phase.BACKTRACK else {})

    def sketch(self, step: Step[State]) -> Sketches:
        curve = step.curve("iteration", "log_likelihood")[: None if step.state.phase in diagram.LEARNING else 0]
        return {
            "trellis": diagram.trellis(step.state, self.symbols),
            "tables": diagram.tables(step.state),
            "likelihood": chart([Curve("", curve)], tr("Iteration"), self.settings.iterations, from_zero=False),
        }

    def tell(self, step: Step[State]) -> Telling:
        state, (length, n) = step.state, step.state.forward.cells.shape
        match state.phase:
            case Phase.START:
                caption = tr(
                    "We see {length} symbols, but not the states that gave them. There are {paths} paths through the "
                    "trellis, and it has only {cells} cells to fill.",
                    length=length,
                    paths=float(n) ** length,
                    cells=length * n,
                )
                return Telling(tr("The model"), caption, [r"P(O)=\Sigma_{S}\,P(S)\,P(O\mid S)"])
            case Phase.FORWARD | Phase.VITERBI:
                return self._cell(state)
            case Phase.TOTAL:
                caption = tr(
                    "Every path ends in some state, so the last column adds up to the sequence's probability, {p}.",
                    p=state.probability,
                )
                last = (term(a, tie=Tie(f"cell {length - 1} {j}")) for j, a in enumerate(state.forward.cells[-1]))
                work = Work("P(O)", total(last), state.probability, digits=6 if state.probability > 0.01 else 4)
                return Telling(tr("Probability"), caption, [r"P(O)=\Sigma_j\,\alpha_T(j)"], [work])
            case Phase.BACKTRACK:
                return self._back(state)
            case Phase.EXPECT:
                return self._expect(state)
            case Phase.MAXIMISE:
                return self._maximise(step)
            case _:
                assert_never(state.phase)

    def _cell(self, state: State) -> Telling:
        (t, j), k, best = state.cell, int(self.symbols[state.cell[0]]), state.phase is Phase.VITERBI
        grid, letter = (state.viterbi, r"\delta") if best else (state.forward, r"\alpha")
        before, arrived, table = grid.cells[t - 1], term(grid.arrived[t, j]), None
        ways = [
            term(value, tie=Tie(f"cell {t - 1} {i}")) * term(self.model.A[i, j], tie=Tie("A", (i, j)))
            for i, value in enumerate(before)
        ]
        if not t:
            caption = tr(
                "The chain starts in state {j} with chance {arrived}, and there gives symbol {k} with chance {b}."
            )
            symbols, work = rf"{letter}_1(j)=\pi_j\,b_j(o_1)", []
            arrived = term(arrived.value, tie=Tie("initial", j))
        elif best:
            caption = tr(
                "The best way into state {j} is from state {i}, at {arrived}, so the pointer goes there. Symbol {k} "
                "then has chance {b}."
            )
            source, symbols = int(state.pointers[t, j]), r"\delta_t(j)=\max_i[\delta_{t-1}(i)\,a_{ij}]\,b_j(o_t)"
            work = [Work(r"\max", ways[source], arrived.value)]
            rows = [
                Row([name, before[i], self.model.A[i, j], ways[i].evaluate()], chosen=i == source)
                for i, name in enumerate(diagram.states(len(before)))
            ]
            table = Table(tr("Ways in"), [tr("From"), "δ", "a", "δ × a"], rows, HIGHEST)
        else:
            caption = tr("All the ways into state {j} add up to {arrived}. There, symbol {k} has chance {b}.")
            symbols = r"\alpha_t(j)=[\Sigma_i\,\alpha_{t-1}(i)\,a_{ij}]\,b_j(o_t)"
            work = [Work(r"\Sigma", total(ways), arrived.value)]
        b = term(self.model.B[j, k], tie=Tie("B", (j, k)))
        work.append(Work(rf"{letter}_{{{t + 1}}}({j + 1})", arrived * b, grid.cells[t, j], tie=Tie(f"cell {t} {j}")))
        caption = caption.with_values(j=j + 1, i=state.pointers[t, j] + 1, k=k + 1, arrived=arrived.value, b=b.value)
        heading = tr("{phase} · time {t}, state {j}", phase=self.phases[state.phase][0], t=t + 1, j=j + 1)
        return Telling(heading, caption, [symbols], work, table)

    def _back(self, state: State) -> Telling:
        (t, j), delta = state.cell, state.viterbi.cells
        path = few([str(i + 1) for i in state.path[t:]], 11)
        if t == len(delta) - 1:
            caption = tr("The largest δ in the last column is {p}, so the best path ends in state {j}.")
            rows = [Row([s, delta[t, i]], chosen=i == j) for i, s in enumerate(diagram.states(delta.shape[1]))]
            last = [term(value, tie=Tie(f"cell {t} {i}")) for i, value in enumerate(delta[t])]
            work = [Work("P^*", maximum(*last), delta[t, j])] if len(last) < 4 else []
            table = Table(tr("Last column"), [tr("State"), "δ"], rows, HIGHEST)
            caption = caption.with_values(p=delta[t, j], j=j + 1)
            return Telling(tr("Trace back"), caption, [r"P^*=\max_j\,\delta_T(j)"], work, table)
        after = int(state.path[t + 1])
        caption = tr(
            "State {after} was best reached from state {j}. From time {t} on, the best path is {path}.",
            after=after + 1,
            j=j + 1,
            t=t + 1,
            path=path,
        )
        way = term(delta[t, j], tie=Tie(f"cell {t} {j}")) * term(self.model.A[j, after], tie=Tie("A", (j, after)))
        work = [Work(r"\delta\,a", way, state.viterbi.arrived[t + 1, after])]
        return Telling(tr("Trace back"), caption, [r"s_t=\psi_{t+1}(s_{t+1})"], work)

    def _expect(self, state: State) -> Telling:
        c = state.counts
        t = min(1, len(c.gamma) - 1)
        j = int(c.gamma[t].argmax())
        caption = tr(
            "β is the chance of the symbols still to come, found backwards as α is forwards. Together they put the "
            "chain in state {j} at time {t} with chance {gamma}.",
            j=j + 1,
            t=t + 1,
            gamma=c.gamma[t, j],
        )
        share = term(c.alpha[t, j]) * c.beta[t, j] / c.probability
        work = Work(rf"\gamma_{t + 1}({j + 1})", share, c.gamma[t, j], tie=Tie(f"cell {t} {j}"))
        heading = tr("Iteration {n} · E step", n=state.round[0])
        return Telling(heading, caption, [r"\gamma_t(j)=\alpha_t(j)\,\beta_t(j)\,/\,P(O)"], [work])

    def _maximise(self, step: Step[State]) -> Telling:
        state, work = step.state, []
        for key, counts, new in (("A", state.counts.moves, state.model.A), ("B", state.counts.emitted, state.model.B)):
            i, j = divmod(step.picked(key, 0, new.size), new.shape[1])
            share: Expression = term(counts[i, j]) / counts[i].sum() if counts[i].any() else term(new[i, j])
            work.append(Work(f"{key.lower()}_{{{i + 1}{j + 1}}}", share, new[i, j], tie=Tie(key, (i, j), pick=True)))
        old, now = apart(state.counts.probability, state.probability)
        caption = tr(
            "Each entry becomes its expected count over its row's total. P(O) was {old} and is now {new}: it can never "
            "fall.",
            old=old,
            new=now if old != now else number(state.probability),
        )
        symbols = [r"a_{ij}=\Sigma_t\,\xi_t(i,j)\,/\,\Sigma_t\,\gamma_t(i)"]
        symbols += [r"b_{jk}=\Sigma_{o_t=k}\,\gamma_t(j)\,/\,\Sigma_t\,\gamma_t(j)"]
        return Telling(tr("Iteration {n} · M step", n=state.round[0]), caption, symbols, work)

    def result(self, state: State) -> dict[str, Any]:
        model = state.model
        return {
            "probability": state.forward.cells[-1].sum(),
            "path": (state.path + 1).tolist(),
            "path_probability": state.viterbi.cells[-1].max(),
            "alpha": state.forward.cells.tolist(),
            "delta": state.viterbi.cells.tolist(),
            "learned": {
                "initial": model.initial.tolist(),
                "transitions": model.A.tolist(),
                "emissions": model.B.tolist(),
                "probability": state.probability,
            },
        }


LESSON = HiddenMarkov
