from dataclasses import replace
from functools import partial

from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.face_recognition.faces import drawn_faces
from mllab.scene.frame import Panel
from mllab.text import Words, percent, tr

METHODS: dict[str, Words] = {"eigenfaces": tr("Eigenfaces"), "fisherfaces": tr("Fisherfaces"), "lbp": "LBP"}
LINEAR = {"method": ("all", "eigenfaces", "fisherfaces")}


class Settings(LessonSettings):
    method = Choice("method", tr("Method"), tr("How a face is described."), "all", {"all": tr("All three"), **METHODS})
    components = Integer(
        "components",
        tr("Eigenfaces kept"),
        tr("How many eigenfaces are kept. Fisherfaces are sought among them."),
        16,
        1,
        200,
        (1, 40),
        when=LINEAR,
    )
    face = Integer(
        "face", tr("Test face"), tr("The number of the test face to work. You can also click one."), 1, 1, 1000, (1, 16)
    )
    metric, r = replace(METRIC, when=LINEAR), EXPONENT


class Code(Pseudocode):
    MEAN = 0, tr("find the mean face")
    DESCRIBE = 0, tr("describe each face by")
    EIGEN = 1, tr("its weights on the eigenfaces")
    FISHER = 1, tr("or those on the Fisherfaces")
    PATTERNS = 1, tr("or its counts of local patterns")
    MATCH = 0, tr("name the nearest known face")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("faces", aspect="equal", height=3),
        Panel("chart", row=1, leads=("eigenfaces", "rebuild", "histogram")),
    ),
    presets=(
        Preset(
            "lighting",
            tr("Lighting fools eigenfaces"),
            tr(
                "With a lamp to one side, the first eigenfaces describe the light, and the nearest face is one that "
                "is lit alike. Fisherfaces learn to ignore it, and local patterns barely change."
            ),
            {"face": 2},
            partial(drawn_faces, lighting=1.0),
            fails=True,
        ),
        Preset(
            "few",
            tr("One number is too few"),
            tr("One eigenface rebuilds only a blur, and different people get nearly the same weight."),
            {"method": "eigenfaces", "components": 1},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Describe each face by numbers that keep who it is and drop the rest, and then find the nearest known one."
        ),
        strengths=tr("A few pictures a person will do. For your own, use File → Open a folder of pictures."),
        limits=tr("Faces must be cropped and lined up alike. A stranger is still given the nearest name."),
        cost=tr("O(n²·p) for n pictures of p pixels."),
        origin=tr(
            "Turk and Pentland (1991); Belhumeur, Hespanha and Kriegman (1997); Ahonen, Hadid and Pietikäinen (2006)."
        ),
    ),
    scores=(*(Score(f"{name}_accuracy", title, percent) for name, title in METHODS.items()), supervised.SCORES[0]),
    data=drawn_faces,
    max_rows=1000,
    takes="classes",
    exercise=Exercise(
        data=lambda rng: drawn_faces(4, 3, seed=int(rng.integers(10_000))), values=lambda rng: {"components": 3}
    ),
)
