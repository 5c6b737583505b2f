"""A student who sees only a question's English text, its table and its picture's grids, and uses none of our maths."""

import math
import re
import unicodedata
from collections import Counter
from statistics import NormalDist, fmean

import numpy as np
from scipy.spatial import distance
from scipy.stats import entropy
from sklearn import metrics

from mllab.scene.marks import Matrix
from mllab.text import say

NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"


def plain(words):
    return say(words).replace("−", "-").replace("\u00a0", " ")


def numbers(text):
    return [float(found) for found in re.findall(NUMBER, text)]


def tuples(text):
    return [np.array(numbers(found)) for found in re.findall(rf"\(({NUMBER}(?:, {NUMBER})*)\)", text)]


class Page:
    def __init__(self, question):
        self.text, self.options = plain(question.prompt), [plain(option.text) for option in question.options]
        self.table = [[plain(cell) for cell in row] for row in question.facts]
        self.grids = [m.cells for plot in question.plots.values() for m in plot.marks if isinstance(m, Matrix)]

    def after(self, words):
        return float(re.search(rf"{re.escape(words)} ?({NUMBER})", self.text)[1])

    def row(self, name):
        return next(row[1:] for row in self.table if row[0] == name)

    def points(self):
        return np.array([row[1:] for row in self.table[1:] if row[0] not in ("Class", "core")], float).T

    def d(self, a, b):
        name = re.search(r"Use (\w+) distance", self.text)[1].lower().replace("manhattan", "cityblock")
        if name == "minkowski":
            return (np.abs(a - b) ** (r := self.after("r ="))).sum() ** (1 / r)
        if name == "mahalanobis":
            return distance.mahalanobis(a, b, tuples(self.text.partition("M =")[2]))
        return getattr(distance, name)(a, b)

    def least(self, values):
        return self.options[int(np.argmin(values))]

    def nearest(self):
        x, *sites = self.points()
        return self.least([self.d(x, site) for site in sites])


def tree(page):
    def impurity(counts):
        p = np.divide(counts, sum(counts))
        return 1 - p @ p if "Gini" in page.text else entropy(p, base=2)

    if not page.options:
        return [impurity(numbers(page.text.partition("What")[0]))]
    scores = []
    for _, cell in page.table[1:]:
        counts = np.array(tuples(" ".join(re.findall(r": (\([^)]*\))", cell))))
        sizes = counts.sum(axis=1)
        gain = impurity(counts.sum(axis=0)) - np.average([impurity(row) for row in counts], weights=sizes)
        by_ratio = "ratio" in page.text
        scores.append(gain / entropy(sizes, base=2) * (gain > page.after("average,") - 2e-3) if by_ratio else gain)
    return page.least(np.negative(scores))


def knn(page):
    x, *others = page.points()
    ranked = sorted(zip((page.d(x, other) for other in others), page.row("Class")[1:], strict=True))
    return Counter(name for _, name in ranked[: int(page.after("k ="))]).most_common(1)[0][0]


def naive_bayes(page):
    if page.options:
        return page.least([-math.prod(map(float, row[1:])) for row in page.table[1:]])
    if "prior of" in page.text:
        sizes = dict(re.findall(r"(“\w+”): (\d+)", page.text))
        return [int(sizes[page.text.split()[-1][:-1]]) / sum(map(int, sizes.values()))]
    if "density" in page.text:
        return [NormalDist(page.after("μ ="), page.after("σ =")).pdf(page.after(" at"))]
    if "posterior" in page.text:
        joint = dict(zip(page.table[0][1:], page.points().prod(axis=1), strict=True))
        return [joint[page.text.split()[-1].strip("“”?")] / sum(joint.values())]
    m = page.after("m =")
    return [(page.after(",") + m / page.after("V =")) / (page.after(" of") + m)]


def kmeans(page):
    if page.options:
        return page.nearest()
    summed = page.table[1][0] == "Sum"
    return np.array(page.row("Sum"), float) / page.after("These") if summed else page.points().mean(axis=0)


def agglomerative(page):
    if page.table[1][0] == "Sizes":
        pairs = zip(*(row[1:] for row in page.table[1:]), strict=True)
        return page.least(
            [numbers(b)[0] / math.prod(numbers(n)) if "add" in b else page.d(*tuples(a + b)) for n, a, b in pairs]
        )
    xy, link = page.points(), min if "Single" in page.text else max if "Complete" in page.text else fmean
    pairs = [[np.array(numbers(side), int) - 1 for side in option.split("+")] for option in page.options]
    return page.least([link([page.d(xy[i], xy[j]) for i in a for j in b]) for a, b in pairs])


