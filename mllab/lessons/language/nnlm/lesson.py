from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import SOFTMAX, along, share, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.language import pictures
from mllab.lessons.language.nnlm.about import Code, Settings
from mllab.lessons.language.nnlm.algorithm import (
    STAGES,
    LanguageModel,
    Phase,
    examples,
    perplexity,
    steps,
    unigram_perplexity,
)
from mllab.lessons.language.prose import Prose
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Tape, Training, train
from mllab.scene.charts import LOG
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, exp, tanh, term
from mllab.scene.frame import Pointer, Probe
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import join, percent, tex, tr

BATCH, JUDGED, LIKELIEST = 32, 2000, 8
EDGE = "◆"
PHASES: Phases = {
    **training_phases(Code.START, Code.TRAIN, Code.SOFTMAX),
    Phase.LOOK_UP: (tr("Look-up"), Code.LOOK_UP),
    Phase.CONCATENATE: (tr("Concatenation"), Code.CONCATENATE),
    Phase.HIDDEN: (tr("Hidden layer"), Code.HIDDEN),
    Phase.SOFTMAX: ("Softmax", Code.SOFTMAX),
}


class NextWord(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.prose = self.settings, Prose(job)
        sentences, edge = self.prose.sentences, len(self.prose.words)
        self.names, self.net = [*self.prose.words, EDGE], LanguageModel(edge, s.context, s.dimensions, s.hidden)
        self.training = examples([one for i, one in enumerate(sentences) if i % 5 < 4], s.context, edge)
        self.test = examples(sentences[4::5], s.context, edge)
        typed = self.prose.find(s.prompt, "prompt") or sentences[0][:-1][: max(s.context, 3)].tolist()
        job.chose("prompt", " ".join(self.prose.words[word] for word in typed))
        self.prompt = np.array(([edge] * s.context + typed)[-s.context :])

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        training = train(
            self.net, *self.training, self.job.tuned(Adam(self.settings.rate)), BATCH, self.settings.epochs, rng
        )
        return steps(self.remembered(training, "prompt"))

    def _judged(self, part: tuple[Ints, Ints]) -> list[Ints]:
        """A long text is judged on evenly spaced words."""
        return [a[:: len(a) // JUDGED + 1] for a in part]

    def judge(self, training: Training) -> Measures:
        (X, y), (X_test, y_test) = self._judged(self.training), self._judged(self.test)
        found = {"perplexity": perplexity(self.net, training.theta, X, y)}
        if len(y_test):
            found["test_perplexity"] = perplexity(self.net, training.theta, X_test, y_test)
        unigram = unigram_perplexity(self.training[1], y_test if len(y_test) else y, len(self.names))
        return found | {"unigram": unigram, "loss": float(np.log(found["perplexity"]))}

    def _next(self, state: State[Phase]) -> tuple[Tape, Floats, Ints]:
        tape = self.net.run(state.theta, self.prompt[None])
        p = softmax(tape.output[0])
        return tape, p, np.argsort(-p, kind="stable")[:LIKELIEST]

    def result(self, state: State[Phase]) -> dict[str, Any]:
        _, p, order = self._next(state)
        return {
            "next": {self.names[i]: float(p[i]) for i in order},
            "words": self.prose.words,
            "vectors": self._vectors(state).tolist(),
        }

    def _vectors(self, state: State[Phase]) -> Floats:
        return self.net.weights(state.theta)["C"][:-1]

    def _xy(self, state: State[Phase]) -> Floats:
        C = self._vectors(state)
        return C @ pictures.plane_of(C, np.eye(C.shape[1], 2))

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        colours = {i: int(Role.ACCENT) for i in self.prompt.tolist() if i < len(self.prose.words)}
        names = {"perplexity": tr("training"), "test_perplexity": tr("test"), "unigram": tr("unigram")}
        return {
            "network": self._network(step.state),
            "map": pictures.word_map(self.prose, self._xy(step.state), colours, step.view.port("map")),
            "perplexity": self.curves(step, names, tr("Perplexity"), LOG),
        }

    def _network(self, state: State[Phase]) -> Diagram:
        d, (tape, p, order), n = Diagram(850, 392), self._next(state), len(self.prompt)
        stage = state.at if state.phase in STAGES else -1 if state.phase is Phase.START else 4

        def arrows(at: int, starts: Any, ends: Any) -> None:
            if at == stage:
                d.flow(starts, ends, key=f"flow {ends[0]}")
            else:
                d.arrows(starts, ends, Role.MUTED if at < stage else Role.FAINT)

        def column(at: int, left: float, values: Floats, name: str) -> Box:
            height = min(340, 30 * len(values))
            box = Box(left, 208 - height / 2, 56, height)
            d.name(box, name)
            return d.spot(name, d.numbers(box, values[:, None], name, known=np.full((len(values), 1), at <= stage)))

        table = d.spot("C", d.image(Box(128, 38, 52, 340), self.net.weights(state.theta)["C"], "C"))
        d.name(table, tr("Table C"))
        ys = 208 + 82 * (np.arange(n) - (n - 1) / 2)
        d.texts([(50, y) for y in ys], [self.names[i] for i in self.prompt], 18, Role.ACCENT, boxed=True, bold=True)
        rows, vectors = [table.row(i) for i in self.prompt.tolist()], [Box(222, y - 17, 176, 34) for y in ys]
        arrows(0, [(92, y) for y in ys], [row.at(0) for row in rows])
        arrows(0, [row.at(1) for row in rows], [box.at(0) for box in vectors])
        for row, box, values in zip(rows, vectors, tape.values("vectors")[0][0], strict=True):
            d.numbers(box, values, "C", known=np.full((1, len(values)), stage >= 0))
            d.outline(row, width=2)
        x, h = column(1, 440, tape.values("x")[0][0], "x"), column(2, 560, tape.values("h")[0][0], "h")
        arrows(1, [box.at(1) for box in vectors], [x.at(0, (i + 0.5) / n) for i in range(n)])
        arrows(2, [x.at(1)], [h.at(0)])
        arrows(3, [h.at(1)], [(652, 208)])
        d.text((755, 24), tr("Next word"), 15, Role.MUTED, bold=True)
        if stage >= 3:
            box = Box(728, 208 - 20 * len(order), 66, 40 * len(order))
            d.spot("next", Box(656, box.top, 190, box.height, len(order)))
            names, shares = [self.names[i] for i in order], [percent(v) for v in p[order]]
            d.ranking(box, names, p[order] / max(p.max(), 0.4), shares, Role.ACCENT)
        return d

    def probe(self, step: Step[State[Phase]], pointer: Pointer) -> Probe | None:
        if pointer.panel != "map":
            return super().probe(step, pointer)
        return pictures.probe_map(self.prose, self._vectors(step.state), self._xy(step.state), pointer)

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state, m, (tape, p, order) = step.state, step.measures, self._next(step.state)
        guess = tr(
            "After “{prompt}” it expects “{word}” most, at {p}.",
            prompt=" ".join(self.names[i] for i in self.prompt),
            word=self.names[order[0]],
            p=percent(p[order[0]]),
        )
        x, h, w = tape.values("x")[0][0], tape.values("h")[0][0], self.net.weights(state.theta)
        n, d = self.settings.context, self.settings.dimensions
        i = step.picked("x", len(x) - d, len(x))  # a number of the prompt's vectors, and its cell of the table
        cell = step.picked("C", self.prompt[i // d] * d + i % d, w["C"].size)
        weight = int(self.net.places("C").flat[cell]), Tie("C", cell, pick=True)
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The network will guess each word from the {n} before it. {edge} marks the edge of a sentence. "
                    "Every fifth sentence is held out.",
                    n=n,
                    edge=EDGE,
                )
                symbols = [r"p(w_t\,|\,w_{t-n},\ldots,w_{t-1})"]
                return Telling(tr("Random weights"), caption, symbols, [rf"n={n},\ V={len(p)}"])
            case Phase.LOOK_UP:
                caption = tr(
                    "Each word picks its own row of the table C: {d} numbers. The same table serves every position.",
                    d=d,
                )
                return Telling(tr("Look-up"), caption, [r"C(w)=e_w^{\top}C"], [f"C(w_{{t-1}})={tex(x[-d:], 2)}"])
            case Phase.CONCATENATE:
                caption = tr(
                    "The vectors are laid end to end, into {n} numbers. They are not added, so the order of the words "
                    "survives.",
                    n=len(x),
                )
                size = Work(r"n\,d", term(n) * d, len(x), tie=Tie("x"))
                return Telling(tr("Concatenation"), caption, [r"x=[C(w_{t-n}),\ldots,C(w_{t-1})]"], [size])
            case Phase.HIDDEN:
                caption = tr(
                    "Each of {n} neurons weighs all of x, so it can respond to a combination of words.", n=len(h)
                )
                j = step.picked("h", 0, len(h))
                z = Work("z", weighted(w["H"][:, j], x, x_ties=along("x")) + w["d"][j], tape.values("z")[0][0, j])
                work = [z, Work("h", tanh(z.equals), h[j], tie=Tie("h", j, pick=True))]
                return Telling(tr("Hidden layer"), caption, [r"h=\tanh(Hx+d)"], work)
            case Phase.SOFTMAX:
                rule = tr("Every word gets a score, and softmax turns them into chances. Untrained, they mean nothing.")
                k, scores = order[rank := step.picked("next", 0, len(order))], tape.output[0]
                z = Work("z", weighted(w["U"][:, k], h, x_ties=along("h")) + w["b"][k], scores[k])
                work = [z, Work("p", share(scores, k), p[k], tie=Tie("next", rank, pick=True))]
                return Telling("Softmax", join(rule, guess), ["z=Uh+b", SOFTMAX], work)
            case Phase.UPDATE:
                return self.tell_update(state, *weight)
            case Phase.EPOCH:
                return self.tell_last_update(step, guess, *weight)
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.DONE:
                ours = m.get("test_perplexity", m["perplexity"])
                caption = tr(
                    "It is as unsure as a choice among {ours} words. Going by word counts alone, that would be "
                    "{theirs}.",
                    ours=ours,
                    theirs=m["unigram"],
                )
                X, y = self._judged(self.test if len(self.test[1]) else self.training)
                loss = self.net.judge(self.net.run(state.theta, X).output, y)[0]
                return Telling(
                    tr("The result"), join(caption, guess), [r"\text{PP}=e^{L}"], [Work(r"\text{PP}", exp(loss), ours)]
                )
            case _:
                assert_never(state.phase)


LESSON = NextWord
