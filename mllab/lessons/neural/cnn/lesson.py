from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.trained import CROSS_ENTROPY, Snapshot, Trained, snapshots
from mllab.lessons.neural.cnn import diagram
from mllab.lessons.neural.cnn.about import HELD_OUT
from mllab.lessons.neural.cnn.algorithm import ConvNet
from mllab.lessons.neural.cnn.diagram import STAGES, stages, strongest
from mllab.lessons.neural.digits import drawn, handwritten
from mllab.maths.optimisers import Adam
from mllab.maths.training import train
from mllab.scene.charts import SHARE
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import join, percent, tex, tr

BATCH = 32
_training: Memo[Snapshot] = Memo()


class Digits(Trained):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, (X, y) = self.values, handwritten()
        self.net = ConvNet(v["filters"], v["hidden"])
        order = job.chance.watch(np.random.default_rng(job.experiment.seed)).permutation(len(X))
        held, kept = order[:HELD_OUT], order[HELD_OUT:][: v["examples"]]
        self.X, self.y, self.X_test, self.y_test = X[kept], y[kept], X[held], y[held]
        self.picture = drawn(v["drawing"]) if v["drawing"] else self.X_test[v["digit"] - 1]
        self.truth = None if v["drawing"] else int(self.y_test[v["digit"] - 1])

    def run(self, rng: Rng) -> Iterator[Snapshot | None]:
        v = self.values
        states = train(self.net, self.X, self.y, Adam(v["rate"]), BATCH, v["epochs"], rng)
        names = ("filters", "hidden", "examples", "rate", "epochs")
        training = _training.replay(self.job, names, snapshots(states, v["epochs"], self._judge))
        return self.narrated(training, after=[(phase, i) for i, phase in enumerate(STAGES)])

    def _answers(self, theta: Floats) -> Ints:
        return self.net.scores(theta, self.X_test).argmax(axis=1)

    def _judge(self, theta: Floats) -> Measures:
        scores = self.net.scores(theta, self.X)
        return {
            "loss": self.net.judge(scores, self.y)[0],
            "train_accuracy": float((scores.argmax(axis=1) == self.y).mean()),
            "test_accuracy": float((self._answers(theta) == self.y_test).mean()),
        }

    def _stages(self, state: Snapshot) -> list[Floats]:
        return stages(self.net.run(state.theta, self.picture[None]), self.picture)

    def result(self, state: Snapshot) -> dict[str, Any]:
        p = self._stages(state)[-1]
        return {"digit": int(p.argmax()), "probabilities": p.tolist()}

    def sketch(self, step: Step[Snapshot]) -> Sketches:
        state = step.state
        filters = self.net.weights(state.theta)["K1"][:, :, 0].transpose(2, 0, 1)
        stage = state.at if state.phase in STAGES else None
        names = {"train_accuracy": tr("training"), "test_accuracy": tr("test")}
        return {
            "network": diagram.network(self._stages(state), filters, stage, self.truth),
            "confusion": diagram.confusion(self.y_test, self._answers(state.theta)),
            "accuracy": self.curves(step, names, tr("Accuracy"), SHARE),
        }

    def explain(self, step: Step[Snapshot]) -> Explanation:
        state, share = step.state, percent(step.measures["test_accuracy"])
        if state.phase == "start":
            caption = tr(
                "All {count} weights are random, so the filters find nothing useful, and it reads {share} of the "
                "held-out digits rightly.",
                count=len(state.theta),
                share=share,
            )
            return Explanation(tr("Random weights"), caption, 1, [CROSS_ENTROPY], [f"L={tex(step.measures['loss'])}"])
        if state.phase in ("epoch", "diverged"):
            return self.explain_epoch(
                step, 2, tr("It now reads {share} of the digits that it has never seen.", share=share)
            )
        found = self._stages(state)
        return (
            self._verdict(found[6], share, state.phase == "done")
            if state.phase in ("softmax", "done")
            else self._stage(state, found)
        )

    def _stage(self, state: Snapshot, found: list[Floats]) -> Explanation:
        out = found[state.at]
        if state.phase == "input":
            caption = tr(
                "To the network, a digit is 64 numbers: how much ink is in each cell. Draw your own on the pad."
            )
            return Explanation(tr("Input"), caption, 3, [r"0\le x_{rc}\le 1"], [rf"\Sigma x={tex(out.sum())}"])
        if state.phase == "dense":
            caption = tr(
                "The {n} pooled numbers are laid in a row, and every neuron weighs them all. {on} of the {count} "
                "neurons respond.",
                n=found[4].size,
                on=int((out > 0).sum()),
                count=len(out),
            )
            return Explanation(tr("Dense"), caption, 6, [r"h=\max(0,\ Wa+b)"], [rf"\max h={tex(out.max())}"])
        channel, r, c = strongest(out)
        if state.phase == "pool":
            caption = tr(
                "Each 2×2 block keeps only its largest value. The maps shrink to {side}×{side}, and a small shift of "
                "the digit changes little.",
                side=out.shape[1],
            )
            block = found[state.at - 1][channel, 2 * r :, 2 * c :][:2, :2].ravel()
            return Explanation(
                tr("Pooling"),
                caption,
                5,
                [r"p=\max(a_1,a_2,a_3,a_4)"],
                [rf"\max{tex(block.round(1))}={tex(round(out.max(), 1))}"],
            )
        first = tr(
            "Each filter slides over the digit, and its map lights up where its pattern is. Filter {n} responds most, "
            "with {value}."
        )
        second = tr(
            "These filters read all the earlier maps at once, so they find combinations of strokes. Filter {n} "
            "responds most, with {value}."
        )
        b = self.net.weights(state.theta)["b1" if state.at == 1 else "b2"][channel]
        filled = [rf"b={tex(b)},\ \Sigma Kx={tex(out.max() - b)},\ a={tex(out.max())}"] if out.max() > 0 else []
        caption = (first if state.at == 1 else second).with_values(n=channel + 1, value=out.max())
        return Explanation(tr("Convolution"), caption, 4, [r"a=\max(0,\ b+\Sigma Kx)"], filled)

    def _verdict(self, p: Floats, share: str, done: bool) -> Explanation:
        order = np.argsort(-p).tolist()
        caption = join(
            tr("The network reads a {digit}, with probability {p}.", digit=order[0], p=percent(p[order[0]])),
            None if self.truth is None else tr("It is a {digit}.", digit=self.truth),
            tr(
                "Of all {n} held-out digits it gets {share}; its confusions are off the diagonal.",
                n=HELD_OUT,
                share=share,
            )
            if done
            else tr("Softmax turns the ten scores into shares that add up to 1."),
        )
        table = Table(
            tr("Likeliest"), [tr("Digit"), "p"], [Row([i, percent(p[i])], chosen=i == order[0]) for i in order[:3]]
        )
        filled = f"p_{order[0]}={tex(p[order[0]])}"
        return Explanation(
            tr("The result") if done else "Softmax", caption, 7, [r"p_k=e^{z_k}/\Sigma_j e^{z_j}"], [filled], table
        )


LESSON = Digits
