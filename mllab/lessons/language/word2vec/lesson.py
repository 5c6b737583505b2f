from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.trained import SHOWN, blown_up, divergence, loss_change
from mllab.lessons.language import pictures
from mllab.lessons.language.cooccurrence.algorithm import context
from mllab.lessons.language.prose import Prose
from mllab.lessons.language.word2vec.algorithm import ABSENT, State, Word2Vec, examples, learn
from mllab.maths.activations import sigmoid
from mllab.maths.history import checkpoints
from mllab.scene.charts import Curve, chart
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Explanation, Pointer, Probe, Row, Table
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.text import Words, join, listed, tex, tr
from mllab.text.numbers import fixed

NARRATED, MOST_COLUMNS = 6, 8


@dataclass(frozen=True)
class Mapped(State):
    plane: Floats = field(kw_only=True)  # that its map is drawn on


_training: Memo[Mapped] = Memo()


class Embedding(Diagrammed[Mapped]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, self.prose = self.values, Prose(job)
        self.word, self.skip_gram = self.prose.focus(v["word"]), v["model"] == "skip-gram"
        self.net = Word2Vec(len(self.prose.words), v["dimensions"], v["negatives"])
        self.inputs, self.targets, self.places = examples(self.prose.sentences, v["window"], self.skip_gram)

    def run(self, rng: Rng) -> Iterator[Mapped | None]:
        return _training.replay(self.job, [name for name in self.values if name != "word"], self._mapped(rng))

    def _mapped(self, rng: Rng) -> Iterator[Mapped | None]:
        v, plane, shown = self.values, None, checkpoints(self.values["epochs"], SHOWN)
        for state in learn(
            self.net, self.inputs, self.targets, self.prose.counts, v["rate"], v["epochs"], NARRATED, rng
        ):
            if state is None or (state.phase == "epoch" and state.epoch not in shown):
                yield None
                continue
            if plane is None or state.row is None:
                plane = pictures.plane_of(self._vectors(state), plane)
            yield Mapped(**vars(state), plane=plane)

    def _vectors(self, state: State) -> Floats:
        return self.net.weights(state.theta)["V"]

    def progress(self, state: State) -> float:
        return float(state.epoch / self.values["epochs"])

    def ending(self, state: State) -> Ending:
        return divergence(self.values["rate"]) if state.phase == "diverged" else Ending("done")

    def measure(self, state: State) -> Measures:
        trained = state.phase in ("epoch", "done")
        return {"epoch": state.epoch, "words": len(self.prose.words)} | ({"loss": state.loss} if trained else {})

    def result(self, state: State) -> dict[str, Any]:
        return pictures.embedding(self.prose, self._vectors(state), self.word)

    def _scored(self, state: State, row: Ints) -> tuple[Floats, Ints, Floats]:
        """The input vector, the output words, and their scores."""
        tape = self.net.run(state.theta, row[None])
        return tape.values("h")[0][0, 0], row[: self.net.outputs], tape.output[0, 0]

    def sketch(self, step: Step[Mapped]) -> Sketches:
        state, prose, V = step.state, self.prose, self._vectors(step.state)
        s, t, u = self.places[state.example].tolist()
        words, extra = [prose.words[i] for i in prose.sentences[s]], []
        if state.row is None:
            strip, table, colours = pictures.strip(words), self._nearest(V), pictures.neighbourhood(V, self.word)
        else:
            strip = pictures.strip(words, t, [u] if self.skip_gram else context(len(words), t, self.values["window"]))
            table, extra = self._scores(state, state.row), self._forces(state, state.row)
            colours = {i: int(Role.ACCENT) for i in state.row[self.net.outputs :].tolist() if i != ABSENT}
        return {
            "sentence": strip,
            "vectors": table,
            "map": pictures.word_map(prose, V @ state.plane, colours, step.view.port("map"), extra),
            "loss": chart(
                [Curve("", step.curve("epoch", "loss"))], tr("epoch"), self.values["epochs"], from_zero=False
            ),
        }

    def _forces(self, state: Mapped, row: Ints) -> list[Mark]:
        """The output vectors, each tied to the input vector by a line as thick as its error."""
        h, outputs, scores = self._scored(state, row)
        start, ends = h @ state.plane, self.net.weights(state.theta)["U"][outputs] @ state.plane
        true = np.arange(len(outputs)) == 0
        colours, error = np.where(true, pictures.CONTEXT, Role.WARNING), np.abs(true - sigmoid(scores))
        return [
            Segments(key="ties", start=0 * ends + start, end=ends, colour=colours, width=1 + 5 * error, opacity=0.6),
            Points(key="outputs", xy=ends, colour=colours, size=20, text=["+" if on else "−" for on in true]),
            Labels(
                key="output names",
                xy=ends,
                text=[self.prose.words[i] for i in outputs],
                colour=colours,
                anchor="below",
                size=15,
                bold=True,
            ),
        ]

    def _rows(self, d: Diagram, top: float, names: Sequence[Words], vectors: Floats, name: str, width: float) -> Box:
        pitch = min(42, 260 / len(names))
        box = d.numbers(
            Box(84, top, width, pitch * len(names)), vectors[:, :MOST_COLUMNS], name, 2, max(1, np.abs(vectors).max())
        )
        d.texts([box.row(i).at(0) for i in range(box.rows)], names, 16, anchor="left", bold=True)
        if vectors.shape[1] > MOST_COLUMNS:
            d.text(box.at(1, 1, dx=-10, dy=10), "…", 16, Role.MUTED)
        return box

    def _scores(self, state: State, row: Ints) -> Diagram:
        d, (h, outputs, scores), words = Diagram(420, 450), self._scored(state, row), self.prose.words
        name: Words = words[row[-1]] if self.skip_gram else tr("mean")
        d.name(top := self._rows(d, 44, [name], h[None], "h", 232), tr("Input vector h"), Role.ACCENT)
        box = self._rows(d, 160, [words[i] for i in outputs], self.net.weights(state.theta)["U"][outputs], "u", 232)
        d.name(box, tr("Output vectors u"))
        d.flow(top.at(0.5, 1), box.at(0.5, 0, dy=-28))
        true = np.arange(len(outputs)) == 0
        cells = [[fixed(p, 2), str(int(on))] for p, on in zip(sigmoid(scores), true, strict=True)]
        right = d.cells(
            Box(324, box.top, 90, box.height),
            cells,
            np.where(true, pictures.CONTEXT, Role.WARNING)[:, None],
            text_share=0.45,
        )
        d.texts([right.cells(0, j).at(0.5, 0, dy=-14) for j in (0, 1)], ["σ", "t"], 16, Role.MUTED, bold=True)
        return d

    def _nearest(self, V: Floats) -> Diagram:
        d, near, words = Diagram(420, 450), pictures.nearest(V, self.word), self.prose.words
        d.name(self._rows(d, 44, [words[self.word]], V[[self.word]], "v", 268), tr("Word vectors"), Role.ACCENT)
        box = self._rows(d, 160, [words[i] for i, _ in near], V[[i for i, _ in near]], "v", 268)
        d.name(box, tr("Nearest to “{word}”", word=words[self.word]))
        d.name(
            d.numbers(Box(360, box.top, 54, box.height), np.array([[cosine] for _, cosine in near]), "cos", 3, top=1),
            "cos",
        )
        return d

    def probe(self, step: Step[Mapped], pointer: Pointer) -> Probe | None:
        if pointer.panel != "map":
            return super().probe(step, pointer)
        V = self._vectors(step.state)
        return pictures.probe_map(self.prose, V, V @ step.state.plane, pointer)

    def explain(self, step: Step[Mapped]) -> Explanation:
        state, words, V = step.state, self.prose.words, self._vectors(step.state)
        loss = r"L=-\ln\sigma(u_{+}\cdot h)-\Sigma\ln\sigma(-u_{-}\cdot h)"
        if state.phase == "start":
            caption = tr(
                "Each of the {n} words has two random vectors: one as an input, and one as an output. The map shows "
                "the first kind, flattened.",
                n=len(words),
            )
            return Explanation(tr("Random weights"), caption, 1, [loss])
        if state.row is not None:
            return self._example(step, state.row)
        if state.phase == "diverged":
            return blown_up(state.loss, self.values["rate"], 4)
        if state.phase == "done":
            return replace(pictures.verdict(self.prose, V, self.word, 5), table=None)
        closest = tr(
            "Nearest to “{word}” is now “{other}”.",
            word=words[self.word],
            other=words[pictures.nearest(V, self.word)[0][0]],
        )
        first = tr("All {n} examples have had their turn.", n=len(self.targets))
        caption = join(loss_change(step) if step.before.phase == "epoch" else first, closest)
        return Explanation(tr("Epoch {n}", n=state.epoch), caption, 2, [loss], [f"L={tex(state.loss)}"])

    def _example(self, step: Step[Mapped], row: Ints) -> Explanation:
        state, words = step.state, self.prose.words
        _, outputs, scores = self._scored(state, row)
        p, given = sigmoid(scores), listed(words[i] for i in row[self.net.outputs :] if i != ABSENT)
        if state.phase == "score":
            caption = tr(
                "Given {given}, the true word is “{word}”, and it gets {p}. It should get 1, and the noise words 0.",
                given=given,
                word=words[outputs[0]],
                p=p[0],
            )
            filled = rf"\sigma({tex(scores[0])})={tex(p[0])}"
            return Explanation(
                tr("Example {n} · score", n=int(state.example) + 1), caption, 3, [r"p=\sigma(u\cdot h)"], [filled]
            )
        was = sigmoid(self._scored(step.before, row)[2])
        caption = tr(
            "The input vector moves towards “{word}” and away from the noise, each by its error, and they move too. "
            "“{word}” goes from {old} to {new}.",
            word=words[outputs[0]],
            old=was[0],
            new=p[0],
        )
        rows = [Row([words[i], was[k], p[k]], chosen=not k) for k, i in enumerate(outputs)]
        table = Table("σ(u·h)", [tr("Word"), tr("Before"), tr("After")], rows)
        symbols = [r"u\leftarrow u+\eta\,(t-p)\,h", r"h\leftarrow h+\eta\,\Sigma\,(t-p)\,u"]
        filled = rf"\eta\,(t-p)={tex(self.values['rate'])}\cdot{tex(1 - was[0])}"
        return Explanation(tr("Example {n} · update", n=int(state.example) + 1), caption, 4, symbols, [filled], table)


LESSON = Embedding
