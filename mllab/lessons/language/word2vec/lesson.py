from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.trained import SHOWN, divergence
from mllab.lessons.language import pictures
from mllab.lessons.language.cooccurrence.algorithm import context
from mllab.lessons.language.prose import Prose
from mllab.lessons.language.word2vec.about import Settings
from mllab.lessons.language.word2vec.algorithm import ABSENT, Phase, PlainSoftmax, State, Word2Vec, examples, learn
from mllab.lessons.language.word2vec.story import MOST_COLUMNS, PHASES, Story, shown_words
from mllab.scene.charts import Curve, chart
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Pointer, Probe
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.text import Words, tr
from mllab.text.numbers import fixed


@dataclass(frozen=True)
class Mapped(State):
    plane: Floats = field(kw_only=True)  # that its map is drawn on


_training: Memo[Mapped] = Memo()


class Embedding(Diagrammed[Mapped]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.prose = self.settings, Prose(job)
        self.word, self.skip_gram = self.prose.focus(s.word), s.model == "skip-gram"
        size = len(self.prose.words), s.dimensions
        self.net = PlainSoftmax(*size) if s.output == "softmax" else Word2Vec(*size, s.negatives)
        self.inputs, self.targets, self.places = examples(self.prose.sentences, s.window, self.skip_gram)

    def run(self, rng: Rng) -> Iterator[Mapped | None]:
        return _training.paced(self.job, ["word"], self.pace(), self._mapped(rng))

    def pace(self) -> Pace:
        return {Phase.BATCH: Keep(), Phase.EPOCH: Keep(of=self.settings.epochs, spread=SHOWN)}

    def _mapped(self, rng: Rng) -> Iterator[Mapped]:
        """The map turns only at the epochs that are usually shown."""
        s, plane, shown = self.settings, None, self.pace()[Phase.EPOCH]
        for state in learn(self.net, self.inputs, self.targets, self.prose.counts, s.rate, s.epochs, rng):
            if plane is None or (len(state.round) == 1 and state.round[0] in shown):
                plane = pictures.plane_of(self._vectors(state), plane)
            yield Mapped(**vars(state), plane=plane)

    def _vectors(self, state: State) -> Floats:
        return self.net.weights(state.theta)["V"]

    def ending(self, state: State) -> Ending:
        return divergence(self.settings.rate) if state.phase is Phase.DIVERGED else Ending("done")

    def measure(self, state: State) -> Measures:
        found: Measures = {"epoch": (*state.round, 0)[0] if state.row is None else 0, "words": len(self.prose.words)}
        return found | ({"loss": state.loss} if state.phase in (Phase.EPOCH, Phase.DONE) else {})

    def result(self, state: State) -> dict[str, Any]:
        return pictures.embedding(self.prose, self._vectors(state), self.word)

    def sketch(self, step: Step[Mapped]) -> Sketches:
        state, prose, V = step.state, self.prose, self._vectors(step.state)
        s, t, u = self.places[0 if state.row is None else state.round[1] - 1].tolist()
        words, extra = [prose.words[i] for i in prose.sentences[s]], []
        if state.row is None:
            strip, table, colours = pictures.strip(words), self._nearest(V), pictures.neighbourhood(V, self.word)
        else:
            strip = pictures.strip(words, t, [u] if self.skip_gram else context(len(words), t, self.settings.window))
            table, extra = self._scores(state, state.row), self._forces(state, state.row)
            colours = {i: int(Role.ACCENT) for i in state.row[self.net.outputs :].tolist() if i != ABSENT}
        return {
            "sentence": strip,
            "vectors": table,
            "map": pictures.word_map(prose, V @ state.plane, colours, step.view.port("map"), extra),
            "loss": chart([Curve("", step.curve("epoch", "loss"))], tr("epoch"), self.settings.epochs, from_zero=False),
        }

    def _forces(self, state: Mapped, row: Ints) -> list[Mark]:
        """The output vectors, each tied to the input vector by a line as thick as its error."""
        h, outputs, p = shown_words(self.net, state, row, state.theta)
        start, ends = h @ state.plane, self.net.weights(state.theta)["U"][outputs] @ state.plane
        true = np.arange(len(outputs)) == 0
        colours, error = np.where(true, pictures.CONTEXT, Role.WARNING), np.abs(true - p)
        return [
            Segments(key="ties", start=start, end=ends, colour=colours, width=1 + 5 * error, opacity=0.6),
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
        box, strongest = Box(84, top, width, pitch * len(names)), max(1, np.abs(vectors).max())
        box = d.spot(name, d.numbers(box, vectors[:, :MOST_COLUMNS], name, 2, strongest))
        d.texts([box.row(i).at(0) for i in range(box.rows)], names, 16, anchor="left", bold=True)
        if vectors.shape[1] > MOST_COLUMNS:
            d.text(box.at(1, 1, dx=-10, dy=10), "…", 16, Role.MUTED)
        return box

    def _scores(self, state: State, row: Ints) -> Diagram:
        d, words = Diagram(420, 450), self.prose.words
        h, outputs, chances = shown_words(self.net, state, row, state.theta)
        name: Words = words[row[-1]] if self.skip_gram else tr("mean")
        d.name(top := self._rows(d, 44, [name], h[None], "h", 232), tr("Input vector h"), Role.ACCENT)
        box = self._rows(d, 160, [words[i] for i in outputs], self.net.weights(state.theta)["U"][outputs], "u", 232)
        part = tr("Output vectors u: {some} of {all}", some=len(outputs), all=len(words))
        d.name(box, part if self.settings.output == "softmax" else tr("Output vectors u"))
        d.flow(top.at(0.5, 1), box.at(0.5, 0, dy=-28))
        true = np.arange(len(outputs)) == 0
        cells = [
            [fixed(p, 2 + (self.settings.output == "softmax")), str(int(on))]
            for p, on in zip(chances, true, strict=True)
        ]
        colours = np.where(true, pictures.CONTEXT, Role.WARNING)[:, None]
        right = d.cells(Box(324, box.top, 90, box.height), cells, colours, text_share=0.45)
        d.spot("p", right, np.repeat(colours, 2, axis=1))
        d.texts([right.cells(0, j).at(0.5, 0, dy=-14) for j in (0, 1)], ["p", "t"], 16, Role.MUTED, bold=True)
        return d

    def _nearest(self, V: Floats) -> Diagram:
        d, near, words = Diagram(420, 450), pictures.nearest(V, self.word), self.prose.words
        d.name(self._rows(d, 44, [words[self.word]], V[[self.word]], "v", 268), tr("Word vectors"), Role.ACCENT)
        box = self._rows(d, 160, [words[i] for i, _ in near], V[[i for i, _ in near]], "v", 268)
        d.name(box, tr("Nearest to “{word}”", word=words[self.word]))
        cosines = np.array([[cosine] for _, cosine in near])
        d.name(d.numbers(Box(360, box.top, 54, box.height), cosines, "cos", 3, top=1), "cos")
        return d

    def probe(self, step: Step[Mapped], pointer: Pointer) -> Probe | None:
        if pointer.panel != "map":
            return super().probe(step, pointer)
        V = self._vectors(step.state)
        return pictures.probe_map(self.prose, V, V @ step.state.plane, pointer)

    def tell(self, step: Step[Mapped]) -> Telling:
        return Story(self.settings, self.prose, self.net, self.word, step).tell()


LESSON = Embedding
