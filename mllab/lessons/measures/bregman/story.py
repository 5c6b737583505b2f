"""The words and formulas of each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.measures.bregman.about import NAMES, Code
from mllab.lessons.measures.bregman.algorithm import Phase, State
from mllab.lessons.measures.wording import denoised
from mllab.scene.formula import Expression, Work, ln, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, apart, dotted, join, tr, vector

PHASES: Phases = {
    Phase.FUNCTION: (tr("the function"), Code.FUNCTION),
    Phase.TANGENT: (tr("the tangent"), Code.TANGENT),
    Phase.GAP: (tr("the gap"), Code.GAP),
    Phase.SUM: (tr("the sum"), Code.SUM),
    Phase.SWAP: (tr("the other way"), Code.SWAP),
    Phase.BALLS: (tr("its balls"), Code.BALLS),
}
CENTRES = np.array([(a, b) for a in (0.15, 0.5, 0.85) for b in (0.15, 0.5, 0.85)])  # of the balls
X, Y, TANGENT, GAP = Tie("points", 0), Tie("points", 1), Tie("tangent"), Tie("gap")
Told = tuple[Words, str, list[Work]]  # caption, symbols, arithmetic
FUNCTIONS = {"squared": "t²", "kl": "t ln t", "itakura-saito": "−ln t"}
_FORMULAS = {"squared": "t^2", "kl": r"t\,\ln t", "itakura-saito": r"-\ln t"}
_CLOSED = {
    "squared": r"D=\Sigma_j\,(x_j-y_j)^2",
    "kl": r"D=\Sigma_j\,(x_j\ln(x_j/y_j)-x_j+y_j)",
    "itakura-saito": r"D=\Sigma_j\,(x_j/y_j-\ln(x_j/y_j)-1)",
}
_SUMS = {
    "squared": tr("This is the squared Euclidean distance."),
    "kl": tr("This is generalised KL: on the dashed line, where both sum to 1, it is the usual KL."),
    "itakura-saito": tr("This is Itakura-Saito, which depends only on the ratios x/y."),
}
_BALLS = {
    "squared": tr("t² bends equally everywhere, so they are equal circles."),
    "kl": tr("t ln t bends more near 0, so they narrow towards the axes."),
    "itakura-saito": tr("Only ratios count, so they shrink in proportion towards the axes."),
}


def _phi(case: str, t: Expression) -> Expression:
    return {"squared": t**2, "kl": t * ln(t), "itakura-saito": -ln(t)}[case]


def _slope(case: str, t: Expression) -> Expression:
    return {"squared": 2 * t, "kl": ln(t) + 1, "itakura-saito": -(1 / t)}[case]


def _closed(case: str, x: Expression, y: Expression) -> Expression:
    """One coordinate's gap, simplified."""
    return {"squared": (x - y) ** 2, "kl": x * ln(x / y) - x + y, "itakura-saito": x / y - ln(x / y) - 1}[case]