def dbscan(page):
    eps = page.after("ε =")
    if "joins" in page.text:
        ends = zip(page.options, page.row("Position"), page.row("Nearest star"), strict=True)
        (joins,) = (name for name, a, b in ends if page.d(*tuples(a + b)) <= eps)
        return joins
    x, *others = page.points()
    near = [core for other, core in zip(others, page.row("core")[1:], strict=True) if page.d(x, other) <= eps]
    return "core" if len(near) + 1 >= page.after("at least") else "border" if "yes" in near else "noise"


def som(page):
    if page.options:
        return page.nearest()
    return np.average(page.points(), axis=0, weights=(page.after("η ="), 1 - page.after("η =")))


def perceptron(page):
    (x, w), b = tuples(page.text), page.after("b =")
    if "weighted sum" in page.text:
        return [w @ x + b]
    return np.append(w, b) + page.after("η =") * (page.after("t =") - page.after("ŷ =")) * np.append(x, 1)


def backprop(page):
    text, vectors = page.text, tuples(page.text)
    if text.startswith("Update"):
        return [page.after("It is") - page.after("rate is") * page.after("gradient is")]
    if "gradient" in text:
        return [page.after("input is") * page.after("δ =")]
    if "the loss" in text:
        return [distance.sqeuclidean(*vectors) / 2]
    if "inputs" in text:
        return [1 / (1 + math.exp(-vectors[0] @ vectors[1] - page.after("bias")))]
    a = page.after("a =")
    return [a * (1 - a) * (vectors[0] @ vectors[1] if vectors else a - page.after("t ="))]


def convolution(page):
    r, c = int(page.after("row")) - 1, int(page.after("column")) - 1
    grids = [np.array([[float(plain(cell) or "nan") for cell in row] for row in grid]) for grid in page.grids]
    if "pooled" in page.text:
        return [(np.max if "maximum" in page.text else np.mean)(grids[2][2 * r : 2 * r + 2, 2 * c : 2 * c + 2])]
    windows = np.lib.stride_tricks.sliding_window_view(grids[0], grids[1].shape)
    return [np.vdot(windows[r, c], grids[1]) + (page.after("bias,") if "bias" in page.text else 0)]


def rates(page):
    if page.table:
        truth = [cell == "+" for cell in page.row("Truly")]
        called = [float(cell) >= page.after("at least") for cell in page.row("Score")]
    else:
        counts = [int(page.after(f"{name} =")) for name in ("TP", "FP", "FN", "TN")]
        truth, called = np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)
    specificity = metrics.recall_score(truth, called, pos_label=0)
    ways = {"F =": metrics.f1_score, "accuracy": metrics.accuracy_score, "precision": metrics.precision_score}
    ways |= {"recall": metrics.recall_score, "specificity": lambda *_: specificity, "false": lambda *_: 1 - specificity}
    return [next(way for name, way in ways.items() if name in page.text)(truth, called)]


def pso(page):
    if "new velocity" in page.text:
        w, v, c1, r1, c2, r2, x, p, g = map(float, page.table[1][1:])
        return [w * v + c1 * r1 * (p - x) + c2 * r2 * (g - x)]
    rows = (numbers(" ".join(row[1:])) for row in page.table[1:])
    return [sorted([low, x + sorted([-limit, v, limit])[1], high])[1] for x, v, limit, low, high in rows]


WAYS = {
    **dict.fromkeys(("id3", "c45", "cart"), tree),
    **{way.__name__.replace("_", "-"): way for way in (knn, naive_bayes, kmeans, agglomerative, dbscan, som, pso)},
    **{way.__name__: way for way in (perceptron, backprop, convolution)},
    "metrics": rates,
    "distances": lambda page: [page.d(*tuples(page.text)[:2])],
}


def solve(lesson, question):
    """The option's text, or the numbers for the blanks."""
    return calculate(question) if question.general else WAYS[lesson](Page(question))


def calculate(question):
    """Types each line that ends in a blank into a calculator."""
    if question.options:
        return choose(Page(question), plain(question.working))
    return [
        calculator(line.split(" = ")[-2 if " = " in line else 0]) for line in plain(question.prompt).split("\n")[1:]
    ]


def calculator(text):
    text = re.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + unicodedata.normalize("NFKC", power[0]), text)
    text = re.sub(r"(?<![^ (])\|", "abs(", text).replace("|", ")")
    for sign, meaning in {
        "×": "*",
        "^": "**",
        "√": "sqrt",
        "₂": "2",
        "⌊": "floor(",
        "⌋": ")",
        "π": "pi",
        "%": "",
    }.items():
        text = text.replace(sign, meaning)
    return eval(text, {**vars(math), "ln": math.log})


def choose(page, rule):
    """The rule is all that a student must bring."""
    way, column = re.match("The (highest|lowest) in the column “(.*?)”", rule).groups()
    scores = {row[0]: numbers(row[page.table[0].index(column, 1)].replace(",", ""))[0] for row in page.table[1:]}
    return (max if way == "highest" else min)(scores, key=scores.get)
