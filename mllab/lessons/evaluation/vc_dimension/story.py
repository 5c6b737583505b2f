"""What the VC dimension lesson says at each step."""

from dataclasses import dataclass
from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.evaluation.vc_dimension.about import FAMILIES, Code, Settings
from mllab.lessons.evaluation.vc_dimension.algorithm import DIMENSIONS, Phase, State, labellings, side
from mllab.maths.scaling import denoised
from mllab.scene.formula import Work, ln, minimum, sqrt, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr

PHASES: Phases = {
    Phase.TRY: (tr("Try a labelling"), Code.TRY),
    Phase.COUNT: (tr("Shattered?"), Code.COUNT),
    Phase.BOUND: (tr("The bound"), Code.BOUND),
    Phase.STRUCTURE: (tr("Raise the degree"), Code.PICK),
    Phase.DONE: (tr("The least bound"), Code.PICK),
}
SIDES = {
    "lines": r"f=w_1x+w_2y+b",
    "rectangles": r"f_x=\min(x-x_0,\,x_1-x)",
    "circles": r"f=r^2-(x-a)^2-(y-b)^2",
}
BOUND = [r"R\le R_{\text{emp}}+\varepsilon", r"\varepsilon=\sqrt{\frac{h(\ln(2N/h)+1)-\ln(\eta/4)}{N}}"]


def outcome(shape: Floats | None) -> Words:
    if shape is None:
        return tr("No shape of this family holds every + and leaves out every −.")
    return tr("This shape holds every + and leaves out every −.")


@dataclass(frozen=True, eq=False)
class Story:
    settings: Settings
    xy: Floats
    centre: Floats  # shapes are found for (xy - centre) / reach
    reach: float

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.TRY:
                return self._try(step)
            case Phase.COUNT:
                return self._count(step)
            case Phase.BOUND:
                s, h, found = self.settings, DIMENSIONS[self.settings.family], step.measures["confidence"]
                caption = tr(
                    "With {n} training rows and h = {h}, the true risk exceeds the training error by at most {term}, "
                    "but for a chance of η = {eta}.",
                    n=s.N,
                    h=h,
                    term=found,
                    eta=s.eta,
                )
                return Telling(tr("The bound"), caption, BOUND, [self._confidence(h, found, Tie("here"))])
            case Phase.STRUCTURE | Phase.DONE:
                return self._structure(step.state)
            case _:
                assert_never(step.state.phase)

    def _try(self, step: Step[State]) -> Telling:
        shapes, family = step.state.shapes, self.settings.family
        heading = tr("Labelling {i} of {total}", i=len(shapes), total=2 ** len(self.xy))
        tally = tr("Possible so far: {count} of {tried}.", count=step.measures["realised"], tried=len(shapes))
        work, symbols = [Work("", 2 ** term(len(self.xy)), len(labellings(len(self.xy))))], ["2^n"]
        if shapes[-1] is not None and len(shapes) > 1:  # the first has no +, and so needs no shape
            work, symbols = self._side(shapes[-1], step.picked("signs", 0, len(self.xy))), [SIDES[family]]
            tally = join(tr("It holds a point just where each f is above 0."), tally)
        return Telling(heading, join(outcome(shapes[-1]), tally), symbols, work)

    def _side(self, shape: Floats, i: int) -> list[Work]:
        """In the units of the plane."""
        point, family, centre, reach = Tie("signs", i, pick=True), self.settings.family, self.centre, self.reach
        x, y = (term(value, tie=point) for value in self.xy[i])
        found, own = side(family, shape, (self.xy[i] - centre) / reach) * reach, Tie("shape")
        if family == "rectangles":
            (x0, y0), (x1, y1) = denoised(shape * reach + centre, reach)
            lines = {"f_x": minimum(x - x0, x1 - x), "f_y": minimum(y - y0, y1 - y)}
        elif family == "lines":
            w1, w2, b = denoised(np.append(shape[:2], shape[2] * reach - shape[:2] @ centre), np.array([1, 1, reach]))
            lines = {"f": term(w1, tie=own) * x + term(w2, tie=own) * y + term(b, tie=own)}
        else:
            middle = shape[:2] / (2 * shape[3])
            (a, b), square = (
                denoised(middle * reach + centre, reach),
                (shape[2] / shape[3] + middle @ middle) * reach**2,
            )
            lines, found = {"f": term(square, tie=own) - (x - a) ** 2 - (y - b) ** 2}, found * reach / shape[3]
        return [
            Work(name, f, v, ">0" if v > 0 else r"\le 0", point)
            for (name, f), v in zip(lines.items(), found, strict=True)
        ]

    def _count(self, step: Step[State]) -> Telling:
        count, shapes, family = step.measures["realised"], step.state.shapes, self.settings.family
        caption = join(
            tr("All {total} labellings are possible, so these points are shattered.", total=len(shapes))
            if count == len(shapes)
            else tr(
                "Only {count} of the {total} labellings are possible, so these points are not shattered.",
                count=count,
                total=len(shapes),
            ),
            tr(
                "{family} can shatter some set of {h} points and no set of more, so h = {h}.",
                family=FAMILIES[family],
                h=DIMENSIONS[family],
            ),
        )
        failed = np.array([shape is None for shape in shapes])
        possible = 2 ** term(len(self.xy)) - term(failed.sum(), tie=Tie("tiles", failed))
        work = Work("", possible, count, tie=Tie("tiles", ~failed))
        return Telling(tr("Shattered?"), caption, ["2^n"], [work])

    def _confidence(self, h: int, found: float, tie: Tie) -> Work:
        N, h = self.settings.N, min(h, self.settings.N)
        root = sqrt((h * (ln(term(2 * N) / h) + 1) - ln(term(self.settings.eta) / 4)) / N)
        return Work(r"\varepsilon", root, found, tie=tie)

    def _structure(self, state: State) -> Telling:
        level = state.level
        assert level
        rows = [Row([v.degree, v.h, v.empirical, v.bound], chosen=v is level) for v in state.levels]
        table = Table(tr("Polynomial borders"), [tr("Degree"), "h", tr("Error rate"), tr("Bound")], rows)
        caption = (
            tr(
                "Degree {degree} has the least bound, {bound}: the best balance of fit ({error}) and capacity "
                "(h = {h})."
            )
            if state.phase is Phase.DONE
            else tr(
                "Degree {degree} has h = {h} and training error {error}. More capacity fits better but promises less: "
                "its bound is {bound}."
            )
        ).with_values(degree=level.degree, h=level.h, error=level.empirical, bound=level.bound)
        both, error, capacity = (Tie(f"curve{i}") for i in range(3))
        work = [
            self._confidence(level.h, level.confidence, capacity),
            Work(
                r"R_{\text{emp}}+\varepsilon",
                term(level.empirical, tie=error) + term(level.confidence, tie=capacity),
                level.bound,
                tie=both,
            ),
        ]
        return Telling(tr("Structural risk minimisation"), caption, BOUND, work, table)