class Story:
    def __init__(self, x: Floats, y: Floats, radius: float) -> None:
        self.x, self.y, self.radius = x, y, radius
        self.xs, self.ys = [term(v, tie=X) for v in x], [term(v, tie=Y) for v in y]

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.FUNCTION:
                caption, symbols, work = self._function(state)
            case Phase.TANGENT:
                caption, symbols, work = self._tangent(state)
            case Phase.GAP:
                caption, symbols, work = self._gap(state)
            case Phase.SUM:
                caption, symbols, work = self._sum(state)
            case Phase.SWAP:
                caption, symbols, work = self._swap(state)
            case Phase.BALLS:
                caption, symbols, work = self._balls(step)
            case _:
                assert_never(state.phase)
        return Telling(dotted(NAMES[state.case], PHASES[state.phase][0]), caption, [symbols], work, self._table(state))

    def _table(self, state: State) -> Table:
        def column(gaps: Floats) -> list[Words | float]:
            return [*map(denoised, gaps), denoised(gaps.sum()) if len(gaps) == 2 else "", "", ""]

        chosen = {Phase.SUM: 1, Phase.BALLS: None}.get(state.phase, 0)
        cells = zip("12Σ", [*self.x, ""], [*self.y, ""], column(state.gaps), column(state.back), strict=False)
        rows = [Row(row, chosen=j == chosen) for j, row in enumerate(cells)]
        return Table(tr("Gaps"), ["j", "x", "y", "D(x, y)", "D(y, x)"], rows)

    def _function(self, state: State) -> Told:
        caption = tr(
            "φ(t) = {function} is convex: it bends upwards everywhere. Start with the first coordinate, where x is {x} "
            "and y is {y}. Drag either point.",
            function=FUNCTIONS[state.case],
            x=self.x[0],
            y=self.y[0],
        )
        work = [
            Work(r"\varphi(x)", _phi(state.case, self.xs[0]), state.phi.value(self.x)[0]),
            Work(r"\varphi(y)", _phi(state.case, self.ys[0]), state.phi.value(self.y)[0]),
        ]
        return caption, rf"\varphi(t)={_FORMULAS[state.case]}", work

    def _tangent(self, state: State) -> Told:
        slope, line = state.phi.slope(self.y)[0], denoised(state.phi.tangent(self.y, self.x)[0])
        caption = tr(
            "The tangent at y has slope {slope}. It is the straight-line guess at φ from y, and at x it guesses "
            "{line}.",
            slope=slope,
            line=line,
        )
        guess = state.phi.value(self.y)[0] + term(slope, tie=TANGENT) * (self.xs[0] - self.ys[0])
        work = [
            Work(r"\varphi^{\prime}(y)", _slope(state.case, self.ys[0]), slope, tie=TANGENT),
            Work("T(x)", guess, line),
        ]
        return caption, r"T(x)=\varphi(y)+\varphi^{\prime}(y)\,(x-y)", work

    def _gap(self, state: State) -> Told:
        gap = denoised(state.gaps[0])
        caption = tr(
            "At x the function is {gap} above the tangent. A convex function never dips below a tangent, so the gap is "
            "never negative.",
            gap=gap,
        )
        height, line = state.phi.value(self.x)[0], denoised(state.phi.tangent(self.y, self.x)[0])
        work = Work("D_1", term(height, tie=X) - term(line, tie=TANGENT), gap, tie=GAP)
        return caption, r"D=\varphi(x)-\varphi(y)-\varphi^{\prime}(y)\,(x-y)", [work]

    def _sum(self, state: State) -> Told:
        (first, second), whole = map(denoised, state.gaps), denoised(state.gaps.sum())
        caption = tr("The second coordinate's gap is {gap}, which makes {total}.", gap=second, total=whole)
        work = [
            Work("D_2", _closed(state.case, self.xs[1], self.ys[1]), second, tie=GAP),
            Work("D", first + term(second, tie=GAP), whole),
        ]
        return join(caption, _SUMS[state.case]), _CLOSED[state.case], work

    def _swap(self, state: State) -> Told:
        (first, second), whole, forward = map(denoised, state.back), denoised(state.back.sum()), state.gaps.sum()
        back, forth = apart(whole, denoised(forward))
        caption = (
            tr(
                "With the tangent at x, the gaps at y sum to {total} again. Of the three, only squared distance is "
                "always symmetric.",
                total=whole,
            )
            if back == forth
            else tr(
                "With the tangent at x, the gaps at y sum to {back}, not {forth}. φ bends more at one end, so the "
                "order matters.",
                back=back,
                forth=forth,
            )
        )
        work = [
            Work("D_1", _closed(state.case, self.ys[0], self.xs[0]), first, tie=GAP),
            Work("D(y,x)", term(first, tie=GAP) + second, whole),
        ]
        return caption, r"D(y,x)=\varphi(y)-\varphi(x)-\varphi^{\prime}(x)\,(y-x)", work

    def _balls(self, step: Step[State]) -> Told:
        state = step.state
        sizes = state.phi.divergence(self.x, CENTRES)
        i = step.picked("centres", int(sizes.argmin()), len(CENTRES))
        centre, inside = Tie("centres", i, pick=True), sizes[i] <= self.radius
        gaps = (_closed(state.case, x, term(c, tie=centre)) for x, c in zip(self.xs, CENTRES[i], strict=True))
        work = compared(Work("D(x,c)", total(gaps), denoised(sizes[i])), "≤" if inside else ">", self.radius)
        where = (
            tr("x is inside the one about {c}.", c=vector(CENTRES[i]))
            if inside
            else tr("x is outside the one about {c}.", c=vector(CENTRES[i]))
        )
        caption = tr("Each ball holds the points within {radius} of its centre.", radius=self.radius)
        return join(caption, _BALLS[state.case], where), r"B(c,r)=\{z:D(z,c)\le r\}", [work]
