"""The words and formulas of each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.measures.distances.about import NAMES, Code
from mllab.lessons.measures.distances.algorithm import (
    UNITLESS,
    A,
    B,
    C,
    Phase,
    State,
    breaks_identity,
    is_symmetric,
    shortcut,
)
from mllab.lessons.measures.wording import denoised
from mllab.maths.distances import Metric
from mllab.scene.formula import Expression, Work, maximum, sqrt, term
from mllab.scene.frame import Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, apart, dotted, join, percent, tex, tr

PHASES: Phases = {
    Phase.DIFFERENCES: (tr("The differences"), Code.DIFFERENCES),
    Phase.COVARIANCE: (tr("The covariance"), Code.MAHALANOBIS),
    Phase.DISTANCE: (tr("Distance"), Code.MINKOWSKI),
    Phase.IDENTITY: (tr("Positivity"), Code.IDENTITY),
    Phase.SYMMETRY: (tr("Symmetry"), Code.SYMMETRY),
    Phase.TRIANGLE: (tr("Triangle inequality"), Code.TRIANGLE),
    Phase.COUNTER_EXAMPLE: (tr("a counter-example"), Code.TRIANGLE),
}
DETOURS = (Phase.TRIANGLE, Phase.COUNTER_EXAMPLE)
AXIOMS = (Phase.IDENTITY, Phase.SYMMETRY, *DETOURS)
FORMULAS = {
    "euclidean": r"d=\sqrt{\Delta_1^2+\Delta_2^2}",
    "manhattan": r"d=|\Delta_1|+|\Delta_2|",
    "minkowski": r"d=(|\Delta_1|^r+|\Delta_2|^r)^{1/r}",
    "chebyshev": r"d=\max(|\Delta_1|,|\Delta_2|)",
    "mahalanobis": r"d=\sqrt{\Delta^{T}S^{\text{−1}}\Delta}",
    "cosine": r"d=1-\frac{A\cdot B}{\Vert A\Vert\,\Vert B\Vert}",
    "dice": r"d=1-\frac{2\,A\cdot B}{A\cdot A+B\cdot B}",
    "tanimoto": r"d=1-\frac{A\cdot B}{A\cdot A+B\cdot B-A\cdot B}",
}
LETTERS = "ABC"
PAIRS = ((A, B), (A, C), (C, B))
SINGULAR = tr(
    "The points lie on a line, with no spread across it to divide by. Their covariance has no inverse, so Mahalanobis "
    "distance is undefined."
)
_ZERO = tr("A zero vector has no direction. ML Lab takes its cosine distance from anything to be 1.")


def title(metric: Metric) -> Words:
    name = NAMES[metric.name]
    return tr("{name}, r = {r}", name=name, r=metric.r) if metric.name == "minkowski" else name


def exponent(metric: Metric) -> float | None:
    """Where the metric is in Minkowski's family."""
    return {"manhattan": 1.0, "euclidean": 2.0, "minkowski": metric.r, "chebyshev": np.inf}.get(metric.name)


def _matrix(M: Floats) -> str:
    return r"\begin{pmatrix}" + r"\\".join("&".join(tex(v) for v in row) for row in M) + r"\end{pmatrix}"


