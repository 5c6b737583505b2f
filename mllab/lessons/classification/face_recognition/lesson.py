from collections.abc import Iterator, Sequence
from functools import cached_property
from math import isqrt
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, distance
from mllab.lessonkit.neurons import weighted
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.supervised import ACCURACY, RIGHT
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.face_recognition import algorithm
from mllab.lessons.classification.face_recognition.about import METHODS, Code, Settings
from mllab.lessons.classification.face_recognition.algorithm import AROUND, CELLS, Phase, State
from mllab.maths.distances import Metric
from mllab.scene.charts import LINEAR, SHARE, bars
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, others, percentage, term, total
from mllab.scene.frame import LOWEST, Axis, Plot, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Role
from mllab.scene.ties import Tie
from mllab.text import Words, dotted, join, number, percent, quoted, tr

PHASES: Phases = {
    Phase.MEAN: (tr("The mean face"), Code.MEAN),
    Phase.EIGENFACES: (METHODS["eigenfaces"], Code.EIGEN),
    Phase.REBUILD: (tr("Rebuilding a face"), Code.EIGEN),
    Phase.FISHERFACES: (METHODS["fisherfaces"], Code.FISHER),
    Phase.PATTERN: (tr("A local binary pattern"), Code.PATTERNS),
    Phase.HISTOGRAM: (tr("Counting patterns"), Code.PATTERNS),
    Phase.MATCH: (tr("The nearest face"), Code.MATCH),
    Phase.DONE: (tr("The result"), Code.MATCH),
}
LEFT, MIDDLE, FAR = (Box(left, 90, 230, 230) for left in (10, 285, 560))


