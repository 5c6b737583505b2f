"""What word2vec's lesson says at each step."""

from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import along, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import blown_up, loss_change
from mllab.lessons.language import pictures
from mllab.lessons.language.prose import Prose
from mllab.lessons.language.word2vec.about import Code, Settings
from mllab.lessons.language.word2vec.algorithm import ABSENT, Phase, State, Word2Vec
from mllab.scene import formula
from mllab.scene.formula import Work, exp, ln, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, listed, quoted, tex, tr

MOST_COLUMNS = 8  # of a vector that are drawn
RIVALS = 4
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


def shown_words(net: Word2Vec, state: State, row: Ints, theta: Floats) -> tuple[Floats, Ints, Floats]:
    """The input vector, and the output words with their chances. Of a softmax's: the true one and its chief rivals."""
    (h, outputs, z), before = net.example(theta, row), net.example(state.old, row)[2]
    shown = np.arange(len(z)) if net.outputs > 1 else np.append(0, 1 + np.argsort(-before[1:], kind="stable")[:RIVALS])
    return h, outputs[shown], net.chances(z)[shown]


class Story:
    def __init__(self, settings: Settings, prose: Prose, net: Word2Vec, word: int, step: Step[Any]) -> None:
        self.settings, self.prose, self.net, self.word, self.step = settings, prose, net, word, step
        self.state: State = step.state
        self.plain = settings.output == "softmax"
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
        if self.plain:
            caption = tr(
                "Each of the {n} words has two random vectors: one as an input, which the map shows, and one as an "
                "output. A softmax that knew nothing would give all the same chance, and have this loss.",
                n=len(words),
            )
            return Telling(
                tr("Random weights"), caption, [r"L=-\ln p"], [Work("L", -ln(1 / term(len(words))), self.state.loss)]
            )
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
        (h, outputs, p), words = shown_words(self.net, self.state, row, self.state.theta), self.prose.words
        inputs, U = self._inputs(row), self.net.weights(self.state.theta)["U"]
        k = self.step.picked("p", 0, 2 * len(p)) // 2
        z, (true, *noise) = U[outputs[k]] @ h, (term(value, tie=Tie("p", (j, 0))) for j, value in enumerate(p))
        if self.plain:
            caption = tr(
                "Given {given}, a softmax shares 1 among all {n} words. The true one, “{word}”, gets {p}.", n=len(U)
            )
            chance, loss = exp(z) / term(np.exp(U @ h).sum(), under=rf"\Sigma\ \text{{×{len(U)}}}"), -ln(true)
            symbols = [r"p=\frac{\exp(u\cdot h)}{\Sigma_j\exp(u_j\cdot h)},\quad L=-\ln p_{+}"]
        else:
            caption = tr(
                "Given {given}, the true word is “{word}”, and it gets {p}. It should get 1, and the noise words 0."
            )
            chance, loss = formula.sigmoid(z), -total([ln(true), *(ln(1 - q) for q in noise)], 2)
            symbols = [r"p=\sigma(u\cdot h)", r"L=-(\ln p_{+}+\Sigma\ln(1-p_{-}))"]
        caption = caption.with_values(given=listed(quoted(words[i]) for i in inputs), word=words[outputs[0]], p=p[0])
        work = [
            Work(r"u\cdot h", weighted(U[outputs[k]], h, lambda j: Tie("u", (k, j)), along("h")), z),
            Work("p", chance, p[k], tie=Tie("p", (k, 0), pick=True)),
            Work("L", loss, self.state.loss),
        ]
        if self.settings.model == "cbow":
            work.insert(0, Work("h_1", total(self.V[inputs, 0]) / len(inputs), h[0], tie=Tie("h", 0)))
        heading = tr("Example {n} · score", n=self.state.round[1])
        return Telling(heading, caption, symbols, work, line=Code.SOFTMAX if self.plain else None)

    def _inputs(self, row: Ints) -> list[int]:
        return [i for i in row[self.net.outputs :].tolist() if i != ABSENT]

    def _update(self, row: Ints) -> Telling:
        state, words, inputs = self.state, self.prose.words, self._inputs(row)
        (h, outputs, was), old, new = (
            shown_words(self.net, state, row, state.old),
            *map(self.net.weights, (state.old, state.theta)),
        )
        p, (_, everyone, z) = shown_words(self.net, state, row, state.theta)[2], self.net.example(state.old, row)
        if self.plain:
            caption = tr(
                "All {n} output vectors move, each by its error, and so do the inputs. “{word}” goes from {old} to "
                "{new}.",
                n=len(everyone),
            )
        else:
            caption = tr(
                "The input vector moves towards “{word}” and away from the noise, each by its error, and they move "
                "too. “{word}” goes from {old} to {new}."
            )
        caption = caption.with_values(word=words[outputs[0]], old=was[0], new=p[0])
        k, j = divmod(self.step.picked("u", 0, len(outputs) * self.columns), self.columns)
        u, v, t = (outputs[k], j), (inputs[0], j), (np.arange(len(outputs)) == 0).astype(int)
        error = total((t[i] - term(was[i]) for i in np.flatnonzero(outputs == outputs[k])), 2)  # it may be drawn twice
        rate = term(state.rate) * inputs.count(inputs[0]) / len(inputs) if len(inputs) > 1 else term(state.rate)
        pull = weighted((np.arange(len(z)) == 0) - self.net.chances(z), old["U"][everyone, j], most=2)
        work = [
            Work("u", old["U"][u] + state.rate * error * h[j], new["U"][u], tie=Tie("u", (k, j), pick=True)),
            Work("v", old["V"][v] + rate * pull, new["V"][v], tie=Tie("h", j) if len(inputs) == 1 else None),
        ]
        rows = [Row([words[i], was[n], p[n]], chosen=n == k) for n, i in enumerate(outputs)]
        table = Table("p" if self.plain else "σ(u·h)", [tr("Word"), tr("Before"), tr("After")], rows)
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
