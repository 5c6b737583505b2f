"""The words and formulas of each step."""

import numpy as np

from mllab.arrays import Bools
from mllab.lessonkit.job import Job
from mllab.lessons.measures.describe.about import SCALE_NAMES
from mllab.lessons.measures.describe.algorithm import SCALES, ecdf
from mllab.lessons.measures.describe.attributes import Attribute
from mllab.lessons.measures.describe.charts import Distribution
from mllab.lessons.measures.wording import shown
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, factor, join, percent, tex, tr

_ALLOWED = {"nominal": "=\u2002≠", "ordinal": "<\u2002>", "interval": "+\u2002−", "ratio": "×\u2002÷"}
_ADDS = {"nominal": tr("mode"), "ordinal": tr("median"), "interval": tr("mean"), "ratio": tr("deviation ÷ mean")}
_SYMBOLS = {"nominal": r"a=b,\quad a\ne b", "ordinal": "a<b", "interval": "b-a", "ratio": "b/a"}
_STATISTICS = {
    "mode": tr("Mode"),
    "q1": tr("Lower quartile"),
    "median": tr("Median"),
    "q3": tr("Upper quartile"),
    "mean": tr("Mean"),
    "deviation": tr("Standard deviation"),
    "variation": tr("Deviation ÷ mean"),
}


def scale(of: Attribute) -> Explanation:
    a, b = of.ordered[[0, -1]] if len(of.ordered) else (np.nan, np.nan)
    ends = {"a": of.text(a)[:30], "b": of.text(b)[:30]}
    filled = []
    if not a < b:
        caption = tr("This column has fewer than two different values, so there is nothing to compare.")
    elif of.scale == "nominal":
        caption = tr(
            "Values such as “{a}” and “{b}” are names. Two are the same or they differ, and that is all.", **ends
        )
    elif of.scale == "ordinal":
        caption = tr(
            "The values have an order, from “{a}” to “{b}”, but the steps between them have no known size.", **ends
        )
    elif of.scale == "interval":
        caption = tr(
            "Differences mean something: {b} is {gap} more than {a}. But zero is just a chosen mark, so “twice as "
            "much” does not.",
            gap=b - a,
            **ends,
        )
        filled = [f"{tex(b, of.digits)}-{factor(a, of.digits)}={tex(b - a)}"]
    else:
        a = of.ordered[of.ordered > 0][0] if b > 0 else a
        caption = tr(
            "Zero means none at all, so ratios mean something too: {b} is {ratio} times {a}.",
            a=of.text(a),
            b=ends["b"],
            ratio=b / a,
        )
        filled = [f"{tex(b, of.digits)}/{factor(a, of.digits)}={tex(b / a)}"]
    guess = {
        "ordinal": tr("(A guess, from the words.)"),
        "interval": tr("(A guess, as some are negative.)"),
        "ratio": tr("(A guess, as none is negative.)"),
    }.get(of.scale)
    rows = [Row([SCALE_NAMES[s], _ALLOWED[s], _ADDS[s]], chosen=s == of.scale) for s in SCALES]
    table = Table(tr("What each type adds"), [tr("Type"), tr("Operations"), tr("Statistic")], rows)
    heading = tr("{case} · {stage}", case=of.name[:40], stage=SCALE_NAMES[of.scale])
    return Explanation(heading, join(caption, guess if of.guessed else None), 1, [_SYMBOLS[of.scale]], filled, table)


def missing(gaps: Bools, of: Attribute) -> Explanation:
    cells, rows, n = int(gaps.sum()), int(gaps.any(axis=1).sum()), len(gaps)
    caption = tr(
        "No cell is empty. Still, look out for stand-ins such as −99 or 0, which would be taken for real values."
    )
    if cells:
        caption = tr(
            "Empty cells: {cells}. Dropping every row that has one would lose {rows} of the {n}, so each picture "
            "leaves out only what it cannot use.",
            cells=cells,
            rows=rows,
            n=n,
        )
    caption = join(caption, tr("{name} has {n} values.", name=of.name[:40], n=n - of.missing))
    return Explanation(tr("Missing values"), caption, 2, [r"n=N-m"], [f"n={n}-{of.missing}={n - of.missing}"])


def scatter(job: Job) -> Explanation:
    heading, symbols = tr("Scatter plot"), [r"(x_i,y_i),\quad i=1,\ldots,n"]
    if not job.data.drawn:
        return Explanation(
            heading, tr("A scatter plot needs two numeric columns, and this table has no such pair."), 3, symbols
        )
    drawn = int((~np.isnan(job.xy).any(axis=1)).sum())
    x, y = (name[:40] for name in job.names[:2])
    caption = tr(
        "Each row with both {x} and {y} is a point: {drawn} of the {n}. Trends, groups and outliers show here. Drag a "
        "point, and the other pictures follow.",
        x=x,
        y=y,
        drawn=drawn,
        n=len(job.X),
    )
    return Explanation(heading, caption, 3, symbols, [f"n={drawn}"])


