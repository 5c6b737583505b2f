from dataclasses import replace

from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.parameters import Choice, Integer, Number
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.optimisation import choices
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

_REAL, _BITS = {"genes": ("real",)}, {"genes": ("bits",)}


class Settings(choices.LandscapeSettings):
    population = Integer("population", tr("Population"), tr("How many individuals live at once."), 40, 2, 500, (4, 100))
    selection = Choice(
        "selection",
        tr("Selection"),
        tr("How parents are chosen."),
        "tournament",
        {"tournament": tr("Tournament"), "roulette": tr("Roulette wheel")},
    )
    tournament = Integer(
        "tournament",
        tr("Tournament size"),
        tr("More rivals favour the best more strongly."),
        2,
        1,
        50,
        (1, 10),
        when={"selection": ("tournament",)},
    )
    genes = Choice(
        "genes",
        tr("Genes"),
        tr("How a point is encoded."),
        "real",
        {"real": tr("Real numbers"), "bits": tr("Bit string")},
    )
    bits = Integer("bits", tr("Bits a number"), tr("More bits give a finer grid."), 8, 2, 16, when=_BITS)
    crossover = Number("crossover", tr("Crossover rate"), tr("The chance that a couple mixes its genes."), 0.9, 0, 1)
    mutation = Number("mutation", tr("Mutation rate"), tr("The chance that each gene changes."), 0.1, 0, 1, live=True)
    step = Number(
        "step",
        tr("Mutation size"),
        tr("A mutation's deviation, as a share of the range."),
        0.1,
        0,
        1,
        (0, 0.5),
        when=_REAL,
    )
    elite = Integer("elite", tr("Elite"), tr("How many of the best live on unchanged."), 2, 0, 100, (0, 10))
    generations = Integer(
        "generations", tr("Generations"), tr("Stop after this many generations."), 50, 1, 1000, (1, 200)
    )


class Code(Pseudocode):
    SCATTER = 0, tr("scatter a random population")
    REPEAT = 0, tr("repeat")
    SELECT = 1, tr("select parents, favouring the fit")
    CROSS = 1, tr("cross each couple")
    MUTATE = 1, tr("mutate a few genes")
    REPLACE = 1, tr("keep the children and the elite")
    RETURN = 0, tr("return the best ever seen")


ABOUT = About(
    settings=Settings,
    rare=("span", "tournament", "bits", "step", "elite", "generations"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("genes", tr("Genes"), row=1, width=1.3, leads=True, needs=180),
        replace(choices.PROGRESS, width=1.1),
    ),
    presets=(
        Preset(
            "bits",
            tr("Bit strings and a roulette wheel"),
            tr(
                "The classic form. Children swap the tails of their parents' strings, and a flipped bit is a jump "
                "along one axis."
            ),
            {"genes": "bits", "selection": "roulette", "mutation": 0.03, "objective": "himmelblau"},
        ),
        Preset(
            "premature",
            tr("No mutation: stuck early"),
            tr(
                "Harsh selection fills a small population with copies of one early winner. Without mutation nothing "
                "new can appear, so it stays in a local minimum."
            ),
            {"population": 12, "tournament": 6, "mutation": 0, "generations": 20},
            fails=True,
        ),
        Preset(
            "noise",
            tr("Too much mutation"),
            tr(
                "When every gene mutates far and no elite is kept, children forget their parents, and the mean never "
                "falls."
            ),
            {"mutation": 1, "step": 0.4, "elite": 0, "generations": 30},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Breed a population of answers: the better have more children, who mix and mutate their genes."),
        strengths=tr("It needs no gradient, takes any encoding, and can leave local minima."),
        limits=tr("It needs many evaluations and much tuning, and can lose its diversity too early."),
        cost=tr("One evaluation for each child in each generation."),
        origin=tr("Holland (1975); Goldberg (1989). Blend crossover: Eshelman and Schaffer (1993)."),
    ),
    scores=choices.SCORES,
    data=choices.first_painting,
    max_rows=choices.MAX_ROWS,
    uses_data_with=choices.PAINTED,
    shared_source=("mllab.maths.objectives",),
    least_columns=2,
)
