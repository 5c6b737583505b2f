"""What the CMA-ES lesson says at each step."""

import numpy as np

from mllab.lessons.optimisation.cmaes.algorithm import Rates, State
from mllab.lessons.optimisation.search import improvement
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import apart, join, percent, tex, tr, vector

SAMPLE = r"x_i=m+\sigma\,y_i,\quad y_i\sim N(0,C)"


def explain(state: State, before: State, r: Rates, digits: int) -> Explanation:
    if state.phase in ("start", "sample"):
        return _sample(state, digits)
    if state.phase in ("rank", "mean"):
        return _select(state, before, r, digits)
    return _covariance(state, before, r) if state.phase == "covariance" else _step(state, r)


def _elongation(state: State) -> float:
    least, most = np.linalg.eigvalsh(state.C)
    return float(np.sqrt(most / abs(least)))


def _sample(state: State, digits: int) -> Explanation:
    filled = [rf"m={tex(state.mean, digits)},\ \sigma={tex(state.sigma)}"]
    if state.phase == "start":
        caption = tr(
            "The search knows nothing yet, so it starts as a circle round {mean}, drawn at 2σ. Drag the start to "
            "move it.",
            mean=vector(state.mean, digits),
        )
        return Explanation(tr("A mean and a circle"), caption, 1, [SAMPLE], filled)
    caption = tr(
        "{count} points are drawn from the normal distribution round the mean. About 86% of such points fall inside "
        "the ellipse.",
        count=len(state.X),
    )
    return Explanation(tr("Generation {t} · sample", t=state.t), caption, 3, [SAMPLE], filled)


def _select(state: State, before: State, r: Rates, digits: int) -> Explanation:
    mu = len(r.weights)
    rows = [Row([i + 1, value, r.weights[i] if i < mu else 0], chosen=i < mu) for i, value in enumerate(state.values)]
    table = Table(tr("This generation"), [tr("Rank"), "f", tr("Weight")], rows)
    if state.phase == "rank":
        caption = join(
            tr("The best {mu} of the {count} are kept, weighted by rank alone.", mu=mu, count=len(state.X)),
            improvement(before.tally, state.tally),
        )
        symbols, filled = r"w_i\propto\ln\frac{\lambda+1}{2}-\ln i", rf"w={tex(r.weights)}"
        return Explanation(tr("Generation {t} · rank", t=state.t), caption, 4, [symbols], [filled], table)
    caption = tr(
        "The mean moves {d}, to the weighted average of those kept. Both paths add this move to the earlier ones.",
        d=float(np.linalg.norm(state.mean - before.mean)),
    )
    symbols, filled = r"m\leftarrow\sum_{i=1}^{\mu}w_i\,x_i", rf"m={tex(state.mean, digits)}"
    return Explanation(tr("Generation {t} · move the mean", t=state.t), caption, 5, [symbols], [filled], table)


def _covariance(state: State, before: State, r: Rates) -> Explanation:
    old, new = apart(_elongation(before), _elongation(state))
    caption = tr(
        "C stretches along the path (rank-one) and along the steps that were kept (rank-μ), so such steps become "
        "likelier. Its length-to-width ratio goes from {old} to {new}.",
        old=old,
        new=new,
    )
    if not r.c_1 and not r.c_mu:
        caption = tr("Both updates are off, so the ellipse stays a circle.")
    symbols = r"C\leftarrow(1-c_1-c_\mu)C+c_1p_cp_c^{T}+c_\mu\sum_i w_iy_iy_i^{T}"
    (a, b), (c, d) = ([tex(value) for value in row] for row in state.C)
    filled = rf"C=\begin{{pmatrix}}{a}&{b}\\{c}&{d}\end{{pmatrix}}"
    shares = {tr("the old C"): 1 - r.c_1 - r.c_mu, tr("rank-one"): r.c_1, tr("rank-μ"): r.c_mu}
    table = Table(tr("The new C"), [tr("Part"), tr("Weight")], [Row([name, percent(s)]) for name, s in shares.items()])
    return Explanation(tr("Generation {t} · adapt the shape", t=state.t), caption, 6, [symbols], [filled], table)


def _step(state: State, r: Rates) -> Explanation:
    length = float(np.linalg.norm(state.p_sigma))
    change = float(np.exp(r.c_sigma / r.d_sigma * (length / r.chi - 1)))
    longer = tr("The σ path is longer than chance would make it ({length} against {chi}): moves agree, so σ grows.")
    shorter = tr(
        "The σ path is shorter than chance would make it ({length} against {chi}): moves cancel, so σ shrinks."
    )
    found, expected = apart(length, r.chi)
    caption = join(
        (longer if length > r.chi else shorter).with_values(length=found, chi=expected),
        tr("The ellipse is {ratio} times as long as it is wide.", ratio=_elongation(state)),
    )
    symbols = (
        r"\sigma\leftarrow\sigma\exp\left(\frac{c_\sigma}{d_\sigma}"
        r"\left(\frac{\Vert p_\sigma\Vert}{\chi}-1\right)\right)"
    )
    filled = rf"\sigma={tex(state.sigma / change)}\times {tex(change)}={tex(state.sigma)}"
    return Explanation(tr("Generation {t} · adapt the step", t=state.t), caption, 7, [symbols], [filled])
