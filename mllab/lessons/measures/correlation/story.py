"""The words and formulas of each step."""

from typing import assert_never

import numpy as np

from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.correlation.about import NAMES, Code
from mllab.lessons.measures.correlation.algorithm import Phase, State, covariance, deviations
from mllab.lessons.measures.correlation.findings import Findings
from mllab.lessons.measures.wording import denoised
from mllab.maths import scaling
from mllab.maths.impurity import entropy
from mllab.scene.diagram import NEGATIVE, POSITIVE
from mllab.scene.formula import Expression, Work, log2, sqrt, term
from mllab.scene.frame import PLANE, Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, dotted, join, number, percent, tex, tr

PHASES: Phases = {
    Phase.MEANS: (tr("the means"), Code.MEANS),
    Phase.RECTANGLE: (tr("Rectangles"), Code.RECTANGLES),
    Phase.COVARIANCE: (tr("covariance"), Code.RECTANGLES),
    Phase.PEARSON: (NAMES["pearson"], Code.PEARSON),
    Phase.VALUES: (tr("the values"), Code.RANK),
    Phase.RANK_X: (tr("rank {letter}", letter="x"), Code.RANK),
    Phase.RANK_Y: (tr("rank {letter}", letter="y"), Code.RANK),
    Phase.SPEARMAN: (NAMES["spearman"], Code.SPEARMAN),
    Phase.HISTOGRAM: (tr("the joint histogram"), Code.COUNT),
    Phase.INDEPENDENT: (tr("if independent"), Code.COMPARE),
    Phase.TERMS: (tr("Terms"), Code.COMPARE),
    Phase.INFORMATION: (NAMES["information"], Code.COMPARE),
}
Told = tuple[Words, str, list[Work]]  # caption, symbols, arithmetic
MEANS = [Tie("means", axis, panel=PLANE) for axis in (0, 1)]


