"""The words and formulas of each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.measures.distances.about import NAMES
from mllab.lessons.measures.distances.algorithm import UNITLESS, A, B, C, State, breaks_identity, is_symmetric, shortcut
from mllab.lessons.measures.wording import denoised
from mllab.maths.distances import Metric
from mllab.scene.frame import Explanation, Row, Table
from mllab.scene.marks import Role
from mllab.text import Words, apart, factor, join, percent, tex, tr

LETTERS = "ABC"
PAIRS = ((A, B), (A, C), (C, B))
SINGULAR = tr(
    "The points lie on a line, with no spread across it to divide by. Their covariance has no inverse, so Mahalanobis "
    "distance is undefined."
)
_ZERO = tr("A zero vector has no direction. ML Lab takes its cosine distance from anything to be 1.")
Told = tuple[Words, list[str], list[str]]  # caption, symbols, numbers


def title(metric: Metric) -> Words:
    name = NAMES[metric.name]
    return tr("{name}, r = {r}", name=name, r=metric.r) if metric.name == "minkowski" else name


def exponent(metric: Metric) -> float | None:
    """Where the metric is in Minkowski's family."""
    return {"manhattan": 1.0, "euclidean": 2.0, "minkowski": metric.r, "chebyshev": np.inf}.get(metric.name)


def _matrix(M: Floats) -> str:
    return r"\begin{pmatrix}" + r"\\".join("&".join(tex(v) for v in row) for row in M) + r"\end{pmatrix}"


