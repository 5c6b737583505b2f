"""The words and formulas of each step."""

from collections.abc import Mapping

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.measures.divergences.about import ABOUT, NAMES
from mllab.lessons.measures.divergences.algorithm import State
from mllab.lessons.measures.wording import denoised, equals
from mllab.maths.divergences import F_DIVERGENCES
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, percent, tex, tr

LINES = {"entropy": 2, "cross-entropy": 3, "kl": 4, "reverse-kl": 4}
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
    def __init__(self, p: Floats, q: Floats, sums: Mapping[str, float], unit: str) -> None:
        self.p, self.q, self.sums = p, q, sums
        self.unit = tr("bits") if unit == "bits" else tr("nats")
        self.log = r"\log_2" if unit == "bits" else r"\ln"

    def explain(self, state: State) -> Explanation:
        if state.phase == "start":
            return self._start()
        if state.phase == "compare":
            return self._compare()
        name, i, n = state.phase, len(state.terms) - 1, len(self.p)
        p, q, term = self.p[i], self.q[i], denoised(state.terms[i])
        columns = zip(self.p, self.q, state.terms, state.terms.cumsum(), strict=False)
        rows = [Row([str(j + 1), *map(denoised, cells)], chosen=j == i) for j, cells in enumerate(columns)]
        return Explanation(
            tr("{measure} · outcome {i} of {n}", measure=NAMES[name], i=i + 1, n=n),
            join(self._term(name, p, q, term), self._sum(name) if i == n - 1 else None),
            LINES.get(name, 5),
            [line.replace("LOG", self.log) for line in SYMBOLS[name]],
            [self._filled(name, p, q) + equals(term)],
            Table(tr("Terms"), ["i", "p", "q", tr("Term"), "Σ"], rows),
        )

    def _filled(self, name: str, p: float, q: float) -> str:
        a, b = (tex(q), tex(p)) if name == "reverse-kl" else (tex(p), tex(q))
        if name in F_DIVERGENCES:
            return rf"{b}\times f({a}/{b})" if q else rf"\lim_{{q\to 0}}\,q\,f({a}/q)"
        if name in ("kl", "reverse-kl"):
            return rf"{a}\times{self.log}({a}/{b})"
        return rf"-{a}\times{self.log}\,{a if name == 'entropy' else b}"

    def _term(self, name: str, p: float, q: float, term: float) -> Words:
        first, second = "QP" if name == "reverse-kl" else "PQ"
        p, q = (q, p) if name == "reverse-kl" else (p, q)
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
        if name == "entropy":
            return tr(
                "The rarer an outcome, the greater its surprise: here {surprise} {unit}. It comes {share} of the time, "
                "so it adds {term}.",
                surprise=term / p,
                unit=self.unit,
                share=percent(p),
                term=term,
            )
        if name == "cross-entropy":
            return tr(
                "Expecting Q, we are surprised by {surprise} {unit}. But P decides how often: {share} of the time, "
                "which adds {term}.",
                surprise=term / p,
                unit=self.unit,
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
                unit=self.unit,
            )
        return tr(
            "{second} expects this more than {first} does, which saves {term} {unit}. A term may be negative; the sum "
            "never is.",
            first=first,
            second=second,
            term=-term,
            unit=self.unit,
        )

    def _sum(self, name: str) -> Words | None:
        s = self.sums
        if np.isinf(s[name]):
            return tr("The sum is ∞, unless the zero is smoothed away.")
        return {
            "entropy": tr("The mean surprise is {total}.", total=s[name]),
            "cross-entropy": tr(
                "The sum, {total}, is never below the entropy, {entropy}.", total=s[name], entropy=s["entropy"]
            ),
            "kl": tr("The sum, {total}, is cross-entropy less entropy.", total=s[name]),
            "reverse-kl": tr("The sum is {total}, and the other way it was {forward}.", total=s[name], forward=s["kl"]),
            "f-kl": tr("The sum, {total}, is KL(P||Q) again.", total=s[name]),
            "hellinger": tr("The root of the sum, {total}, is Hellinger's distance.", total=s[name]),
            "total-variation": tr("So {share} of the mass must move to turn Q into P.", share=percent(s[name])),
        }[name]

    def _start(self) -> Explanation:
        caption = tr(
            "P is how often each of {n} outcomes really happens, and Q is a model of it. Drag a bar: the others give "
            "way, so that each sums to 1.",
            n=len(self.p),
        )
        filled = [f"P={tex(self.p)}", f"Q={tex(self.q)}"]
        return Explanation(tr("Two distributions"), caption, 1, [r"\Sigma_i\,p_i=\Sigma_i\,q_i=1"], filled)

    def _compare(self) -> Explanation:
        s = self.sums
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
        filled = f"{tex(s['cross-entropy'])}={tex(s['entropy'])}+{tex(s['kl'])}"
        return Explanation(
            tr("Side by side"),
            join(caption, infinite),
            len(ABOUT.pseudocode),
            [r"H(P,Q)=H(P)+\text{KL}(P\Vert Q)"],
            [filled],
        )
