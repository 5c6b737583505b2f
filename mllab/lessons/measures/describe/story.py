"""The words and formulas of each step."""

import numpy as np

from mllab.arrays import Bools
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.describe.about import SCALE_NAMES, Code
from mllab.lessons.measures.describe.algorithm import SCALES, Phase, State, ecdf
from mllab.lessons.measures.describe.attributes import Attribute
from mllab.lessons.measures.describe.charts import Distribution
from mllab.lessons.measures.wording import in_percent, shown
from mllab.scene.formula import Work, sqrt, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, dotted, join, percent, quoted, tex, tr

PHASES: Phases = {
    Phase.SCALE: (tr("Type"), Code.SCALE),
    Phase.MISSING: (tr("Missing values"), Code.MISSING),
    Phase.SCATTER: (tr("Scatter plot"), Code.SCATTER),
    Phase.BIN: (tr("Histogram"), Code.BIN),
    Phase.ECDF: (tr("Empirical CDF"), Code.ECDF),
    Phase.SUMMARY: (tr("Summary"), Code.SUMMARY),
}
_ALLOWED = {"nominal": "=\u2002≠", "ordinal": "<\u2002>", "interval": "+\u2002−", "ratio": "×\u2002÷"}
_ADDS = {"nominal": tr("mode"), "ordinal": tr("median"), "interval": tr("mean"), "ratio": tr("deviation ÷ mean")}
_SYMBOLS = {"nominal": r"a=b,\quad a\ne b", "ordinal": "a<b", "interval": "b-a", "ratio": "b/a"}
MEDIAN = Tie("readings", 1)
_STATISTICS = {
    "mode": tr("Mode"),
    "q1": tr("Lower quartile"),
    "median": tr("Median"),
    "q3": tr("Upper quartile"),
    "mean": tr("Mean"),
    "deviation": tr("Standard deviation"),
    "variation": tr("Deviation ÷ mean"),
}


def scale(of: Attribute) -> Telling:
    a, b = of.ordered[[0, -1]] if len(of.ordered) else (np.nan, np.nan)
    ends = {"a": of.text(a)[:30], "b": of.text(b)[:30]}
    work = []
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
        work = [Work("", term(b) - a, b - a)]
    else:
        a = of.ordered[of.ordered > 0][0] if b > 0 else a
        caption = tr(
            "Zero means none at all, so ratios mean something too: {b} is {ratio} times {a}.",
            a=of.text(a),
            b=ends["b"],
            ratio=b / a,
        )
        work = [Work("", term(b) / a, b / a)] if a else []
    guess = {
        "ordinal": tr("(A guess, from the words.)"),
        "interval": tr("(A guess, as some are negative.)"),
        "ratio": tr("(A guess, as none is negative.)"),
    }.get(of.scale)
    rows = [Row([SCALE_NAMES[s], _ALLOWED[s], _ADDS[s]], chosen=s == of.scale) for s in SCALES]
    table = Table(tr("What each type adds"), [tr("Type"), tr("Operations"), tr("Statistic")], rows)
    heading = dotted(of.name[:40], SCALE_NAMES[of.scale])
    return Telling(heading, join(caption, guess if of.guessed else None), [_SYMBOLS[of.scale]], work, table)


def missing(gaps: Bools, of: Attribute, place: int) -> Telling:
    """`place` is the attribute's column in the drawn table."""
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
    caption = join(caption, tr("{name} has {n} values.", name=quoted(of.name[:40]), n=n - of.missing))
    work = Work("n", n - term(of.missing, tie=Tie("rows", (2, place))), len(of.ordered))
    return Telling(tr("Missing values"), caption, ["n=N-m"], [work])


