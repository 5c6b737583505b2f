from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessons.measures.bregman import story
from mllab.lessons.measures.bregman.about import NAMES
from mllab.lessons.measures.bregman.algorithm import CASES, State, bregman
from mllab.lessons.measures.bregman.story import FUNCTIONS, PHASES
from mllab.lessons.measures.meters import meters
from mllab.lessons.measures.wording import denoised
from mllab.scene.frame import Axis, Explanation, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Contours, Drag, Field, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import number, tr, vector

COLOURS = np.array([0, 1])  # of x and y
LEAST = 0.02  # a drag stops short of 0, where a tangent may be vertical
DRAG = Drag("points", notch=0.01, within=(LEAST, 1))
# The heights that the graph always shows.
HEIGHTS = {"squared": (-0.3, 1.0), "kl": (-0.75, 0.05), "itakura-saito": (-0.8, 3.0)}
CENTRES = np.array([(a, b) for a in (0.15, 0.5, 0.85) for b in (0.15, 0.5, 0.85)])


class Bregman(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.points = np.array(self.values["points"], float)
        self.x, self.y = self.points
        self.cases = list(CASES) if self.values["case"] == "all" else [self.values["case"]]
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
        case = list(CASES).index(state.case)
        return {"divergence": self._all(self.x, self.y)[case], "reverse": self._all(self.y, self.x)[case]}

    def explain(self, step: Step[State]) -> Explanation:
        return story.explain(step.state, self.x, self.y, self.values["radius"])

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state

        def sums(x: Floats, y: Floats, lit: bool) -> Plot:
            colours = [Role.ACCENT if lit and case == state.case else Role.NONE for case in CASES]
            top = np.nanmax([*self._all(x, y), *self._all(y, x)])
            return meters(list(NAMES.values()), self._all(x, y), colours, top)

        swapped = state.phase == "swap"
        return {
            "graph": self._graph(state),
            "balls": self._plane(state),
            "forward": sums(self.x, self.y, not swapped),
            "reverse": sums(self.y, self.x, swapped),
        }

    def _graph(self, state: State) -> Plot:
        phi, j, stage = CASES[state.case], state.coordinate, PHASES.index(state.phase)
        at = self.points[:, j]
        far, near = at[::-1] if state.phase == "swap" else at
        t = np.linspace(0.03, 1.02, 120) ** 2
        ends = np.array([-0.1, 1.1])
        tangent = np.column_stack([ends, phi.tangent(near, ends)])
        gap = np.array([[far, phi.tangent(near, far)], [far, phi.value(far)]])
        marks: list[Mark] = [Paths(key="curve", lines=[np.column_stack([t, phi.value(t)])], width=3)]
        if stage >= 1:
            marks.append(
                Segments(
                    key="tangent", start=tangent[:1], end=tangent[1:], colour=int(state.phase != "swap"), width=2.6
                )
            )
        if stage >= 2:
            size = number(denoised(state.gaps[j]))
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
        phi, (far, near) = CASES[state.case], self.points[::-1] if state.phase == "swap" else self.points
        size = float(phi.divergence(far, near))

        def around(centres: Floats) -> Callable[[Floats], Floats]:
            return lambda z: np.where((z > 0).all(axis=1), phi.divergence(z, centres), np.nan)

        axes = np.array([[0, 9], [0, 0], [9, 0]], float)
        marks: list[Mark] = []
        legend = []
        if state.phase == "balls":
            level = np.array([self.values["radius"]])
            marks += [
                Contours(key=f"ball {i}", at=around(c), levels=level, colour=Role.ACCENT, width=2.4)
                for i, c in enumerate(CENTRES)
            ]
            marks.append(Points(key="centres", xy=CENTRES, size=7, colour=Role.ACCENT, motion="fade"))
        elif size > 1e-13:
            marks += [
                Field(key="field", at=around(near), levels=size * np.linspace(0, 1.5, 7) ** 2),
                Contours(key="ball", at=around(near), levels=np.array([size]), colour=Role.ACCENT, width=3),
            ]
            names = "yx" if state.phase == "swap" else "xy"
            legend = [Key(f"D(z, {names[1]}) = {number(size)}", Role.ACCENT, "line")]
        if state.case == "kl":
            marks.append(Paths(key="simplex", lines=[np.eye(2)], colour=Role.MUTED, dashed=True))
        marks += [Paths(key="axes", lines=[axes], colour=Role.MUTED), _pair(self.points, DRAG)]
        return Plot(marks, Bounds(-0.13, 1.12, -0.1, 1.1), Axis(positive=True), Axis(positive=True), legend)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        z, phi = pointer.xy[0], CASES[step.state.case]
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
