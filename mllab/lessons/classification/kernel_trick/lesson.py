from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import class_shares, labelled, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.kernel_trick.about import Code, Settings
from mllab.lessons.classification.kernel_trick.algorithm import QUADRATIC, Phase, State, kernel, kernel_trick, lift
from mllab.lessons.classification.kernel_trick.space import Camera, edge_on
from mllab.lessons.classification.svm.algorithm import shares_of
from mllab.maths.scaling import denoised
from mllab.scene.formula import Work, dot, sqrt, term
from mllab.scene.frame import PLANE, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Drag, Mark, Points, Role
from mllab.scene.ties import Tie
from mllab.text import Words, join, tex, tr, vector

PHASES: Phases = {
    Phase.FLAT: (tr("On the plane"), Code.START),
    Phase.LIFT: (tr("Lift"), Code.LIFT),
    Phase.TURN: (tr("Turn"), Code.LIFT),
    Phase.KERNEL: (tr("Kernel"), Code.KERNEL),
    Phase.CUT: (tr("Cut with a plane"), Code.CUT),
    Phase.EDGE: (tr("Edge on"), Code.CUT),
    Phase.DROP: (tr("Drop back"), Code.DROP),
}
MAP = r"\phi(x)=(x_1^2,\ \sqrt{2}\,x_1x_2,\ x_2^2)"
FLAT, CUT = (Phase.FLAT, Phase.DROP), (Phase.CUT, Phase.EDGE, Phase.DROP)