def scatter(job: Job) -> Telling:
    heading, symbols = tr("Scatter plot"), [r"(x_i,y_i),\quad i=1,\ldots,n"]
    if not job.data.drawn:
        return Telling(
            heading, tr("A scatter plot needs two numeric columns, and this table has no such pair."), symbols
        )
    drawn = int((~np.isnan(job.xy).any(axis=1)).sum())
    x, y = (quoted(name[:40]) for name in job.names[:2])
    caption = tr(
        "Each row with both {x} and {y} is a point: {drawn} of the {n}. Trends, groups and outliers show here. Drag a "
        "point, and the other pictures follow.",
        x=x,
        y=y,
        drawn=drawn,
        n=len(job.X),
    )
    return Telling(heading, caption, symbols, [Work("n", len(job.X) - term(np.isnan(job.xy).any(axis=1).sum()), drawn)])


def bins(spread: Distribution, step: Step[State]) -> Telling:
    first, last = step.before.bins, step.state.bins
    count, n, bars = int(spread.counts[first:last].sum()), spread.n, len(spread.counts)
    numbers = {"count": count, "n": n, "share": percent(count / n)}
    own = term(spread.counts[last - 1], tie=Tie("bars", last - 1))
    symbols, work = ["p_k=n_k/n"], [in_percent(f"p_{{{last}}}", own / n, step.state.share)]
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
        low, second, high = spread.edges[[0, 1, -1]]
        symbols.insert(0, r"w=(x_{\max}-x_{\min})/K")
        work.insert(0, Work("w", (term(high) - low) / bars, second - low))
    return Telling(tr("Bar {k} of {count}", k=last, count=bars), caption, symbols, work)


def cdf(spread: Distribution, first: int, last: int, share: float) -> Telling:
    of, n, symbols = spread.of, spread.n, [r"F(t)=\frac{1}{n}\,|\{i:x_i\le t\}|"]
    if of.scale == "nominal":
        caption = tr(
            "A CDF counts the values that are at most t. Names have no order, so “at most” means nothing here."
        )
        return Telling(tr("Empirical CDF"), caption, symbols)
    value = of.ordered[last - 1]
    up_to, text = int((of.ordered <= value).sum()), of.text(value)[:30]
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
    work = in_percent(f"F({t})", term(up_to, tie=Tie("now")) / n, share)
    return Telling(heading, join(caption, rest), symbols, [work])


def summary(spread: Distribution) -> Telling:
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
        count = term(most, tie=Tie("bars", int(s["mode"])))
        symbols, work = [r"\max_k\,n_k/n"], [in_percent("", count / n, spread.counts.max() / n)]
    elif of.scale == "ordinal":
        caption = tr(
            "The CDF reaches one half at “{median}”, which is the median. A mean would need steps of known size, so "
            "there is none.",
            median=texts["median"],
        )
        count = term((of.ordered <= s["median"]).sum(), tie=MEDIAN)
        symbols, work = [r"m=\min\{t:F(t)\ge 1/2\}"], [in_percent("F(m)", count / n, ecdf(of.ordered, s["median"]))]
    else:
        caption = tr(
            "The CDF reaches one half at the median, {median}, and the middle half lies from {q1} to {q3}. The mean, "
            "{mean}, heeds every value's size, so outliers pull it.",
            **texts,
        )
        symbols = [r"\bar{x}=\Sigma_i\,x_i/n,\quad s^2=\frac{\Sigma_i\,(x_i-\bar{x})^2}{n-1}"]
        low, high = of.ordered[[(n - 1) // 2, n // 2]]
        work = [
            Work("m", term(low) if n % 2 else (term(low) + high) / 2, s["median"], "", MEDIAN, of.digits),
            Work(r"\bar{x}", term(of.ordered.sum()) / n, s["mean"], "", Tie("mean"), of.digits),
        ]
        if n > 1:
            work.append(Work("s", sqrt(((of.ordered - s["mean"]) ** 2).sum() / (term(n) - 1)), s["deviation"]))
        if np.isfinite(s.get("variation", np.nan)):
            work.append(Work(r"s/|\bar{x}|", term(s["deviation"]) / abs(s["mean"]), s["variation"]))
    # Among measurements nearly every value occurs once, and the mode says nothing.
    rows = [
        Row([label, texts[name]])
        for name, label in _STATISTICS.items()
        if name in s and (name != "mode" or of.categories)
    ]
    return Telling(tr("Summary"), caption, symbols, work, Table(of.name, [tr("Statistic"), ""], rows))
