import re
from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.endings import Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import CROSS_ENTROPY, SOFTMAX, along, example_loss, share, weighted
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.supervised import ACCURACY, RIGHT
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.language.transformer.about import FEWEST, MOST, Code, Settings
from mllab.lessons.language.transformer.algorithm import WIDTH, Phase, Transformer, continued, steps, windows
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Tape, Training, train
from mllab.scene.charts import LINEAR, SHARE, bars
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, maximum, percentage, sqrt, term
from mllab.scene.frame import HIGHEST, Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, dotted, join, percent, quoted, tex, tr

PHASES: Phases = {
    **training_phases(Code.TRAIN, Code.TRAIN, Code.WRITE),
    Phase.EMBED: (tr("Embedding"), Code.EMBED),
    Phase.POSITION: (tr("Position code"), Code.EMBED),
    Phase.SCORE: (tr("Score"), Code.ATTEND),
    Phase.ATTEND: (tr("Attention"), Code.ATTEND),
    Phase.NORM: (tr("Add and norm"), Code.NORM),
    Phase.FEED: (tr("Feed-forward"), Code.FEED),
    Phase.NEXT: (tr("The next token"), Code.NEXT),
    Phase.WRITE: (tr("Writing"), Code.WRITE),
}
# The block from top to bottom, with the signal that each part shows.
PARTS = {
    Phase.EMBED: "embedded",
    Phase.POSITION: "placed",
    Phase.ATTEND: "attention",
    Phase.NORM: "normed",
    Phase.FEED: "hidden",
    Phase.NEXT: "out",
}
BATCH, LONGEST = 16, 8  # stretches; characters of a token that are drawn


def tokens_of(sequence: str) -> list[str]:
    """Words and signs where there are spaces. Chinese, and a text without spaces, go by characters."""
    text = sequence.strip().lower()
    return re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|\S" if len(text.split()) > 1 else r"\S", text)