class KernelTrick(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.origin = job.xy.mean(axis=0) * self.settings.centre
        lengths = np.linalg.norm(job.xy - self.origin, axis=1)
        self.reach, self.outermost = float(lengths.max()), np.argsort(-lengths)  # those stand clear of the crowd
        if not self.reach:
            raise Unsuitable(tr("All the points are in one place, so there is nothing to lift."), LESSON_DATA)
        if not job.planar:
            job.notes.append(tr("Only the two drawn columns are lifted."))
        usual = job.xy[[np.flatnonzero(job.y == c)[0] for c in np.unique(job.y)[:2]]]
        self.pair = np.array(self.settings.pair[:2]) if len(self.settings.pair) >= 2 else usual

    def _unit(self, X: Floats) -> Floats:
        """In units of the farthest point, so that C means the same for any data."""
        return (X[:, :2] - self.origin) / self.reach

    def run(self, rng: Rng) -> Iterator[State | None]:
        return kernel_trick(self._unit(self.job.X), self.job.y, self.settings.C)

    def shares(self, state: State, X: Floats) -> Floats:
        return shares_of(state.machines, self._unit(X), QUADRATIC, len(self.job.data.classes))

    def bulk(self, state: State) -> Bulk:
        return Bulk(size := sum(machine.numbers(QUADRATIC) for machine in state.machines), size)

    def measure(self, state: State) -> Measures:
        return self.accuracies(state) if state.phase in (Phase.EDGE, Phase.DROP) else {}

    def result(self, state: State) -> dict[str, Any]:
        pair = self.pair - self.origin
        return {**super().result(state), "kernel": kernel(*pair), "lifted_product": float(np.dot(*lift(pair)))}

    def _place(self, state: State, X: Floats) -> Floats:
        return 0.8 * self._unit(X) if state.phase in FLAT else self._camera(state).project(lift(self._unit(X)))

    def _camera(self, state: State) -> Camera:
        turn = np.radians(self.settings.turn)
        if state.phase is Phase.EDGE:
            return Camera(edge_on(state.normal).turn + turn, 0.0)
        return Camera(turn + 0.5 + 0.5 * state.turns)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, camera = step.state, self.job, self._camera(step.state)
        lifted: list[Mark] = [] if state.phase in FLAT else camera.frame()
        if state.phase in (Phase.CUT, Phase.EDGE):
            lifted += camera.sheet(state.normal, state.machines[0].bias)
        lifted.append(Points(key="points", xy=self._place(state, job.X), colour=job.y, shape="class", size=10))
        plane = [*(self.regions(state, soft=False) if state.phase is Phase.DROP else []), labelled(job)]
        if state.phase not in CUT:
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
            class_shares(self.job, self.shares(state, self.job.lift(pointer.xy))[0])[:1] if state.phase in CUT else []
        )
        ghost = Points(key="ghost", xy=self._place(state, pointer.xy), shape="star", size=22, colour=Role.ACCENT)
        return Probe([f"φ = {vector(image)}", *answer], {"lifted": [ghost]})

    def tell(self, step: Step[State]) -> Telling:
        state, job, x = step.state, self.job, self.pair[0] - self.origin
        caption: Words
        match state.phase:
            case Phase.FLAT:
                return self._flat(x)
            case Phase.LIFT:
                caption = tr(
                    "Each point goes to three products of its coordinates. The farther it is from the centre, the "
                    "higher it lands."
                )
                return self._lift(caption, x, Tie("pair", 0), Tie("pair", 0, panel="lifted"))
            case Phase.TURN:
                caption = tr(
                    "Turned by {angle}°. All the points lie on a cone: look for a flat cut between the classes.",
                    angle=round(np.degrees(0.5 * state.turns)),
                )
                i = step.picked_row(job, self.outermost[state.turns * len(job.X) // 12])
                return self._lift(caption, job.xy[i] - self.origin, job.tie(i, pick=True), Tie("points", i))
            case Phase.KERNEL:
                return self._kernel(self.pair - self.origin)
            case Phase.CUT:
                first, second = (job.quoted_class(c) for c in state.machines[0].classes)
                caption = tr(
                    "Using only the kernel, a support vector machine finds this plane between {first} and {second}.",
                    first=first,
                    second=second,
                )
                return self._side(step, caption, r"f(x)=w\cdot\phi(x)+b", 0)
            case Phase.EDGE:
                caption = join(tr("Seen edge on, the plane is a line."), verdict(step.measures))
                return self._side(step, caption, r"f(x)=w\cdot\phi(x)+b", 1)
            case Phase.DROP:
                caption = join(tr("Back on the plane, the flat cut is a curve."), verdict(step.measures))
                return self._side(step, caption, r"f(x)=w_1x_1^2+w_2\sqrt{2}\,x_1x_2+w_3x_2^2+b", 1)
            case _:
                assert_never(state.phase)

    def _flat(self, x: Floats) -> Telling:
        caption = tr(
            "Can a straight line part these {count} points by class? If not, give them more room.",
            count=len(self.job.X),
        )
        if not self.settings.centre:
            return Telling(tr("On the plane"), caption, ["x=(x_1,x_2)"], [f"x={tex(x)}"])
        gaps = term(self.pair[0, 0], tie=Tie("pair", 0)), term(self.pair[0, 1], tie=Tie("pair", 0))
        work = [Work(f"x_{a + 1}", gaps[a] - self.origin[a], x[a]) for a in (0, 1)]
        centred = tr("Each is measured from their mean.")
        return Telling(tr("On the plane"), join(caption, centred), [r"x\leftarrow x-\bar x"], work)

    def _lift(self, caption: Words, x: Floats, flat: Tie, lifted: Tie) -> Telling:
        (a, b), image = (term(value, tie=flat) for value in x), lift(x[None])[0]
        parts = a**2, sqrt(2) * a * b, b**2
        work = [Work(rf"\phi_{i + 1}", part, image[i], tie=lifted) for i, part in enumerate(parts)]
        return Telling(tr("Lift"), caption, [MAP], work)

    def _kernel(self, pair: Floats) -> Telling:
        images, (x, z) = lift(pair), ([term(v, tie=Tie("pair", i)) for v in pair[i]] for i in (0, 1))
        caption = tr(
            "The inner product of two lifted points equals the square of their inner product on the plane: both "
            "are {value}. Drag x or z.",
            value=kernel(*pair),
        )
        work = [
            Work(r"\phi\cdot\phi", dot(images[0], images[1]), kernel(*pair)),
            Work("k", (x[0] * z[0] + x[1] * z[1]) ** 2, kernel(*pair)),
        ]
        rows = [Row([name, vector(pair[i]), vector(images[i])]) for i, name in enumerate("xz")]
        table = Table(tr("Two points"), ["", tr("Position"), "φ"], rows)
        return Telling(tr("The kernel trick"), caption, [r"\phi(x)\cdot\phi(z)=(x\cdot z)^2=k(x,z)"], work, table)

    def _side(self, step: Step[State], caption: Words, symbols: str, side: int) -> Telling:
        """The plane's value at a lifted point is what the machine gets by the kernel alone."""
        job, machine = self.job, step.state.machines[0]
        w = denoised(step.state.normal, abs(machine.beta).sum()) / self.reach**2
        i = step.picked_row(job, self.outermost[(job.y[self.outermost] == machine.classes[side]).argmax()])
        found, b = denoised(np.append(machine.decision(self._unit(job.X[[i]]), QUADRATIC), machine.bias))
        f = dot(w, lift(job.xy[[i]] - self.origin)) + b
        work = Work("f(x)", f, found, ">0" if found > 0 else r"\le 0", job.tie(i, pick=True))
        heading = tr("Drop back") if step.state.phase is Phase.DROP else tr("Cut with a plane")
        return Telling(heading, caption, [symbols], [rf"w={tex(w)},\ b={tex(b)}", work])


LESSON = KernelTrick
