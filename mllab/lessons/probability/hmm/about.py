from mllab.data.textbooks import LI
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import NONE, Grid, Integer, Series
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr

MOST, LONGEST = 6, 100  # states or symbols; observations


class Settings(LessonSettings):
    observations = Series(
        "observations",
        tr("Observations"),
        tr("Up to 100 symbols, by their numbers from 1. A click on one in the picture changes it."),
        "1, 1, 3, 2, 3",
        1000,
    )
    initial = Grid(
        "initial", tr("Start π"), tr("The chance of starting in each state."), ((0.6, 0.4),), (1, 1), (1, MOST), 0, 1
    )
    transitions = Grid(
        "transitions",
        tr("Moves A"),
        tr("Transitions, a row for each state: the chance of each next state. A row sums to 1."),
        ((0.7, 0.3), (0.4, 0.6)),
        (1, 1),
        (MOST, MOST),
        0,
        1,
    )
    emissions = Grid(
        "emissions",
        tr("Symbols B"),
        tr("Emissions, a row for each state: the chance of each symbol. A row sums to 1."),
        ((0.5, 0.4, 0.1), (0.1, 0.3, 0.6)),
        (1, 1),
        (MOST, MOST),
        0,
        1,
    )
    iterations = Integer(
        "iterations",
        tr("Iterations"),
        tr("How often Baum-Welch re-estimates the tables."),
        5,
        0,
        500,
        (0, 50),
        zero=NONE,
    )


class Code(Pseudocode):
    MODEL = 0, tr("take π, A, B and the sequence")
    FORWARD = 0, tr("forward: α sums the ways in")
    TOTAL = 0, tr("P(O) is the last column's sum")
    VITERBI = 0, tr("Viterbi: δ keeps the best way in")
    BACK = 0, tr("follow the pointers back")
    REPEAT = 0, tr("Baum-Welch: repeat")
    EXPECT = 1, tr("E: each state's chance γ")
    MAXIMISE = 1, tr("M: tables from expected counts")


ABOUT = About(
    settings=Settings,
    rare=("iterations",),
    pseudocode=Code.lines(),
    panels=(
        Panel("trellis", aspect="equal", height=2.1),
        Panel("tables", row=1, aspect="equal", width=2.2, leads=True),
        Panel("likelihood", tr("Log-likelihood"), row=1),
    ),
    presets=(
        Preset(
            "sticky",
            tr("One odd symbol is noise"),
            tr("States seldom change here, so the best path stays in state 1 through a lone 2, and moves for a run."),
            {
                "initial": "0.5,0.5",
                "transitions": "0.9,0.1;0.1,0.9",
                "emissions": "0.8,0.2;0.2,0.8",
                "observations": "1, 1, 2, 1, 1, 2, 2, 2",
                "iterations": 0,
            },
        ),
        Preset(
            "twins",
            tr("Twin states never part"),
            tr(
                "The symbols plainly alternate. But states that start alike get the same counts, so Baum-Welch learns "
                "nothing. Change one emission row to free it."
            ),
            {
                "initial": "0.5,0.5",
                "transitions": "0.5,0.5;0.5,0.5",
                "emissions": "0.5,0.5;0.5,0.5",
                "observations": "1, 2, 1, 2, 1, 2",
                "iterations": 20,
            },
            fails=True,
        ),
        Preset(
            "book",
            tr("Li, examples 10.2 and 10.3: boxes and balls"),
            tr("Red, white, red has probability 0.130218, and its likeliest path is 3, 3, 3."),
            {
                "initial": "0.2,0.4,0.4",
                "transitions": "0.5,0.2,0.3;0.3,0.5,0.2;0.2,0.3,0.5",
                "emissions": "0.5,0.5;0.4,0.6;0.7,0.3",
                "observations": "1, 2, 1",
                "iterations": 0,
            },
            book=LI,
        ),
    ),
    card=Card(
        idea=tr(
            "Hidden states follow a Markov chain, and each gives off a symbol. A trellis covers all paths at once."
        ),
        strengths=tr("Exact answers in time that grows only with the length, and it learns without seeing any state."),
        limits=tr("A state remembers only the one before. Baum-Welch finds a local maximum, and overfits short data."),
        cost=tr("O(T n²) for T symbols and n states, where there are nᵀ paths."),
        origin=tr("Baum and Petrie (1966), Viterbi (1967), and Baum, Petrie, Soules and Weiss (1970)."),
    ),
    scores=(Score("probability", "P(O)"), Score("path_probability", tr("Best path"))),
    takes="nothing",
    exercise=Exercise(
        ("forward", "viterbi"),
        values=lambda rng: {
            "initial": drills.chances(rng, 1, 2),
            "transitions": drills.chances(rng, 2, 2),
            "emissions": drills.chances(rng, 2, 2),
            "observations": ", ".join(map(str, rng.integers(1, 3, 3))),
            "iterations": 0,
        },
    ),
)
