from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Grid, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, rate_parameter
from mllab.scene.frame import Panel
from mllab.text import tr

ROW = tr("A row for each neuron: its bias, then a weight for each of its inputs.")


class Settings(LessonSettings):
    input = Grid("input", tr("Input x"), tr("The one example that the network learns."), ((1.0, 0.5),), (1, 1), (1, 3))
    hidden = Grid("hidden", tr("Hidden: b, w"), ROW, ((0.1, 0.8, -0.4), (-0.2, 0.3, 0.9)), (1, 2), (3, 4))
    output = Grid("output", tr("Output: b, w"), ROW, ((-0.3, -0.7, 0.5),), (1, 2), (3, 4))
    target = Grid("target", tr("Target t"), tr("What each output should be."), ((1.0,),), (1, 1), (1, 3))
    activation = Choice(
        "activation",
        tr("Activation"),
        tr("What every neuron does to its weighted sum."),
        "sigmoid",
        {"sigmoid": "Sigmoid", "tanh": "tanh", "relu": "ReLU", "linear": tr("Linear")},
    )
    rate = rate_parameter(1.0, (0.01, 10), live=True)
    rounds = Integer("rounds", tr("Updates"), tr("How many times all the weights are updated."), 15, 1, 500, (1, 100))


class Code(Pseudocode):
    REPEAT = 0, tr("repeat")
    FORWARD = 1, tr("forward: each sum z, and a = g(z)")
    LOSS = 1, tr("the loss against the target")
    OUTPUT_DELTA = 1, tr("δ at each output")
    HIDDEN_DELTA = 1, tr("δ at each hidden neuron")
    GRADIENT = 1, tr("each gradient is δ × input")
    UPDATE = 1, tr("step against the gradient")


ABOUT = About(
    settings=Settings,
    rare=("activation", "rounds"),
    pseudocode=Code.lines(),
    panels=(
        Panel("network", aspect="equal", height=1.85),
        Panel("weights", row=1, aspect="equal", width=2.2, leads=True),
        Panel("loss", tr("Loss"), row=1),
    ),
    presets=(
        Preset(
            "two",
            tr("Two outputs share the blame"),
            tr("A hidden neuron feeds both outputs, so its δ adds up what comes back from each."),
            {"output": "-0.3,-0.7,0.5;0.2,0.6,-0.1", "target": "1,0"},
        ),
        Preset(
            "twins",
            tr("Equal weights stay equal"),
            tr("Neurons that start alike get the same δ and the same update, so they never learn different things."),
            {"hidden": "0,0.5,0.5;0,0.5,0.5", "output": "0,-0.5,-0.5"},
            fails=True,
        ),
        Preset(
            "saturated",
            tr("Sure, wrong and stuck"),
            tr("The output is as wrong as can be, but on sigmoid's flat end, so δ is tiny and it hardly learns."),
            {"output": "-3,-4,-3"},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("The chain rule, applied from the output back, gives every weight's gradient in one pass."),
        strengths=tr("Exact, and about as cheap as the forward pass, however many weights there are."),
        limits=tr("Gradients fade through flat activations, and lead only to a nearby minimum."),
        cost=tr("O(w) for one example and w weights."),
        origin=tr("Linnainmaa (1970), Werbos (1974), and Rumelhart, Hinton and Williams (1986)."),
    ),
    scores=(LOSS,),
    takes="nothing",
    shared_source=LIBRARY[:3],
    exercise=Exercise(
        ("forward", "delta", "update", "gradient"),
        values=lambda rng: {
            "input": [rng.integers(1, 4, 2).tolist()],
            "hidden": drills.tenths(rng, 2, 3),
            "output": drills.tenths(rng, 1, 3),
            "rate": 0.5,
            "rounds": 1,
        },
    ),
)