class Faces(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        n, pixels, s = len(job.X), job.X.shape[1], self.settings
        rows, X, y = (
            np.concatenate([getattr(part, name) for part in (job.train, job.test)]) for name in ("rows", "X", "y")
        )
        test = np.arange(len(y)) >= n
        if not test.any():
            job.notes.append(tr("Every third picture of each person, from the second, is kept for the test."))
            for person in np.unique(y):
                test[np.flatnonzero(y == person)[1::3]] = True
        if not test.any() or not np.ptp(X[~test], axis=0).any():
            raise Unsuitable(tr("This lesson needs different pictures, with at least two of one person."), LESSON_DATA)
        height = max(h for h in range(1, isqrt(pixels) + 1) if pixels % h == 0)
        if height < 8:
            job.notes.append(tr("These rows are hardly pictures. Open a folder of faces, or choose a preset."))
        order, self.known = np.argsort(test, kind="stable"), int((~test).sum())
        self.rows, self.y, self.pictures = rows[order], y[order], X[order].reshape(len(X), height, -1)
        self.X, self.greys = X[order], (X.min(), X.max())
        self.methods = list(METHODS) if s.method == "all" else [s.method]

    def _metric(self, known: Floats) -> Metric:
        name = self.settings.metric
        precision = np.linalg.pinv(np.atleast_2d(np.cov(known, rowvar=False))) if name == "mahalanobis" else None
        return Metric(name, self.settings.r, precision)

    def run(self, rng: Rng) -> Iterator[State | None]:
        people, count = self.y[: self.known], self.settings.components
        return algorithm.recognise(
            self.pictures, people, self.methods, count, lambda A, B: self._metric(B).between(A, B)
        )

    def pace(self) -> Pace:
        return {Phase.REBUILD: Keep(first=4, of=self.settings.components, growth=1.5, last=1)}

    def _answers(self, state: State, method: str) -> Ints:
        return self.y[state.matches[method].distances.argmin(axis=1)]

    def measure(self, state: State) -> Measures:
        right = {method: self._answers(state, method) == self.y for method in state.matches}
        found = {f"{method}_accuracy": hits[self.known :].mean() for method, hits in right.items()}
        if (first := right.get(self.methods[0])) is not None:
            found |= {"train_accuracy": first[: self.known].mean(), "test_accuracy": first[self.known :].mean()}
        return found

    def result(self, state: State) -> dict[str, Any]:
        names = np.array(self.job.data.classes, object)
        answers = {method: self.job.per_row(names[self._answers(state, method)], self.rows) for method in state.matches}
        first = answers.get(self.methods[0], [None] * len(self.job.data))
        return {"predictions": first, "answers": answers, "test_rows": self.rows[self.known :].tolist()}

    def _face(self, step: Step[State]) -> int:
        tests = len(self.y) - self.known
        return self.known + step.picked("tests", min(self.settings.face, tests) - 1, tests)

    def _pixel(self, step: Step[State]) -> tuple[int, int]:
        height, width = self.pictures.shape[1:]
        return divmod(step.picked("face", height * 7 // 16 * width + width * 5 // 16, height * width), width)

    def _name(self, person: int, longest: int = 12) -> str:
        """A long one keeps its end, which is where numbered names differ."""
        name = self.job.data.classes[person]
        return name if len(name) <= longest else f"{name[: longest - 3]}…{name[-2:]}"

    @cached_property
    def _patterns(self) -> Ints:
        return algorithm.patterns(self.pictures)

    def _patch(self, step: Step[State]) -> Floats:
        i, j = self._pixel(step)
        return np.pad(self.pictures[self._face(step)], 1, mode="edge")[i : i + 3, j : j + 3]

    def _photo(self, d: Diagram, box: Box, x: Floats, name: Words = "", colour: int = Role.INK, key: str = "") -> Box:
        box = d.photo(box, x.reshape(self.pictures.shape[1:]), name or tr("Image"), *self.greys)
        if name:
            d.text(box.at(0.5, 1, dy=15), name, 17, colour, bold=True)
        return d.spot(key, box) if key else box

    def _axis(self, d: Diagram, box: Box, axis: Floats, name: str) -> None:
        top = np.abs(axis).max()
        d.text(
            d.photo(box, axis.reshape(self.pictures.shape[1:]), name, -top, top).at(0.5, 1, dy=15), name, 17, bold=True
        )

    def sketch(self, step: Step[State]) -> Sketches:
        state, i, d = step.state, self._face(step), Diagram(800, 440)
        chart: Plot = bars([], np.empty(0), Role.ACCENT)
        match state.phase:
            case Phase.MEAN:
                people = np.unique(self.y)[:8]
                for column, person in enumerate(people):
                    d.text((40 + 66 * column, 70), self._name(person, 6), 15, bold=True)
                    for row, face in enumerate(np.flatnonzero(self.y[: self.known] == person)[:4]):
                        self._photo(d, Box(8 + 66 * column, 86 + 66 * row, 63, 63), self.X[face])
                d.flow((20 + 66 * len(people), 205), (575, 205))
                self._photo(d, Box(585, 100, 210, 210), state.mean, tr("The mean face"), key="face")
            case Phase.EIGENFACES | Phase.FISHERFACES:
                basis, letter = state.bases[state.method], "u" if state.phase is Phase.EIGENFACES else "v"
                names = [f"{letter}{j + 1}" for j in range(min(len(basis.axes), 12))]
                for j, axis in enumerate(basis.axes[:8]):
                    self._axis(d, Box(15 + 197 * (j % 4), 5 + 218 * (j // 4), 180, 180), axis, names[j])
                title, y = (
                    (tr("Share of the variance"), SHARE)
                    if letter == "u"
                    else (tr("Scatter between over scatter within"), LINEAR)
                )
                chart = bars(names, basis.merit[:12], Role.ACCENT, y, title)
            case Phase.REBUILD:
                m, axes = state.round[0], state.bases["eigenfaces"].axes
                weights = axes[:m] @ (self.X[i] - state.mean)
                self._photo(d, LEFT, self.X[i], tr("The test face"), key="face")
                self._axis(d, MIDDLE, axes[m - 1], f"u{m}")
                self._photo(d, FAR, state.mean + weights @ axes[:m], tr("The mean, and terms up to {n}", n=m))
                d.flow(MIDDLE.at(1, dx=5), FAR.at(0, dx=-5))
                first = max(0, m - 16)
                chart = bars([f"w{j + 1}" for j in range(first, m)], weights[first:], Role.ACCENT, title=tr("Weights"))
            case Phase.PATTERN | Phase.HISTOGRAM:
                chart = self._draw_patterns(d, step) or chart
            case Phase.MATCH | Phase.DONE:
                (self._draw_match if state.phase is Phase.MATCH else self._draw_verdicts)(d, step)
                scores = np.array([step.measures[f"{method}_accuracy"] for method in state.matches])
                chart = bars(
                    [METHODS[method] for method in state.matches], scores, Role.ACCENT, SHARE, tr("Test accuracy")
                )
        return {"faces": d, "chart": chart}

    def _draw_patterns(self, d: Diagram, step: Step[State]) -> Plot | None:
        i, pixel, patch = self._face(step), self._pixel(step), self._patch(step)
        face = self._photo(d, LEFT, self.X[i], tr("The test face"), key="face")
        codes = d.photo(FAR, self._patterns[i], tr("Its patterns"), 0, 255)
        d.text(FAR.at(0.5, 1, dy=15), tr("Its patterns"), 17, bold=True)
        if step.state.phase is Phase.PATTERN:
            bits = np.where(patch >= patch[1, 1], "1", "0")
            bits[1, 1], tints = "", np.where(bits == "1", Role.ACCENT, Role.PAPER)
            tints[1, 1] = Role.PAPER
            top = d.cells(Box(310, 20, 180, 170), [[number(v) for v in row] for row in patch.tolist()], size=21)
            bottom = d.spot("bits", d.cells(Box(310, 245, 180, 170), bits.tolist(), tints, size=21))
            d.outline(face.cells(*pixel).grown(7), Role.WARNING)
            d.outline(codes.cells(*pixel).grown(2), Role.WARNING)
            d.flow(
                [LEFT.at(1, 0.3, 5), top.at(0.5, 1, dy=5), bottom.at(1, 0.3, 5)],
                [top.at(0, 0.7, -5), bottom.at(0.5, 0, dy=-5), FAR.at(0, 0.7, -5)],
            )
            return None
        cells = algorithm.cells_of(*self.pictures.shape[1:])
        grid = Box(FAR.left, FAR.top, FAR.width, FAR.height, CELLS, CELLS)
        for row, column in np.ndindex(CELLS, CELLS):
            d.outline(grid.cells(row, column), Role.ACCENT, width=1.5)
        d.outline(grid.cells(*divmod(int(cells[pixel]), CELLS)), Role.WARNING, width=5)
        d.flow(LEFT.at(1, dx=20), FAR.at(0, dx=-20))
        counts = np.bincount(self._patterns[i][cells == cells[pixel]], minlength=256)
        marks = [Bars(key="counts", x=np.arange(256.0), height=counts.astype(float), width=1.4, colour=Role.WARNING)]
        return Plot(
            marks,
            Bounds(-3, 258, 0, 1.1 * counts.max()),
            Axis(whole=True),
            Axis(whole=True),
            title=tr("Patterns in the marked cell"),
        )

    def _draw_match(self, d: Diagram, step: Step[State]) -> None:
        i, state = self._face(step), step.state
        distances = state.matches[state.method].distances[i]
        self._photo(d, Box(10, 10, 210, 210), self.X[i], tr("Who is this? ({name})", name=self._name(self.y[i])))
        d.flow((228, 115), (275, 115))
        boxes = Box(285, 10, 210, 210), Box(505, 80, 140, 140), Box(655, 80, 140, 140)
        for box, j in zip(boxes, np.argsort(distances, kind="stable"), strict=False):
            name = f"{self._name(self.y[j])}: {number(distances[j])}"
            self._photo(d, box, self.X[j], name, RIGHT if self.y[j] == self.y[i] else Role.WARNING)
        self._tests(d, state, 290, [state.method], 12)

    def _draw_verdicts(self, d: Diagram, step: Step[State]) -> None:
        self._tests(d, step.state, 5, self.methods, 8, 2)

    def _tests(self, d: Diagram, state: State, top: float, methods: Sequence[str], across: int, rows: int = 1) -> None:
        """The first test faces, each over the names that the methods give it."""
        left, faces = 110 * (rows > 1), np.arange(self.known, len(self.y))[: across * rows]
        side = (795 - left) / across
        grid = d.spot("tests", Box(left, top, side * across, 215 * rows if rows > 1 else side, rows, across))
        boxes = [Box(*grid.cells(*divmod(n, across)).at(0, 0, 2, 2), side - 4, side - 4) for n in range(len(faces))]
        for box, face in zip(boxes, faces, strict=True):
            self._photo(d, box, self.X[face])
        for line, method in enumerate(methods):
            answers, down = self._answers(state, method)[faces], 18 + 30 * line
            right = answers == self.y[faces]
            words = [
                self._name(a, 6 if rows > 1 else 4) + (" ✓" if ok else " ✗")
                for a, ok in zip(answers, right, strict=True)
            ]
            d.texts(
                [box.at(0.5, 1, dy=down) for box in boxes], words, 17, np.where(right, RIGHT, Role.WARNING), bold=True
            )
            for box in boxes[::across] if left else ():
                d.text(box.at(0, 1, dy=down), METHODS[method], 15, anchor="left")

    def tell(self, step: Step[State]) -> Telling:
        state, i, heading, pixel = step.state, self._face(step), PHASES[step.state.phase][0], self._pixel(step)
        match state.phase:
            case Phase.MEAN:
                caption = tr(
                    "Each picture is a row of {p} numbers. The mean of the {n} known ones is what all faces share, so "
                    "only a face's difference from it can say who it is.",
                    p=self.X.shape[1],
                    n=self.known,
                )
                greys, mean = self.pictures[: self.known, *pixel], state.mean.reshape(self.pictures.shape[1:])[pixel]
                work = [Work(r"\mu_p", total(greys, 3) / self.known, mean, tie=Tie("face", pixel, pick=True))]
                work *= bool(abs(mean) > 1e-9 * np.abs(greys).max())  # after a z-score, it is only rounding
                return Telling(heading, caption, [r"\mu=\frac{1}{n}\,\Sigma_i\,x_i"], work)
            case Phase.EIGENFACES:
                basis = state.bases[state.method]
                caption = tr(
                    "The principal components are pictures too. These {n} hold {share} of the variance, whether it "
                    "comes from the person, the expression or the light.",
                    n=len(basis.axes),
                    share=percent(basis.merit.sum()),
                )
                work = [
                    Work(
                        r"\lambda_1/\Sigma\lambda",
                        percentage(basis.between[0], basis.within[0]),
                        basis.merit[0],
                        tie=Tie("bars", 0),
                    )
                ]
                return Telling(heading, caption, [r"C\,u_j=\lambda_j u_j"], work)
            case Phase.REBUILD:
                m, axes, x = state.round[0], state.bases["eigenfaces"].axes, self.X[i] - state.mean
                weights = axes[:m] @ x
                caption = tr(
                    "Eigenface {n} is added with the weight {w}. Of this face's squared difference from the mean, "
                    "{share} is now rebuilt.",
                    n=m,
                    w=weights[-1],
                    share=percent(weights @ weights / (x @ x or 1)),
                )
                work = [
                    Work(f"w_{{{m}}}", weighted(axes[m - 1], x, x_ties=lambda p: Tie("face", p), most=2), weights[-1])
                ]
                return Telling(heading, caption, [r"w_j=u_j\cdot(x-\mu)", r"\hat x=\mu+\Sigma_j w_ju_j"], work)
            case Phase.FISHERFACES:
                basis = state.bases[state.method]
                caption = tr(
                    "These use the names. Along the first, people differ {ratio} times as much as one person's "
                    "pictures do. Whatever changes within a person, such as the light, gets little weight.",
                    ratio=basis.merit[0],
                )
                work = [Work("J", term(basis.between[0]) / basis.within[0], basis.merit[0], tie=Tie("bars", 0))]
                return Telling(heading, caption, [r"J(v)=\frac{v^TS_Bv}{v^TS_Wv}"], work)
            case Phase.PATTERN:
                patch = self._patch(step)
                caption = tr(
                    "Each neighbour gives a 1 if it is at least the centre, {centre}. Read clockwise from the top "
                    "left, the bits make a number, which brighter or dimmer light leaves as it is.",
                    centre=patch[1, 1],
                )
                bits = (term(128 >> n, tie=Tie("bits", at)) for n, at in enumerate(AROUND) if patch[at] >= patch[1, 1])
                work = [
                    Work(r"\text{LBP}", total(bits, 8), self._patterns[i][pixel], tie=Tie("face", pixel, pick=True))
                ]
                return Telling(heading, caption, [r"\text{LBP}=\Sigma_{n=0}^{7}\,[g_n\ge g_c]\,2^{7-n}"], work)
            case Phase.HISTOGRAM:
                caption = tr(
                    "The patterns are counted in each of {n} cells, and these histograms together describe the face. "
                    "Nothing is trained.",
                    n=CELLS**2,
                )
                size = algorithm.histograms(self._patterns[[i]]).size
                work = [Work("m", term(CELLS) ** 2 * 2 ** term(8), size, tie=Tie("face", pixel, pick=True))]
                return Telling(heading, caption, [r"h_{c,v}=|\{p\in c:\text{LBP}(p)=v\}|"], work)
            case Phase.MATCH:
                return self._tell_match(state, i)
            case Phase.DONE:
                tests, lines, work = len(self.y) - self.known, [], []
                for method in self.methods:
                    right = int((self._answers(state, method) == self.y)[self.known :].sum())
                    lines.append(tr("{method}: {right} of {n} right.", method=METHODS[method], right=right, n=tests))
                    work.append(
                        Work(f"A_{method[0].upper()}", percentage(right, tests), step.measures[f"{method}_accuracy"])
                    )
                caption = join(tr("None of these test faces was among the known ones."), *lines)
                return Telling(heading, caption, [ACCURACY], work)
            case _:
                assert_never(state.phase)

    def _tell_match(self, state: State, i: int) -> Telling:
        match, me = state.matches[state.method], Tie("tests", i - self.known, pick=True)
        nearest = np.argsort(match.distances[i], kind="stable")[:4].tolist()
        a, b, person = match.codes[i], match.codes[nearest[0]], self.y[nearest[0]]
        if state.method == "lbp":
            terms = (a - b) ** 2 / np.maximum(a + b, 1)
            top = int(terms.argmax())
            gap = (term(int(a[top])) - int(b[top])) ** 2 / max(int(a[top] + b[top]), 1) + others(np.delete(terms, top))
            symbols = r"d=\Sigma_v(h_v-g_v)^2/(h_v+g_v)"
        else:
            metric = self._metric(match.codes[: self.known])
            gap, symbols = distance(metric, a, b), DISTANCE_FORMULAS[metric.name]
        caption = tr(
            "By these {n} numbers, the nearest known face is one of {name}.", n=len(a), name=quoted(self._name(person))
        )
        verdict = (
            tr("That is right.")
            if person == self.y[i]
            else tr("That is wrong: it is {name}.", name=quoted(self._name(self.y[i])))
        )
        rows = [
            Row([int(self.rows[j]) + 1, self._name(self.y[j]), match.distances[i, j]], chosen=j == nearest[0])
            for j in nearest
        ]
        table = Table(tr("The nearest face"), [tr("Image"), tr("Person"), tr("Distance")], rows, LOWEST)
        work = [Work("d", gap, match.distances[i, nearest[0]], tie=me)]
        return Telling(
            dotted(METHODS[state.method], tr("The nearest face")), join(caption, verdict), [symbols], work, table
        )


LESSON = Faces
