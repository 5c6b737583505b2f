from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.probability.likelihood import reading
from mllab.lessons.probability.likelihood.about import FAR, Code, Settings
from mllab.lessons.probability.likelihood.algorithm import Belief, Coin, Gaussian, Phase, State, estimate
from mllab.scene.charts import Curve, chart
from mllab.scene.formula import PI, Work, exp, ln, sqrt, term
from mllab.scene.frame import NO_PLOT, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Labels, Mark, Paths, Points, Regions, Role, Rule, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, tr

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.START),
    Phase.OBSERVE: (tr("One observation"), Code.OBSERVE),
    Phase.ML: (tr("Maximum likelihood"), Code.ML),
    Phase.PRIOR: (tr("The prior"), Code.PRIOR),
    Phase.POSTERIOR: (tr("The posterior"), Code.POSTERIOR),
    Phase.MAP: (tr("ML beside MAP"), Code.MAP),
}
LIKELIHOOD, PRIOR, POSTERIOR = Role.ACCENT, Role.MUTED, Role.WARNING
NOTHING, MOST_DRAWN = NO_PLOT, 24


class Likelihood(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.coin = self.settings, self.settings.model == "coin"
        self.prior: Belief = Coin(s.a, s.b) if self.coin else Gaussian(s.prior_mean, s.prior_sigma, s.sigma)
        self.x, self.tried = (reading.tosses(s.tosses), s.chance) if self.coin else (reading.numbers(s.values), s.mean)
        self.span, self.drag = (1e-9, 1 - 1e-9), Drag("chance", notch=0.01, within=(0.01, 0.99))
        if not self.coin:
            ends = np.append(self.x, [s.prior_mean, s.mean])[:, None] + 2 * s.sigma * np.array([-1, 1])
            self.span = (ends.min(), ends.max())
            self.drag = Drag("mean", notch=10 ** np.floor(np.log10(np.ptp(ends) / 50)), within=(-FAR, FAR))

    def run(self, rng: Rng) -> Iterator[State]:
        return estimate(self.x, self.prior, self.tried)

    def pace(self) -> Pace:
        return {Phase.OBSERVE: Keep(first=10, growth=1.4, of=len(self.x), last=1)}

    def measure(self, state: State) -> Measures:
        found = {"ml": state.ml, "map": state.posterior.peak if state.posterior else None}
        known = {name: value for name, value in found.items() if value is not None}
        return {"observations": len(state.seen), "log_likelihood": state.log_likelihood, **known}

    def result(self, state: State) -> dict[str, Any]:
        found: dict[str, Any] = {"ml": state.ml, "map": state.posterior and state.posterior.peak}
        if isinstance(after := state.posterior, Coin):
            found["posterior"] = {"a": after.a, "b": after.b, "mean": after.a / (after.a + after.b)}
        elif after:
            found |= {"posterior": {"mean": after.peak, "sigma": after.spread}, "ml_variance": float(self.x.var())}
        return found

    def _shape(self, seen: Floats) -> Belief:
        """The likelihood scaled to an area of 1, which is the posterior under a flat prior."""
        sigma = self.settings.sigma
        return Coin(1, 1).after(seen) if self.coin else Gaussian(seen.mean(), sigma / np.sqrt(len(seen)), sigma)

    def _line(self, belief: Belief | None) -> Floats:
        """With more places round the peak, which may be far narrower than the picture."""
        theta = np.linspace(*self.span, 240)
        if belief is None:
            return np.column_stack([theta, np.full(240, 1 / np.ptp(theta))])
        width = belief.spread if isinstance(belief, Gaussian) else 0.5 / np.sqrt(belief.a + belief.b)
        theta = np.union1d(theta, (belief.peak + width * np.linspace(-5, 5, 101)).clip(*self.span))
        return np.column_stack([theta, np.exp(belief.log_density(theta))])

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        return {
            "curves": self._curves(state),
            "seen": self._coins(state) if self.coin else self._sample(state),
            "factors": self._factors(state.seen) if state.phase is Phase.OBSERVE else NOTHING,
            "estimates": self._estimates() if state.phase is Phase.MAP else NOTHING,
        }

    def _curves(self, state: State) -> Plot:
        def of(seen: Floats) -> Floats:
            return self._line(self._shape(seen) if len(seen) else None)

        curves = [("likelihood", tr("likelihood"), LIKELIHOOD, of(state.seen))]
        if state.phase is Phase.OBSERVE:
            curves.insert(0, ("earlier", tr("before"), Role.MUTED, of(state.seen[:-1])))
        if state.phase in (Phase.PRIOR, Phase.POSTERIOR, Phase.MAP):
            curves.append(("prior", tr("prior"), PRIOR, self._line(self.prior)))
        if state.posterior:
            curves.append(("posterior", tr("posterior"), POSTERIOR, self._line(state.posterior)))
        marks: list[Mark] = []
        for key, _, colour, xy in curves:
            under = np.vstack([[xy[0, 0], 0], xy, [xy[-1, 0], 0]])
            marks += [Regions(key=f"under {key}", polygons=[under], colour=colour)] * (key != "earlier")
            marks.append(Paths(key=key, lines=[xy], colour=colour, width=3.5, dashed=key == "earlier", motion="fade"))
        for key, name, shown in (
            ("likelihood", "ML", state.ml is not None),
            ("posterior", "MAP", state.phase is Phase.MAP),
        ):
            for *_, colour, xy in (curve for curve in curves if shown and curve[0] == key):
                peak = xy[[xy[:, 1].argmax()]]
                marks += [
                    Segments(key=name, start=peak * (1, 0), end=peak, colour=colour, width=3, motion="grow"),
                    Labels(key=f"{name} name", xy=peak, text=[name], colour=colour, anchor="above", size=18, bold=True),
                ]
        if state.ml is None:
            marks.append(
                Rule(key="tried", at=self.tried, vertical=True, text=f"θ = {number(self.tried)}", drag=self.drag)
            )
        top = max(of(self.x)[:, 1].max(), *(xy[:, 1].max() for *_, xy in curves))
        box = Bounds(*self.span, -0.03 * top, 1.2 * top).scaled(1.08, 1)
        legend = [Key(name, colour, "dashes" if key == "earlier" else "line") for key, name, colour, _ in curves]
        return Plot(marks, box, Axis("θ"), Axis(positive=True), legend, tr("Each curve is scaled to an area of 1"))

    def _coins(self, state: State) -> Plot:
        first = max(0, len(state.seen) - MOST_DRAWN)
        x = self.x[first : first + MOST_DRAWN].astype(int)
        i = np.arange(len(x))
        xy, colour = np.column_stack([i % 8, -(i // 8)]) * 1.0, np.where(first + i < len(state.seen), 1 - x, Role.FAINT)
        text = ["TH"[side] if first + j < len(state.seen) else "?" for j, side in enumerate(x)]
        marks = [Points(key="seen", xy=xy, colour=colour, size=42, text=text, motion="cut")]
        return Plot(marks, Bounds(-0.7, 7.7, xy[:, 1].min() - 0.8, 1.0))

    def _sample(self, state: State) -> Plot:
        """Under the Gaussian of the θ in hand, whose height at each observation is that one's factor."""
        theta = state.posterior.peak if state.posterior and state.phase is Phase.MAP else state.ml
        theta, sigma, seen = self.tried if theta is None else theta, self.settings.sigma, state.seen[-200:]
        bell, tops = self._line(Gaussian(theta, sigma, sigma)), np.exp(self.prior.log_factor(seen, np.array(theta)))
        feet = np.column_stack([seen, 0 * seen])
        marks = [
            Paths(key="bell", lines=[bell], width=2.4),
            Segments(key="heights", start=feet, end=np.column_stack([seen, tops]), colour=LIKELIHOOD, width=2.5),
            Points(key="seen", xy=feet, colour=LIKELIHOOD, size=12, motion="cut"),
        ]
        box = Bounds(*self.span, -0.05 / sigma, 0.55 / sigma).scaled(1.08, 1)
        return Plot(marks, box, Axis("x"), Axis(positive=True), title=tr("The model at θ = {theta}", theta=theta))

    def _factors(self, seen: Floats) -> Plot:
        theta = np.linspace(*self.span, 200)
        lines = [np.column_stack([theta, np.exp(self.prior.log_factor(x, theta))]) for x in seen[-MOST_DRAWN:]]
        here = np.array([[self.tried, np.exp(self.prior.log_factor(seen[-1], np.array(self.tried)))]])
        colour, top = int(1 - seen[-1]) if self.coin else LIKELIHOOD, 1 if self.coin else 0.4 / self.settings.sigma
        marks = [
            Paths(key="past", lines=lines[:-1], colour=Role.MUTED, opacity=0.5),
            Paths(key="latest", lines=lines[-1:], colour=colour, width=3.5),
            Points(key="factor", xy=here, colour=colour, size=14, motion="cut"),
        ]
        latest = " ".join("TH"[int(x)] if self.coin else number(x) for x in seen[-10:])
        title = tr("The factors of {seen}", seen="… " * (len(seen) > 10) + latest)
        box = Bounds(*self.span, -0.05 * top, 1.3 * top).scaled(1.08, 1)
        return Plot(marks, box, Axis("θ"), Axis(positive=True), title=title)

    def _estimates(self) -> Plot:
        counts = np.unique(np.linspace(1, len(self.x), 100).astype(int))
        ml, most = np.array(
            [[(n, self.x[:n].mean()), (n, self.prior.after(self.x[:n]).peak)] for n in counts]
        ).swapaxes(0, 1)
        return chart([Curve("ML", ml, LIKELIHOOD), Curve("MAP", most, POSTERIOR)], "n", len(self.x), from_zero=False)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel not in ("curves", "factors") or (self.coin and not 0 < pointer.x < 1):
            return None
        state, theta = step.state, np.array(pointer.x)
        total = float(self.prior.log_factor(state.seen, theta).sum())
        text: list[Words] = [f"θ = {number(pointer.x)}", f"ln L = {number(total)}"]
        if state.posterior:
            text.append(tr("Posterior density: {value}", value=float(np.exp(state.posterior.log_density(theta)))))
        return Probe(text)

    def tell(self, step: Step[State]) -> Telling:
        state, prior, n, total = step.state, self.prior, len(self.x), self.x.sum()
        total = int(total) if self.coin else total
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The likelihood L(θ) is the chance of what was seen, if θ were true. Nothing is seen yet, so every "
                    "θ is as good as any other."
                )
                return Telling(tr("Nothing seen yet"), caption, [r"L(\theta)=\Pi_i\,p(x_i\mid\theta)"], ["L=1"])
            case Phase.OBSERVE:
                return self._observe(state)
            case Phase.ML:
                caption = tr("No θ makes these {n} observations likelier than {ml}, their mean.", n=n, ml=state.ml)
                slope, rule = r"\Sigma_i(x_i-\theta)/\sigma^2", r"\Sigma_i\,x_i/n"
                if self.coin:
                    caption = tr(
                        "No θ makes these {n} tosses likelier than {ml}, the share of heads.", n=n, ml=state.ml
                    )
                    slope, rule = r"\frac{h}{\theta}-\frac{n-h}{1-\theta}", "h/n"
                symbols = [rf"\frac{{d\ln L}}{{d\theta}}={slope}=0", rf"\theta_{{ML}}={rule}"]
                work = Work(r"\theta_{ML}", term(total, tie=Tie("seen")) / n, state.ml, tie=Tie("ML"))
                return Telling(tr("Maximum likelihood"), caption, symbols, [work])
            case Phase.PRIOR:
                caption = tr(
                    "The prior is what was believed before any observation. It peaks at {peak}.", peak=prior.peak
                )
                if isinstance(prior, Gaussian):
                    work = Work(r"\tau_0", 1 / term(prior.spread, tie=Tie("prior")) ** 2, prior.spread**-2)
                    symbols = [r"p(\theta)=N(\mu_0,\sigma_0^2)", r"\tau_0=1/\sigma_0^2"]
                    return Telling(tr("The prior"), caption, symbols, [work])
                flat, symbols = prior.a + prior.b == 2, [r"p(\theta)\propto\theta^{a-1}(1-\theta)^{b-1}"]
                caption = tr("This prior is flat: it prefers no θ, so MAP will equal ML.") if flat else caption
                return Telling(
                    tr("The prior"), caption, symbols, [] if flat else [self._peak(r"\theta_0", prior, "prior")]
                )
            case Phase.POSTERIOR | Phase.MAP:
                return self._posterior(state)
            case _:
                assert_never(state.phase)

    def _observe(self, state: State) -> Telling:
        x, theta, sigma, factor = state.seen[-1], term(self.tried, tie=Tie("tried")), self.settings.sigma, Tie("factor")
        logs = self.prior.log_factor(state.seen, np.array(self.tried))
        if not self.coin:
            caption = tr("It is {x}. Its factor is a bell that favours a θ near there, so L narrows.", x=x)
            rule, z = (
                r"p=\frac{\exp(-z^2/2)}{\sigma\sqrt{2\pi}},\ \ z=\frac{x-\theta}{\sigma}",
                (x - self.tried) / sigma,
            )
            chance = exp(-0.5 * term(z) ** 2) / (sigma * sqrt(2 * PI))
        elif x:
            caption, rule, chance = (
                tr("Heads has the chance θ. Multiplying by it favours a large θ."),
                r"p=\theta",
                theta,
            )
        else:
            caption = tr("Tails has the chance 1 − θ. Multiplying by it favours a small θ.")
            rule, chance = r"p=1-\theta", 1 - theta
        work = [] if self.coin else [Work("z", (x - theta) / sigma, z)]
        work.append(Work("p", chance, p := np.exp(logs[-1]), tie=factor))
        if np.abs(logs.cumsum()).max() < 30:
            product = Work("L", term(np.exp(logs[:-1].sum())) * term(p, tie=factor), np.exp(state.log_likelihood))
        else:  # the product is too small to read
            product = Work(r"\ln L", logs[:-1].sum() + (ln(p) if p > 1e-300 else term(logs[-1])), state.log_likelihood)
        caption = join(caption, tr("The peak of L is now at {peak}.", peak=state.seen.mean()))
        heading = tr("Observation {n}", n=len(state.seen))
        return Telling(heading, caption, [rule, r"L\leftarrow L\,p"], [*work, replace(product, tie=Tie("likelihood"))])

    def _peak(self, name: str, belief: Coin, key: str) -> Work:
        return Work(name, (term(belief.a) - 1) / (term(belief.a) + belief.b - 2), belief.peak, tie=Tie(key))

    def _posterior(self, state: State) -> Telling:
        prior, after, n, total, tie = self.prior, state.posterior, len(self.x), self.x.sum(), Tie("posterior")
        if isinstance(prior, Coin) and isinstance(after, Coin):
            update, rule = r"a'=a+h,\quad b'=b+n-h", r"\theta_{MAP}=\frac{a'-1}{a'+b'-2}"
            work = [
                Work("a'", term(prior.a) + int(total), after.a),
                Work("b'", term(prior.b) + n - int(total), after.b),
            ]
            peak = self._peak(r"\theta_{MAP}", after, "posterior")
        else:
            assert isinstance(prior, Gaussian) and isinstance(after, Gaussian)
            update, rule = r"\tau=\tau_0+n/\sigma^2", r"\theta_{MAP}=(\tau_0\mu_0+\Sigma_ix_i/\sigma^2)/\tau"
            was, square = term(prior.spread**-2, tie=Tie("prior")), term(prior.sigma**2)
            work = [Work(r"\tau", was + n / square, after.spread**-2, tie=tie)]
            peak = Work(
                r"\theta_{MAP}",
                (was * prior.peak + total * term(prior.sigma**-2)) / after.spread**-2,
                after.peak,
                tie=tie,
            )
        if state.phase is Phase.POSTERIOR:
            caption = tr(
                "The posterior is high only where both the prior and the likelihood are. It keeps the prior's form."
            )
            return Telling(tr("The posterior"), caption, [r"p(\theta\mid x)\propto L(\theta)\,p(\theta)", update], work)
        caption = tr(
            "MAP is {map}: the prior draws it from ML's {ml} towards {peak}. More observations weaken that pull.",
            map=after.peak,
            ml=state.ml,
            peak=prior.peak,
        )
        rows = [
            Row([tr("prior"), prior.peak], PRIOR),
            Row(["ML", self.x.mean()], LIKELIHOOD),
            Row(["MAP", after.peak], POSTERIOR),
        ]
        return Telling(tr("ML beside MAP"), caption, [rule], [peak], Table(tr("The peaks"), ["", "θ"], rows))


LESSON = Likelihood
