"""Says which columns a run learns from, and which it predicts."""

from mllab import catalogue
from mllab.documents.experiment import Experiment
from mllab.lessonkit.decisions import Used
from mllab.text import Words, dotted, few, tr, trn

MOST_NAMED = 8


def usage(experiment: Experiment, used: Used, most: int = MOST_NAMED) -> Words:
    data = experiment.data
    names = [data.columns[i].name for i in used.features]
    if data.kind == "distances":
        return tr("Learns from the distances between {n} things", n=len(data))
    if catalogue.entry(experiment.lesson).opens == "pictures":
        learns = tr("Learns from {n} pictures of {pixels} pixels", n=len(data), pixels=len(names))
    elif most:
        learns = tr("Learns from {names}", names=few(names, most))
    else:
        learns = trn("Learns from {n} column", "Learns from {n} columns", len(names))
    if used.label is None:
        return learns
    name, role = data.columns[used.label].name, "label" if used.label == data.label else "target"
    chosen = role not in data.guessed and used.label in (data.label, data.target)
    return dotted(learns, tr("Predicts {name}", name=name) if chosen else tr("Predicts {name} (a guess)", name=name))
