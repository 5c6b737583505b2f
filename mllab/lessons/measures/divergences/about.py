from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Grid
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import Words, tr

NAMES: dict[str, Words] = {
    "entropy": tr("Entropy"),
    "cross-entropy": tr("Cross-entropy"),
    "kl": "KL(P||Q)",
    "reverse-kl": "KL(Q||P)",
    "f-kl": tr("KL by its f"),
    "hellinger": tr("Hellinger"),
    "total-variation": tr("Total variation"),
}
DISTRIBUTIONS = ((0.5, 0.25, 0.15, 0.1), (0.2, 0.25, 0.1, 0.45))


class Settings(LessonSettings):
    distributions = Grid(
        "distributions",
        tr("P and Q"),
        tr("The first row is P and the second is Q. Each row is divided by its sum, so counts will do."),
        DISTRIBUTIONS,
        (2, 2),
        (2, 8),
        0,
        1_000_000,
    )
    measure = Choice(
        "measure",
        tr("Work through"),
        tr("Which measure to add up term by term."),
        "all",
        {
            "all": tr("All in turn"),
            **{name: text for name, text in NAMES.items() if name != "reverse-kl"},
            "kl": tr("KL both ways"),
        },
    )
    unit = Choice(
        "unit",
        tr("Measured in"),
        tr("Bits use logarithms to base 2, and nats use natural logarithms."),
        "bits",
        {"bits": tr("bits"), "nats": tr("nats")},
    )


class Code(Pseudocode):
    EACH = 0, tr("for each outcome of P and Q, add")
    ENTROPY = 1, tr("entropy: −p log p")
    CROSS_ENTROPY = 1, tr("cross-entropy: −p log q")
    KL = 1, tr("KL: p log(p/q), or q log(q/p)")
    F = 1, tr("f-divergence: q f(p/q)")
    COMPARE = 0, tr("compare the sums")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("bars", tr("Probabilities"), width=1.25, height=1.15),
        Panel("curve", tr("Surprise"), leads=("start", "f-kl", "hellinger", "total-variation")),
        Panel("terms", tr("Terms"), row=1, width=1.25, leads=("entropy", "cross-entropy", "kl", "reverse-kl")),
        Panel("sums", tr("Sums"), row=1, leads=("compare",)),
    ),
    presets=(
        Preset(
            "zero",
            tr("A zero makes KL infinite"),
            tr(
                "Q rules out outcome 4, which P allows. That one term makes KL(P||Q) infinite, however well the rest "
                "agree. Hellinger and total variation stay small."
            ),
            {"distributions": "0.4,0.35,0.23,0.02;0.4,0.35,0.25,0", "measure": "kl"},
            fails=True,
        ),
        Preset(
            "asymmetry",
            tr("KL is not symmetric"),
            tr(
                "Q covers only one of P's two peaks. KL(P||Q) punishes the missed peak hard, while KL(Q||P) hardly "
                "looks "
                "there. So KL is not a distance."
            ),
            {"distributions": "0.45,0.05,0.05,0.45;0.9,0.05,0.04,0.01", "measure": "kl"},
            fails=True,
        ),
        Preset(
            "label",
            tr("Cross-entropy as a loss"),
            tr(
                "P is a true label, and Q a classifier's guess. P has no entropy, so cross-entropy equals KL: the "
                "surprise at the true class."
            ),
            {"distributions": "0,1,0;0.2,0.7,0.1", "measure": "cross-entropy"},
        ),
        Preset(
            "disjoint",
            tr("No overlap"),
            tr(
                "With no outcome in common, Hellinger and total variation reach their limit of 1 and KL is infinite. "
                "None can tell a near miss from a far one."
            ),
            {"distributions": "0.6,0.4,0,0;0,0,0.5,0.5", "measure": "total-variation"},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Entropy is the mean surprise at outcomes of P. KL is the extra surprise of expecting Q instead. An "
            "f-divergence scores the ratio p/q with any convex f."
        ),
        strengths=tr(
            "A divergence is never negative, and is 0 only when P = Q. Minimising cross-entropy is maximum likelihood."
        ),
        limits=tr(
            "KL is not symmetric, and one zero in Q can make it infinite. None of these knows which outcomes are near "
            "each other."
        ),
        cost=tr("O(k), for k outcomes."),
        origin=tr(
            "Shannon (1948); Kullback and Leibler (1951); Hellinger (1909). f-divergences: Csiszár (1963); Ali and "
            "Silvey (1966)."
        ),
    ),
    scores=(),
    takes="nothing",
    shared_source=("mllab.maths.divergences", "mllab.maths.impurity"),
    exercise=Exercise(values=lambda rng: {"distributions": ((1 + rng.multinomial(16, [0.25] * 4, 2)) / 20).tolist()}),
)
