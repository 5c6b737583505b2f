"""What the CMA-ES lesson says at each step. The arithmetic is that of the x axis."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.optimisation.cmaes.about import Code, Settings
from mllab.lessons.optimisation.cmaes.algorithm import Phase, Rates, State, root
from mllab.lessons.optimisation.landscape import Landscape
from mllab.lessons.optimisation.working import Narrator, improvement
from mllab.scene.formula import Expression, Work, dot, exp, ln, others, sqrt, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import apart, join, tex, tr, vector

PHASES: Phases = {
    Phase.START: (tr("A mean and a circle"), Code.START),
    Phase.SAMPLE: (tr("Sample points"), Code.SAMPLE),
    Phase.RANK: (tr("Rank them"), Code.RANK),
    Phase.MEAN: (tr("Move the mean"), Code.MEAN),
    Phase.COVARIANCE: (tr("Adapt the shape"), Code.COVARIANCE),
    Phase.STEP: (tr("Adapt the step size"), Code.STEP),
    Phase.CONVERGED: (tr("Converged"), Code.UNTIL),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.UNTIL),
    Phase.DIVERGED: (tr("Diverged"), Code.UNTIL),
}
REASONS = {
    Phase.CONVERGED: tr("The search has converged."),
    Phase.LIMIT: tr("The last generation allowed has passed."),
    Phase.DIVERGED: tr("The steps grow without end: the function seems to have no minimum."),
}
SAMPLE = r"x_i=m+\sigma\,y_i,\quad y_i=C^{1/2}z_i\sim N(0,C)"
CONSTANTS = {"c_sigma": r"c_\sigma", "c_c": "c_c", "c_1": "c_1", "c_mu": r"c_\mu"}
CONSTANTS |= {"d_sigma": r"d_\sigma", "chi": r"\chi"}
MEAN, ELLIPSE, C_PATH, SIGMA_PATH = Tie("mean"), Tie("now"), Tie("paths", 0), Tie("paths", 1)


class Story(Narrator):
    def __init__(self, land: Landscape, digits: int, rates: Rates, settings: Settings) -> None:
        super().__init__(land, digits)
        self.rates, self.settings, self.mu = rates, settings, len(rates.weights)

    def tell(self, step: Step[State]) -> Telling:
        state, began = step.state, step.state.began or step.state
        match state.phase:
            case Phase.START:
                return self._start(state)
            case Phase.SAMPLE:
                return self._sample(state, step.picked("samples", 0, len(state.X)))
            case Phase.RANK:
                return self._rank(state, began, step.picked("kept", 0, self.mu))
            case Phase.MEAN:
                return self._mean(state, began)
            case Phase.COVARIANCE:
                return self._covariance(state, began)
            case Phase.STEP:
                return self._step(state, began)
            case Phase.CONVERGED | Phase.LIMIT | Phase.DIVERGED:
                return self.verdict(state.tally, REASONS[state.phase])
            case _:
                assert_never(state.phase)

    def _constants(self, *names: str) -> str:
        return r",\ ".join(f"{CONSTANTS[name]}={tex(getattr(self.rates, name))}" for name in names)

    def _start(self, state: State) -> Telling:
        caption = tr(
            "The search knows nothing yet, so it starts as a circle round {mean}, drawn at 2σ. Drag the start to "
            "move it.",
            mean=vector(state.mean, self.digits),
        )
        fixed = tr("The constants follow from λ and the number of dimensions.")
        work: list[Work | str] = [
            Work(r"\sigma", term(self.settings.sigma) * self.land.box.width, state.sigma, tie=ELLIPSE),
            self._constants("c_sigma", "d_sigma", "chi"),
            self._constants("c_c", "c_1", "c_mu"),
            r"\mu_{\text{eff}}=1/\Sigma_i w_i^2=" + tex(self.rates.mu_eff),
        ]
        return Telling(
            tr("A mean and a circle"), join(self.objective(), caption, fixed), [*self.land.symbols, SAMPLE], work
        )

    def _sample(self, state: State, i: int) -> Telling:
        caption = tr(
            "{count} points are drawn from the normal distribution round the mean. About 86% of such points fall "
            "inside the ellipse.",
            count=len(state.X),
        )
        point, y = Tie("samples", i, pick=True), state.Y[i, 0]
        x = term(state.mean[0], tie=MEAN) + term(state.sigma, tie=ELLIPSE) * y
        work: list[Work | str] = [
            rf"m={tex(state.mean, self.digits)},\ z={tex(state.Z[i])}",
            Work("y_x", dot(root(state.C)[0], state.Z[i]), y),
            Work("x", x, state.X[i, 0], tie=point, digits=self.digits),
        ]
        return Telling(tr("Generation {t} · sample", t=state.round[0]), caption, [SAMPLE], work)

    def _ranking(self, state: State) -> Table:
        weights = [*self.rates.weights, *[0] * (len(state.X) - self.mu)]
        rows = [
            Row([i + 1, vector(x, self.digits), state.values[i], weights[i]], chosen=i < self.mu)
            for i, x in enumerate(state.X)
        ]
        return Table(tr("This generation"), [tr("Rank"), tr("Position"), "f", tr("Weight")], rows)

    def _rank(self, state: State, began: State, i: int) -> Telling:
        caption = join(
            tr("The best {mu} of the {count} are kept, weighted by rank alone.", mu=self.mu, count=len(state.X)),
            improvement(began.tally.value, state.tally.value),
        )
        point, middle, weights = Tie("kept", i, pick=True), (len(state.X) + 1) / 2, self.rates.weights
        share = (ln(middle) - ln(i + 1)) / others(np.log(middle / np.arange(1, self.mu + 1)))
        work = [
            *self.evaluated(state.X[i], state.values[i], point),
            Work(f"w_{{{i + 1}}}", share, weights[i], tie=point),
        ]
        symbols = [*self.land.symbols, r"w_i\propto\ln((\lambda+1)/2)-\ln i"]
        return Telling(tr("Generation {t} · rank", t=state.round[0]), caption, symbols, work, self._ranking(state))

    def _path(self, path: Floats, moves: Floats, c: float, extended: bool = True) -> Expression:
        faded, move = (1 - term(c)) * path[0], self.rates.weights @ moves[: self.mu, 0]
        return faded + sqrt(c * (2 - term(c)) * self.rates.mu_eff) * move if extended else faded

    def _mean(self, state: State, began: State) -> Telling:
        r = self.rates
        caption = join(
            tr(
                "The mean moves {d}, to the weighted average of those kept. Both paths add this move to the earlier "
                "ones.",
                d=float(np.linalg.norm(state.mean - began.mean)),
            ),
            None if state.steady else tr("But the σ path is so long that the C path only fades this time."),
        )

        mean = total((w * term(state.X[i, 0], tie=Tie("kept", i)) for i, w in enumerate(r.weights)), 3)
        work = [
            Work("m_x", mean, state.mean[0], tie=MEAN, digits=self.digits),
            Work("p_{c,x}", self._path(began.p_c, state.Y, r.c_c, state.steady), state.p_c[0], tie=C_PATH),
        ]
        symbols = [
            r"m\leftarrow\Sigma_i\,w_i\,x_i",
            r"p_c\leftarrow(1-c_c)p_c+\sqrt{c_c(2-c_c)\mu_{\text{eff}}}\,\Sigma_i w_iy_i",
        ]
        heading = tr("Generation {t} · move the mean", t=state.round[0])
        return Telling(heading, caption, symbols, work, self._ranking(state))

    def _covariance(self, state: State, began: State) -> Telling:
        r, was, (old, new) = (
            self.rates,
            term(began.C[0, 0], tie=Tie("was")),
            apart(_elongation(began), _elongation(state)),
        )
        caption = tr(
            "C stretches along the path (rank-one) and along the steps that were kept (rank-μ), so such steps become "
            "likelier. Its length-to-width ratio goes from {old} to {new}.",
            old=old,
            new=new,
        )
        if not r.c_1 and not r.c_mu:
            caption = tr("Both updates are off, so the ellipse stays a circle.")
        symbols = [r"C\leftarrow(1-c_1-c_\mu)C+c_1p_cp_c^{T}+c_\mu\Sigma_i w_iy_iy_i^{T}"]
        rank_one, rank_mu = term(state.p_c[0], tie=C_PATH) ** 2, r.weights @ state.Y[: self.mu, 0] ** 2
        if not state.steady:  # this makes up for the move that the path left out
            rank_one += r.c_c * (2 - term(r.c_c)) * was
            symbols.append(r"\quad+c_1c_c(2-c_c)\,C")
        entry = (1 - term(r.c_1) - r.c_mu) * was + r.c_1 * rank_one + r.c_mu * term(rank_mu, tie=Tie("kept"))
        (a, b), (c, d) = ([tex(value) for value in row] for row in state.C)
        work: list[Work | str] = [
            Work("C_{xx}", entry, state.C[0, 0], tie=ELLIPSE),
            rf"C=\begin{{pmatrix}}{a}&{b}\\{c}&{d}\end{{pmatrix}}",
        ]
        shares = {tr("the old C"): 1 - r.c_1 - r.c_mu, tr("rank-one"): r.c_1, tr("rank-μ"): r.c_mu}
        table = Table(tr("The new C"), [tr("Part"), tr("Weight")], [Row(part) for part in shares.items()])
        return Telling(tr("Generation {t} · adapt the shape", t=state.round[0]), caption, symbols, work, table)

    def _step(self, state: State, began: State) -> Telling:
        r, length = self.rates, float(np.linalg.norm(state.p_sigma))
        longer = tr("The σ path is longer than chance would make it ({length} against {chi}): moves agree, so σ grows.")
        shorter = tr(
            "The σ path is shorter than chance would make it ({length} against {chi}): moves cancel, so σ shrinks."
        )
        found, expected = apart(length, r.chi)
        caption = join(
            (longer if length > r.chi else shorter).with_values(length=found, chi=expected),
            tr("The ellipse is {ratio} times as long as it is wide.", ratio=_elongation(state)),
        )
        symbols = [
            r"p_\sigma\leftarrow(1-c_\sigma)p_\sigma+\sqrt{c_\sigma(2-c_\sigma)\mu_{\text{eff}}}\,\Sigma_i w_iz_i",
            r"\sigma\leftarrow\sigma\exp((c_\sigma/d_\sigma)(\Vert p_\sigma\Vert/\chi-1))",
        ]
        path = Work(r"p_{\sigma,x}", self._path(began.p_sigma, state.Z, r.c_sigma), state.p_sigma[0], tie=SIGMA_PATH)
        sigma = began.sigma * exp(term(r.c_sigma) / r.d_sigma * (term(length, tie=SIGMA_PATH) / r.chi - 1))
        work = [path, Work(r"\sigma", sigma, state.sigma, tie=ELLIPSE)]
        return Telling(tr("Generation {t} · adapt the step", t=state.round[0]), caption, symbols, work)


def _elongation(state: State) -> float:
    least, most = np.linalg.eigvalsh(state.C)
    return float(np.sqrt(most / abs(least)))
