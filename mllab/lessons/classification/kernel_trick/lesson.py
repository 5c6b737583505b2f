from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import class_shares, labelled, verdict
from mllab.lessons.classification.kernel_trick.algorithm import kernel, lift, separating_plane
from mllab.lessons.classification.kernel_trick.space import Camera, edge_on
from mllab.lessons.classification.svm.training import shares_of, train
from mllab.maths.kernels import Kernel
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Drag, Mark, Points, Role
from mllab.text import join, tex, tr, vector

MAP = r"\phi(x)=(x_1^2,\ \sqrt{2}\,x_1x_2,\ x_2^2)"
QUADRATIC = Kernel("polynomial", degree=2)
TURNS = 4


@dataclass(frozen=True)
class State:
    phase: str  # flat, lift, turn, kernel, cut, edge or drop
    turns: int = 0


class KernelTrick(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.origin = job.xy.mean(axis=0) * self.values["centre"]
        self.reach = float(np.linalg.norm(job.xy - self.origin, axis=1).max())
        if not self.reach:
            raise Unsuitable(tr("All the points are in one place, so there is nothing to lift."), LESSON_DATA)
        if not job.planar:
            job.notes.append(tr("Only the two drawn columns are lifted."))
        usual = job.xy[[np.flatnonzero(job.y == c)[0] for c in np.unique(job.y)[:2]]]
        self.pair = np.array(self.values["pair"][:2]) if len(self.values["pair"]) >= 2 else usual

    def _unit(self, X: Floats) -> Floats:
        """In units of the farthest point, so that C means the same for any data."""
        return (X[:, :2] - self.origin) / self.reach

    def run(self, rng: Rng) -> Iterator[State | None]:
        for state in train(self._unit(self.job.X), self.job.y, QUADRATIC, self.values["C"], 30_000):
            if state:
                self.trained = state
            yield None
        yield from map(State, ("flat", "lift"))
        yield from (State("turn", i + 1) for i in range(TURNS))
        yield State("kernel", TURNS)
        self.machine = self.trained.solved[0]
        self.normal = separating_plane(self.machine.vectors, self.machine.beta)
        yield from (State(phase, TURNS) for phase in ("cut", "edge", "drop"))

    def shares(self, state: State, X: Floats) -> Floats:
        return shares_of(self.trained, self._unit(X), QUADRATIC, len(self.job.data.classes))

    def measure(self, state: State) -> Measures:
        return self.accuracies(state) if state.phase in ("edge", "drop") else {}

    def result(self, state: State) -> dict[str, Any]:
        x, z = self.pair - self.origin
        return {
            **super().result(state),
            "kernel": kernel(x, z),
            "lifted_product": float(np.dot(*lift(np.array([x, z])))),
        }

    def _place(self, state: State, X: Floats) -> Floats:
        return (
            0.8 * self._unit(X) if state.phase in ("flat", "drop") else self._camera(state).project(lift(self._unit(X)))
        )

    def _camera(self, state: State) -> Camera:
        turn = np.radians(self.values["turn"])
        if state.phase == "edge":
            return Camera(edge_on(self.normal).turn + turn, 0.0)
        return Camera(turn + 0.5 + 0.5 * state.turns)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, camera = step.state, self.job, self._camera(step.state)
        lifted: list[Mark] = [] if state.phase in ("flat", "drop") else camera.frame()
        if state.phase in ("cut", "edge"):
            lifted += camera.sheet(self.normal, self.machine.bias)
        lifted.append(Points(key="points", xy=self._place(state, job.X), colour=job.y, shape="class", size=10))
        plane = [*(self.regions(state, soft=False) if state.phase == "drop" else []), labelled(job)]
        if state.phase in ("lift", "turn", "kernel"):
            for marks, xy, drag in ((plane, self.pair, Drag("pair")), (lifted, self._place(state, self.pair), None)):
                marks.append(
                    Points(key="pair", xy=xy, colour=Role.PAPER, size=26, outlined=True, text=["x", "z"], drag=drag)
                )
        return {PLANE: job.plane(plane, class_keys(job.data)), "lifted": Plot(lifted, Bounds(-0.86, 0.86, -0.86, 0.86))}

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE:
            return None
        state, image = step.state, lift(pointer.xy - self.origin)[0]
        answer = (
            class_shares(self.job, self.shares(state, pointer.xy)[0])[:1]
            if state.phase in ("cut", "edge", "drop")
            else []
        )
        ghost = Points(key="ghost", xy=self._place(state, pointer.xy), shape="star", size=22, colour=Role.ACCENT)
        return Probe([f"φ = {vector(image)}", *answer], {"lifted": [ghost]})

    def explain(self, step: Step[State]) -> Explanation:
        state, (x, z) = step.state, self.pair - self.origin
        images = lift(np.array([x, z]))
        if state.phase == "flat":
            caption = tr(
                "Can a straight line part these {count} points by class? If not, give them more room.",
                count=len(self.job.X),
            )
            return Explanation(tr("On the plane"), caption, 1, [r"x=(x_1,x_2)"], [f"x={tex(x)}"])
        if state.phase in ("lift", "turn"):
            lifts = tr(
                "Each point goes to three products of its coordinates. The farther it is from the centre, the higher "
                "it lands."
            )
            turns = tr(
                "Turned by {angle}°. All the points lie on a cone: look for a flat cut between the classes.",
                angle=round(np.degrees(0.5 * state.turns)),
            )
            return Explanation(
                tr("Lift"), turns if state.turns else lifts, 2, [MAP], [rf"\phi{tex(x)}={tex(images[0])}"]
            )
        if state.phase == "kernel":
            caption = tr(
                "The inner product of two lifted points equals the square of their inner product on the plane: both "
                "are {value}. Drag x or z.",
                value=kernel(x, z),
            )
            rows = [
                Row([name, vector(point), vector(image)])
                for name, point, image in zip("xz", (x, z), images, strict=True)
            ]
            products = "+".join(f"({tex(p)})" if p < 0 else tex(p) for p in images[0] * images[1])
            filled = [f"{products}={tex(float(images[0] @ images[1]))}", f"({tex(float(x @ z))})^2={tex(kernel(x, z))}"]
            table = Table(tr("Two points"), ["", tr("Position"), "φ"], rows)
            return Explanation(
                tr("The kernel trick"), caption, 3, [r"\phi(x)\cdot\phi(z)=(x\cdot z)^2=k(x,z)"], filled, table
            )
        filled = [rf"w={tex(self.normal / self.reach**2)},\ b={tex(self.machine.bias)}"]
        first, second = (self.job.data.classes[c] for c in self.machine.classes)
        if state.phase == "drop":
            caption = join(tr("Back on the plane, the flat cut is a curve."), verdict(step.measures))
            return Explanation(tr("Drop back"), caption, 5, [r"w_1x_1^2+w_2\sqrt{2}\,x_1x_2+w_3x_2^2+b=0"], filled)
        cuts = tr(
            "Using only the kernel, a support vector machine finds this plane between {first} and {second}.",
            first=first,
            second=second,
        )
        caption = (
            cuts if state.phase == "cut" else join(tr("Seen edge on, the plane is a line."), verdict(step.measures))
        )
        return Explanation(tr("Cut with a plane"), caption, 4, [r"w\cdot\phi(x)+b=0"], filled)


LESSON = KernelTrick
