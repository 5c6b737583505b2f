"""What is said of one digit at each layer. `found` is what each stage puts out, and `w` the weights."""

from collections.abc import Mapping

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import SOFTMAX, along, share, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import training_phases
from mllab.lessons.neural.cnn.about import HELD_OUT, Code
from mllab.lessons.neural.cnn.algorithm import Phase
from mllab.lessons.neural.cnn.diagram import followed
from mllab.maths.training import State
from mllab.scene.formula import Work, maximum, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, percent, tr

PHASES: Phases = {
    **training_phases(Code.START, Code.TRAIN, Code.SOFTMAX),
    Phase.INPUT: (tr("Input"), Code.READ),
    Phase.CONVOLVE: (tr("Convolution"), Code.CONVOLVE),
    Phase.POOL: (tr("Pooling"), Code.POOL),
    Phase.DENSE: (tr("Dense"), Code.DENSE),
    Phase.SOFTMAX: ("Softmax", Code.SOFTMAX),
}
Now = Step[State[Phase]]
Weights = Mapping[str, Floats]


def picture(step: Now, x: Floats) -> Telling:
    _, r, c = followed(step, x[None])
    caption = tr(
        "To the network, a digit is 64 numbers: how many of each cell's 16 dots are inked. Draw your own on the pad."
    )
    work = Work("x", term(round(16 * x[r, c])) / 16, x[r, c], tie=Tie("maps 0 0", (r, c), pick=True))
    return Telling(tr("Input"), caption, [r"0\le x_{rc}\le 1"], [work])


def convolution(step: Now, found: list[Floats], w: Weights, sums: Floats) -> Telling:
    at, first = step.state.at, step.state.at == 1
    channel, r, c = followed(step, found[at])
    K, b = w["K1" if first else "K2"][..., channel].transpose(2, 0, 1), w["b1" if first else "b2"][channel]
    x = np.pad(found[at - 1], ((0, 0), (1, 1), (1, 1)))[:, r : r + 3, c : c + 3]

    def source(i: int) -> Tie | None:
        layer, down, across = np.unravel_index(i, x.shape)
        cell = int(r + down - 1), int(c + across - 1)
        return Tie(f"maps {at - 1} {layer}", cell) if min(cell) >= 0 else None

    z = weighted(K, x, lambda i: Tie(f"filter {channel}", i) if first else None, source) + b
    caption = join(
        tr("Each filter slides over the digit, and its map lights up where its pattern is.")
        if first
        else tr("These filters read all the earlier maps at once, so they find combinations of strokes."),
        tr("The marked cell of map {n} adds up {count} products and a bias.", n=channel + 1, count=K.size),
    )
    tie = Tie(f"maps {at} {channel}", (r, c), pick=True)
    work = [
        Work("z", z, sums[r, c, channel]),
        Work("a", maximum(0, sums[r, c, channel]), found[at][channel, r, c], tie=tie),
    ]
    return Telling(tr("Convolution"), caption, [r"z=\Sigma Kx+b,\quad a=\max(0,\ z)"], work)


def pooling(step: Now, found: list[Floats]) -> Telling:
    at = step.state.at
    channel, r, c = followed(step, found[at])
    caption = tr(
        "Each 2×2 block keeps only its largest value. The maps shrink to {side}×{side}, and a small shift of the digit "
        "changes little.",
        side=found[at].shape[1],
    )
    cells = [(2 * r + i, 2 * c + j) for i, j in np.ndindex(2, 2)]
    block = (term(found[at - 1][channel][cell], tie=Tie(f"maps {at - 1} {channel}", cell)) for cell in cells)
    work = Work("p", maximum(*block), found[at][channel, r, c], tie=Tie(f"maps {at} {channel}", (r, c), pick=True))
    return Telling(tr("Pooling"), caption, [r"p=\max(a_1,a_2,a_3,a_4)"], [work])


def dense(step: Now, found: list[Floats], w: Weights, sums: Floats) -> Telling:
    a, h = found[4].transpose(1, 2, 0).ravel(), found[5]
    j, channels = step.picked("dense", int(h.argmax()), len(h)), len(found[4])
    caption = tr(
        "The {n} pooled numbers are laid in a row, and every neuron weighs them all. {on} of the {count} neurons "
        "respond.",
        n=len(a),
        on=int((h > 0).sum()),
        count=len(h),
    )
    z = weighted(w["W3"][:, j], a, x_ties=lambda i: Tie(f"maps 4 {i % channels}", i // channels)) + w["b3"][j]
    output = Work("h", maximum(0, sums[j]), h[j], tie=Tie("dense", j, pick=True))
    work = [Work("z", z, sums[j]), output]
    return Telling(tr("Dense"), caption, [r"z=Wa+b,\quad h=\max(0,\ z)"], work)


def verdict(step: Now, found: list[Floats], w: Weights, z: Floats, truth: int | None) -> Telling:
    p, done = found[6], step.state.phase is Phase.DONE
    order, right = np.argsort(-p).tolist(), percent(step.measures["test_accuracy"])
    caption = join(
        tr("The network reads a {digit}, with probability {p}.", digit=order[0], p=percent(p[order[0]])),
        None if truth is None else tr("It is a {digit}.", digit=truth),
        tr("Of all {n} held-out digits it gets {share}; its confusions are off the diagonal.", n=HELD_OUT, share=right)
        if done
        else tr("Softmax turns the ten scores into shares that add up to 1."),
    )
    rows = [Row([i, z[i], percent(p[i])], chosen=i == order[0]) for i in order[:3]]
    k = step.picked("output", order[0], len(p))
    work = [
        Work(f"z_{k}", weighted(w["W4"][:, k], found[5], x_ties=along("dense")) + w["b4"][k], z[k]),
        Work(f"p_{k}", share(z, k), p[k], tie=Tie("output", k, pick=True)),
    ]
    table = Table(tr("Likeliest"), [tr("Digit"), "z", "p"], rows)
    return Telling(tr("The result") if done else "Softmax", caption, [SOFTMAX], work, table)
