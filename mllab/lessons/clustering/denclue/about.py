from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.parameters import Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, NOISE_COUNT, SCORES
from mllab.lessons.clustering.examples import moons_in_noise
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    bandwidth = Number(
        "bandwidth",
        tr("Bandwidth σ"),
        tr("The width of each point's bump. Auto tries many, and takes one at which the clusters hold steady."),
        0.0,
        0,
        1e100,
        (0.005, 0.3),
        log=True,
        auto=True,
        length=True,
    )
    xi = Number(
        "xi",
        tr("Noise level ξ"),
        tr(
            "As a share of the highest density. Lower hills are noise, and higher passes join two hills. You can "
            "also drag it."
        ),
        0.2,
        0,
        1,
    )


class Code(Pseudocode):
    DENSITY = 0, tr("add up a bump on every point")
    CLIMB = 0, tr("let every point climb")
    GROUP = 0, tr("group the points by attractor")
    NOISE = 0, tr("attractors below ξ are noise")
    JOIN = 0, tr("join those with a path above ξ")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("summits", tr("Density of each attractor"), row=1, leads=("attractors", "noise")),
    ),
    presets=(
        Preset(
            "centres",
            tr("One hill for each blob"),
            tr("With a wide bump, each blob is one smooth hill, and its points all climb to one summit."),
            {"bandwidth": 0.6, "xi": 0.5},
            Recipe("blobs", 240, 0.35).make,
        ),
        Preset(
            "wide",
            tr("Too wide: one hill"),
            tr("The bumps are wider than the gap between the moons, so the density has no valley there."),
            {"bandwidth": 1.3},
            fails=True,
        ),
        Preset(
            "narrow",
            tr("Too narrow: a hill for each clump"),
            tr("Every chance clump makes its own hill, and the moons fall to pieces."),
            {"bandwidth": 0.12},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Smooth the points into a landscape of density. Clusters are its hills, or ranges of hills that stay "
            "above a level."
        ),
        strengths=tr("It rests on a density estimate, finds any shape, and bears much noise."),
        limits=tr(
            "All depends on σ and ξ, and one pair must suit every cluster. Density is hard to estimate in many "
            "dimensions."
        ),
        cost=tr("O(m²) a round of climbing, for m occupied cubes."),
        origin=tr("Hinneburg and Keim (1998); the climbing step is from Hinneburg and Gabriel (2007)."),
    ),
    scores=(CLUSTERS, NOISE_COUNT, *SCORES),
    data=moons_in_noise,
    max_rows=200_000,
    shared_source=("mllab.lessons.clustering.denclue.bandwidth", "mllab.maths.stability"),
)
