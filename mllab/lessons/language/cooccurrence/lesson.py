from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.language import pictures
from mllab.lessons.language.cooccurrence.about import Code, Settings
from mllab.lessons.language.cooccurrence.algorithm import CORNER, Phase, State, context, embed
from mllab.lessons.language.prose import Prose
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, ln, log2, maximum, term, total
from mllab.scene.frame import Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import join, listed, number, percent, quoted, tr

PHASES: Phases = {
    Phase.ONE_HOT: (tr("One-hot vectors"), Code.ONE_HOT),
    Phase.COUNT: (tr("Counts"), Code.COUNT),
    Phase.WEIGH: (tr("Weighting"), Code.WEIGH),
    Phase.SVD: ("SVD", Code.SVD),
    Phase.DONE: (tr("The result"), Code.COMPARE),
}
WEIGHTINGS = {
    "counts": ("M=C", tr("The counts are used as they are, so common words weigh most.")),
    "log": (r"M=\ln(1+C)", tr("A logarithm tames the largest counts.")),
    "ppmi": (
        r"M_{ab}=\max(0,\ \log_2\frac{C_{ab}\,N}{N_a\,N_b})",
        tr("Each count is compared with what chance would give, so common words stop ruling."),
    ),
}


def _largest(row: Floats) -> list[int]:
    return [i for i in np.argsort(-row, kind="stable")[:14].tolist() if row[i] > 0]


