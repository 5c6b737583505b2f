"""The small memory tasks that recurrent networks learn, and the sequence that the user types."""

import re
import unicodedata

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures
from mllab.lessonkit.parameters import Integer, Line
from mllab.maths.training import Model
from mllab.text import tr

LETTERS, NONE, LONGEST = "abcd–", 4, 30  # the last letter is the answer "none"
TRAINING, TESTING, BATCH = 1024, 256, 32


def length_parameter(usual: int) -> Integer:
    return Integer(
        "length",
        tr("Training length"),
        tr("The length of the random sequences that it learns from."),
        usual,
        2,
        LONGEST,
    )


def sequence_parameter(usual: str) -> Line:
    about = tr("Up to {n} of the letters a, b, c and d. Changing it does not train the network again.", n=LONGEST)
    return Line("sequence", tr("Your sequence"), about, usual)


def typed(job: Job, sequence: str) -> Ints:
    text = re.sub(r"[\s,;、]", "", unicodedata.normalize("NFKC", sequence).lower())
    usual = example(job.experiment.about.parameter("sequence"))
    if stray := re.search("[^a-d]", text):
        raise Unsuitable(
            tr("The network knows only the letters a, b, c and d, not “{letter}”.", letter=stray[0]), usual
        )
    if not 2 <= len(text) <= LONGEST:
        raise Unsuitable(tr("Type from 2 to {most} letters. There are {n}.", most=LONGEST, n=len(text)), usual)
    return np.array([LETTERS.index(letter) for letter in text])


def targets(X: Ints, task: str, lag: int = 1) -> Ints:
    """The right answer at each step, or for "first", at the last step only."""
    if task == "first":
        return X[:, :1]
    wide = np.pad(X, ((0, 0), (lag, lag)), constant_values=NONE)
    return wide[:, : X.shape[1]] if task == "previous" else wide[:, 2 * lag :]


def samples(length: int, rng: Rng) -> tuple[Ints, Ints]:
    """Sequences to learn from, and sequences to test on."""
    return rng.integers(NONE, size=(TRAINING, length)), rng.integers(NONE, size=(TESTING, length))


def scores(net: Model, theta: Floats, X: Ints, y: Ints) -> Measures:
    """Accuracy leaves out the steps whose answer is "none", which need no memory."""
    output, asked = net.run(theta, X).output, y != NONE
    right = (output.argmax(axis=2) == y)[asked if asked.any() else ~asked]
    return {"loss": net.judge(output, y)[0], "test_accuracy": float(right.mean())}
