"""From the command line's options to an experiment and its run."""

import shlex
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from mllab.data import builtin
from mllab.data.dataset import Dataset
from mllab.data.reading.files import read_file, read_prose
from mllab.data.reading.options import Options, Reading
from mllab.data.table_edits import with_roles
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import open_item
from mllab.documents.saved import LAST, SUFFIX, Saved
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.pacing import EVERY_STEP
from mllab.runs.recorder import Recording
from mllab.scene.frame import Viewpoint
from mllab.text import InputError, Words, join, listed, say, tr

ENCODINGS = {"utf-8": "utf_8", "utf-16": "utf_16", "gbk": "gb18030", "windows-1252": "cp1252"}


def read(path: Path, options: Namespace) -> Reading:
    kinds = {name: kind for kind in ("numeric", "nominal") for name in getattr(options, kind)}
    header = None if options.header is None else options.header == "yes"
    chosen = Options(options.separator, ENCODINGS.get(options.encoding), options.sheet, header, options.decimal)
    reading = read_file(path, chosen)
    if kinds:
        columns = reading.data.columns
        reading = read_file(
            path, replace(chosen, kinds={columns[reading.data.find(n)].name: k for n, k in kinds.items()})
        )
    return reading


def chosen_work(options: Namespace) -> tuple[Saved, list[Words]]:
    """The experiment that the options describe, and any warnings about its data file."""
    from_file = options.source.lower().endswith(SUFFIX)
    saved = (
        open_item(Path(options.source), options.item) if from_file else Saved(Experiment.start(options.source), LAST)
    )
    experiment = saved.experiment.with_preset(options.preset) if options.preset else saved.experiment
    if options.data and experiment.about.takes == "nothing":
        experiment, options.data = _with_text(experiment, options), None
    data, warnings = _data(options) if options.data else (experiment.data, [])
    data = _with_columns(data, options.features, options.label)
    if data is not experiment.data:
        experiment, saved = experiment.with_data(data), replace(saved, viewpoint=Viewpoint())
    if options.set:
        experiment = experiment.with_values(dict(options.set))
    if options.seed is not None:
        experiment = experiment.with_seed(options.seed)
    if getattr(options, "grain", None) == "fine":
        experiment = Experiment.comparing([pane.with_opened(EVERY_STEP) for pane in experiment.panes], experiment.pane)
    return replace(saved, experiment=experiment), warnings


def _with_text(experiment: Experiment, options: Namespace) -> Experiment:
    if (corpus := experiment.about.corpus) is None:
        raise InputError(tr("This lesson takes no data. Give its input with --set."))
    text = read_prose(Path(options.data), Options(encoding=ENCODINGS.get(options.encoding)))
    return experiment.with_values({corpus.name: text})


def _data(options: Namespace) -> tuple[Dataset, list[Words]]:
    path = Path(options.data)
    if not path.is_file() and options.data.lower() in builtin.NAMES:
        return builtin.built_in(options.data.lower()), []
    if not path.exists() and not path.suffix:
        names = listed(builtin.NAMES)
        raise InputError(tr("“{name}” is neither a file nor one of: {names}.", name=options.data, names=names))
    if path.suffix.lower() == SUFFIX:
        return open_item(path, 1).experiment.data, []
    reading = read(path, options)
    return reading.data, reading.report.warnings


def _with_columns(data: Dataset, features: str | None, label: str | None) -> Dataset:
    if label is not None:
        none = label.lower() == "none" and label not in (column.name for column in data.columns)
        data = replace(data, label=None if none else data.find(label)).with_default_features()
    if features is None:
        return data
    if features.lower() == "all":
        return with_roles(data, data.drawn, data.label, use_all=True)
    chosen = tuple(dict.fromkeys(data.find(name) for name in features.split(",")))
    if data.label in chosen and label is not None:
        raise InputError(tr("The label cannot also be a feature."))
    return replace(data, features=chosen, label=None if data.label in chosen else data.label)


def record(experiment: Experiment, warnings: list[Words], language: str) -> tuple[Recording, Ending]:
    recording = Recording(experiment).finish()
    ending = recording.ending or Ending("done")
    if ending.name == "unsuitable":
        changes = [change for remedy in ending.remedies for change in remedy.values.items()]
        pairs = [f"{name}={experiment.about.parameter(name).typed(value)}" for name, value in changes]
        flags = [f"--set {shlex.quote(pair)}" for pair in pairs if len(pair) < 200]
        raise InputError(join(ending.message, tr("Try {flags}.", flags=" ".join(flags)) if flags else None))
    if ending.name == "failed":
        raise SystemExit(f"{ending.details}mllab: {say(ending.message, language)}")
    for note in (*warnings, *recording.lesson.job.notes):
        print(f"mllab: {say(note, language)}", file=sys.stderr)
    return recording, ending
