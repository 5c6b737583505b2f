"""The words and formulas of each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.measures.bregman.about import NAMES
from mllab.lessons.measures.bregman.algorithm import CASES, State
from mllab.lessons.measures.wording import denoised
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, apart, factor, join, tex, tr

PHASES = ("function", "tangent", "gap", "sum", "swap", "balls")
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


def explain(state: State, x: Floats, y: Floats, radius: float) -> Explanation:
    title, caption, symbols, filled = _tell(state, x, y, radius)
    phi = CASES[state.case]
    both = zip(x, y, phi.gaps(x, y), phi.gaps(y, x), strict=True)
    rows = [
        Row([str(j + 1), *map(denoised, cells)], chosen=j == state.coordinate and state.phase != "balls")
        for j, cells in enumerate(both)
    ]
    rows.append(Row(["Σ", "", "", denoised(float(phi.divergence(x, y))), denoised(float(phi.divergence(y, x)))]))
    table = Table(tr("Gaps"), ["j", "x", "y", "D(x, y)", "D(y, x)"], rows)
    heading = tr("{case} · {stage}", case=NAMES[state.case], stage=title)
    return Explanation(heading, caption, PHASES.index(state.phase) + 1, [symbols], [filled], table)


def _tell(state: State, x: Floats, y: Floats, radius: float) -> tuple[Words, Words, str, str]:
    phi, case = CASES[state.case], state.case
    (fx, _), (fy, _), (slope, _), (line, _) = phi.value(x), phi.value(y), phi.slope(y), phi.tangent(y, x)
    first, second = map(denoised, state.gaps)
    total = first + second
    if state.phase == "function":
        caption = tr(
            "φ(t) = {function} is convex: it bends upwards everywhere. Start with the first coordinate, where x is {x} "
            "and y is {y}. Drag either point.",
            function=FUNCTIONS[case],
            x=x[0],
            y=y[0],
        )
        return (
            tr("the function"),
            caption,
            rf"\varphi(t)={_FORMULAS[case]}",
            rf"\varphi(x)={tex(fx)},\quad\varphi(y)={tex(fy)}",
        )
    if state.phase == "tangent":
        caption = tr(
            "The tangent at y has slope {slope}. It is the straight-line guess at φ from y, and at x it guesses "
            "{line}.",
            slope=slope,
            line=denoised(line),
        )
        filled = rf"{tex(fy)}+{factor(slope)}\times {factor(x[0] - y[0])}={tex(denoised(line))}"
        return tr("the tangent"), caption, r"T(x)=\varphi(y)+\varphi^{\prime}(y)\,(x-y)", filled
    if state.phase == "gap":
        caption = tr(
            "At x the function is {gap} above the tangent. A convex function never dips below a tangent, so the gap is "
            "never negative.",
            gap=first,
        )
        symbols = r"D=\varphi(x)-\varphi(y)-\varphi^{\prime}(y)\,(x-y)"
        return tr("the gap"), caption, symbols, f"{tex(fx)}-{factor(denoised(line))}={tex(first)}"
    filled = f"{tex(first)}+{tex(second)}={tex(total)}"
    if state.phase == "sum":
        caption = tr("The second coordinate's gap is {gap}, which makes {total}.", gap=second, total=total)
        return tr("the sum"), join(caption, _SUMS[case]), _CLOSED[case], f"D={filled}"
    if state.phase == "swap":
        forward = denoised(float(phi.divergence(x, y)))
        back, forth = apart(total, forward)
        caption = (
            tr(
                "With the tangent at x, the gaps at y sum to {total} again. Of the three, only squared distance is "
                "always symmetric.",
                total=total,
            )
            if np.isclose(total, forward, rtol=1e-9, atol=0)
            else tr(
                "With the tangent at x, the gaps at y sum to {back}, not {forth}. φ bends more at one end, so the "
                "order matters.",
                back=back,
                forth=forth,
            )
        )
        return (
            tr("the other way"),
            caption,
            r"D(y,x)=\varphi(y)-\varphi(x)-\varphi^{\prime}(x)\,(y-x)",
            f"D(y,x)={filled}",
        )
    caption = tr("Each ball holds the points within {radius} of its centre.", radius=radius)
    return tr("its balls"), join(caption, _BALLS[case]), r"B(c,r)=\{z:D(z,c)\le r\}", f"r={tex(radius)}"
