"""The words and formulas of each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.divergences.about import NAMES, Code
from mllab.lessons.measures.divergences.algorithm import Phase, State
from mllab.lessons.measures.wording import denoised
from mllab.maths.divergences import F_DIVERGENCES
from mllab.maths.impurity import entropy_terms, shares
from mllab.scene.formula import Expression, Work, ln, log2, sqrt, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, percent, tex, tr

_LINES = (Code.ENTROPY, Code.CROSS_ENTROPY, Code.KL, Code.KL, Code.F, Code.F, Code.F)
PHASES: Phases = {
    Phase.START: (tr("Two distributions"), Code.EACH),
    **{Phase(name): (title, line) for (name, title), line in zip(NAMES.items(), _LINES, strict=True)},
    Phase.COMPARE: (tr("Side by side"), Code.COMPARE),
}
# LOG stands for the logarithm in the chosen unit.
SYMBOLS = {
    "entropy": [r"H(P)=-\Sigma_i\,p_i\,LOG\,p_i"],
    "cross-entropy": [r"H(P,Q)=-\Sigma_i\,p_i\,LOG\,q_i"],
    "kl": [r"\text{KL}(P\Vert Q)=\Sigma_i\,p_i\,LOG(p_i/q_i)"],
    "reverse-kl": [r"\text{KL}(Q\Vert P)=\Sigma_i\,q_i\,LOG(q_i/p_i)"],
    "f-kl": [r"\text{KL}=\Sigma_i\,q_i\,f(p_i/q_i)", r"f(t)=t\,LOG\,t"],
    "hellinger": [r"\text{He}^2=\Sigma_i\,q_i\,f(p_i/q_i)", r"f(t)=(\sqrt{t}-1)^2/2"],
    "total-variation": [r"\text{TV}=\Sigma_i\,q_i\,f(p_i/q_i)", r"f(t)=|t-1|/2"],
}


class Story:
    def __init__(self, weights: Floats, unit: str) -> None:
        self.weights, (self.p, self.q) = weights, shares(weights)
        self.scaled = not np.allclose(weights.sum(axis=1), 1)
        self.units = (tr("bit"), tr("bits")) if unit == "bits" else (tr("nat"), tr("nats"))
        self.log, self.latex = (log2, r"\log_2") if unit == "bits" else (ln, r"\ln")

    def unit(self, amount: float) -> Words:
        return self.units[number(amount) != "1"]

    def tell(self, state: State) -> Telling:
        i, log = len(state.terms) - 1, self.log
        p, q = term(self.p[i], tie=Tie("P", i)), term(self.q[i], tie=Tie("Q", i))
        t = term((p / q).evaluate(), tie=Tie("outcomes", -1, panel="curve"))
        match state.phase:
            case Phase.START:
                return self._start()
            case Phase.ENTROPY:
                return self._outcome(state, -(p * log(p)))
            case Phase.CROSS_ENTROPY:
                return self._outcome(state, -(p * log(q)))
            case Phase.KL:
                return self._outcome(state, p * log(p / q))
            case Phase.REVERSE_KL:
                return self._outcome(state, q * log(q / p))
            case Phase.F_KL:
                return self._outcome(state, q * t * log(t))
            case Phase.HELLINGER:
                return self._outcome(state, q * ((sqrt(t) - 1) ** 2 / 2) if q.value else p / 2)
            case Phase.TOTAL_VARIATION:
                return self._outcome(state, q * (abs(t - 1) / 2) if q.value else p / 2)
            case Phase.COMPARE:
                return self._compare({name: denoised(value) for name, value in state.found.items()})
            case _:
                assert_never(state.phase)

    def _outcome(self, state: State, expression: Expression) -> Telling:
        name, i, n = state.phase, len(state.terms) - 1, len(self.p)
        added, bar, running = denoised(state.terms[i]), Tie("terms", i), denoised(state.total)
        if np.isnan(expression.evaluate()):  # 0 log 0, or a ratio over 0: the caption gives the limit
            expression = term(added)
        work = [Work(rf"\text{{term}}_{i + 1}", expression, added, tie=bar)]
        if name in F_DIVERGENCES and self.q[i]:
            p, q = term(self.p[i], tie=Tie("P", i)), term(self.q[i], tie=Tie("Q", i))
            work.insert(0, Work("t", p / q, self.p[i] / self.q[i]))
        if i:
            so_far = term(denoised(state.terms[:i].sum()), tie=Tie("terms", np.arange(i)))
            work.append(Work(r"\Sigma", so_far + term(added, tie=bar), running))
        if name is Phase.HELLINGER and i == n - 1:
            work.append(Work(r"\text{He}", sqrt(running), denoised(state.found[name])))
        columns = zip(self.p, self.q, state.terms, state.terms.cumsum(), strict=False)
        rows = [Row([str(j + 1), *map(denoised, cells)], chosen=j == i) for j, cells in enumerate(columns)]
        return Telling(
            tr("{measure} · outcome {i} of {n}", measure=NAMES[name], i=i + 1, n=n),
            join(self._term(name, self.p[i], self.q[i], added), self._sum(state) if i == n - 1 else None),
            [line.replace("LOG", self.latex) for line in SYMBOLS[name]],
            work,
            Table(tr("Terms"), ["i", "p", "q", tr("Term"), "Σ"], rows),
        )

    def _term(self, name: Phase, p: float, q: float, term: float) -> Words:
        first, second, p, q = ("Q", "P", q, p) if name is Phase.REVERSE_KL else ("P", "Q", p, q)
        if np.isinf(term):
            return tr(
                "{second} rules this outcome out, yet under {first} it has probability {p}. The surprise is infinite, "
                "and no other term can make up for it.",
                first=first,
                second=second,
                p=p,
            )
        if p == 0 and (q == 0 or name not in F_DIVERGENCES):
            return tr("Under {first} this outcome never happens, so it adds nothing: 0 log 0 counts as 0.", first=first)
        if name is Phase.ENTROPY:
            return tr(
                "The rarer an outcome, the greater its surprise: here {surprise} {unit}. It comes {share} of the time, "
                "so it adds {term}.",
                surprise=term / p,
                unit=self.unit(term / p),
                share=percent(p),
                term=term,
            )
        if name is Phase.CROSS_ENTROPY:
            return tr(
                "Expecting Q, we are surprised by {surprise} {unit}. But P decides how often: {share} of the time, "
                "which adds {term}.",
                surprise=term / p,
                unit=self.unit(term / p),
                share=percent(p),
                term=term,
            )
        if q == 0:
            return tr(
                "Q rules this outcome out, so p/q is infinite. But this f grows only like t/2, so the term stays "
                "finite: p/2 = {term}.",
                term=term,
            )
        if np.isclose(p, q, rtol=1e-12, atol=0):
            return tr("P and Q agree here. The ratio is 1, so the term is 0.")
        if name in F_DIVERGENCES:
            return tr(
                "The ratio t = p/q is {t}, where f is {f}. Weighted by q, it adds {term}.",
                t=p / q,
                f=term / q,
                term=term,
            )
        if p > q:
            return tr(
                "This is {ratio} times as likely under {first} as {second} expects, which costs {term} {unit} extra.",
                ratio=p / q,
                first=first,
                second=second,
                term=term,
                unit=self.unit(term),
            )
        return tr(
            "{second} expects this more than {first} does, which saves {term} {unit}. A term may be negative; the sum "
            "never is.",
            first=first,
            second=second,
            term=-term,
            unit=self.unit(-term),
        )

    def _sum(self, state: State) -> Words:
        found = {name: denoised(value) for name, value in state.found.items()}
        if np.isinf(value := found[state.phase]):
            return tr("The sum is ∞, unless the zero is smoothed away.")
        entropy = denoised(entropy_terms(self.p).sum() * self.log(2).evaluate())
        return {
            Phase.ENTROPY: tr("The mean surprise is {total}.", total=value),
            Phase.CROSS_ENTROPY: tr(
                "The sum, {total}, is never below the entropy, {entropy}.", total=value, entropy=entropy
            ),
            Phase.KL: tr("The sum, {total}, is cross-entropy less entropy.", total=value),
            Phase.REVERSE_KL: tr(
                "The sum is {total}, and the other way it was {forward}.", total=value, forward=found.get("kl")
            ),
            Phase.F_KL: tr("The sum, {total}, is KL(P||Q) again.", total=value),
            Phase.HELLINGER: tr("The root of the sum, {total}, is Hellinger's distance.", total=value),
            Phase.TOTAL_VARIATION: tr("So {share} of the mass must move to turn Q into P.", share=percent(value)),
        }[state.phase]

    def _start(self) -> Telling:
        caption = tr(
            "P is how often each of {n} outcomes really happens, and Q is a model of it. Drag a bar: the others give "
            "way, so that each sums to 1.",
            n=len(self.p),
        )
        work: list[Work | str] = [f"P={tex(self.p)}", f"Q={tex(self.q)}"]
        if self.scaled:
            work += [
                Work(f"{name.lower()}_1", row[0] / total(row), share, tie=Tie(name, 0))
                for name, row, share in zip("PQ", self.weights, (self.p[0], self.q[0]), strict=True)
            ]
        return Telling(tr("Two distributions"), caption, [r"\Sigma_i\,p_i=\Sigma_i\,q_i=1"], work)

    def _compare(self, s: dict[str, float]) -> Telling:
        caption = tr(
            "KL is {forward} one way and {reverse} the other. Hellinger ({hellinger}) and total variation "
            "({variation}) are the same both ways and at most 1: they are true distances.",
            forward=s["kl"],
            reverse=s["reverse-kl"],
            hellinger=s["hellinger"],
            variation=s["total-variation"],
        )
        infinite = (
            tr("KL is infinite where one rules out what the other allows.")
            if np.isinf(s["kl"] + s["reverse-kl"])
            else None
        )
        parts = term(s["entropy"], tie=Tie("meters", 0)) + term(s["kl"], tie=Tie("meters", 2))
        work = Work("H(P,Q)", parts, s["cross-entropy"], tie=Tie("meters", 1))
        return Telling(tr("Side by side"), join(caption, infinite), [r"H(P,Q)=H(P)+\text{KL}(P\Vert Q)"], [work])
