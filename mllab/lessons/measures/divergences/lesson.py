from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.divergences.about import DISTRIBUTIONS, NAMES, Settings
from mllab.lessons.measures.divergences.algorithm import IN_BITS, Phase, State, add_up, all_terms
from mllab.lessons.measures.divergences.story import PHASES, Story
from mllab.lessons.measures.meters import meters
from mllab.lessons.measures.wording import denoised
from mllab.maths.divergences import F_DIVERGENCES
from mllab.maths.impurity import shares
from mllab.scene.frame import Axis, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Drag, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import Words, number, tr

P, Q = 0, 1  # colours
MOST_RATIO = 8.0  # larger ratios are drawn at the edge


class Divergences(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        weights, chosen = np.array(self.settings.distributions, float), self.settings.measure
        _check(weights)
        self.p, self.q = shares(weights)
        self.bit = 1.0 if self.settings.unit == "bits" else float(np.log(2))
        self.terms = all_terms(self.p, self.q, self.bit)
        self.measures = {"all": list(NAMES), "kl": ["kl", "reverse-kl"]}.get(chosen, [chosen])
        self.story = Story(weights, self.settings.unit)

    def run(self, rng: Rng) -> Iterator[State]:
        return add_up(self.p, self.q, self.measures, self.bit)

    def measure(self, state: State) -> Measures:
        return {name.replace("-", "_"): denoised(value) for name, value in state.found.items() if name != "f-kl"}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, names = step.state, [other for other in NAMES if other != "f-kl"]
        name = {Phase.START: self.measures[0], Phase.COMPARE: self.measures[-1]}.get(state.phase, state.phase)
        lit = names if state.phase is Phase.COMPARE else [state.phase.removeprefix("f-")]
        colours = [Role.ACCENT if other in lit else Role.NONE for other in names]
        found = {other.removeprefix("f-"): denoised(value) for other, value in state.found.items()}
        return {
            "bars": self._bars(state),
            "curve": self._curve(name, state),
            "terms": self._terms(name, state),
            "sums": meters([NAMES[n] for n in names], [found.get(n) for n in names], colours, top=1),
        }

    def _added(self, state: State, name: str) -> int:
        """How many of a measure's terms have been worked out."""
        return len(self.p) if name in state.found else len(state.terms) * (name == state.phase)

    def _outcomes(self, y: float) -> Labels:
        at = np.arange(len(self.p))
        return Labels(
            key="outcomes",
            xy=np.column_stack([at, y + 0 * at]),
            text=[str(i + 1) for i in at],
            anchor="below",
            size=15,
            colour=Role.MUTED,
            bold=True,
            motion="cut",
        )

    def _bars(self, state: State) -> Plot:
        n, i = len(self.p), len(state.terms) - 1
        marks: list[Mark] = [self._outcomes(0)]
        for row, (name, heights) in enumerate((("P", self.p), ("Q", self.q))):
            x = np.arange(n) + 0.42 * row - 0.21
            drag = Drag("distributions", notch=0.01, within=(0, 1), row=row, shares=True)
            stacked = np.column_stack([np.arange(n), np.minimum(np.maximum(self.p, self.q), 0.88) + 0.11 * (1 - row)])
            marks += [
                Bars(key=name, x=x, height=heights, width=0.39, colour=row, drag=drag),
                Labels(
                    key=f"values {name}",
                    xy=np.column_stack([x, heights]) if n < 6 else stacked,  # more have no room side by side
                    text=[number(h, 2) for h in heights],
                    anchor="above",
                    size=15 if n < 6 else 13,
                    colour=Role.INK if n < 6 else row,
                    bold=n >= 6,
                ),
            ]
        if i >= 0:
            box = Bounds(i - 0.48, i + 0.48, -0.1, 1.09).corners()
            marks.append(Segments(key="outcome", start=box, end=np.roll(box, 1, 0), colour=Role.ACCENT, width=2.5))
        legend = [Key("P", P, "square"), Key("Q", Q, "square")]
        title = tr("Each row ÷ its sum") if self.story.scaled else ""
        return Plot(marks, Bounds(-0.55, n - 0.45, -0.12, 1.11), None, Axis(positive=True), legend, title)

    def _terms(self, name: str, state: State) -> Plot:
        terms, n = np.array([denoised(t) for t in self.terms[name]]), len(self.p)
        finite = terms[np.isfinite(terms)]
        low, high = finite.min(initial=0), finite.max(initial=0)
        span = float(high - low) or 1.0
        heights = np.minimum(terms, high + 1.5 * span)
        x = np.arange(self._added(state, name))
        colours = np.where(
            np.isinf(terms[x]), Role.WARNING, np.where(x == len(state.terms) - 1, Role.ACCENT, Role.NONE)
        )
        marks = [
            Bars(key="terms", x=x * 1.0, height=heights[x], width=0.55, colour=colours),
            Labels(
                key="values",
                xy=np.column_stack([x, np.maximum(heights[x], 0)]),
                text=[number(t) for t in terms[x]],
                anchor="above",
                size=15 if n < 7 else 13,
            ),
            self._outcomes(low),
        ]
        top = max(heights.max(), low + span)
        bounds = Bounds(-0.55, n - 0.45, low - 0.16 * (top - low), top + 0.18 * (top - low))
        title = tr("Terms: {measure}", measure=NAMES[name])
        return Plot(marks if len(x) else [], bounds, None, Axis(positive=low == 0), title=title)

    def _function(self, name: str) -> tuple[Callable[[Floats], Floats], Floats, str, Words]:
        """The function that each term reads, where it is read, the name of that axis, and a title."""
        if name in (Phase.ENTROPY, Phase.CROSS_ENTROPY):
            letter = "p" if name == Phase.ENTROPY else "q"
            title = tr("Surprise: −log {letter}", letter=letter)
            return lambda t: -np.log2(t) * self.bit, self.p if name == Phase.ENTROPY else self.q, letter, title
        if name in F_DIVERGENCES:
            formula = {"f-kl": "f(t) = t log t", "hellinger": "f(t) = (√t − 1)² / 2"}.get(name, "f(t) = |t − 1| / 2")
            unit = self.bit if name in IN_BITS else 1
            return lambda t: F_DIVERGENCES[name].f(t) * unit, self.p / self.q, "t = p/q", formula
        ratios, axis = (self.p / self.q, "p/q") if name == Phase.KL else (self.q / self.p, "q/p")
        return lambda t: np.log2(t) * self.bit, ratios, axis, tr("Extra surprise: log({ratio})", ratio=axis)

    def _curve(self, name: str, state: State) -> Plot:
        f, places, axis, title = self._function(name)
        end = 1.0 if len(axis) == 1 else float(np.clip(1.1 * np.nanmax(places), 3, MOST_RATIO))
        start = 0.0 if name in F_DIVERGENCES else 0.01 * end
        t = np.union1d(start + (end - start) * np.linspace(0, 1, 90) ** 2, [1.0])
        places, current = places[: self._added(state, name)], len(state.terms) - 1
        drawn = np.clip(places, start, end)
        xy, curve = np.column_stack([drawn, f(drawn)]), np.column_stack([t, f(t)])
        order = np.argsort(np.arange(len(xy)) == current, kind="stable")  # the current outcome is on top
        beyond = (drawn != places) & ~np.isnan(places)
        colours = np.where(order == current, Role.ACCENT, Role.NONE)
        marks = [
            Paths(key="curve", lines=[curve], width=2.6),
            Points(
                key="outcomes",
                xy=xy[order],
                colour=colours,
                size=np.where(order == current, 26, 21),
                text=[str(i + 1) for i in order],
                motion="cut",
            ),
            Labels(
                key="beyond",
                xy=xy[beyond] - [0, 0.05 * np.ptp(curve[:, 1])],
                text=[tr("off the chart: {value}", value=v) for v in places[beyond]],
                anchor="below",
                colour=Role.WARNING,
                motion="cut",
            ),
        ]
        return Plot(
            marks, Bounds.around(np.vstack([curve, [0, 0]]), 0.09), Axis(axis, positive=True), Axis(), title=title
        )

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        i = round(pointer.x)
        if pointer.panel != "terms" or not 0 <= i < len(self.p):
            return None
        lines = [
            tr("{name}: {value}", name=NAMES[name], value=denoised(terms[i]))
            for name, terms in self.terms.items()
            if i < self._added(step.state, name)
        ]
        return Probe([tr("The terms of outcome {i}", i=i + 1), *lines]) if lines else None

    def result(self, state: State) -> dict[str, Any]:
        terms = {name.replace("-", "_"): (values + 0.0).tolist() for name, values in self.terms.items()}
        return {"p": self.p.tolist(), "q": self.q.tolist(), **self.measure(state), "terms": terms}


def _check(weights: Floats) -> None:
    restore = Remedy(tr("Restore the example"), {"distributions": DISTRIBUTIONS})
    if not weights.any(axis=1).all():
        even = np.where(weights.any(axis=1, keepdims=True), weights, 1).tolist()
        message = tr("A row of zeros is not a distribution: some outcome must be possible.")
        raise Unsuitable(message, Remedy(tr("Make its outcomes equally likely"), {"distributions": even}), restore)
    if ((weights > 0) & (weights < 1e-100)).any():
        raise Unsuitable(tr("A weight below 1e−100 is too small to compute with."), restore)


LESSON = Divergences
