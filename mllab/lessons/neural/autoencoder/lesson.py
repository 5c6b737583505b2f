from collections.abc import Iterator
from typing import Any, NamedTuple, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import along, untied, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.neural.autoencoder.about import Code, Settings
from mllab.lessons.neural.autoencoder.algorithm import Autoencoder, Phase, principal_subspace, steps
from mllab.lessons.neural.digits import drawn, handwritten
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Training, train
from mllab.scene.charts import LINEAR
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import Axis, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.legends import names_at_medians
from mllab.scene.marks import Drag, Points, Raster, Role
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr, vector

PHASES: Phases = {
    **training_phases(Code.START, Code.TRAIN, Code.USE),
    Phase.ENCODE: (tr("Encode"), Code.ENCODE),
    Phase.DECODE: (tr("Decode"), Code.DECODE),
    Phase.COMPARE: (tr("The error"), Code.COMPARE),
}
HELD_OUT, BATCH = 400, 64
LOSS = r"L=\frac{1}{64}\,\Sigma_p(\hat x_p-x_p)^2"


class Passage(NamedTuple):
    """One picture's way through the network. Pictures have the mean digit taken off."""

    clean: Floats
    given: Floats
    before_code: Floats
    own_code: Floats
    code: Floats  # its own, unless the star was dragged
    before_copy: Floats
    copy: Floats