class Story:
    def __init__(self, points: Floats, covariance: Floats, digits: int) -> None:
        self.points, self.covariance, self.digits = points, covariance, digits
        self.delta = points[B] - points[A]

    def explain(self, state: State) -> Explanation:
        if state.phase == "differences":
            return self._differences()
        if state.phase == "covariance":
            return self._covariance(state.metric)
        if state.phase == "distance":
            return self._distance(state)
        axiom = {"identity": self._identity, "symmetry": self._symmetry}.get(state.phase, self._triangle)
        return axiom(state)

    def _differences(self) -> Explanation:
        a, b = (tex(point, self.digits) for point in self.points[:2])
        caption = tr(
            "A and B differ by {dx} across and {dy} up. There are many ways to make one number of the two. Drag A or "
            "B, and they all follow.",
            dx=self.delta[0],
            dy=self.delta[1],
        )
        return Explanation(tr("The differences"), caption, 1, [r"\Delta=B-A"], [f"{b}-{a}={tex(self.delta)}"])

    def _covariance(self, metric: Metric) -> Explanation:
        short, long = np.sqrt(np.maximum(np.linalg.eigvalsh(self.covariance), 0))
        caption = tr(
            "The data's standard deviation is {long} along the ellipse and {short} across it. So a step across is more "
            "unusual than the same step along.",
            long=long,
            short=short,
        )
        filled = [f"S={_matrix(self.covariance)}"]
        if metric.precision is None:
            caption, filled = SINGULAR, [*filled, r"\det S=0"]
        return Explanation(tr("The covariance"), caption, 3, [r"S=\Sigma_i\,(x_i-\mu)(x_i-\mu)^{T}/(n-1)"], filled)

    def _distance(self, state: State) -> Explanation:
        metric, d, r = state.metric, state.d[A, B], exponent(state.metric)
        if r is not None:
            line, told = 2, self._minkowski(r, d)
        elif metric.name == "mahalanobis":
            line, told = 3, self._mahalanobis(metric, d)
        else:
            line, told = 4, self._vectors(metric.name, d)
        return Explanation(title(metric), told[0], line, told[1], told[2])

    def _minkowski(self, r: float, d: float) -> Told:
        sizes = np.abs(self.delta)
        u, v = (tex(size) for size in sizes)
        if r == 2:
            caption = tr(
                "The straight line from A to B is {d} long, by Pythagoras. The points that far from A form a circle.",
                d=d,
            )
            return caption, [r"d=\sqrt{\Delta_1^2+\Delta_2^2}"], [rf"d=\sqrt{{{{{u}}}^2+{{{v}}}^2}}={tex(d)}"]
        if r == np.inf:
            caption = tr(
                "As r grows without limit, only the larger difference is left: {d}. The contour becomes a square.", d=d
            )
            return caption, [r"d=\max(|\Delta_1|,|\Delta_2|)"], [rf"d=\max({u},{v})={tex(d)}"]
        share = percent(float(1 / (1 + (sizes.min() / sizes.max()) ** r))) if d else percent(0.5)
        if r < 1:
            caption = tr(
                "Below r = 1, moving on both axes at once costs more than on each in turn: {d} against {sum}. The "
                "contour caves in.",
                d=d,
                sum=sizes.sum(),
            )
        elif r == 1:
            caption = tr(
                "At r = 1 the differences are simply added, as when walking city blocks: {d}. This is Manhattan "
                "distance, and its contour is a diamond.",
                d=d,
            )
        else:
            caption = tr(
                "A higher power favours the larger difference, which now makes {share} of the sum. The distance is "
                "{d}, and the contour swells towards a square.",
                share=share,
                d=d,
            )
        filled = rf"d=({{{u}}}^{{{tex(r)}}}+{{{v}}}^{{{tex(r)}}})^{{1/{tex(r)}}}={tex(d)}"
        return caption, [r"d=(|\Delta_1|^r+|\Delta_2|^r)^{1/r}"], [filled]

    def _mahalanobis(self, metric: Metric, d: float) -> Told:
        symbols = [r"d=\sqrt{\Delta^{T}S^{\text{−1}}\Delta}"]
        if metric.precision is None:
            return SINGULAR, symbols, [r"\det S=0"]
        caption = tr(
            "Dividing by the covariance measures in the data's own spread: B is {d} standard deviations from A. The "
            "contour has the shape of the cloud.",
            d=d,
        )
        pulled = metric.precision @ self.delta
        return (
            caption,
            symbols,
            [rf"S^{{\text{{−1}}}}\Delta={tex(pulled)}", rf"d=\sqrt{{{tex(self.delta @ pulled)}}}={tex(d)}"],
        )

    def _vectors(self, name: str, d: float) -> Told:
        a, b = self.points[:2]
        ab, aa, bb = tex(a @ b), tex(a @ a), tex(b @ b)
        if name == "cosine":
            angle = round(float(np.degrees(np.arccos(np.clip(1 - d, -1, 1)))), 1)
            caption = tr(
                "Seen from the origin, A and B are {angle}° apart. Length plays no part, so the contours are rays.",
                angle=angle,
            )
            symbols, filled = (
                r"\frac{A\cdot B}{\Vert A\Vert\,\Vert B\Vert}",
                rf"\frac{{{ab}}}{{\sqrt{{{aa}}}\,\sqrt{{{bb}}}}}",
            )
            if not (a.any() and b.any()):
                return _ZERO, [f"d=1-{symbols}"], ["d=1"]
            return caption, [f"d=1-{symbols}"], [f"d=1-{filled}={tex(d)}"]
        caption = tr(
            "The overlap A·B, set against the sizes of both, is a similarity of {s}. One minus that serves as a "
            "distance, which depends on both angle and length.",
            s=denoised(1 - d),
        )
        if name == "dice":
            symbols, filled = (
                r"\frac{2\,A\cdot B}{A\cdot A+B\cdot B}",
                rf"\frac{{2\times {factor(a @ b)}}}{{{aa}+{bb}}}",
            )
        else:
            symbols, filled = (
                r"\frac{A\cdot B}{A\cdot A+B\cdot B-A\cdot B}",
                rf"\frac{{{ab}}}{{{aa}+{bb}-{factor(a @ b)}}}",
            )
        if not (a.any() or b.any()):
            return (
                tr(
                    "Both are zero vectors, so the formula is 0/0. They are the same point, so the distance is taken "
                    "to be 0."
                ),
                [f"d=1-{symbols}"],
                ["d=0"],
            )
        return caption, [f"d=1-{symbols}"], [f"d=1-{filled}={tex(d)}"]

    def _axiom(self, state: State, name: Words, line: int, told: Told) -> Explanation:
        """With the verdicts so far, for this distance on this triple."""
        verdicts = {
            tr("Positivity"): not breaks_identity(self.points, state.d),
            tr("Symmetry"): is_symmetric(state.d),
            tr("Triangle inequality"): shortcut(state.d) is None,
        }
        rows = [
            Row([axiom, tr("holds") if holds else tr("broken")], None if holds else Role.WARNING, at == line)
            for at, (axiom, holds) in enumerate(verdicts.items(), 5)
            if at <= line
        ]
        table = Table(tr("On these three points"), [tr("Axiom"), tr("Verdict")], rows)
        caption = join(told[0], _ZERO if state.metric.name == "cosine" and not self.points.any(axis=1).all() else None)
        heading = tr("{case} · {stage}", case=title(state.metric), stage=name)
        return Explanation(heading, caption, line, told[1], told[2], table)

    def _identity(self, state: State) -> Explanation:
        d, broken = state.d, breaks_identity(self.points, state.d)
        i, j = broken[0] if broken else (A, B)
        caption = tr(
            "Each point is at distance 0 from itself, and different points are a positive distance apart: {d} for A "
            "and B. Drag any of the three.",
            d=d[A, B],
        )
        if broken:
            caption = tr(
                "The distance from {p} to {q} is {d}. It should be 0 just when they are the same point, so this is not "
                "a metric.",
                p=LETTERS[i],
                q=LETTERS[j],
                d=d[i, j],
            )
        filled = rf"d(A,A)={tex(d[A, A])},\quad d({LETTERS[i]},{LETTERS[j]})={tex(d[i, j])}"
        return self._axiom(
            state, tr("axiom {k}", k=1), 5, (caption, [r"d\ge 0,\quad d(A,B)=0\Leftrightarrow A=B"], [filled])
        )

    def _symmetry(self, state: State) -> Explanation:
        there, back = state.d[A, B], state.d[B, A]
        caption = tr(
            "From A to B is {there}, and from B to A is {back}. So the contour about A passes through B, and the same "
            "contour about B passes through A.",
            there=there,
            back=back,
        )
        return self._axiom(state, tr("axiom {k}", k=2), 6, (caption, ["d(A,B)=d(B,A)"], [f"{tex(there)}={tex(back)}"]))

    def _triangle(self, state: State) -> Explanation:
        d, found, metric = state.d, shortcut(state.d), state.metric
        i, via, j = found or (A, C, B)
        p, stop, q = LETTERS[i], LETTERS[via], LETTERS[j]
        detour, direct = apart(d[i, via] + d[via, j], d[i, j])
        if found:
            caption = tr(
                "From {p} to {q} by way of {stop} is {detour}, less than the direct {direct}. One such shortcut proves "
                "that this is not a metric.",
                p=p,
                q=q,
                stop=stop,
                detour=detour,
                direct=direct,
            )
        else:
            suspect = metric.name in UNITLESS or (exponent(metric) or 1) < 1
            caption = join(
                tr("By way of C it is {detour}, no less than the direct {direct}.", detour=detour, direct=direct),
                tr("But one triple proves nothing: drag C into any red area.")
                if suspect
                else tr("This holds wherever you drag C, because the contours are convex."),
            )
        filled = rf"{tex(d[i, j])}{'>' if found else '≤'}{tex(d[i, via])}+{tex(d[via, j])}"
        name = tr("axiom {k}", k=3) if state.phase == "triangle" else tr("a counter-example")
        return self._axiom(state, name, 7, (caption, [rf"d({p},{q})\le d({p},{stop})+d({stop},{q})"], [filled]))
