"""What the naive Bayes lesson says at each step."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures
from mllab.lessonkit.supervised import accuracy_lines, verdict
from mllab.lessons.classification.naive_bayes.algorithm import Counts, Model
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, listed, number, percent, tex, tr


@dataclass(frozen=True)
class State:
    phase: str  # prior, fit, likelihood, posterior or done
    attribute: int = 0


class Story:
    def __init__(self, job: Job, model: Model, x: Floats) -> None:
        self.job, self.model, self.x, self.names = job, model, x, job.data.classes
        self.present = np.flatnonzero(model.prior)
        self.posterior = model.posterior(x[None])[0]
        self.best, self.likeliest = int(self.posterior.argmax()), int(model.posterior(x[None], False).argmax())

    def explain(self, state: State, measures: Measures) -> Explanation:
        if state.phase == "fit":
            return self._fit(state.attribute)
        if state.phase != "done":
            return {"prior": self._prior, "likelihood": self._likelihood, "posterior": self._posterior}[state.phase]()
        rule = tr("MAP picks the largest prior × likelihood; ML picks the largest likelihood.")
        return Explanation(
            tr("Classify everywhere"),
            join(rule, verdict(measures)),
            5,
            *accuracy_lines(measures["train_accuracy"], len(self.job.X)),
        )

    def _table(self, title: Words, columns: dict[Words, list[Words | float]], chosen: int | None = None) -> Table:
        rows = [
            Row([self.names[c], *(cells[c] for cells in columns.values())], c, c == chosen)
            for c in self.present.tolist()
        ]
        return Table(title, [tr("Class"), *columns], rows)

    def value(self, a: int) -> str:
        value, levels = self.x[a], self.job.levels[a]
        return "?" if np.isnan(value) else levels[int(value)] if levels else number(value, self.job.digits)

    def _prior(self) -> Explanation:
        prior, n = self.model.prior, len(self.job.X)
        c, sizes = int(prior.argmax()), np.rint(prior * n).astype(int)
        caption = tr(
            "Before looking at any attribute, a class is as likely as it is common: {name} has {count} of the {n} "
            "rows.",
            name=self.names[c],
            count=sizes[c],
            n=n,
        )
        table = self._table(tr("Prior"), {tr("Points"): sizes.tolist(), "P(c)": prior.tolist()}, c)
        return Explanation(tr("Prior"), caption, 1, [r"P(c)=n_c/n"], [f"P(c)={sizes[c]}/{n}={tex(prior[c])}"], table)

    def factor(self, a: int) -> Floats:
        known = not np.isnan(self.x[a])
        return np.exp(self.model.attributes[a].log_likelihood(self.x[[a]])[0]) if known else np.ones(len(self.names))

    def _fit(self, a: int) -> Explanation:
        fitted, name, factor = self.model.attributes[a], self.job.names[a], self.factor(a)
        c, known = int(self.present[factor[self.present].argmax()]), not np.isnan(self.x[a])
        if isinstance(fitted, Counts):
            how = tr("Count each value of {name} within each class.", name=name)
            hits, totals = fitted.counts[int(self.x[a]) if known else 0], fitted.counts.sum(axis=0)
            symbols = r"P(v\mid c)=\frac{n_{v,c}+m/V}{n_c+m}"
            filled = (
                rf"\frac{{{hits[c]}+{tex(fitted.m)}/{len(fitted.counts)}}}{{{totals[c]}+{tex(fitted.m)}}}="
                rf"{tex(factor[c])}"
            )
            columns: dict[Words, list[Words | float]] = {
                tr("Count"): [f"{h}/{t}" if known else "" for h, t in zip(hits, totals, strict=True)]
            }
        else:
            how, spread = (
                tr("Within each class, {name} is given a bell curve with that class's mean and deviation.", name=name),
                np.sqrt(fitted.variance),
            )
            symbols = r"p(x\mid c)=\frac{1}{\sigma\sqrt{2\pi}}\,e^{-(x-\mu)^2/2\sigma^2}"
            at, mean = tex(np.nan_to_num(self.x[a]), self.job.digits), tex(fitted.mean[c], self.job.digits)
            filled = f"p({at};{mean},{tex(spread[c])})={tex(factor[c])}"
            columns = {"μ": [number(mean, self.job.digits) for mean in fitted.mean], "σ": spread.tolist()}
        fits = tr("The case's value, {value}, is likeliest in class {name}.", value=self.value(a), name=self.names[c])
        caption = join(how, fits if known else tr("The case lacks this value, so it is skipped."))
        table = self._table(
            f"{name} = {self.value(a)}", {**columns, tr("Likelihood"): factor.tolist()}, c if known else None
        )
        return Explanation(tr("Fit {name}", name=name), caption, 2, [symbols], [filled] if known else [], table)

    def _likelihood(self) -> Explanation:
        c, likelihood = self.likeliest, np.exp(self.model.log_likelihood(self.x[None])[0])
        values = listed([self.value(a) for a in range(min(len(self.x), 6))] + ["…"] * (len(self.x) > 6))
        caption = tr(
            "Taking the attributes as independent, the likelihoods of ({values}) multiply. The largest product, the "
            "ML answer, is that of {name}.",
            values=values,
            name=self.names[c],
        )
        factors = [tex(self.factor(a)[c]) for a in range(min(len(self.x), 4))] + [r"\ldots"] * (len(self.x) > 4)
        filled = r"{\times}".join(factors) + f"={tex(likelihood[c])}"
        table = self._table(tr("Likelihood"), {"P(x | c)": likelihood.tolist()}, c)
        return Explanation(
            tr("Multiply the likelihoods"), caption, 3, [r"P(x\mid c)=\prod_jP(x_j\mid c)"], [filled], table
        )

    def _posterior(self) -> Explanation:
        c, prior, log_likelihood = self.best, self.model.prior, self.model.log_likelihood(self.x[None])[0]
        likelihood = np.exp(log_likelihood)
        caption = join(
            tr("Weigh each likelihood by its prior, and scale to a sum of 1."),
            tr("The MAP answer is {name}, at {share}.", name=self.names[c], share=percent(self.posterior[c])),
            tr("The prior has overruled the likelihood.") if c != self.likeliest else None,
            tr("A count of zero has ruled a class out.") if np.isinf(log_likelihood[self.present]).any() else None,
        )
        total = float(prior @ likelihood)
        worked = (
            rf"\frac{{{tex(prior[c])}\times {tex(likelihood[c])}}}{{{tex(total)}}}"
            if 0 < total < np.inf
            else r"P(c\mid x)"
        )
        columns: dict[Words, list[Words | float]] = {
            "P(c) P(x | c)": (prior * likelihood).tolist(),
            "P(c | x)": self.posterior.tolist(),
        }
        symbols = r"P(c\mid x)=\frac{P(c)P(x\mid c)}{P(x)}"
        return Explanation(
            tr("Posterior"),
            caption,
            4,
            [symbols],
            [f"{worked}={tex(self.posterior[c])}"],
            self._table(tr("Posterior"), columns, c),
        )
