"""The words and formulas of each step."""

import numpy as np

from mllab.lessons.measures.correlation.about import NAMES
from mllab.lessons.measures.correlation.algorithm import State
from mllab.lessons.measures.correlation.findings import Findings
from mllab.lessons.measures.wording import denoised
from mllab.maths.impurity import entropy
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, factor, join, number, percent, tex, tr
from mllab.text.numbers import fraction

Told = tuple[Words, Words, int, list[str], list[str]]  # stage, caption, line, symbols, numbers
INFORMATION = r"I=\Sigma_{ij}\,p_{ij}\log_2\frac{p_{ij}}{p_i\,p_j}"


class Story:
    def __init__(self, found: Findings, digits: int) -> None:
        self.found, self.digits = found, digits

    def explain(self, state: State) -> Explanation:
        tell = {"pearson": self._pearson, "spearman": self._spearman, "information": self._information}[state.method]
        stage, caption, line, symbols, filled = tell(state)
        heading = tr("{case} · {stage}", case=NAMES[state.method], stage=stage)
        return Explanation(heading, caption, line, symbols, filled, self._table(state))

    def _table(self, state: State) -> Table | None:
        f = self.found
        if state.phase == "rectangle":
            rows = [Row([*f.offsets[i], f.areas[i]], chosen=i == state.count - 1) for i in range(state.count)]
            return Table(tr("Rectangles"), ["Δx", "Δy", tr("Signed area")], rows)
        if state.phase in ("rank-x", "rank-y"):
            axis = int(state.phase == "rank-y")
            least = np.argsort(f.X[:, axis], kind="stable")[:6]
            rows = [Row([number(f.X[i, axis], self.digits), number(f.ranks[i, axis], 7)]) for i in least]
            return Table(tr("The least values"), ["xy"[axis], tr("Its rank")], rows)
        return None

    def _pearson(self, state: State) -> Told:
        f, n = self.found, self.found.n
        if state.phase == "means":
            x, y = (tex(mean, self.digits) for mean in f.X.mean(axis=0))
            caption = tr(
                "The two means cut the plane into quarters. If x and y rise together, most of the {n} points lie top "
                "right or bottom left. Drag a point at any step.",
                n=n,
            )
            return (
                tr("the means"),
                caption,
                1,
                [r"\bar{x}=\Sigma_i\,x_i/n,\quad\bar{y}=\Sigma_i\,y_i/n"],
                [rf"\bar{{x}}={x},\quad\bar{{y}}={y}"],
            )
        if state.phase == "rectangle":
            (dx, dy), area = f.offsets[state.count - 1], f.areas[state.count - 1]
            if area > 0:
                why = tr("This point is on the same side of both means, so its rectangle counts for a rising trend.")
            elif area < 0:
                why = tr(
                    "This point is above one mean and below the other, so its rectangle counts for a falling trend."
                )
            else:
                why = tr("This point lies on a mean, so its rectangle is flat.")
            caption = join(why, tr("It adds {area}, and the sum is now {total}.", area=area, total=state.total))
            filled = rf"{factor(dx)}\times {factor(dy)}={tex(area)}"
            return tr("point {i}", i=state.count), caption, 2, [r"(x_i-\bar{x})\,(y_i-\bar{y})"], [filled]
        r, (sx, sy) = f.values["pearson"], f.X.std(axis=0, ddof=1)
        covariance = r * sx * sy
        if state.phase == "covariance":
            plus, minus = f.areas[f.areas > 0].sum(), abs(f.areas[f.areas < 0].sum())
            caption = tr(
                "All {n} rectangles give {plus} for rising and {minus} for falling. The balance, averaged, is the "
                "covariance. It still depends on the units.",
                n=n,
                plus=plus,
                minus=minus,
            )
            filled = rf"s_{{xy}}=\frac{{{tex(plus)}-{tex(minus)}}}{{{n}-1}}={tex(covariance)}"
            return tr("covariance"), caption, 2, [r"s_{xy}=\frac{\Sigma_i\,(x_i-\bar{x})(y_i-\bar{y})}{n-1}"], [filled]
        caption = tr(
            "Dividing by both standard deviations leaves r = {r}, between −1 and 1. The best straight line explains r² "
            "= {share} of the variance of y.",
            r=r,
            share=percent(r * r),
        )
        filled = rf"r=\frac{{{tex(covariance)}}}{{{tex(sx)}\times {tex(sy)}}}={tex(r)}"
        return tr("the result"), caption, 3, [r"r=\frac{s_{xy}}{s_x\,s_y}"], [filled]

    def _spearman(self, state: State) -> Told:
        f, n = self.found, self.found.n
        if state.phase == "values":
            caption = tr(
                "Pearson's r, {r}, heeds how far apart the values are, so a bend or an outlier sways it. Spearman "
                "keeps only their order.",
                r=f.values["pearson"],
            )
            return tr("the values"), caption, 4, [r"x_i\to R(x_i),\quad y_i\to R(y_i)"], [rf"1\le R\le {n}"]
        if state.phase != "spearman":
            axis = int(state.phase == "rank-y")
            letter, column = "xy"[axis], f.X[:, axis]
            ties = (
                tr("{count} values are tied, and share the mean of their ranks.", count=f.tied[axis])
                if f.tied[axis]
                else None
            )
            caption = tr(
                "Each point slides to the rank of its {letter}, from 1 to {n}. Wide gaps close and crowds spread out, "
                "but the order stays.",
                letter=letter,
                n=n,
            )
            example = np.sort(column)[min(3, n - 1)]
            below, equal = int((column < example).sum()), int((column == example).sum())
            rule = rf"R({letter})=n_{{<}}+(n_{{=}}+1)/2"
            filled = rf"R({tex(example, self.digits)})={below}+({equal}+1)/2={tex(below + (equal + 1) / 2, 7)}"
            return tr("rank {letter}", letter=letter), join(caption, ties), 4, [rule], [filled]
        rho = f.values["spearman"]
        caption = tr(
            "The same rectangles, drawn on the ranks, give ρ = {rho}, against r = {r}.", rho=rho, r=f.values["pearson"]
        )
        sx, sy = f.ranks.std(axis=0, ddof=1)
        symbols, filled_in = (
            [r"\rho=r(R(x),R(y))"],
            rf"\rho=\frac{{{tex(state.total / (n - 1))}}}{{{tex(sx)}\times {tex(sy)}}}={tex(rho)}",
        )
        note = tr("With ties, the short formula with 6Σd² does not hold.")
        if not any(f.tied):
            note = tr("Without ties there is a short formula, in which d is a point's difference in rank.")
            symbols = [r"\rho=1-\frac{6\,\Sigma_i\,d_i^2}{n(n^2-1)}"]
            filled_in = (
                rf"\rho=1-\frac{{6\times {tex(float((np.diff(f.ranks) ** 2).sum()))}}}{{{n}({n}^2-1)}}={tex(rho)}"
            )
        return tr("the result"), join(caption, note), 5, symbols, [filled_in]

    def _information(self, state: State) -> Told:
        f, n = self.found, self.found.n
        if state.phase in ("histogram", "independent"):
            i, j = divmod(int(f.counts.argmax()), f.bins)
            count, in_x, in_y = int(f.counts[i, j]), int(f.counts[i].sum()), int(f.counts[:, j].sum())
            if state.phase == "histogram":
                caption = tr(
                    "Each axis is cut into {bins} bins, and the points in each cell are counted. The fullest cell "
                    "holds {count} of the {n}.",
                    bins=f.bins,
                    count=count,
                    n=n,
                )
                return tr("the joint histogram"), caption, 6, ["p_{ij}=n_{ij}/n"], [f"{count}/{n}={tex(count / n)}"]
            caption = tr(
                "If x said nothing about y, the totals of its column and row would give the marked cell {expected} "
                "points. It really has {count}.",
                expected=f.expected[i, j],
                count=count,
            )
            return (
                tr("if independent"),
                caption,
                7,
                [r"n\,p_i\,p_j=n_i\,n_j/n"],
                [rf"{in_x}\times {in_y}/{n}={tex(f.expected[i, j])}"],
            )
        if state.phase == "terms":
            i = state.count - 1
            j = f.telling_cell(i)
            count, stage = int(f.counts[i, j]), tr("column {i}", i=i + 1)
            if not f.terms[i].any():
                caption = tr("This column is empty, or just as independence would have it, so it adds nothing.")
                return stage, caption, 7, [INFORMATION], [f"I={tex(denoised(state.total))}+\\ldots"]
            caption = tr(
                "A cell fuller than expected adds information, and an emptier one takes a little away. The marked one "
                "has {count} for {expected}. This column adds {bits} bits.",
                count=count,
                expected=f.expected[i, j],
                bits=denoised(f.terms[i].sum()),
            )
            filled = rf"{fraction(count, n)}\log_2{fraction(count, f.expected[i, j])}={tex(f.terms[i, j])}"
            return stage, caption, 7, [INFORMATION], [filled]
        bits = f.values["information"]
        caption = tr(
            "The bin of x tells {bits} bits about the bin of y, of at most {most}. Shuffled data gives about {chance} "
            "by chance alone, so trust only what exceeds that.",
            bits=bits,
            most=f.most_information,
            chance=f.by_chance,
        )
        hx, hy, hxy = (
            tex(float(entropy(c * 1.0))) for c in (f.counts.sum(axis=1), f.counts.sum(axis=0), f.counts.ravel())
        )
        return tr("the result"), caption, 7, ["I=H(X)+H(Y)-H(X,Y)"], [f"I={hx}+{hy}-{hxy}={tex(bits)}"]