def bins(spread: Distribution, first: int, last: int) -> Explanation:
    count, n, total = int(spread.counts[first:last].sum()), spread.n, len(spread.counts)
    numbers = {"count": count, "n": n, "share": percent(count / n)}
    symbols, filled = ["p_k=n_k/n"], [f"{count}/{n}={tex(count / n)}"]
    if last - first > 1:
        caption = tr(
            "Bars {first} to {last} hold {count} of the {n} values between them, or {share}.",
            first=first + 1,
            last=last,
            **numbers,
        )
    elif spread.of.categories is not None:
        caption = tr(
            "“{value}” is {count} of the {n} values, or {share}. The bars stand apart, because nothing lies between "
            "two categories.",
            value=spread.bin_name(first)[:30],
            **numbers,
        )
    else:
        caption = tr(
            "The range is cut into bins of equal width, and each bar counts one. The bin {bin} holds {count} of the "
            "{n} values, or {share}.",
            bin=spread.bin_name(first),
            **numbers,
        )
    if spread.of.categories is None:
        low, high, digits = spread.edges[0], spread.edges[-1], spread.of.digits
        symbols = [r"w=(x_{\max}-x_{\min})/K,\quad p_k=n_k/n"]
        filled.insert(0, f"w=({tex(high, digits)}-{factor(low, digits)})/{total}={tex((high - low) / total)}")
    return Explanation(tr("Bar {k} of {count}", k=last, count=total), caption, 4, symbols, filled)


def cdf(spread: Distribution, first: int, last: int) -> Explanation:
    of, n, symbols = spread.of, spread.n, [r"F(t)=\frac{1}{n}\,|\{i:x_i\le t\}|"]
    if of.scale == "nominal":
        caption = tr(
            "A CDF counts the values that are at most t. Names have no order, so “at most” means nothing here."
        )
        return Explanation(tr("Empirical CDF"), caption, 5, symbols)
    value = of.ordered[last - 1]
    share = ecdf(of.ordered, value)
    up_to, text = round(share * n), of.text(value)[:30]
    if last - first > 1:
        caption = tr(
            "The next {count} values take the curve up to {value}, by 1/{n} each. It is steep where values crowd.",
            count=last - first,
            value=text,
            n=n,
        )
    elif last > 1 and of.ordered[last - 2] == value:
        caption = tr("The next value is {value} again, so another step of 1/{n} stacks on the last.", value=text, n=n)
    else:
        caption = tr(
            "The least value not yet counted is {value}. The curve runs level up to there, and steps up by 1/{n}.",
            value=text,
            n=n,
        )
    rest = (
        tr("Equal values are still to come, and will lift it to {share}.", share=percent(share))
        if up_to > last
        else tr("So {share} of the values are at most {value}.", share=percent(share), value=text)
    )
    t = tex(value, of.digits) if of.categories is None else "t"
    heading = tr("Empirical CDF · {k} of {n}", k=last, n=n)
    return Explanation(heading, join(caption, rest), 5, symbols, [f"F({t})={up_to}/{n}={tex(share)}"])


def summary(spread: Distribution) -> Explanation:
    of, s, n = spread.of, spread.summary, spread.n
    texts: dict[str, Words] = {
        name: shown(value) if name in ("deviation", "variation") else of.text(value)[:30] for name, value in s.items()
    }
    most = int((of.ordered == s["mode"]).sum())
    if of.scale == "nominal":
        caption = tr(
            "Names can only be counted. The mode is “{mode}”, with {count} of the {n}; no value has more.",
            mode=texts["mode"],
            count=most,
            n=n,
        )
        symbols, filled = [r"\max_k\,n_k/n"], [f"{most}/{n}={tex(most / n)}"]
    elif of.scale == "ordinal":
        caption = tr(
            "The CDF reaches one half at “{median}”, which is the median. A mean would need steps of known size, so "
            "there is none.",
            median=texts["median"],
        )
        symbols, filled = [r"m=\min\{t:F(t)\ge 1/2\}"], [f"F(m)={tex(ecdf(of.ordered, s['median']))}"]
    else:
        caption = tr(
            "The CDF reaches one half at the median, {median}, and the middle half lies from {q1} to {q3}. The mean, "
            "{mean}, heeds every value's size, so outliers pull it.",
            **texts,
        )
        symbols = [r"\bar{x}=\Sigma_i\,x_i/n"]
        filled = [rf"\bar{{x}}={tex(float(of.ordered.sum()), of.digits)}/{n}={tex(s['mean'], of.digits)}"]
    # Among measurements nearly every value occurs once, and the mode says nothing.
    rows = [
        Row([label, texts[name]])
        for name, label in _STATISTICS.items()
        if name in s and (name != "mode" or of.categories)
    ]
    return Explanation(tr("Summary"), caption, 6, symbols, filled, Table(of.name, [tr("Statistic"), ""], rows))
