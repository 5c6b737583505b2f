"""The words and formulas of each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.metric_choice import METRICS
from mllab.lessons.measures.similarity.algorithm import State
from mllab.lessons.measures.wording import denoised, equals
from mllab.maths.distances import Metric
from mllab.maths.similarities import contingency, jaccard
from mllab.scene.frame import Explanation
from mllab.text import Words, join, tex, tr

NAMES: dict[str, Words] = {
    "matching": tr("Simple matching"),
    "jaccard": "Jaccard",
    "dice": "Dice",
    "tanimoto": "Tanimoto",
    "cosine": tr("Cosine"),
    "closeness": "1/(1+d)",
}
_CELLS = (tr("both have it"), tr("only x has it"), tr("only y has it"), tr("neither has it"))
_NOTHING = tr("Both vectors are all zeros, so this is 0/0, which is undefined.")
Told = tuple[Words, str, str]  # caption, symbols, numbers


class Story:
    def __init__(self, x: Floats, y: Floats, binary: bool, metric: Metric) -> None:
        self.x, self.y, self.binary, self.metric = x, y, binary, metric
        self.a, self.b, self.c, self.d = contingency(x, y).tolist()
        self.xy, self.xx, self.yy = float(x @ y), float(x @ x), float(y @ y)

    def explain(self, state: State) -> Explanation:
        if state.phase == "start":
            return self._start()
        if state.phase == "tally":
            return self._tally(state)
        tell = {
            "matching": self._matching,
            "jaccard": self._jaccard,
            "dice": self._dice,
            "tanimoto": self._tanimoto,
            "cosine": self._cosine,
            "closeness": self._closeness,
        }[state.phase]
        value = denoised(state.value)
        caption, symbols, filled = tell(value)
        if np.isnan(value) and state.phase != "cosine":
            caption = _NOTHING
        line = 3 + list(NAMES).index(state.phase)
        return Explanation(NAMES[state.phase], caption, line, [symbols], [f"s={filled}{equals(value)}"])

    def _start(self) -> Explanation:
        caption = (
            tr(
                "Each object has an attribute (1) or lacks it (0): x has {x} of the {n}, and y has {y}. Click a bar to "
                "flip it.",
                x=self.a + self.b,
                y=self.a + self.c,
                n=len(self.x),
            )
            if self.binary
            else tr(
                "Each bar is a count, such as how often a word occurs in a text: {x} in all for x, and {y} for y. Drag "
                "a bar to change it.",
                x=self.x.sum(),
                y=self.y.sum(),
            )
        )
        filled = [f"x={tex(self.x)}", f"y={tex(self.y)}"]
        return Explanation(tr("The two vectors"), caption, 1, [r"0\le s(x,y)\le 1"], filled)

    def _tally(self, state: State) -> Explanation:
        j = state.seen - 1
        x, y = self.x[j], self.y[j]
        cell = int(contingency(self.x[[j]], self.y[[j]]).argmax())
        caption = tr(
            "Attribute {j} is {x} in x and {y} in y: {who}, so cell {cell} rises to {count}. It adds {product} to the "
            "dot product.",
            j=j + 1,
            x=x,
            y=y,
            who=_CELLS[cell],
            cell="abcd"[cell],
            count=state.table[cell],
            product=x * y,
        )
        before = self.x[:j] @ self.y[:j]
        filled = rf"{tex(before)}+{tex(x)}\times {tex(y)}={tex(before + x * y)}"
        return Explanation(
            tr("Attribute {j} of {n}", j=j + 1, n=len(self.x)), caption, 2, [r"x\cdot y=\Sigma_j\,x_j\,y_j"], [filled]
        )

    def _matching(self, value: float) -> Told:
        a, b, c, d = self.a, self.b, self.c, self.d
        caption = tr(
            "They agree on {agree} of the {n} attributes. That includes {d} that both lack, which is fair only if "
            "absence says as much as presence.",
            agree=a + d,
            n=len(self.x),
            d=d,
        )
        return self._by_presence(caption), r"s=\frac{a+d}{a+b+c+d}", rf"\frac{{{a}+{d}}}{{{a}+{b}+{c}+{d}}}"

    def _jaccard(self, value: float) -> Told:
        a, b, c = self.a, self.b, self.c
        caption = tr(
            "They share {a} of the {either} attributes that either has. What both lack (d = {d}) is left out, so "
            "adding empty attributes changes nothing.",
            a=a,
            either=a + b + c,
            d=self.d,
        )
        return self._by_presence(caption), r"s=\frac{a}{a+b+c}", rf"\frac{{{a}}}{{{a}+{b}+{c}}}"

    def _by_presence(self, caption: Words) -> Words:
        return caption if self.binary else join(caption, tr("Any count above 0 is just “present”."))

    def _dice(self, value: float) -> Told:
        caption = tr(
            "The overlap, {shared}, is divided by the mean of the two sizes, {x} and {y}. What is shared counts twice, "
            "once for each owner.",
            shared=self.xy,
            x=self.xx,
            y=self.yy,
        )
        if self.binary:
            return caption, r"s=\frac{2a}{2a+b+c}", rf"\frac{{2\times {self.a}}}{{2\times {self.a}+{self.b}+{self.c}}}"
        filled = rf"\frac{{2\times {tex(self.xy)}}}{{{tex(self.xx)}+{tex(self.yy)}}}"
        return caption, r"s=\frac{2\,x\cdot y}{x\cdot x+y\cdot y}", filled

    def _tanimoto(self, value: float) -> Told:
        caption = (
            tr(
                "Dot products take the place of the table. On binary vectors x·y = a = {a}, so this is Jaccard's {s} "
                "again.",
                a=self.a,
                s=value,
            )
            if self.binary
            else tr(
                "Dot products take the place of the table, so the sizes of the counts matter: {s}, where Jaccard gave "
                "{jaccard}.",
                s=value,
                jaccard=float(jaccard(self.x, self.y)),
            )
        )
        filled = rf"\frac{{{tex(self.xy)}}}{{{tex(self.xx)}+{tex(self.yy)}-{tex(self.xy)}}}"
        return caption, r"s=\frac{x\cdot y}{x\cdot x+y\cdot y-x\cdot y}", filled

    def _cosine(self, value: float) -> Told:
        caption = (
            tr("A vector of zeros has no direction, so there is no angle. The cosine is 0/0, which is undefined.")
            if np.isnan(value)
            else tr(
                "The vectors meet at {angle}°. Dividing by their lengths leaves only direction, so doubling every "
                "count of one would change nothing.",
                angle=round(float(np.degrees(np.arccos(value))), 1),
            )
        )
        filled = rf"\frac{{{tex(self.xy)}}}{{\sqrt{{{tex(self.xx)}}}\,\sqrt{{{tex(self.yy)}}}}}"
        return caption, r"s=\cos\theta=\frac{x\cdot y}{\Vert x\Vert\,\Vert y\Vert}", filled

    def _closeness(self, value: float) -> Told:
        d = 1 / value - 1
        caption = tr(
            "The distance between them ({metric}) is {d}. This turns a distance of 0 into 1, and great distances into "
            "nearly 0.",
            metric=METRICS[self.metric.name],
            d=d,
        )
        return caption, r"s=\frac{1}{1+d(x,y)}", rf"\frac{{1}}{{1+{tex(d)}}}"
