"""What is worth saying about an experiment that can run."""

from mllab.documents.experiment import Experiment
from mllab.lessonkit.endings import Remedy
from mllab.scene.frame import PLANE
from mllab.text import Words, quoted, tr

LOPSIDED = 6
MANY = 40  # columns, such as pixels, among which a few quiet ones are no sign of another unit
UNUSED_DATA = tr("This lesson takes no table: its input is in its parameters. The data is kept for other lessons.")


def advice(experiment: Experiment) -> tuple[Words, Remedy] | None:
    """Where distance matters the axes are equal, so columns in unlike units make a sliver."""
    data, equal = experiment.data, any(p.key == PLANE and p.aspect == "equal" for p in experiment.about.panels)
    if not (equal and experiment.uses_data and data.kind == "table" and experiment.values["normalise"] == "none"):
        return None
    columns = [c for i in data.features if (c := data.columns[i]).levels is None and not c.constant]
    if len(columns) < 2:
        return None
    columns.sort(key=lambda column: column.span)
    narrow, wide = columns[len(columns) // 2 if len(columns) > MANY else 0], columns[-1]
    if (ratio := wide.span / narrow.span) < (LOPSIDED if len(columns) == 2 else 2 * LOPSIDED):
        return None
    message = tr(
        "{column} spans {ratio} times the range of {other}, which therefore counts for next to nothing in a distance.",
        column=quoted(wide.name),
        ratio=ratio,
        other=quoted(narrow.name),
    )
    return message, Remedy(tr("Normalise"), {"normalise": "zscore"})