class Story:
    def __init__(self, job: Job, points: Floats, covariance: Floats) -> None:
        self.job, self.points, self.covariance = job, points, covariance
        self.terms = [[term(v, tie=Tie("points", i)) for v in point] for i, point in enumerate(points)]

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.DIFFERENCES:
                return self._differences(state.delta)
            case Phase.COVARIANCE:
                return self._covariance(state.metric)
            case Phase.DISTANCE:
                return self._distance(state)
            case Phase.IDENTITY:
                return self._identity(state)
            case Phase.SYMMETRY:
                return self._symmetry(state)
            case Phase.TRIANGLE | Phase.COUNTER_EXAMPLE:
                return self._triangle(step)
            case _:
                assert_never(state.phase)

    def _work(self, state: State, i: int, j: int, tie: Tie | None = None) -> Work:
        """The distance from point i to point j. Only while the differences are drawn are they taken as known."""
        u, v = (b - a for a, b in zip(self.terms[i], self.terms[j], strict=True))
        if state.phase is Phase.DISTANCE:
            u, v = (term(gap, tie=Tie("sides", axis)) for axis, gap in enumerate(state.delta))
        metric, d = state.metric, state.d[i, j]
        expression = self._overlap(metric.name, i, j) if metric.name in UNITLESS else _norm(metric, u, v)
        name = "d" if state.phase is Phase.DISTANCE else f"d({LETTERS[i]},{LETTERS[j]})"
        return Work(name, term(d) if np.isnan(expression.evaluate()) else expression, d, tie=tie)  # 0/0, by convention

    def _overlap(self, name: str, i: int, j: int) -> Expression:
        a, b = self.points[[i, j]]
        ab, aa, bb = term(a @ b), term(a @ a, tie=Tie("points", i)), term(b @ b, tie=Tie("points", j))
        ratios = {"cosine": ab / (sqrt(aa) * sqrt(bb)), "dice": 2 * ab / (aa + bb), "tanimoto": ab / (aa + bb - ab)}
        return 1 - ratios[name]

    def _differences(self, delta: Floats) -> Telling:
        caption = tr(
            "A and B differ by {dx} across and {dy} up. There are many ways to make one number of the two. Drag A or "
            "B, and they all follow.",
            dx=delta[0],
            dy=delta[1],
        )
        a, b, _ = self.terms
        work = [Work(rf"\Delta_{j + 1}", b[j] - a[j], delta[j], tie=Tie("sides", j)) for j in (0, 1)]
        return Telling(tr("The differences"), caption, [r"\Delta=B-A"], work)

    def _covariance(self, metric: Metric) -> Telling:
        X, S = self.job.X, self.covariance
        short, long = np.sqrt(np.maximum(np.linalg.eigvalsh(S), 0))
        caption = tr(
            "The data's standard deviation is {long} along the ellipse and {short} across it. So a step across is more "
            "unusual than the same step along.",
            long=long,
            short=short,
        )
        products = term((X - X.mean(axis=0)).prod(axis=1).sum(), tie=Tie("spread", 0))
        work: list[Work | str] = [Work("S_{12}", products / (term(len(X)) - 1), S[0, 1])] if len(X) > 1 else []
        work.append(f"S={_matrix(S)}")
        if metric.precision is None:
            caption, work = SINGULAR, [*work, r"\det S=0"]
        return Telling(tr("The covariance"), caption, [r"S=\Sigma_i\,(x_i-\mu)(x_i-\mu)^{T}/(n-1)"], work)

    def _distance(self, state: State) -> Telling:
        metric, d = state.metric, state.d[A, B]
        heading, symbols = title(metric), [FORMULAS[metric.name]]
        if r := exponent(metric):
            return Telling(heading, _minkowski(np.abs(state.delta), r, d), symbols, [self._work(state, A, B)])
        if metric.name in UNITLESS:
            (a, b, _), (p, q, _) = self.terms, self.points
            work = [Work(r"A\cdot B", a[0] * b[0] + a[1] * b[1], p @ q), self._work(state, A, B)]
            return Telling(heading, self._vectors(metric.name, d), symbols, work, line=Code.VECTORS)
        if metric.precision is None:
            return Telling(heading, SINGULAR, symbols, [r"\det S=0"], line=Code.MAHALANOBIS)
        caption = tr(
            "Dividing by the covariance measures in the data's own spread: B is {d} standard deviations from A. The "
            "contour has the shape of the cloud.",
            d=d,
        )
        inverse = r"S^{\text{−1}}"
        stated = [f"{inverse}={_matrix(metric.precision)}", rf"{inverse}\Delta={tex(metric.precision @ state.delta)}"]
        return Telling(heading, caption, symbols, [*stated, self._work(state, A, B)], line=Code.MAHALANOBIS)

    def _vectors(self, name: str, d: float) -> Words:
        if name == "cosine":
            angle = round(float(np.degrees(np.arccos(np.clip(1 - d, -1, 1)))), 1)
            caption = tr(
                "Seen from the origin, A and B are {angle}° apart. Length plays no part, so the contours are rays.",
                angle=angle,
            )
            return caption if self.points[:2].any(axis=1).all() else _ZERO
        if not self.points[:2].any():
            return tr(
                "Both are zero vectors, so the formula is 0/0. They are the same point, so the distance is taken "
                "to be 0."
            )
        return tr(
            "The overlap A·B, set against the sizes of both, is a similarity of {s}. One minus that serves as a "
            "distance, which depends on both angle and length.",
            s=denoised(1 - d),
        )

    def _axiom(self, state: State, k: int, caption: Words, symbols: str, work: list[Work | str]) -> Telling:
        """With the verdicts so far, for this distance on this triple."""
        metric, d = state.metric, state.d
        verdicts = not breaks_identity(self.points, d), is_symmetric(d), shortcut(d) is None
        rows = [
            Row(
                [PHASES[AXIOMS[at]][0], tr("holds") if holds else tr("broken")],
                None if holds else Role.WARNING,
                at == k - 1,
            )
            for at, holds in enumerate(verdicts[:k])
        ]
        table = Table(tr("On these three points"), [tr("Axiom"), tr("Verdict")], rows)
        caption = join(caption, _ZERO if metric.name == "cosine" and not self.points.any(axis=1).all() else None)
        stage = tr("a counter-example") if state.phase is Phase.COUNTER_EXAMPLE else tr("axiom {k}", k=k)
        return Telling(dotted(title(metric), stage), caption, [symbols, FORMULAS[metric.name]], work, table)

    def _identity(self, state: State) -> Telling:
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
        work: list[Work | str] = [f"d(A,A)={tex(d[A, A])}", self._work(state, i, j)]
        return self._axiom(state, 1, caption, r"d\ge 0,\quad d(A,B)=0\Leftrightarrow A=B", work)

    def _symmetry(self, state: State) -> Telling:
        caption = tr(
            "From A to B is {there}, and from B to A is {back}. So the contour about A passes through B, and the same "
            "contour about B passes through A.",
            there=state.d[A, B],
            back=state.d[B, A],
        )
        return self._axiom(state, 2, caption, "d(A,B)=d(B,A)", [self._work(state, B, A, Tie("sides", 0))])

    def _triangle(self, step: Step[State]) -> Telling:
        state = step.state
        d, found, metric = state.d, shortcut(state.d), state.metric
        i, via, j = found or (A, C, B)
        p, stop, q = LETTERS[i], LETTERS[via], LETTERS[j]
        detour, direct = apart(state.detour(i, via, j), d[i, j])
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
        side = step.picked("sides", _side(i, via), len(PAIRS))
        first, second = (term(d[pair], tie=Tie("sides", _side(*pair))) for pair in ((i, via), (via, j)))
        work: list[Work | str] = [
            self._work(state, *PAIRS[side], Tie("sides", side, pick=True)),
            compared(Work("", first + second, state.detour(i, via, j)), "<" if found else "≥", d[i, j]),
        ]
        return self._axiom(state, 3, caption, rf"d({p},{stop})+d({stop},{q})\ge d({p},{q})", work)