class Autoencoding(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        s, (pictures, classes) = self.settings, handwritten()
        test, rows = np.split(rng.permutation(len(classes)), [HELD_OUT])
        self.mean = pictures[rows].mean(axis=0).ravel()
        self.X, self.clean = (pictures[part].reshape(-1, 64) - self.mean for part in (rows, test))
        self.given, self.classes = self.clean + s.noise * rng.normal(size=self.clean.shape), classes[test]
        self.examples = [self._typical(np.flatnonzero(self.classes == digit)) for digit in range(10)]
        self.pca, self.net = principal_subspace(self.X, s.size), Autoencoder(64, s.hidden, s.size, s.noise, rng)
        self.pca_loss = float(((self.X @ self.pca - self.X) ** 2).mean())
        training = train(self.net, self.X, self.X, self.job.tuned(Adam(s.rate)), BATCH, s.epochs, rng)
        return steps(self.remembered(training, "code", "drawing"))

    def _typical(self, rows: Ints) -> int:
        return int(rows[((self.clean[rows] - self.clean[rows].mean(axis=0)) ** 2).sum(axis=1).argmin()])

    def judge(self, training: Training) -> Measures:
        own, new = (self.net.run(training.theta, X).output for X in (self.X, self.given))
        losses = {"loss": self.net.judge(own, self.X)[0], "test_loss": self.net.judge(new, self.clean)[0]}
        return {**losses, "pca_loss": self.pca_loss}

    def _passage(self, theta: Floats, i: int) -> Passage:
        s = self.settings
        clean = drawn(s.drawing).ravel() - self.mean if s.drawing else self.clean[i]
        given = clean + self.given[i] - self.clean[i]
        tape = self.net.run(theta, given[None])
        before, own = (tape.values(name)[0][0] for name in ("encoder input", "encoder"))
        code = np.array([*s.code[0], *own[2:]]) if s.code else own
        tape = self.net.decode(theta, code[None])
        return Passage(clean, given, before, own, code, tape.values("decoder input")[0][0], tape.output[0])

    def _digit(self, step: Step[State[Phase]]) -> int:
        return step.picked("digits", self.examples[3], HELD_OUT)

    def _shown(self, step: Step[State[Phase]]) -> Passage:
        return self._passage(step.state.theta, self._digit(step))

    def result(self, state: State[Phase]) -> dict[str, Any]:
        way = self._passage(state.theta, self.examples[3])
        copy, error = (way.copy + self.mean).reshape(8, 8).tolist(), self.net.judge(way.copy, way.clean)[0]
        return {"code": way.code.tolist(), "copy": copy, "error": error}

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        way, tape = self._shown(step), self.net.run(step.state.theta, self.given)
        codes = tape.values("encoder")[0][:, :2]
        marks = [
            Points(key="digits", xy=codes, colour=self.classes, shape="class", size=8),
            names_at_medians(codes, self.classes, "0123456789"),
            Points(
                key="code",
                xy=way.code[None, :2],
                shape="star",
                size=32,
                colour=Role.INK,
                outlined=True,
                drag=Drag("code"),
            ),
        ]
        names: dict[str, Words] = {"loss": tr("autoencoder"), "pca_loss": "PCA"}
        return {
            "codes": Plot(marks, Bounds.around(np.vstack([codes, way.own_code[:2]])), Axis("z₁"), Axis("z₂")),
            "network": self._network(way, step.state.phase),
            "copies": self._copies(tape.output),
            "loss": self.curves(step, names, "", LINEAR),
        }

    def _picture(self, d: Diagram, box: Box, x: Floats) -> Box:
        return d.image(box, np.clip(x + self.mean, 0, 1).reshape(8, 8), tr("Image"), top=1)

    def _network(self, way: Passage, phase: Phase) -> Diagram:
        d, size = Diagram(250, 520), len(way.code)
        top = d.spot("input", self._picture(d, Box(45, 5, 160, 160), way.given))
        strip = Box(65, 243, 120, 34) if size == 2 else Box(25, 243, 200, 34)
        code = d.spot(
            "z", d.numbers(strip, way.code, tr("Code")) if size <= 4 else d.image(strip, way.code, tr("Code"))
        )
        bottom = d.spot("copy", self._picture(d, Box(45, 355, 160, 160), way.copy))
        for start, end, words, own in (
            (top, code, tr("encoder"), Phase.ENCODE),
            (code, bottom, tr("decoder"), Phase.DECODE),
        ):
            (d.flow if phase is own else d.arrows)(start.at(0.5, 1, dy=6), end.at(0.5, 0, dy=-6))
            d.text(start.at(0.5, 1, 10, 38), words, 16, anchor="right")
        return d

    def _copies(self, copies: Floats) -> Diagram:
        d = Diagram(430, 460)
        rows: tuple[tuple[Words, Floats], ...] = (
            (tr("input"), self.given),
            (tr("copy"), copies),
            ("PCA", self.given @ self.pca),
        )
        for row, (name, pictures) in enumerate(rows):
            d.texts([(62, 38 + 72 * row + 236 * half) for half in (0, 1)], [name] * 2, 16, anchor="left")
            for digit, i in enumerate(self.examples):
                self._picture(d, Box(68 + 72 * (digit % 5), 4 + 72 * row + 236 * (digit // 5), 68, 68), pictures[i])
        return d

    def _error(self, way: Passage) -> Work:
        worst = np.argsort(-np.abs(way.copy - way.clean), kind="stable").tolist()
        squares = (
            (term(way.copy[p] + self.mean[p], tie=Tie("copy", p)) - (way.clean[p] + self.mean[p])) ** 2 for p in worst
        )
        return Work("L", total(squares, 2) / 64, self.net.judge(way.copy, way.clean)[0])

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state, s, way, found = step.state, self.settings, self._shown(step), step.measures
        w, heading = self.net.weights(state.theta), PHASES[state.phase][0]
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The 64 pixels of a digit must pass through {n} numbers and come out again. With random weights "
                    "the copy is noise. The colours are for us: the network never sees a class.",
                    n=s.size,
                )
                return Telling(heading, caption, [LOSS], [self._error(way)])
            case Phase.UPDATE:
                return self.tell_update(state)
            case Phase.EPOCH:
                remark = tr(
                    "Digits that look alike move to like codes, since the decoder must draw them from those alone."
                )
                return self.tell_epoch(step, remark, [LOSS], [self._error(way)])
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.ENCODE:
                caption = tr(
                    "The encoder turns this picture into the code {code}. You can also draw a digit of your own.",
                    code=vector(way.own_code),
                )
                z = weighted(w["encoder W"][:, 0], way.before_code, most=2) + w["encoder b"][0]
                work = [Work("z_1", z, way.own_code[0], tie=Tie("digits", self._digit(step), pick=True))]
                return Telling(heading, caption, [r"z=W\tanh(Ux+c)+b" if s.hidden else "z=Wx+b"], work)
            case Phase.DECODE | Phase.DONE:
                p = step.picked("copy", int((way.copy + self.mean).argmax()), 64)
                caption = tr(
                    "The decoder sees only the code, and paints each pixel from it. The marked pixel is worked below."
                )
                if state.phase is Phase.DONE:
                    caption = tr(
                        "The loss is {loss}, against {pca} for PCA with as many numbers. Drag the star: the decoder "
                        "draws a picture for any code, even between the digits.",
                        loss=found["loss"],
                        pca=found["pca_loss"],
                    )
                inputs = weighted(
                    w["decoder W"][:, p], way.before_copy, x_ties=untied if s.hidden else along("z"), most=2
                )
                pixel = inputs + (w["decoder b"][p] + self.mean[p])
                work = [Work(r"\hat x_p", pixel, way.copy[p] + self.mean[p], tie=Tie("copy", p, pick=True))]
                return Telling(heading, caption, [r"\hat x=W'\tanh(U'z+c')+b'" if s.hidden else r"\hat x=W'z+b'"], work)
            case Phase.COMPARE:
                error = self._error(way)
                caption = tr(
                    "This copy is off by {error}, and that of a held-out digit by {usual} on average. What the code "
                    "has no room for is lost.",
                    error=error.equals,
                    usual=found["test_loss"],
                )
                spoilt = float(((way.given - way.clean) ** 2).mean())
                noisy = tr("The noisy input was off by {error}.", error=spoilt) if s.noise else None
                return Telling(heading, join(caption, noisy), [LOSS], [error])
            case _:
                assert_never(state.phase)

    def probe(self, step: Step[State[Phase]], pointer: Pointer) -> Probe | None:
        if pointer.panel != "codes":
            return super().probe(step, pointer)
        code = np.array([pointer.x, pointer.y, *self._shown(step).code[2:]])
        ink = np.clip(self.net.decode(step.state.theta, code[None]).output[0] + self.mean, 0, 1).reshape(8, 8)
        (x, y), (dx, dy) = pointer.xy[0], np.abs(pointer.pixel)
        box = Bounds(x - 100 * dx, x - 10 * dx, y + 10 * dy, y + 100 * dy)
        picture = Raster(key="decoded", values=ink[::-1], bounds=box, shading="signed", smooth=False, framed=True)
        return Probe([tr("What the decoder draws at {code}", code=vector(code[:2]))], {"codes": [picture]})


LESSON = Autoencoding
