from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.bregman.about import NAMES, Settings
from mllab.lessons.measures.bregman.algorithm import CASES, Phase, State, bregman
from mllab.lessons.measures.bregman.story import CENTRES, FUNCTIONS, PHASES, Story
from mllab.lessons.measures.meters import meters
from mllab.lessons.measures.wording import denoised
from mllab.scene.frame import Axis, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Contours, Drag, Field, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import number, tr, vector

COLOURS = np.array([0, 1])  # of x and y
LEAST = 0.02  # a drag stops short of 0, where a tangent may be vertical
DRAG = Drag("points", notch=0.01, within=(LEAST, 1))
# The heights that the graph always shows.
HEIGHTS = {"squared": (-0.3, 1.0), "kl": (-0.75, 0.05), "itakura-saito": (-0.8, 3.0)}


class Bregman(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.points = np.array(self.settings.points, float)
        self.x, self.y = self.points
        self.cases = list(CASES) if self.settings.case == "all" else [self.settings.case]
        self.story = Story(self.x, self.y, self.settings.radius)
        if self.cases != ["squared"] and self.points.min() < 1e-100:
            raise Unsuitable(
                tr(
                    "A coordinate is 0. There the tangents of t ln t and −ln t are vertical, so KL and Itakura-Saito "
                    "from that point are infinite."
                ),
                Remedy(
                    tr("Move it to {least}", least=LEAST),
                    {"points": np.where(self.points < 1e-100, LEAST, self.points).tolist()},
                ),
                Remedy(tr("Use squared distance"), {"case": "squared"}),
            )

    def run(self, rng: Rng) -> Iterator[State]:
        return bregman(self.x, self.y, self.cases)

    def _all(self, x: Floats, y: Floats) -> list[float]:
        return [denoised(float(phi.divergence(x, y))) for phi in CASES.values()]

    def measure(self, state: State) -> Measures:
        ways = {"divergence": state.gaps, "reverse": state.back}
        return {name: denoised(gaps.sum()) for name, gaps in ways.items() if len(gaps) == len(self.x)}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, swapped = step.state, step.state.phase is Phase.SWAP
        over = state.phase is Phase.BALLS and state.case == self.cases[-1]  # the end compares all three

        def sums(name: str, x: Floats, y: Floats, lit: bool) -> Plot:
            known = CASES if over else self.cases[: state.round[0] - (name not in step.measures)]
            values = [value if case in known else None for case, value in zip(CASES, self._all(x, y), strict=True)]
            colours = [Role.ACCENT if lit and case == state.case else Role.NONE for case in CASES]
            return meters(list(NAMES.values()), values, colours, np.nanmax([*self._all(x, y), *self._all(y, x)]))

        return {
            "graph": self._graph(state),
            "balls": self._plane(state),
            "forward": sums("divergence", self.x, self.y, not swapped),
            "reverse": sums("reverse", self.y, self.x, swapped),
        }

    def _graph(self, state: State) -> Plot:
        phi, j, swapped = state.phi, int(state.phase is Phase.SUM), state.phase is Phase.SWAP
        at = self.points[:, j]
        far, near = at[::-1] if swapped else at
        t = np.linspace(0.03, 1.02, 120) ** 2
        ends = np.array([-0.1, 1.1])
        tangent = np.column_stack([ends, phi.tangent(near, ends)])
        gap = np.array([[far, phi.tangent(near, far)], [far, phi.value(far)]])
        marks: list[Mark] = [Paths(key="curve", lines=[np.column_stack([t, phi.value(t)])], width=3)]
        if state.phase is not Phase.FUNCTION:
            marks.append(
                Segments(key="tangent", start=tangent[:1], end=tangent[1:], colour=int(not swapped), width=2.6)
            )
        if len(state.gaps):
            size = number(denoised((state.back if swapped else state.gaps)[j]))
            marks += [
                Segments(key="gap", start=gap[:1], end=gap[1:], colour=Role.WARNING, width=5),
                Labels(
                    key="size",
                    xy=gap.mean(axis=0)[None],
                    text=[size],
                    colour=Role.WARNING,
                    size=17,
                    bold=True,
                    anchor="left" if far > 0.75 else "right",
                ),
            ]
        marks.append(_pair(np.column_stack([at, phi.value(at)]), replace(DRAG, column=j)))
        low, high = HEIGHTS[state.case]
        low, high = min(low, gap[0, 1]), max(high, phi.value(at).max())
        bounds = Bounds(-0.06, 1.08, low - 0.05 * (high - low), high + 0.07 * (high - low))
        axis = Axis(tr("coordinate {j}", j=j + 1), positive=True)
        return Plot(marks, bounds, axis, Axis(), title=f"φ(t) = {FUNCTIONS[state.case]}")

    def _plane(self, state: State) -> Plot:
        phi, (far, near) = state.phi, self.points[::-1] if state.phase is Phase.SWAP else self.points
        size = float(phi.divergence(far, near))

        def around(centres: Floats) -> Callable[[Floats], Floats]:
            return lambda z: np.where((z > 0).all(axis=1), phi.divergence(z, centres), np.nan)

        axes = np.array([[0, 9], [0, 0], [9, 0]], float)
        marks: list[Mark] = []
        legend = []
        if state.phase is Phase.BALLS:
            level = np.array([self.settings.radius])
            marks += [
                Contours(key=f"ball {i}", at=around(c), levels=level, colour=Role.ACCENT, width=2.4)
                for i, c in enumerate(CENTRES)
            ]
            marks.append(Points(key="centres", xy=CENTRES, size=7, colour=Role.ACCENT, motion="fade"))
        elif len(state.gaps) == len(far) and size > 1e-13:
            marks += [
                Field(key="field", at=around(near), levels=size * np.linspace(0, 1.5, 7) ** 2),
                Contours(key="ball", at=around(near), levels=np.array([size]), colour=Role.ACCENT, width=3),
            ]
            centre = "x" if state.phase is Phase.SWAP else "y"
            legend = [Key(f"D(z, {centre}) = {number(size)}", Role.ACCENT, "line")]
        if state.case == "kl":
            marks.append(Paths(key="simplex", lines=[np.eye(2)], colour=Role.MUTED, dashed=True))
        marks += [Paths(key="axes", lines=[axes], colour=Role.MUTED), _pair(self.points, DRAG)]
        return Plot(marks, Bounds(-0.13, 1.12, -0.1, 1.1), Axis(positive=True), Axis(positive=True), legend)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        z, phi = pointer.xy[0], step.state.phi
        if pointer.panel != "balls" or z.min() <= 0:
            return None
        there, back = float(phi.divergence(z, self.y)), float(phi.divergence(self.y, z))
        return Probe([f"z = {vector(z, 2)}", f"D(z, y) = {number(there)}", f"D(y, z) = {number(back)}"])

    def result(self, state: State) -> dict[str, Any]:
        found = zip(CASES, self._all(self.x, self.y), self._all(self.y, self.x), strict=True)
        return {
            case.replace("-", "_"): {"divergence": d, "reverse": back} for case, d, back in found if case in self.cases
        }


def _pair(xy: Floats, drag: Drag) -> Points:
    return Points(key="points", xy=xy, colour=COLOURS, size=28, outlined=True, text=["x", "y"], drag=drag)


LESSON = Bregman
