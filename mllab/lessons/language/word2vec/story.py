"""What word2vec's lesson says at each step."""

from typing import Any, assert_never

import numpy as np

from mllab.arrays import Ints
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import along, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import blown_up, loss_change
from mllab.lessons.language import pictures
from mllab.lessons.language.prose import Prose
from mllab.lessons.language.word2vec.about import Code, Settings
from mllab.lessons.language.word2vec.algorithm import ABSENT, Phase, State, Word2Vec
from mllab.maths.activations import sigmoid
from mllab.scene import formula
from mllab.scene.formula import Work, ln, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, listed, quoted, tex, tr

MOST_COLUMNS = 8  # of a vector that are drawn
PHASES: Phases = {
    Phase.START: (tr("Random weights"), Code.START),
    Phase.SCORE: (tr("Score"), Code.SCORE),
    Phase.UPDATE: (tr("Update"), Code.UPDATE),
    Phase.BATCH: (tr("Batch"), Code.UPDATE),
    Phase.EPOCH: (tr("Epoch"), Code.EACH),
    Phase.DIVERGED: (tr("Diverged"), Code.UPDATE),
    Phase.DONE: (tr("The result"), Code.COMPARE),
}
RULE, RATE = r"w\leftarrow w-\eta\,g", r"\eta=\eta_0\,(1-(e-1)/E)"