def _side(i: int, j: int) -> int:
    return list(map(set, PAIRS)).index({i, j})


def _norm(metric: Metric, u: Expression, v: Expression) -> Expression:
    """The length of the difference (u, v)."""
    if metric.name == "mahalanobis" and metric.precision is not None:
        first, second = metric.precision @ (u.evaluate(), v.evaluate())
        return sqrt(u * first + v * second)
    usual = {1: abs(u) + abs(v), 2: sqrt(u**2 + v**2), np.inf: maximum(abs(u), abs(v))}
    return usual.get(exponent(metric) or 0, (abs(u) ** metric.r + abs(v) ** metric.r) ** (1 / term(metric.r)))


def _minkowski(sizes: Floats, r: float, d: float) -> Words:
    if r == 2:
        return tr(
            "The straight line from A to B is {d} long, by Pythagoras. The points that far from A form a circle.", d=d
        )
    if not sizes.all():
        return tr("A and B differ on one axis at most, so every r gives the same distance: {d}.", d=d)
    if r == np.inf:
        return tr(
            "As r grows without limit, only the larger difference is left: {d}. The contour becomes a square.", d=d
        )
    if r < 1:
        return tr(
            "Below r = 1, moving on both axes at once costs more than on each in turn: {d} against {sum}. The "
            "contour caves in.",
            d=d,
            sum=sizes.sum(),
        )
    if r == 1:
        return tr(
            "At r = 1 the differences are simply added, as when walking city blocks: {d}. This is Manhattan "
            "distance, and its contour is a diamond.",
            d=d,
        )
    return tr(
        "A higher power favours the larger difference, which now makes {share} of the sum. The distance is "
        "{d}, and the contour swells towards a square.",
        share=percent(float(1 / (1 + (sizes.min() / sizes.max()) ** r))),
        d=d,
    )
