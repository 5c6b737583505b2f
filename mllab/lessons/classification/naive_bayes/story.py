"""What the naive Bayes lesson says at each step. One class is worked, and a click on a bar picks another."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.supervised import ACCURACY, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.naive_bayes.about import Code
from mllab.lessons.classification.naive_bayes.algorithm import Conventions, Counts, Gaussian, Model, Phase, State
from mllab.maths.scaling import denoised
from mllab.maths.trees.nodes import best_class
from mllab.scene.formula import PI, Work, dot, exp, percentage, product, sqrt, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, listed, number, percent, quoted, tr

PHASES: Phases = {
    Phase.PRIOR: (tr("Prior"), Code.PRIOR),
    Phase.FIT: (tr("Fit an attribute"), Code.FIT),
    Phase.LIKELIHOOD: (tr("Likelihood"), Code.MULTIPLY),
    Phase.POSTERIOR: (tr("Posterior"), Code.WEIGH),
    Phase.DONE: (tr("Classify everywhere"), Code.ANSWER),
}
Columns = dict[Words, list[Words | float]]


class Story:
    def __init__(self, lesson: Classifier[State], model: Model, x: Floats, with_prior: bool, how: Conventions) -> None:
        self.how = how
        self.lesson, self.job, self.model, self.x, self.with_prior = lesson, lesson.job, model, x, with_prior
        self.names, self.present = self.job.data.classes, np.flatnonzero(model.prior)
        self.said, self.shown = [quoted(name) for name in self.names], self.present[:8]  # those have bars
        self.log_likelihood = model.log_likelihood(x[None])[0]
        self.posterior, self.scaled = (model.posterior(x[None], weighed)[0] for weighed in (True, False))
        self.best, self.likeliest = best_class(np.array([self.posterior, self.scaled])).tolist()

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.PRIOR:
                return self._prior(step)
            case Phase.FIT:
                return self._fit(step, step.state.attribute)
            case Phase.LIKELIHOOD:
                return self._likelihood(step)
            case Phase.POSTERIOR:
                return self._posterior(step)
            case Phase.DONE:
                rule = tr("MAP picks the largest prior × likelihood; ML picks the largest likelihood.")
                work = [self.lesson.accuracy_work(step)]
                return Telling(tr("Classify everywhere"), join(rule, verdict(step.measures)), [ACCURACY], work)
            case _:
                assert_never(step.state.phase)

    def value(self, a: int) -> str:
        value, levels = self.x[a], self.job.levels[a]
        return "?" if np.isnan(value) else levels[int(value)] if levels else number(value, self.job.digits)

    def factor(self, a: int) -> Floats:
        known = not np.isnan(self.x[a])
        return np.exp(self.model.attributes[a].log_likelihood(self.x[[a]])[0]) if known else np.ones(len(self.names))

    def _worked(self, step: Step[State], usual: int) -> tuple[int, Tie]:
        """A class, and its bar."""
        bar = step.picked("bars", -1, len(self.shown))
        c = usual if bar < 0 else int(self.shown[bar])
        return c, Tie("bars", self.shown == c, pick=True)

    def _tied(self, scores: Floats) -> Words | None:
        """The classes that share the highest score, if several do."""
        top = self.present[scores[self.present] >= scores[self.present].max() * (1 - 1e-9)]
        return listed([self.said[c] for c in top[:4]] + ["…"] * (len(top) > 4)) if len(top) > 1 else None

    def _tie_note(self, scores: Floats) -> Words | None:
        names = self._tied(scores)
        return names and tr("It is a tie among {names}, which goes to the first.", names=names)

    def _table(self, title: Words, columns: Columns, chosen: int | None) -> Table:
        rows = [
            Row([self.names[c], *(cells[c] for cells in columns.values())], c, c == chosen)
            for c in self.present.tolist()
        ]
        return Table(title, [tr("Class"), *columns], rows)

    def _prior(self, step: Step[State]) -> Telling:
        prior, y = self.model.prior, self.job.y
        (c, bar), sizes = self._worked(step, int(prior.argmax())), np.bincount(y, minlength=len(prior))
        caption = tr(
            "Before looking at any attribute, a class is as likely as it is common: {name} has {count} of the {n} "
            "rows.",
            name=self.said[c],
            count=sizes[c],
            n=len(y),
        )
        size, symbols = term(sizes[c], tie=self.lesson.tie(y == c)), "P(c)=n_c/n"
        share = percentage(size, len(y))
        if self.how.smooth_prior:
            share, symbols = percentage(size + 1, term(len(y)) + len(self.present)), r"P(c)=\frac{n_c+1}{n+K}"
            caption = join(caption, tr("Laplace smoothing adds 1 to each of the K = {k} classes.", k=len(self.present)))
        work = Work("P(c)", share, prior[c], tie=bar)
        table = self._table(tr("Prior"), {tr("Points"): sizes.tolist(), "P(c)": list(map(percent, prior))}, c)
        return Telling(tr("Prior"), caption, [symbols], [work], table)

    def _fit(self, step: Step[State], a: int) -> Telling:
        fitted, name, factor, known = (
            self.model.attributes[a],
            self.job.names[a],
            self.factor(a),
            not np.isnan(self.x[a]),
        )
        likeliest = int(self.present[factor[self.present].argmax()])
        c, bar = self._worked(step, likeliest)
        columns: Columns
        if isinstance(fitted, Counts):
            how, symbols = (
                tr("Count each value of {name} within each class.", name=name),
                r"P(v\mid c)=\frac{n_{v,c}+m/V}{n_c+m}",
            )
            if self.how.laplace:
                how = join(how, tr("Laplace smoothing adds 1 to each of its V = {v} values.", v=len(fitted.counts)))
                symbols = r"P(v\mid c)=\frac{n_{v,c}+1}{n_c+V}"
            elif not fitted.m:
                how, symbols = join(how, tr("The counts are not smoothed.")), r"P(v\mid c)=\frac{n_{v,c}}{n_c}"
            elif fitted.p is not None:
                how = join(how, tr("Then add m = {m} imaginary rows, of which a share p has the value.", m=fitted.m))
                symbols = r"P(v\mid c)=\frac{n_{v,c}+m\,p}{n_c+m}"
            counts = zip(fitted.counts[int(self.x[a]) if known else 0], fitted.counts.sum(axis=0), strict=True)
            columns = {
                tr("Count"): [tr("{part} of {whole}", part=hits, whole=n) if known else "" for hits, n in counts]
            }
            if known and fitted.m and fitted.p is not None:
                columns["p"] = fitted.p[int(self.x[a])].tolist()
            work = [self._chance(fitted, a, c, bar)] if known else []
        else:
            how = tr("Within each class, {name} is given a bell curve with that class's mean and deviation.", name=name)
            how = join(how, tr("The variance is divided by n − 1.") if self.how.unbiased else None)
            symbols, spread = (
                r"p(x\mid c)=\frac{\exp(-z^2/2)}{\sigma\sqrt{2\pi}},\ \ z=\frac{x-\mu}{\sigma}",
                np.sqrt(fitted.variance),
            )
            columns = {
                "μ": [number(mean, self.job.digits) for mean in denoised(fitted.mean, spread)],
                "σ": spread.tolist(),
            }
            work = self._bell(fitted, a, c, bar)
        value = quoted(self.value(a)) if self.job.levels[a] else self.value(a)
        fits = tr("The case's value, {value}, is likeliest in class {name}.", value=value, name=self.said[likeliest])
        if names := self._tied(factor):
            fits = tr("The case's value, {value}, is equally likely in {names}.", value=value, names=names)
        caption = join(how, fits if known else tr("The case lacks this value, so it is skipped."))
        table = self._table(f"{name} = {self.value(a)}", {**columns, tr("Likelihood"): factor.tolist()}, c)
        return Telling(tr("Fit {name}", name=name), caption, [symbols], work, table)

    def _chance(self, fitted: Counts, a: int, c: int, bar: Tie) -> Work:
        values, m, V = self.job.X[self.job.y == c, a], term(fitted.m), len(fitted.counts)
        hits, n = term((values == self.x[a]).sum()), int((~np.isnan(values)).sum())
        if self.how.laplace:
            chance = (hits + 1) / (term(n) + V)
        elif fitted.m and fitted.p is not None:
            chance = (hits + m * fitted.p[int(self.x[a]), c]) / (n + m)
        else:
            chance = (hits + m / V) / (n + m) if fitted.m else hits / n if n else term(1) / V
        return Work(r"P(v\mid c)", chance, self.factor(a)[c], tie=bar)

    def _bell(self, fitted: Gaussian, a: int, c: int, bar: Tie) -> list[Work]:
        own = (self.job.y == c) & ~np.isnan(self.job.X[:, a])
        values, members, sigma = self.job.X[own, a], self.lesson.tie(own), np.sqrt(fitted.variance[c])
        total, mean = denoised(np.array([values.sum(), fitted.mean[c]]), sigma)
        work = (
            [Work(r"\mu", term(total, tie=members) / len(values), mean, tie=bar, digits=self.job.digits)]
            if own.any()
            else []
        )
        n = term(len(values)) - 1 if self.how.unbiased else term(len(values))
        if (
            len(values) > 1 and values.var(ddof=self.how.unbiased) > 0.99999 * fitted.variance[c]
        ):  # or else it has been given a spread
            squares = term(((values - mean) ** 2).sum(), tie=members, under=r"\Sigma(x-\mu)^2")
            work.append(Work(r"\sigma", sqrt(squares / n), sigma))
        if not np.isnan(self.x[a]):
            z = float(denoised((self.x[a] - mean) / sigma))
            work.append(Work("z", (term(self.x[a], tie=Tie("case")) - mean) / sigma, z))
            work.append(Work("p", exp(-(term(z) ** 2) / 2) / (sigma * sqrt(2 * PI)), self.factor(a)[c], tie=bar))
        return work

    def _likelihood(self, step: Step[State]) -> Telling:
        (c, bar), likelihood = self._worked(step, self.likeliest), np.exp(self.log_likelihood)
        caption = tr(
            "Taking the attributes as independent, the likelihoods of ({values}) multiply. The largest product, the "
            "ML answer, is that of {name}.",
            values=listed([self.value(a) for a in range(min(len(self.x), 6))] + ["…"] * (len(self.x) > 6)),
            name=self.said[self.likeliest],
        )
        work = Work(r"P(x\mid c)", product(self.factor(a)[c] for a in range(len(self.x))), likelihood[c], tie=bar)
        table = self._table(tr("Likelihood"), {"P(x | c)": likelihood.tolist()}, c)
        symbols = r"P(x\mid c)=\prod_jP(x_j\mid c)"
        return Telling(
            tr("Multiply the likelihoods"), join(caption, self._tie_note(self.scaled)), [symbols], [work], table
        )

    def _posterior(self, step: Step[State]) -> Telling:
        (c, bar), prior, likelihood = self._worked(step, self.best), self.model.prior, np.exp(self.log_likelihood)
        ruled_out, differs = np.isinf(self.log_likelihood[self.present]), self.best != self.likeliest
        zeros = tr("A count of zero has ruled a class out.") if ruled_out.any() else None
        overruled = (
            tr("The prior has broken the tie.")
            if self._tied(self.scaled)
            else tr("The prior has overruled the likelihood.")
        )
        caption = join(
            tr("Weigh each likelihood by its prior, and scale to a sum of 1."),
            tr(
                "The MAP answer is {name}, at {share}.",
                name=self.said[self.best],
                share=percent(self.posterior[self.best]),
            ),
            self._tie_note(self.posterior),
            overruled if differs else None,
            tr("The decision is set to ML, so the case still gets {name}.", name=self.said[self.likeliest])
            if differs and not self.with_prior
            else None,
            tr("Counts of zero have ruled every class out, so the prior is kept.") if ruled_out.all() else zeros,
        )
        work, evidence = [], prior @ likelihood
        if 1e-300 < evidence < np.inf:
            work = [
                Work("P(x)", dot(prior[self.present], likelihood[self.present], 2), evidence),
                Work(r"P(c\mid x)", percentage(term(prior[c]) * likelihood[c], evidence), self.posterior[c], tie=bar),
            ]
        columns: Columns = {"P(c) P(x | c)": list(prior * likelihood), "P(c | x)": list(map(percent, self.posterior))}
        symbols = r"P(c\mid x)=\frac{P(c)P(x\mid c)}{P(x)}"
        return Telling(tr("Posterior"), caption, [symbols], work, self._table(tr("Posterior"), columns, c))