class Story:
    def __init__(self, settings: Settings, prose: Prose, net: Word2Vec, word: int, step: Step[Any]) -> None:
        self.settings, self.prose, self.net, self.word, self.step = settings, prose, net, word, step
        self.state: State = step.state
        self.V, self.columns = net.weights(self.state.theta)["V"], min(settings.dimensions, MOST_COLUMNS)

    def tell(self) -> Telling:
        state = self.state
        row = np.empty(0, int) if state.row is None else state.row
        match state.phase:
            case Phase.START:
                return self._start()
            case Phase.SCORE:
                return self._score(row)
            case Phase.UPDATE:
                return self._update(row)
            case Phase.BATCH:
                caption = tr("The examples of a batch add up their gradients. Below is the number that moves most.")
                i = int(np.abs(state.gradient).argmax())
                work = Work("w", state.old[i] - state.rate * term(state.gradient[i]), state.theta[i])
                heading = tr("Epoch {n} · batch {batch}", n=state.round[0], batch=state.round[1])
                return Telling(heading, caption, [RULE], [work])
            case Phase.EPOCH:
                return self._epoch()
            case Phase.DIVERGED:
                return blown_up(state.loss, RULE, [rf"\eta={tex(state.rate)}"])
            case Phase.DONE:
                return pictures.verdict(self.step, self.prose, self.V, self.word)
            case _:
                assert_never(state.phase)

    def _start(self) -> Telling:
        counts, words = self.prose.counts, self.prose.words
        i = self.step.picked("words", int(counts.argmax()), len(counts))
        caption = tr(
            "Each of the {n} words has two random vectors: one as an input, which the map shows, and one as an output. "
            "Noise words are drawn by their counts, to the power 0.75. Below is the chance of “{word}”.",
            n=len(words),
            word=words[i],
        )
        chance = term(counts[i], tie=Tie("words", i, pick=True)) ** 0.75 / term((counts**0.75).sum())
        work = [Work("P", chance, self.state.chances[i])]
        return Telling(tr("Random weights"), caption, [r"P(w)=n_w^{0.75}/\Sigma_j\,n_j^{0.75}"], work)

    def _score(self, row: Ints) -> Telling:
        (h, outputs, z), words = self.net.example(self.state.theta, row), self.prose.words
        p, inputs, U = sigmoid(z), self._inputs(row), self.net.weights(self.state.theta)["U"]
        caption = tr(
            "Given {given}, the true word is “{word}”, and it gets {p}. It should get 1, and the noise words 0.",
            given=listed(quoted(words[i]) for i in inputs),
            word=words[outputs[0]],
            p=p[0],
        )
        k = self.step.picked("p", 0, 2 * len(p)) // 2
        true, *noise = (term(value, tie=Tie("p", (j, 0))) for j, value in enumerate(p))
        work = [
            Work(r"u\cdot h", weighted(U[outputs[k]], h, lambda j: Tie("u", (k, j)), along("h")), z[k]),
            Work("p", formula.sigmoid(z[k]), p[k], tie=Tie("p", (k, 0), pick=True)),
            Work("L", -total([ln(true), *(ln(1 - q) for q in noise)], 2), self.state.loss),
        ]
        if self.settings.model == "cbow":
            work.insert(0, Work("h_1", total(self.V[inputs, 0]) / len(inputs), h[0], tie=Tie("h", 0)))
        symbols = [r"p=\sigma(u\cdot h)", r"L=-(\ln p_{+}+\Sigma\ln(1-p_{-}))"]
        return Telling(tr("Example {n} · score", n=self.state.round[1]), caption, symbols, work)

    def _inputs(self, row: Ints) -> list[int]:
        return [i for i in row[self.net.outputs :].tolist() if i != ABSENT]

    def _update(self, row: Ints) -> Telling:
        state, words, inputs = self.state, self.prose.words, self._inputs(row)
        (h, outputs, z), old, new = self.net.example(state.old, row), *map(self.net.weights, (state.old, state.theta))
        was, p = sigmoid(z), sigmoid(self.net.example(state.theta, row)[2])
        caption = tr(
            "The input vector moves towards “{word}” and away from the noise, each by its error, and they move too. "
            "“{word}” goes from {old} to {new}.",
            word=words[outputs[0]],
            old=was[0],
            new=p[0],
        )
        k, j = divmod(self.step.picked("u", 0, len(outputs) * self.columns), self.columns)
        u, v, t = (outputs[k], j), (inputs[0], j), (np.arange(len(outputs)) == 0).astype(int)
        error = total((t[i] - term(was[i]) for i in np.flatnonzero(outputs == outputs[k])), 2)  # it may be drawn twice
        rate = term(state.rate) * inputs.count(inputs[0]) / len(inputs) if len(inputs) > 1 else term(state.rate)
        pull = weighted(t - was, old["U"][outputs, j], most=2)
        work = [
            Work("u", old["U"][u] + state.rate * error * h[j], new["U"][u], tie=Tie("u", (k, j), pick=True)),
            Work("v", old["V"][v] + rate * pull, new["V"][v], tie=Tie("h", j) if len(inputs) == 1 else None),
        ]
        rows = [Row([words[i], was[n], p[n]], chosen=n == k) for n, i in enumerate(outputs)]
        table = Table("σ(u·h)", [tr("Word"), tr("Before"), tr("After")], rows)
        step = r"\frac{\eta}{n}" if self.settings.model == "cbow" else r"\eta"  # each of n inputs is a part of the mean
        symbols = [r"u\leftarrow u+\eta\,(t-p)\,h", rf"v\leftarrow v+{step}\,\Sigma\,(t-p)\,u"]
        return Telling(tr("Example {n} · update", n=state.round[1]), caption, symbols, work, table)

    def _epoch(self) -> Telling:
        (epoch,), s, words = self.state.round, self.settings, self.prose.words
        other = pictures.nearest(self.V, self.word)[0][0]
        caption = join(
            loss_change(self.step) if epoch > 1 else tr("Every example has had its turn."),
            tr("Nearest to “{word}” is now “{other}”.", word=words[self.word], other=words[other]),
        )
        rate = Work(r"\eta", s.rate * (1 - term(epoch - 1) / s.epochs), self.state.rate)
        work = [rate, *pictures.cosine_work(self.step, self.V, self.word)]
        return Telling(tr("Epoch {n}", n=epoch), caption, [RATE, pictures.COSINE], work)
