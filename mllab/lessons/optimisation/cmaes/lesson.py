from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.optimisation.cmaes.about import Settings
from mllab.lessons.optimisation.cmaes.algorithm import Limits, Phase, State, cma_es, root, usual_rates
from mllab.lessons.optimisation.cmaes.story import PHASES, REASONS, Story
from mllab.lessons.optimisation.search import Search
from mllab.scene.frame import PLANE, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Ellipses, Field, Mark, Paths, Points, Role, Segments
from mllab.text import tr

PATH_C, PATH_SIGMA = 5, 2  # colours


class CmaEs(Search[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, land = self.settings, self.landscape
        self.rounds, rates = s.generations, usual_rates(2, s.population)
        self.rates = replace(rates, c_1=rates.c_1 * s.rank_one, c_mu=rates.c_mu * s.rank_mu)
        self.start = np.array(s.start[0]) if s.start else land.low + (land.high - land.low) * (0.12, 0.7)
        self.story = Story(land, job.digits, self.rates, s)

    def run(self, rng: Rng) -> Iterator[State]:
        s, land = self.settings, self.landscape
        limits = Limits(s.tolerance if land.minima else -np.inf, land.box.width, s.generations)
        return cma_es(land.f, self.start, s.sigma * limits.size, s.population, self.rates, limits, rng)

    def pace(self) -> Pace:
        return self.abridged(Phase.SAMPLE, Phase.RANK, Phase.MEAN, Phase.COVARIANCE, Phase.STEP)

    def measure(self, state: State) -> Measures:
        return {**super().measure(state), "sigma": state.sigma, "x": state.mean[0], "y": state.mean[1]}

    def ending(self, state: State) -> Ending:
        return Ending("diverged", REASONS[state.phase]) if state.phase is Phase.DIVERGED else super().ending(state)

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        track = np.array([(m["x"], m["y"]) for m in step.history])
        marks: list[Mark] = [Paths(key="track", lines=[track], width=2), *self._distribution(step, 11)]
        grip = Points(key="start", xy=self.start[None], size=17, hollow=True, drag=Drag("start", rewind=True))
        legend = [Key(tr("kept"), Role.ACCENT, "circle"), Key(tr("start"), Role.INK, "ring")]
        evaluations = 100 * 2 ** np.ceil(np.log2(max(1, state.tally.evaluations / 100)))
        plane = self.map([*marks, grip, *self.best_mark(state)], legend)
        return {PLANE: plane, "close": self._close_up(step), "progress": self.chart(step, evaluations)}

    def _distribution(self, step: Step[State], size: float) -> list[Mark]:
        state, before = step.state, step.before
        marks: list[Mark] = [
            Ellipses(
                key="was", centres=before.mean[None], axes=_axes(before), colour=Role.MUTED, dashed=True, motion="cut"
            ),
            Ellipses(key="now", centres=state.mean[None], axes=_axes(state), colour=Role.ACCENT, width=2.6, fill=1),
        ]
        if state.phase is Phase.SAMPLE:
            marks.append(Points(key="samples", xy=state.X, colour=Role.MUTED, size=size, motion="fade"))
        elif len(state.X):
            mu = len(self.rates.weights)
            ranks = [str(i + 1) for i in range(mu)] if size > 15 and mu < 10 else []
            marks.append(Points(key="dropped", xy=state.X[mu:], colour=Role.MUTED, hollow=True, size=10, motion="cut"))
            marks.append(Points(key="kept", xy=state.X[:mu], colour=Role.ACCENT, size=size, text=ranks, motion="cut"))
        return [*marks, Points(key="mean", xy=state.mean[None], size=9)]

    def _close_up(self, step: Step[State]) -> Plot:
        """The ellipse at a steady size, however small it gets, with both paths."""
        state = step.state
        # The paths have no unit; at σ times their length they compare with the ellipse.
        tips = state.mean + state.sigma * np.array([state.p_c, root(state.C) @ state.p_sigma])
        reach = np.hypot(*_axes(state)[0].T)
        seen = np.vstack([state.mean - reach, state.mean + reach, tips, state.X])
        bounds = Bounds.around(seen, 0.12)
        heights = self.landscape.f(bounds.grid(24, 24))
        marks: list[Mark] = []
        if (heights < np.inf).any():
            levels = np.unique(np.quantile(heights[heights < np.inf], np.linspace(0, 1, 8) ** 1.5))
            marks.append(Field(key="ground", at=self.landscape.f, levels=levels))
        start, colours = state.mean[None].repeat(2, axis=0), np.array([PATH_C, PATH_SIGMA])
        marks += self._distribution(step, 18 if len(state.X) <= 20 else 10)
        marks.append(Segments(key="paths", start=start, end=tips, colour=colours, width=3, arrow=True))
        legend = [Key(tr("C path"), PATH_C, "line"), Key(tr("σ path"), PATH_SIGMA, "line")]
        return Plot([replace(mark, motion="cut") for mark in marks], bounds, legend=legend)


def _axes(state: State) -> Floats:
    """The ellipse at two standard deviations."""
    return (2 * state.sigma * root(state.C))[None]


LESSON = CmaEs