class Block(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, tokens = self.settings, tokens_of(self.settings.sequence)
        self.words = list(dict.fromkeys(tokens))
        if not FEWEST <= len(tokens) <= MOST or len(self.words) < 2:
            message = tr(
                "Type from {least} to {most} tokens, not all the same. There are {n}.",
                least=FEWEST,
                most=MOST,
                n=len(tokens),
            )
            raise Unsuitable(message, example(Settings.sequence))
        self.text = np.array([self.words.index(token) for token in tokens])
        self.X, self.y = windows(self.text, s.context)
        self.net, self.honest = (Transformer(len(self.words), int(s.heads), m, s.positions) for m in (s.masked, True))

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        s = self.settings
        training = train(self.net, self.X, self.y, self.job.tuned(Adam(s.rate)), BATCH, s.epochs, rng)
        return steps(self.remembered(training), self.net.heads)

    def pace(self) -> Pace:
        return {Phase.UPDATE: Keep(), Phase.EPOCH: Keep(of=self.settings.epochs, spread=12)}

    def judge(self, training: Training) -> Measures:
        right = self.honest.run(training.theta, self.X).output.argmax(axis=2) == self.y
        loss = self.net.judge(self.net.run(training.theta, self.X).output, self.y)[0]
        return {"loss": loss, "accuracy": right.mean(), "last_accuracy": right[:, -1].mean()}

    def _written(self, state: State[Phase], count: int) -> Ints:
        return continued(self.net, state.theta, self.X[0], self.settings.context, count)

    def result(self, state: State[Phase]) -> dict[str, Any]:
        tape = self.net.run(state.theta, self.X[:1])
        written = [self.words[token] for token in self._written(state, len(self.text))]
        return {
            "tokens": self.words,
            "attention": [A[0].tolist() for A in tape.values("attention")],
            "written": written,
        }

    def _passage(self, state: State[Phase]) -> tuple[Ints, Tape]:
        """The stretch on screen: the text's first, or the last of what has been written."""
        X = self._written(state, state.at)[-self.settings.context :] if state.phase is Phase.WRITE else self.X[0]
        return X, self.net.run(state.theta, X[None])

    def _names(self, tokens: Ints) -> list[str]:
        return [self.words[token][:LONGEST] for token in tokens]

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        state, (X, tape), d = step.state, self._passage(step.state), Diagram(780, 440)
        part = Phase.ATTEND if state.phase is Phase.SCORE else state.phase
        self._chain(d, part)
        n, chances = len(X), softmax(tape.output[0])
        area = Box(290, 75, 480, 56 * min(n, 6))
        d.texts([area.at(0, (t + 0.5) / n, dx=-4) for t in range(n)], self._names(X), 19, anchor="left", bold=True)
        if part is Phase.ATTEND:
            values = tape.values("scores" if state.phase is Phase.SCORE else "attention")[state.at][0]
            self._square(d, area, values, X, tr("Head {n}", n=state.at + 1), 0 if state.phase is Phase.SCORE else 1)
        elif part in PARTS and part is not Phase.NEXT:
            values = tape.values(PARTS[part])[0][0]
            d.spot("grid", d.numbers(area, values, PHASES[part][0], places=1 if part is Phase.FEED else 2))
            d.name(area, tr("A row of numbers for each token"))
        else:
            mean = np.mean(tape.values("attention"), axis=0)[0]
            box = self._square(
                d, Box(area.left, area.top, 340, area.height), mean, X, tr("Attention, mean of the heads"), 1
            )
            guesses, starts = chances.argmax(axis=1), [box.row(t).at(1, dx=5) for t in range(n)]
            colours = np.where(guesses == self.y[0], RIGHT, Role.WARNING) if part is not Phase.WRITE else Role.MUTED
            d.arrows(starts, np.add(starts, (30, 0)), colours)
            d.texts(np.add(starts, (32, 0)), self._names(guesses), 19, colours, anchor="right", bold=True)
            d.text(box.at(1, 0, 70, -16), tr("next"), 15, Role.MUTED)
        if part in (Phase.WRITE, Phase.DONE):
            written = self._written(state, state.at + 1 if part is Phase.WRITE else 11 - n)
            names = self._names(written[-11:])
            edges = np.cumsum([0, *(len(name.encode()) + 1.8 for name in names)])
            middles = 390 + (edges[:-1] + edges[1:] - edges[-1]) / 2 * min(13, 760 / edges[-1])
            new = np.arange(len(written))[-11:] >= n
            d.texts([(x, 428) for x in middles], names, 18, np.where(new, Role.ACCENT, Role.INK), bold=True)
        best = np.argsort(-chances[-1], kind="stable")[:5]
        return {
            "block": d,
            "next": bars(
                self._names(best),
                chances[-1, best],
                Role.ACCENT,
                SHARE,
                tr("After {token}", token=quoted(self._names(X)[-1])),
            ),
            "loss": self.curves(step, {"loss": ""}, "", LINEAR),
        }

    def _chain(self, d: Diagram, now: Phase) -> None:
        """The block's parts, with the two shortcuts round attention and the feed-forward layer."""
        boxes = [Box(28, 20 + 68 * row, 150, 42) for row in range(len(PARTS))]
        for box, phase in zip(boxes, PARTS, strict=True):
            d.tint(
                box, Role.ACCENT if phase is now else Role.MUTED, 2.2 if phase is now else 0.5, 3 if phase is now else 1
            )
            d.text(box.at(), PHASES[phase][0], 16, bold=phase is now)
        d.arrows([box.at(0.5, 1) for box in boxes[:-1]], [box.at(0.5, 0) for box in boxes[1:]])
        for (x, y), (end, low) in (
            (boxes[1].at(0), boxes[3].at(0, 0.3)),
            (boxes[3].at(0, 0.7), boxes[4].at(0.48, 1, dy=10)),
        ):
            d.route([(x, y), (x - 18, y), (x - 18, low), (end, low)])

    def _square(self, d: Diagram, area: Box, values: Floats, X: Ints, title: Words, top: float) -> Box:
        known = np.tri(len(X), dtype=bool) | (not self.settings.masked)
        box = d.spot("grid", d.numbers(area, values, title, top=top, known=known))
        d.texts([box.cells(0, t).at(0.5, 0, dy=-16) for t in range(len(X))], self._names(X), 17, bold=True)
        d.text(box.at(0.5, 0, dy=-50), title, 16, Role.MUTED, bold=True)
        return box

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state, (X, tape), heading = step.state, self._passage(step.state), PHASES[step.state.phase][0]
        n, z, last = len(X), tape.output[0, -1], quoted(self.words[X[-1]])

        def signal(name: str, head: int = 0) -> Floats:
            return tape.values(name)[head][0]

        def cell(name: str) -> tuple[int, int, Tie]:
            """The last token's largest number, unless another was clicked."""
            values = signal(name)
            i = step.picked("grid", values.size - values.shape[1] + int(values[-1].argmax()), values.size)
            return i // values.shape[1], i % values.shape[1], Tie("grid", i, pick=True)

        match state.phase:
            case Phase.START:
                caption = tr(
                    "The task is to predict the next token at every place of every stretch of {n}. Each row shows "
                    "where a token looks, and what it guesses. With random weights, the guesses are blind.",
                    n=n,
                )
                return Telling(heading, caption, [CROSS_ENTROPY], example_loss(self.net, z, self.y[0, -1]))
            case Phase.UPDATE:
                return self.tell_update(state)
            case Phase.EPOCH:
                remark = tr("Below is the loss of {truth} after this stretch.", truth=quoted(self.words[self.y[0, -1]]))
                return self.tell_epoch(step, remark, [CROSS_ENTROPY], example_loss(self.net, z, self.y[0, -1]))
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.EMBED:
                caption = tr(
                    "Now one stretch goes through the trained block. Each token looks up its row of {d} learnt "
                    "numbers, so the same token gets the same row wherever it stands.",
                    d=WIDTH,
                )
                return Telling(
                    heading,
                    caption,
                    [r"e_t=E[\text{token}_t]"],
                    [rf"e_{{{n}}}={tex(signal('embedded')[-1, :3], 2)}\dots"],
                )
            case Phase.POSITION:
                t, i, tie = cell("placed")
                caption = tr(
                    "Attention has no sense of order, so each place adds its own pattern of waves. Equal tokens now "
                    "differ."
                )
                caption = caption if self.settings.positions else tr("The position code is off, so nothing is added.")
                e, x = signal("embedded")[t, i], signal("placed")[t, i]
                wave = r"p_{t,2i}=\sin(t/10000^{2i/d})", r"p_{t,2i+1}=\cos(t/10000^{2i/d})"
                return Telling(
                    heading, caption, ["x_t=e_t+p_t", wave[i % 2]], [Work("x", term(e) + (x - e), x, tie=tie)]
                )
            case Phase.SCORE | Phase.ATTEND:
                return self._tell_head(step, X, tape)
            case Phase.NORM:
                t, i, tie = cell("normed")
                caption = tr(
                    "What the heads gathered is mixed, and added to the token's own row, so nothing is lost. Then "
                    "each row is scaled to mean 0 and variance 1."
                )
                row = signal("summed")[t]
                work = [
                    Work("r", term(signal("placed")[t, i]) + signal("mixed")[t, i], row[i]),
                    Work("y", (term(row[i]) - row.mean()) / np.sqrt(row.var() + 1e-5), signal("normed")[t, i], tie=tie),
                ]
                return Telling(heading, caption, [r"r=x+\text{heads}(x),\quad y=(r-\mu)/\sigma"], work)
            case Phase.FEED:
                (t, i, tie), w = cell("hidden"), self.net.weights(state.theta)
                caption = tr(
                    "The same small network works on each row alone; these are its hidden neurons. Its output is added "
                    "back, and normalised again."
                )
                neuron = weighted(w["up"][:, i], signal("normed")[t], most=2) + w["up bias"][i]
                work = [
                    Work("z", neuron, signal("up")[t, i]),
                    Work("h", maximum(0, signal("up")[t, i]), signal("hidden")[t, i], tie=tie),
                ]
                symbols = [r"h=\max(0,W_1y+b_1)", r"o=\text{norm}(y+W_2h+b_2)"]
                return Telling(heading, caption, symbols, work)
            case Phase.NEXT | Phase.WRITE:
                p, best = softmax(z), np.argsort(-z, kind="stable")[:4].tolist()
                choice = tr(
                    "After {last}, the likeliest token is {next}, with {share}.",
                    last=last,
                    next=quoted(self.words[best[0]]),
                    share=percent(p[best[0]]),
                )
                why = tr("A last layer gives every token a score, and softmax makes them chances.")
                why = (
                    why
                    if state.phase is Phase.NEXT
                    else tr("It is written down, and the context slides on to take it in.")
                )
                table = Table(
                    tr("The next token"),
                    [tr("Token"), "z"],
                    [Row([self.words[k], z[k]], chosen=k == best[0]) for k in best],
                    HIGHEST,
                )
                return Telling(
                    heading,
                    join(choice, why),
                    [SOFTMAX],
                    [Work("p", share(z, best[0]), p[best[0]], tie=Tie("bars", 0))],
                    table,
                )
            case Phase.DONE:
                found = step.measures
                caption = tr(
                    "With a full context it gets {full} of the next tokens right. Over all places it gets {share}, "
                    "since the first of a stretch have little to go on.",
                    full=percent(found["last_accuracy"]),
                    share=percent(found["accuracy"]),
                )
                if not self.settings.masked:
                    caption = tr(
                        "It was trained with the next token in view, and its loss is {loss}. With the future hidden, "
                        "it gets {share} of the next tokens right.",
                        loss=found["loss"],
                        share=percent(found["accuracy"]),
                    )
                work = [Work("A", percentage(round(found["accuracy"] * self.y.size), self.y.size), found["accuracy"])]
                return Telling(heading, caption, [ACCURACY], work)
            case _:
                assert_never(state.phase)

    def _tell_head(self, step: Step[State[Phase]], X: Ints, tape: Tape) -> Telling:
        h, n, masked = step.state.at, len(X), self.settings.masked
        S, A = (tape.values(name)[h][0] for name in ("scores", "attention"))
        t, j = divmod(step.picked("grid", n * (n - 1) + int(A[-1].argmax()), n * n), n)
        j = min(j, t) if masked else j
        heading, tie = dotted(tr("Head {n}", n=h + 1), PHASES[step.state.phase][0]), Tie("grid", (t, j), pick=True)
        names = {"query": quoted(self.words[X[t]]), "key": quoted(self.words[X[j]])}
        if step.state.phase is Phase.SCORE:
            q, k = tape.values(f"Q{h}")[0][0, t], tape.values(f"K{h}")[0][0, j]
            caption = tr(
                "Each token makes a query and a key. The query of {query} meets the key of {key}.",
                query=names["query"],
                key=names["key"],
            )
            hidden = (
                tr("Blank cells are masked: they lie in the future, which is what must be predicted.")
                if masked
                else None
            )
            work = [Work("s", weighted(q, k, most=2) / sqrt(len(q)), S[t, j], tie=tie)]
            return Telling(heading, join(caption, hidden), [r"s_{tj}=q_t\cdot k_j/\sqrt{d}"], work)
        caption = tr(
            "Softmax turns each row into weights. Here {query} takes {share} of its blend from the value of {key}.",
            query=names["query"],
            key=names["key"],
            share=percent(A[t, j]),
        )
        work = [Work("a", share(S[t, : t + 1] if masked else S[t], j, along("grid", t * n)), A[t, j], tie=tie)]
        return Telling(heading, caption, [r"a_t=\text{softmax}(s_t),\quad u_t=\Sigma_j a_{tj}v_j"], work)


LESSON = Block
