"""What is worth saying about an experiment that can run."""

from mllab.documents.experiment import Experiment
from mllab.lessonkit.endings import Remedy
from mllab.scene.frame import PLANE
from mllab.scene.geometry import Bounds
from mllab.text import Words, tr

LOPSIDED = 6
UNUSED_DATA = tr("This lesson takes no table: its input is in its parameters. The data is kept for other lessons.")


def advice(experiment: Experiment) -> tuple[Words, Remedy] | None:
    """Where distance matters the axes are equal, so columns in unlike units make a sliver."""
    data, equal = experiment.data, any(p.key == PLANE and p.aspect == "equal" for p in experiment.about.panels)
    if not (equal and experiment.uses_data and data.drawn and experiment.values["normalise"] == "none"):
        return None
    box = Bounds.around(data.xy)
    ratio, wide = max((box.width / box.height, data.drawn[0]), (box.height / box.width, data.drawn[1]))
    if ratio < LOPSIDED:
        return None
    message = tr(
        "“{column}” spans {ratio} times the range of the other column, so it decides nearly every distance.",
        column=data.columns[wide].name,
        ratio=ratio,
    )
    return message, Remedy(tr("Normalise"), {"normalise": "zscore"})