class Story:
    def __init__(self, job: Job, found: Findings) -> None:
        self.job, self.found, self.digits = job, found, job.digits

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        stage = tr("the result") if state.phase in NAMES else PHASES[state.phase][0]
        match state.phase:
            case Phase.MEANS:
                told = self._means(state)
            case Phase.RECTANGLE:
                stage, told = tr("point {i}", i=state.count), self._rectangle(state)
            case Phase.COVARIANCE:
                told = self._covariance(state)
            case Phase.PEARSON:
                told = self._pearson(denoised(state.value))
            case Phase.VALUES:
                told = self._values()
            case Phase.RANK_X | Phase.RANK_Y:
                told = self._rank(step, int(state.phase is Phase.RANK_Y))
            case Phase.SPEARMAN:
                told = self._spearman(state)
            case Phase.HISTOGRAM:
                told = self._histogram(state, *self.found.cell(step))
            case Phase.INDEPENDENT:
                told = self._independent(state, *self.found.cell(step))
            case Phase.TERMS:
                stage, told = tr("column {i}", i=state.count), self._terms(state, *self.found.cell(step))
            case Phase.INFORMATION:
                told = self._information(state)
            case _:
                assert_never(state.phase)
        return Telling(dotted(NAMES[state.method], stage), told[0], [told[1]], told[2], self._table(state))

    def _table(self, state: State) -> Table | None:
        f = self.found
        if state.phase is Phase.RECTANGLE:
            rows = [Row([*f.offsets[i], f.areas[i]], chosen=i == state.count - 1) for i in range(state.count)[-6:]]
            return Table(tr("Rectangles"), ["Δx", "Δy", tr("Signed area")], rows)
        if state.phase in (Phase.RANK_X, Phase.RANK_Y):
            axis = int(state.phase is Phase.RANK_Y)
            least = np.argsort(f.X[:, axis], kind="stable")[:6]
            rows = [Row([number(f.X[i, axis], self.digits), number(f.ranks[i, axis], 7)]) for i in least]
            return Table(tr("The least values"), ["xy"[axis], tr("Its rank")], rows)
        return None

    def _means(self, state: State) -> Told:
        X, n = self.found.X, self.found.n
        caption = tr(
            "The two means cut the plane into quarters. If x and y rise together, most of the {n} points lie top "
            "right or bottom left. Drag a point at any step.",
            n=n,
        )
        sums, means = scaling.denoised(np.array([X.sum(axis=0), state.value]), np.outer([n, 1], np.abs(X).max(axis=0)))
        work = [
            Work(rf"\bar{{{letter}}}", term(sums[j]) / n, means[j], "", MEANS[j], self.digits)
            for j, letter in enumerate("xy")
        ]
        return caption, r"\bar{x}=\Sigma_i\,x_i/n,\quad\bar{y}=\Sigma_i\,y_i/n", work

    def _rectangle(self, state: State) -> Told:
        f, i, area = self.found, state.count - 1, state.value
        if area > 0:
            why = tr("This point is on the same side of both means, so its rectangle counts for a rising trend.")
        elif area < 0:
            why = tr("This point is above one mean and below the other, so its rectangle counts for a falling trend.")
        else:
            why = tr("This point lies on a mean, so its rectangle is flat.")
        caption = join(why, tr("It adds {area}, and the sum is now {total}.", area=area, total=state.total))
        point, box = self.job.tie(i), Tie("current")
        dx, dy = (term(f.X[i, j], tie=point) - term(f.X[:, j].mean(), tie=MEANS[j]) for j in (0, 1))
        work = [Work("", dx * dy, area, tie=box), Work(r"\Sigma", f.areas[:i].sum() + term(area, tie=box), state.total)]
        return caption, r"(x_i-\bar{x})\,(y_i-\bar{y})", work[: 1 + bool(i)]

    def _covariance(self, state: State) -> Told:
        f, rows = self.found, self.job.train.rows
        plus, minus = (
            term(abs(f.areas[side].sum()), tie=Tie("data", rows[side], colour=colour))
            for side, colour in ((f.areas > 0, POSITIVE), (f.areas < 0, NEGATIVE))
        )
        caption = tr(
            "All {n} rectangles give {plus} for rising and {minus} for falling. The balance, averaged, is the "
            "covariance. It still depends on the units.",
            n=f.n,
            plus=plus.value,
            minus=minus.value,
        )
        work = Work("s_{xy}", (plus - minus) / (term(f.n) - 1), state.value if f.values["pearson"] else 0)
        return caption, r"s_{xy}=\frac{\Sigma_i\,(x_i-\bar{x})(y_i-\bar{y})}{n-1}", [work]

    def _pearson(self, r: float) -> Told:
        f, (sx, sy) = self.found, deviations(self.found.X)
        caption = tr(
            "Dividing by both standard deviations leaves r = {r}, between −1 and 1. The best straight line explains r² "
            "= {share} of the variance of y.",
            r=r,
            share=percent(r * r),
        )
        squares = (f.offsets**2).sum(axis=0)
        work = [Work(f"s_{'xy'[j]}", sqrt(squares[j] / (term(f.n) - 1)), s) for j, s in enumerate((sx, sy))]
        work.append(Work("r", (covariance(f.X) if r else 0) / (term(sx) * sy), r, tie=Tie("line")))
        return caption, r"r=\frac{s_{xy}}{s_x\,s_y},\quad s_x^2=\frac{\Sigma_i\,(x_i-\bar{x})^2}{n-1}", work

    def _values(self) -> Told:
        caption = tr(
            "Pearson's r, {r}, heeds how far apart the values are, so a bend or an outlier sways it. Spearman "
            "keeps only their order.",
            r=self.found.values["pearson"],
        )
        return caption, rf"x_i\to R(x_i),\quad 1\le R\le {self.found.n}", []

    def _rank(self, step: Step[State], axis: int) -> Told:
        f, job, letter, column = self.found, self.job, "xy"[axis], self.found.X[:, axis]
        caption = tr(
            "Each point slides to the rank of its {letter}, from 1 to {n}. Wide gaps close and crowds spread out, "
            "but the order stays.",
            letter=letter,
            n=f.n,
        )
        ties = tr("{count} values are tied, and share the mean of their ranks.", count=f.tied[axis])
        i = step.picked_row(job, int(np.argpartition(column, min(3, f.n - 1))[min(3, f.n - 1)]))
        below, equal = (term(rows.sum(), tie=job.tie(rows)) for rows in (column < column[i], column == column[i]))
        name, rank = f"R({tex(column[i], self.digits)})", step.state.value[i]
        work = Work(name, below + (equal + 1) / 2, rank, tie=job.tie(i, pick=True), digits=7)
        return join(caption, ties if f.tied[axis] else None), rf"R({letter})=n_{{<}}+(n_{{=}}+1)/2", [work]

    def _spearman(self, state: State) -> Told:
        f, n, rho = self.found, term(self.found.n), denoised(state.value)
        caption = tr(
            "The same rectangles, drawn on the ranks, give ρ = {rho}, against r = {r}.", rho=rho, r=f.values["pearson"]
        )
        if any(f.tied):
            sx, sy = deviations(f.ranks)
            work = Work(r"\rho", covariance(f.ranks) / (term(sx) * sy), rho)
            note = tr("With ties, the short formula with 6Σd² does not hold.")
            return join(caption, note), r"\rho=r(R(x),R(y))", [work]
        work = Work(r"\rho", 1 - 6 * term(int((np.diff(f.ranks) ** 2).sum())) / (n * (n**2 - 1)), rho)
        note = tr("Without ties there is a short formula, in which d is a point's difference in rank.")
        return join(caption, note), r"\rho=1-\frac{6\,\Sigma_i\,d_i^2}{n(n^2-1)}", [work]

    def _cell(self, i: int, j: int, pick: bool = True) -> Tie:
        """The grid is drawn as on the plane. Its totals count as one more bin."""
        return Tie("cells", (self.found.bins - j, i), pick)

    def _histogram(self, state: State, i: int, j: int) -> Told:
        f = self.found
        caption = tr(
            "Each axis is cut into {bins} bins, and the points in each cell are counted. The fullest cell "
            "holds {count} of the {n}.",
            bins=f.bins,
            count=f.counts.max(),
            n=f.n,
        )
        work = Work("p_{ij}", term(f.counts[i, j], tie=self._cell(i, j)) / f.n, state.value[i, j])
        return caption, "p_{ij}=n_{ij}/n", [work]

    def _independent(self, state: State, i: int, j: int) -> Told:
        f = self.found
        caption = tr(
            "If x said nothing about y, the totals of its column and row would give the marked cell {expected} "
            "points. It really has {count}.",
            expected=state.value[i, j],
            count=f.counts[i, j],
        )
        in_x = term(f.counts[i].sum(), tie=self._cell(i, f.bins, pick=False))
        in_y = term(f.counts[:, j].sum(), tie=self._cell(f.bins, j, pick=False))
        work = Work("", in_x * in_y / f.n, state.value[i, j], tie=self._cell(i, j))
        return caption, r"n\,p_i\,p_j=n_i\,n_j/n", [work]

    def _terms(self, state: State, i: int, j: int) -> Told:
        f, count = self.found, term(self.found.counts[i, j])
        bits = denoised(f.terms[i].sum())
        caption = tr(
            "A cell fuller than expected adds information, and an emptier one takes a little away. The marked one "
            "has {count} for {expected}. This column adds {bits} bits.",
            count=count.value,
            expected=f.expected[i, j],
            bits=bits,
        )
        if not f.terms[i].any():
            caption = tr("This column is empty, or just as independence would have it, so it adds nothing.")
        own: Expression = count / f.n * log2(count / f.expected[i, j]) if count.value else count
        column = term(bits, tie=self._cell(i, f.bins, pick=False))
        work = [
            Work("", own, denoised(state.value[i, j]), tie=self._cell(i, j)),
            Work(r"\Sigma", denoised(f.terms[:i].sum()) + column, denoised(state.total)),
        ]
        return caption, r"I=\Sigma_{ij}\,p_{ij}\log_2\frac{p_{ij}}{p_i\,p_j}", work[: 1 + bool(i)]

    def _information(self, state: State) -> Told:
        f, bits = self.found, denoised(state.value)
        caption = tr(
            "The bin of x tells {bits} bits about the bin of y, of at most {most}. Shuffled data gives about {chance} "
            "by chance alone, so trust only what exceeds that.",
            bits=bits,
            most=f.most_information,
            chance=f.by_chance,
        )
        hx, hy, hxy = (term(entropy(c * 1.0)) for c in (f.counts.sum(axis=1), f.counts.sum(axis=0), f.counts.ravel()))
        return caption, "I=H(X)+H(Y)-H(X,Y)", [Work("I", hx + hy - hxy, bits, tie=self._cell(f.bins, f.bins, False))]
