from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Integer, Number
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.optimisation import choices
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(choices.LandscapeSettings):
    particles = Integer("particles", tr("Particles"), tr("The size of the swarm."), 24, 1, 500, (2, 100))
    inertia = Number(
        "inertia", tr("Inertia at first"), tr("How much of its velocity a particle keeps."), 0.9, 0, 1.5, live=True
    )
    last_inertia = Number(
        "last_inertia", tr("Inertia at last"), tr("The inertia changes evenly to this."), 0.3, 0, 1.5, live=True
    )
    c1 = Number("c1", tr("Own pull c₁"), tr("The pull towards a particle's own best place."), 1.5, 0, 4, live=True)
    c2 = Number("c2", tr("Swarm's pull c₂"), tr("The pull towards the swarm's best place."), 1.5, 0, 4, live=True)
    speed_limit = Number(
        "speed_limit",
        tr("Speed limit"),
        tr("The longest move along an axis, as a share of the range."),
        0.3,
        0.01,
        1,
    )
    iterations = Integer("iterations", tr("Iterations"), tr("Stop after this many moves."), 60, 1, 1000, (1, 200))


class Code(Pseudocode):
    SCATTER = 0, tr("scatter the particles")
    REPEAT = 0, tr("repeat, as inertia falls")
    STEER = 1, tr("add three pulls for each velocity")
    MOVE = 1, tr("move, and remember the bests")
    RETURN = 0, tr("return the best ever seen")


ABOUT = About(
    settings=Settings,
    rare=("span", "last_inertia", "speed_limit", "iterations"),
    pseudocode=Code.lines(),
    panels=(Panel(PLANE, aspect="equal", height=3), choices.PROGRESS),
    presets=(
        Preset(
            "four",
            tr("Four minima, one winner"),
            tr("The four minima are equally deep, but the swarm shares one best, so it gathers in just one of them."),
            {"objective": "himmelblau"},
            seed=3,
        ),
        Preset(
            "herd",
            tr("The herd follows too soon"),
            tr(
                "With little inertia and no memory of their own, the particles rush to the first good place, and "
                "stay there."
            ),
            {"particles": 8, "inertia": 0.2, "last_inertia": 0.2, "c1": 0, "iterations": 25},
            fails=True,
        ),
        Preset(
            "restless",
            tr("Too much inertia"),
            tr("With inertia above 1, speed builds up and every particle overshoots. The swarm never settles."),
            {"objective": "sphere", "inertia": 1.2, "last_inertia": 1.2, "iterations": 40},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Particles fly over the landscape, each drawn to the best place it has seen and the best any has seen."
        ),
        strengths=tr("A few lines of code, no gradient, and quick progress on bumpy landscapes."),
        limits=tr("It may gather round a local minimum, and it slows in valleys that do not follow an axis."),
        cost=tr("One evaluation for each particle in each iteration."),
        origin=tr("Kennedy and Eberhart (1995). Inertia: Shi and Eberhart (1998)."),
    ),
    scores=choices.SCORES,
    data=choices.first_painting,
    max_rows=choices.MAX_ROWS,
    uses_data_with=choices.PAINTED,
    shared_source=("mllab.maths.objectives",),
    exercise=Exercise(
        ("steer", "move"),
        values=lambda rng: {"particles": 4, "iterations": 5, "inertia": 0.5, "last_inertia": 0.5, "c1": 2, "c2": 2},
    ),
    least_columns=2,
)
