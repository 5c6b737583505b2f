from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.trained import Snapshot, Trained, snapshots
from mllab.lessons.language import pictures
from mllab.lessons.language.nnlm.algorithm import LanguageModel, examples, perplexity, unigram_perplexity
from mllab.lessons.language.prose import Prose
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import Tape, train
from mllab.scene.charts import LOG
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Explanation, Pointer, Probe
from mllab.scene.marks import Role
from mllab.text import Words, join, percent, tex, tr

STAGES = ("look-up", "concatenate", "hidden", "softmax")
BATCH, JUDGED, LIKELIEST = 32, 2000, 8
EDGE = "◆"
_training: Memo[Snapshot] = Memo()


class NextWord(Trained):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, self.prose = self.values, Prose(job)
        sentences, edge = self.prose.sentences, len(self.prose.words)
        self.names, self.net = (
            [*self.prose.words, EDGE],
            LanguageModel(edge, v["context"], v["dimensions"], v["hidden"]),
        )
        self.training = examples([s for i, s in enumerate(sentences) if i % 5 < 4], v["context"], edge)
        self.test = examples(sentences[4::5], v["context"], edge)
        typed = self.prose.find(v["prompt"], "prompt") or sentences[0][:-1][: max(v["context"], 3)].tolist()
        job.chose("prompt", " ".join(self.prose.words[word] for word in typed))
        self.prompt = np.array(([edge] * v["context"] + typed)[-v["context"] :])

    def run(self, rng: Rng) -> Iterator[Snapshot | None]:
        v = self.values
        judged = snapshots(
            train(self.net, *self.training, Adam(v["rate"]), BATCH, v["epochs"], rng), v["epochs"], self._judge
        )
        training = _training.replay(self.job, [name for name in v if name != "prompt"], judged)
        return self.narrated(training, [(phase, i) for i, phase in enumerate(STAGES)])

    def _judge(self, theta: Floats) -> Measures:
        """A long text is judged on evenly spaced words."""
        (X, y), (X_test, y_test) = ([a[:: len(a) // JUDGED + 1] for a in part] for part in (self.training, self.test))
        found = {"perplexity": perplexity(self.net, theta, X, y)}
        if len(y_test):
            found["test_perplexity"] = perplexity(self.net, theta, X_test, y_test)
        unigram = unigram_perplexity(self.training[1], y_test if len(y_test) else y, len(self.names))
        return found | {"unigram": unigram, "loss": float(np.log(found["perplexity"]))}

    def _next(self, state: Snapshot) -> tuple[Tape, Floats, Ints]:
        tape = self.net.run(state.theta, self.prompt[None])
        p = softmax(tape.output[0])
        return tape, p, np.argsort(-p, kind="stable")[:LIKELIEST]

    def result(self, state: Snapshot) -> dict[str, Any]:
        _, p, order = self._next(state)
        return {
            "next": {self.names[i]: float(p[i]) for i in order},
            "words": self.prose.words,
            "vectors": self._vectors(state).tolist(),
        }

    def _vectors(self, state: Snapshot) -> Floats:
        return self.net.weights(state.theta)["C"][:-1]

    def _xy(self, state: Snapshot) -> Floats:
        C = self._vectors(state)
        return C @ pictures.plane_of(C, np.eye(C.shape[1], 2))

    def sketch(self, step: Step[Snapshot]) -> Sketches:
        colours = {i: int(Role.ACCENT) for i in self.prompt.tolist() if i < len(self.prose.words)}
        names = {"perplexity": tr("training"), "test_perplexity": tr("test"), "unigram": tr("unigram")}
        return {
            "network": self._network(step.state),
            "map": pictures.word_map(self.prose, self._xy(step.state), colours, step.view.port("map")),
            "perplexity": self.curves(step, names, tr("Perplexity"), LOG),
        }

    def _network(self, state: Snapshot) -> Diagram:
        d, (tape, p, order), n = Diagram(850, 392), self._next(state), len(self.prompt)
        stage = state.at if state.phase in STAGES else -1 if state.phase == "start" else 4

        def arrows(at: int, starts: Any, ends: Any) -> None:
            d.flow(starts, ends, key=f"flow {ends[0]}") if at == stage else d.arrows(
                starts, ends, Role.MUTED if at < stage else Role.FAINT
            )

        def column(at: int, left: float, values: Floats, name: Words) -> Box:
            height = min(340, 30 * len(values))
            box = Box(left, 208 - height / 2, 56, height)
            d.name(box, name)
            return d.numbers(box, values[:, None], name, known=np.full((len(values), 1), at <= stage))

        table = d.image(Box(128, 38, 52, 340), self.net.weights(state.theta)["C"], "C")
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
            d.ranking(
                box,
                [self.names[i] for i in order],
                p[order] / max(p.max(), 0.4),
                [percent(v) for v in p[order]],
                Role.ACCENT,
            )
        return d

    def probe(self, step: Step[Snapshot], pointer: Pointer) -> Probe | None:
        if pointer.panel != "map":
            return super().probe(step, pointer)
        return pictures.probe_map(self.prose, self._vectors(step.state), self._xy(step.state), pointer)

    def explain(self, step: Step[Snapshot]) -> Explanation:
        state, m, (tape, p, order) = step.state, step.measures, self._next(step.state)
        guess = tr(
            "After “{prompt}” it expects “{word}” most, at {p}.",
            prompt=" ".join(self.names[i] for i in self.prompt),
            word=self.names[order[0]],
            p=percent(p[order[0]]),
        )
        x, h, n = tape.values("x")[0][0], tape.values("h")[0][0], len(self.prompt)
        if state.phase == "start":
            caption = tr(
                "The network will guess each word from the {n} before it. {edge} marks the edge of a sentence. Every "
                "fifth sentence is held out.",
                n=n,
                edge=EDGE,
            )
            return Explanation(
                tr("Random weights"), caption, 1, [r"p(w_t\,|\,w_{t-n},\ldots,w_{t-1})"], [rf"n={n},\ V={len(p)}"]
            )
        if state.phase == "look-up":
            caption = tr(
                "Each word picks its own row of the table C: {d} numbers. The same table serves every position.",
                d=len(x) // n,
            )
            return Explanation(
                tr("Look-up"), caption, 2, [r"C(w)=e_w^{\top}C"], [f"C(w_{{t-1}})={tex(x[-(len(x) // n) :], 2)}"]
            )
        if state.phase == "concatenate":
            caption = tr(
                "The vectors are laid end to end, into {n} numbers. They are not added, so the order of the words "
                "survives.",
                n=len(x),
            )
            return Explanation(
                tr("Concatenation"),
                caption,
                3,
                [r"x=[C(w_{t-n}),\ldots,C(w_{t-1})]"],
                [rf"{n}\times{len(x) // n}={len(x)}"],
            )
        if state.phase == "hidden":
            caption = tr("Each of {n} neurons weighs all of x, so it can respond to a combination of words.", n=len(h))
            return Explanation(tr("Hidden layer"), caption, 4, [r"h=\tanh(Hx+d)"], [f"h={tex(h, 2)}"])
        if state.phase == "softmax":
            caption = join(
                tr("Every word gets a score, and softmax turns them into chances. Untrained, they are nearly even."),
                guess,
            )
            return Explanation(
                "Softmax", caption, 5, [r"p=\text{softmax}(Uh+b)"], [rf"\max p={tex(p.max())},\ 1/V={tex(1 / len(p))}"]
            )
        if state.phase != "done":
            return self.explain_epoch(step, 6, guess)
        caption = tr(
            "It is as unsure as a choice among {ours} words. Going by word counts alone, that would be {theirs}.",
            ours=m.get("test_perplexity", m["perplexity"]),
            theirs=m["unigram"],
        )
        return Explanation(
            tr("The result"),
            join(caption, guess),
            5,
            [r"\text{PP}=e^{L}"],
            [f"e^{{{tex(m['loss'])}}}={tex(m['perplexity'])}"],
        )


LESSON = NextWord
