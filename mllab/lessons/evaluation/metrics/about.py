import numpy as np

from mllab.data import textbooks
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Name, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.evaluation.choices import classifier_parameters
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _rare_positives() -> Dataset:
    rng, labels = np.random.default_rng(0), (np.arange(400) >= 380).astype(int)
    return Dataset.of_points(tr("A rare class"), rng.normal(size=(400, 2)) + 0.7 * labels[:, None], labels)


def _one_small_class() -> Dataset:
    full, rows = Recipe("densities", 450, 1.0).make(), np.r_[:160, 300:450]
    return Dataset.of_points(full.name, full.xy[rows], full.labels[rows])


class Settings(LessonSettings):
    threshold = Number(
        "threshold",
        tr("Threshold"),
        tr("A score at or above this is called positive. You can also drag it."),
        0.5,
        -1e100,
        1e100,
        (0, 1),
    )
    beta = Number(
        "beta",
        "β",
        tr("In the F score, recall counts β times as much as precision."),
        1.0,
        0.01,
        100,
        (0.1, 10),
        log=True,
    )
    positive = Name("positive", tr("Positive class"), tr("Its name. Empty takes the rarest class."), "")
    scores = Name(
        "scores",
        tr("Scores from"),
        tr("A column that holds the scores. Empty trains a classifier to give them."),
        "",
        auto=False,
    )
    classifier, settings = classifier_parameters("logistic-regression", {"scores": ("",)})


class Code(Pseudocode):
    SCORE = 0, tr("give every row a score")
    FALL = 0, tr("as the threshold falls")
    COUNT = 1, tr("count TP, FP, FN and TN")
    CHOOSE = 0, tr("choose one threshold")
    AVERAGE = 0, tr("average over the classes")


ABOUT = About(
    settings=Settings,
    rare=("beta", "scores"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=1.35, width=1.5, tailored=True),
        Panel("confusion", tr("Confusion matrix"), leads=("score", "choose", "average")),
        Panel("scores", tr("Scores"), row=1),
        Panel("roc", "ROC", row=1, leads=("sweep",)),
        Panel("pr", tr("Precision–recall"), row=1),
    ),
    presets=(
        Preset(
            "rare",
            tr("95% accurate, and useless"),
            tr("One row in twenty is positive. Calling almost nothing positive scores 95%, while recall is near zero."),
            data=_rare_positives,
            fails=True,
        ),
        Preset(
            "averages",
            tr("Macro against micro"),
            tr(
                "The small class is mostly missed. The micro average hardly notices; the macro average counts it in "
                "full."
            ),
            data=_one_small_class,
        ),
        Preset(
            "tan",
            tr("Tan: ROC from ten scores"),
            tr(
                "No threshold parts the three rows that share a score, so they make one slanting "
                "step. The book takes them one by one."
            ),
            {"scores": "score"},
            textbooks.TEN_SCORES,
            book=textbooks.TAN,
        ),
    ),
    card=Card(
        idea=tr(
            "A classifier gives scores, and a threshold turns them into answers. Each threshold trades misses for "
            "false alarms."
        ),
        strengths=tr(
            "The curves judge every threshold at once, and precision and recall stay telling when positives are rare."
        ),
        limits=tr("No single number suits every use: that depends on what each kind of error costs."),
        cost=tr("O(n log n), to sort the scores."),
        origin=tr("ROC: Peterson, Birdsall and Fox (1954). The F score: van Rijsbergen (1979)."),
    ),
    scores=(Score("auc", "AUC"), Score("average_precision", tr("Average precision"))),
    data=Recipe("moons", 80, 0.9).make,
    max_rows=50_000,
    takes="table",
    exercise=Exercise(
        ("sweep", "choose"),
        lambda rng: drills.two_classes(rng, 10, 5),
        lambda rng: {"settings": "penalty=l2 strength=0.2"},
        pictured=False,
    ),
)