class Cooccurrence(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.prose = Prose(job)
        self.word, self.total = self.prose.focus(self.settings.word), sum(map(len, self.prose.sentences))

    def run(self, rng: Rng) -> Iterator[State]:
        s = self.settings
        return embed(self.prose.sentences, len(self.prose.words), s.window, s.weighting, s.dimensions, self.word)

    def pace(self) -> Pace:
        return {Phase.COUNT: Keep(first=12, of=self.total, spread=10, counted=True)}

    def progress(self, state: State) -> float:
        return state.read / self.total

    def measure(self, state: State) -> Measures:
        return {"words": len(self.prose.words), "read": state.read}

    def result(self, state: State) -> dict[str, Any]:
        if state.phase in (Phase.SVD, Phase.DONE):
            return pictures.embedding(self.prose, state.matrix, self.word)
        return {"words": self.prose.words}

    def _window(self, state: State) -> tuple[Ints, int | None, list[int]]:
        """The sentence; and while counting, the place of the word in it, and of the words around."""
        if not state.round:
            return self.prose.sentences[-1 if state.read else 0], None, []
        sentence, t = self.prose.sentences[state.round[0] - 1], state.round[1] - 1
        return sentence, t, context(len(sentence), t, self.settings.window)

    def _xy(self, state: State) -> Floats:
        directions = state.matrix / np.maximum(np.linalg.norm(state.matrix, axis=1, keepdims=True), 1e-12)
        return directions @ pictures.plane_of(directions)

    def sketch(self, step: Step[State]) -> Sketches:
        state, prose, (sentence, t, around) = step.state, self.prose, self._window(step.state)
        word = self.word if t is None else int(sentence[t])
        made: dict[str, Diagram | Plot] = {
            "sentence": pictures.strip([prose.words[i] for i in sentence], t, around),
            "matrix": self._matrix(state, word, sentence[around]),
        }
        if state.phase is Phase.DONE:
            colours = pictures.neighbourhood(state.matrix, word)
            return made | {"map": pictures.word_map(prose, self._xy(state), colours, step.view.port("map"))}
        return made | {"map": self._row(state, word)}

    def _matrix(self, state: State, word: int, around: Ints) -> Diagram:
        d, values, vectors = Diagram(450, 590), state.matrix[:CORNER, :CORNER], state.phase in (Phase.SVD, Phase.DONE)
        name = (
            tr("Word vectors") if vectors else tr("Weights") if state.phase is Phase.WEIGH else PHASES[state.phase][0]
        )
        box = d.spot(
            "matrix", d.numbers(Box(84, 110, min(358, 60 * values.shape[1]), 44 * len(values)), values, name, 1)
        )
        d.text((225, 24), name, 17, Role.MUTED, bold=True)
        d.texts([box.row(i).at(0) for i in range(box.rows)], self.prose.words[: box.rows], 16, anchor="left", bold=True)
        names = [str(j + 1) for j in range(box.columns)] if vectors else self.prose.words[: box.columns]
        heads = [box.cells(0, j).at(0.5, 0, dy=-14 - 22 * (j % 2) * (not vectors)) for j in range(box.columns)]
        d.texts(heads, names, 14, Role.MUTED, bold=True)
        if word < box.rows:
            d.outline(box.row(word), key="word", width=2)
            for j in around[around < box.columns].tolist():
                d.outline(box.cells(word, j), pictures.CONTEXT, width=4)
        if len(self.prose.words) > box.rows:
            d.text(
                (262, 570), tr("the first {n} of {all} words", n=box.rows, all=len(self.prose.words)), 14, Role.MUTED
            )
        return d

    def _row(self, state: State, word: int) -> Diagram:
        order, words = _largest(state.row), self.prose.words
        if state.phase is Phase.SVD:
            d, names = Diagram(400, 560, tr("Singular values")), [f"σ{i + 1}" for i in order]
            colour = np.where(np.arange(len(order)) < self.settings.dimensions, Role.ACCENT, Role.NONE)
        else:
            d, names = Diagram(400, 560, tr("The row of “{word}”", word=words[word])), [words[i] for i in order]
            colour = np.full(len(order), pictures.CONTEXT)
        values, box = state.row[order], Box(105, 12, 235, 38 * len(order), len(order))
        d.ranking(box, names, values / max(state.row.max(), 3), [number(v) for v in values], colour)
        d.spot("row", Box(10, 12, 385, box.height, len(order)), colour)
        return d

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel == "map" and step.state.phase is Phase.DONE:
            return pictures.probe_map(self.prose, step.state.matrix, self._xy(step.state), pointer)
        return super().probe(step, pointer)

    def tell(self, step: Step[State]) -> Telling:
        state, words = step.state, self.prose.words
        match state.phase:
            case Phase.ONE_HOT:
                caption = tr(
                    "Each of the {n} words gets an axis of its own. Any two are then at right angles, so no word is "
                    "nearer to “{word}” than another.",
                    n=len(words),
                    word=words[self.word],
                )
                a, b = ([term(state.matrix[i, j], tie=Tie("matrix", (i, j))) for j in (0, 1)] for i in (0, 1))
                work = Work(r"e_1\cdot e_2", a[0] * b[0] + a[1] * b[1], state.matrix[0] @ state.matrix[1])
                return Telling(tr("One-hot vectors"), caption, [r"e_a\cdot e_b=0"], [work])
            case Phase.COUNT:
                return self._count(step)
            case Phase.WEIGH:
                return self._weigh(step)
            case Phase.SVD:
                k, whole = state.matrix.shape[1], (state.source**2).sum()
                share = (state.matrix**2).sum() / whole if whole else 1.0
                caption = tr(
                    "The SVD sorts directions by strength. The first {k} hold {share} of the matrix's sum of squares, "
                    "so {k} numbers can stand for a row of {n}.",
                    k=k,
                    share=percent(share),
                    n=len(words),
                )
                kept = total((term(sigma, tie=Tie("row", i)) ** 2 for i, sigma in enumerate(state.row[:k])), 3)
                symbols = [r"M=U\Sigma V^{\top},\quad W=U_k\Sigma_k"]
                return Telling("SVD", caption, symbols, [Work("", kept / whole, share)] if whole else [])
            case Phase.DONE:
                table = pictures.nearest_table(self.prose, state.matrix, self.word)
                return pictures.verdict(step, self.prose, state.matrix, self.word, table)
            case _:
                assert_never(state.phase)

    def _count(self, step: Step[State]) -> Telling:
        state, words, (sentence, t, places) = step.state, self.prose.words, self._window(step.state)
        around, order = sentence[places].tolist(), _largest(state.row)
        caption = tr(
            "The window round “{word}” holds {others}. Each adds 1 to its row.",
            word=words[sentence[t or 0]],
            others=listed(quoted(words[i]) for i in around),
        )
        work = []
        for other in list(dict.fromkeys(around))[:4]:
            tie = Tie("row", order.index(other)) if other in order else None
            added = term(state.source[around.index(other)]) + around.count(other)
            work.append(Work(f"C_{{{sentence[t or 0] + 1},{other + 1}}}", added, int(state.row[other]), tie=tie))
        return Telling(tr("Word {n}", n=state.read), caption, [r"C_{ab}\leftarrow C_{ab}+1"], work)

    def _weigh(self, step: Step[State]) -> Telling:
        state, words, C, side = step.state, self.prose.words, step.state.source, min(len(self.prose.words), CORNER)
        symbols, why = WEIGHTINGS[self.settings.weighting]
        most = tr("For “{word}”, none outweighs “{other}”.", word=words[self.word], other=words[state.row.argmax()])
        usual = (
            self.word * side + state.row[:side].argmax() if self.word < side else state.matrix[:side, :side].argmax()
        )
        a, b = divmod(step.picked("matrix", int(usual), side**2), side)
        weight = count = term(C[a, b])
        if self.settings.weighting == "log":
            weight = ln(1 + count)
        elif self.settings.weighting == "ppmi" and C[a, b]:
            weight = maximum(0, log2(count * int(C.sum()) / (term(int(C[a].sum())) * int(C[b].sum()))))
        work = Work("M_{ab}", weight, state.matrix[a, b], tie=Tie("matrix", (a, b), pick=True))
        rows = [Row([words[a], words[b], int(C[a, b]), int(C[a].sum()), int(C[b].sum())])]
        table = Table(tr("Counts"), ["a", "b", "C", "Na", "Nb"], rows)
        return Telling(tr("Weighting"), join(why, most if state.row.any() else None), [symbols], [work], table)


LESSON = Cooccurrence
