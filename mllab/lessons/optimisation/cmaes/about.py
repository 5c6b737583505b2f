from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Flag, Integer, Number, Positions
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.optimisation import choices
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(choices.LandscapeSettings):
    objective = choices.objective_choice("valley")
    start = Positions("start", tr("Start"), tr("The first mean. Drag it on the map."), ())
    sigma = Number(
        "sigma",
        tr("First step size"),
        tr("σ at the start, as a share of the map's width."),
        0.1,
        1e-6,
        1,
        (0.001, 1),
        log=True,
    )
    population = Integer(
        "population", tr("Population λ"), tr("How many points are sampled in each generation."), 6, 4, 500, (4, 100)
    )
    rank_one = Flag("rank_one", tr("Rank-one update"), tr("Stretch C along the path of the mean."), True)
    rank_mu = Flag("rank_mu", tr("Rank-μ update"), tr("Stretch C along this generation's best steps."), True)
    tolerance = Number(
        "tolerance",
        tr("Tolerance"),
        tr("Stop when the best value is this close to the minimum, where that is known."),
        1e-8,
        1e-20,
        1,
        (1e-12, 1),
        log=True,
    )
    generations = Integer(
        "generations", tr("Generations"), tr("Stop after this many generations."), 300, 1, 2000, (1, 300)
    )


class Code(Pseudocode):
    START = 0, tr("start with a mean and a circle")
    REPEAT = 0, tr("repeat")
    SAMPLE = 1, tr("sample λ points")
    RANK = 1, tr("rank them, and keep the best μ")
    MEAN = 1, tr("move the mean; extend the paths")
    COVARIANCE = 1, tr("adapt the covariance C")
    STEP = 1, tr("adapt the step size σ")
    UNTIL = 0, tr("until it has converged")


ABOUT = About(
    settings=Settings,
    rare=("span", "tolerance", "generations"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("close", tr("Close-up"), width=0.8, aspect="equal", leads=True),
        choices.PROGRESS,
    ),
    presets=(
        Preset(
            "banana",
            tr("Round a curved valley"),
            tr("The ellipse keeps turning to lie along the valley's floor, so the search can take long steps down it."),
            {"objective": "rosenbrock", "start": ((-1.5, 2.5),), "sigma": 0.05},
        ),
        Preset(
            "circle",
            tr("Without C, it crawls"),
            tr("With both updates off, the circle must shrink to the valley's width, and then creeps along it."),
            {"rank_one": False, "rank_mu": False, "generations": 100},
            fails=True,
        ),
        Preset(
            "trapped",
            tr("A small step gets trapped"),
            tr(
                "Small steps see only the nearest dip, and the search converges there. Try a larger step and "
                "population."
            ),
            {"objective": "rastrigin", "sigma": 0.02},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Sample from a normal distribution, and reshape it so that the steps that did well become more likely."
        ),
        strengths=tr("It learns the landscape's scale and tilt without gradients, and needs almost no tuning."),
        limits=tr("It is a local search unless the population is large, and it is slow in thousands of dimensions."),
        cost=tr("λ evaluations a generation, and O(n²) for each in n dimensions."),
        origin=tr("Hansen and Ostermeier (2001). Rank-μ update: Hansen, Müller and Koumoutsakos (2003)."),
    ),
    scores=(*choices.SCORES, Score("sigma", "σ")),
    data=choices.first_painting,
    max_rows=choices.MAX_ROWS,
    uses_data_with=choices.PAINTED,
    shared_source=("mllab.maths.objectives",),
    least_columns=2,
)
