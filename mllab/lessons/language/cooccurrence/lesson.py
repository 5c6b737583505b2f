from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.language import pictures
from mllab.lessons.language.cooccurrence.algorithm import CORNER, State, context, embed
from mllab.lessons.language.prose import Prose
from mllab.maths.history import checkpoints
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Explanation, Plot, Pointer, Probe
from mllab.scene.marks import Role
from mllab.text import join, listed, number, percent, tex, tr

NARRATED = 12  # words
WEIGHTINGS = {
    "counts": ("M=C", tr("The counts are used as they are, so common words weigh most.")),
    "log": (r"M=\ln(1+C)", tr("A logarithm tames the largest counts.")),
    "ppmi": (
        r"M_{ab}=\max(0,\ \log_2\frac{p(a,b)}{p(a)\,p(b)})",
        tr("Each count is compared with what chance would give, so common words stop ruling."),
    ),
}


class Cooccurrence(Diagrammed[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.prose = Prose(job)
        self.word, self.total = self.prose.focus(self.values["word"]), sum(map(len, self.prose.sentences))

    def run(self, rng: Rng) -> Iterator[State | None]:
        v, shown = self.values, checkpoints(self.total, 10) | set(range(NARRATED + 1))
        for state in embed(
            self.prose.sentences, len(self.prose.words), v["window"], v["weighting"], v["dimensions"], self.word
        ):
            if state.phase != "count" or state.read in shown:
                yield state
            elif state.read % 500 == 0:
                yield None

    def progress(self, state: State) -> float:
        return state.read / self.total

    def measure(self, state: State) -> Measures:
        return {"words": len(self.prose.words), "read": state.read}

    def result(self, state: State) -> dict[str, Any]:
        return (
            pictures.embedding(self.prose, state.matrix, self.word)
            if state.phase in ("svd", "done")
            else {"words": self.prose.words}
        )

    def _xy(self, state: State) -> Floats:
        directions = state.matrix / np.maximum(np.linalg.norm(state.matrix, axis=1, keepdims=True), 1e-12)
        return directions @ pictures.plane_of(directions)

    def sketch(self, step: Step[State]) -> Sketches:
        state, prose, counting = step.state, self.prose, step.state.phase == "count"
        sentence = prose.sentences[state.sentence]
        around = context(len(sentence), state.t, self.values["window"]) if counting else []
        word = int(sentence[state.t]) if counting else self.word
        made: dict[str, Diagram | Plot] = {
            "sentence": pictures.strip([prose.words[i] for i in sentence], state.t if counting else None, around),
            "matrix": self._matrix(state, word, sentence[around]),
        }
        if state.phase == "done":
            colours = pictures.neighbourhood(state.matrix, word)
            return made | {"map": pictures.word_map(prose, self._xy(state), colours, step.view.port("map"))}
        return made | {"map": self._largest(state, word)}

    def _matrix(self, state: State, word: int, around: Ints) -> Diagram:
        d, values, vectors = Diagram(450, 590), state.matrix[:CORNER, :CORNER], state.phase in ("svd", "done")
        name = {"one-hot": tr("One-hot vectors"), "count": tr("Counts"), "weigh": tr("Weights")}.get(
            state.phase, tr("Word vectors")
        )
        box = d.numbers(Box(84, 110, min(358, 60 * values.shape[1]), 44 * len(values)), values, name, 1)
        d.text((225, 24), name, 17, Role.MUTED, bold=True)
        d.texts([box.row(i).at(0) for i in range(box.rows)], self.prose.words[: box.rows], 16, anchor="left", bold=True)
        names = [str(j + 1) for j in range(box.columns)] if vectors else self.prose.words[: box.columns]
        heads = [box.cells(0, j).at(0.5, 0, dy=-14 - 22 * (j % 2) * (not vectors)) for j in range(box.columns)]
        d.texts(heads, names, 14, Role.MUTED, bold=True)
        if word < box.rows:
            d.outline(box.row(word), key="row", width=2)
            for j in around[around < box.columns].tolist():
                d.outline(box.cells(word, j), pictures.CONTEXT, width=4)
        if len(self.prose.words) > box.rows:
            d.text(
                (262, 570), tr("the first {n} of {all} words", n=box.rows, all=len(self.prose.words)), 14, Role.MUTED
            )
        return d

    def _largest(self, state: State, word: int) -> Diagram:
        order = np.argsort(-state.row, kind="stable")[:14]
        order = order[state.row[order] > 0]
        if state.phase == "svd":
            d, names = Diagram(400, 560, tr("Singular values")), [f"σ{i + 1}" for i in order]
            colour = np.where(order < self.values["dimensions"], Role.ACCENT, Role.NONE)
        else:
            d, names = (
                Diagram(400, 560, tr("The row of “{word}”", word=self.prose.words[word])),
                [self.prose.words[i] for i in order],
            )
            colour = np.full(len(order), pictures.CONTEXT)
        values = state.row[order]
        d.ranking(
            Box(105, 12, 235, 38 * len(order)),
            names,
            values / max(state.row.max(), 3),
            [number(v) for v in values],
            colour,
        )
        return d

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel == "map" and step.state.phase == "done":
            return pictures.probe_map(self.prose, step.state.matrix, self._xy(step.state), pointer)
        return super().probe(step, pointer)

    def explain(self, step: Step[State]) -> Explanation:
        state, words, v = step.state, self.prose.words, self.values
        if state.phase == "one-hot":
            caption = tr(
                "Each of the {n} words gets an axis of its own. Any two are then at right angles, so no word is nearer "
                "to “{word}” than another.",
                n=len(words),
                word=words[self.word],
            )
            return Explanation(tr("One-hot vectors"), caption, 1, [r"e_a\cdot e_b=0"], [f"V={len(words)}"])
        if state.phase == "count":
            sentence = self.prose.sentences[state.sentence]
            around = sentence[context(len(sentence), state.t, v["window"])]
            caption = tr(
                "The window round “{word}” holds {others}. Each adds 1 to its row.",
                word=words[sentence[state.t]],
                others=listed(words[i] for i in around),
            )
            now, added = int(state.row[around[0]]), int((around == around[0]).sum())
            return Explanation(
                tr("Word {n}", n=state.read),
                caption,
                2,
                [r"C_{ab}\leftarrow C_{ab}+1"],
                [f"{now - added}+{added}={now}"],
            )
        if state.phase == "weigh":
            symbols, why = WEIGHTINGS[v["weighting"]]
            most = tr(
                "For “{word}”, the heaviest is “{other}”.", word=words[self.word], other=words[state.row.argmax()]
            )
            return Explanation(
                tr("Weighting"),
                join(why, most if state.row.any() else None),
                3,
                [symbols],
                [f"M_{{ab}}={tex(state.row.max())}"],
            )
        if state.phase == "svd":
            k, energy = state.matrix.shape[1], state.row**2
            share = energy[:k].sum() / energy.sum() if energy.any() else 1.0
            caption = tr(
                "The SVD sorts directions by strength. The first {k} hold {share} of the matrix, so {k} numbers can "
                "stand for a row of {n}.",
                k=k,
                share=percent(share),
                n=len(words),
            )
            return Explanation(
                "SVD",
                caption,
                4,
                [r"M=U\Sigma V^{\top},\quad W=U_k\Sigma_k"],
                [rf"k={k},\ \sigma_1={tex(state.row[0])}"],
            )
        return pictures.verdict(self.prose, state.matrix, self.word, 5)


LESSON = Cooccurrence
