"""From the command line's options to an experiment and its run."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from mllab import catalogue
from mllab.data import builtin, roles
from mllab.data.dataset import Dataset
from mllab.data.reading.files import read_file
from mllab.data.reading.options import Options, Reading
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import open_item
from mllab.documents.program import is_program, read_program
from mllab.documents.saved import LAST, SUFFIX, Saved
from mllab.lessonkit.about import load_about
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.opened import read_input
from mllab.lessonkit.pacing import EVERY_STEP
from mllab.lessonkit.parameters import Choice, Grid, Parameter, Series, Values
from mllab.runs.continuing import changed_at_steps
from mllab.runs.recorder import Recording
from mllab.runs.recordings import recording_of
from mllab.scene.frame import Viewpoint
from mllab.text import InputError, Words, few, join, listed, quoted, say, tr

ENCODINGS = {"utf-8": "utf_8", "utf-16": "utf_16", "gbk": "gb18030", "windows-1252": "cp1252"}


def reading_options(options: Namespace) -> Options:
    header = None if options.header is None else options.header == "yes"
    return Options(options.separator, ENCODINGS.get(options.encoding), options.sheet, header)


def read(path: Path, options: Namespace) -> Reading:
    kinds = {name: kind for kind in ("numeric", "nominal") for name in getattr(options, kind)}
    chosen = replace(reading_options(options), decimal=options.decimal, kind=options.kind)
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
    item = 1 if options.item is None else options.item
    saved = open_item(Path(options.source), item) if from_file else Saved(_started(options.source), LAST)
    experiment = saved.experiment.with_preset(options.preset) if options.preset else saved.experiment
    warnings: list[Words] = []
    if options.data and experiment.about.takes == "nothing":
        experiment, warnings = with_input(experiment, Path(options.data), dict(options.set), reading_options(options))
        options.data = None
    data, warnings = data_named(options.data, options) if options.data else (experiment.data, warnings)
    data = _with_columns(data, options)
    data = replace(data, picture=options.picture) if options.picture else data
    warnings += (
        _left_out(data)
        if options.data and options.features is None and not options.data.lower().endswith(SUFFIX)
        else []
    )
    if data is not experiment.data:
        experiment, saved = experiment.with_data(data), replace(saved, viewpoint=Viewpoint())
    if options.set:
        values = {name: _typed_or_file(experiment.about.parameter(name), text) for name, text in options.set}
        experiment, remarks = with_settings(experiment, values, reading_options(options))
        warnings += remarks
    if options.seed is not None:
        experiment = experiment.with_seed(options.seed)
    if getattr(options, "grain", None) == "fine":
        experiment = Experiment.comparing([pane.with_opened(EVERY_STEP) for pane in experiment.panes], experiment.pane)
    experiment = changed_at_steps(experiment, getattr(options, "change", ()), recording_of)
    return replace(saved, experiment=experiment.paired()), warnings


def _typed_or_file(parameter: Parameter, text: str) -> str | Path:
    """Any other text may itself start with @."""
    return Path(text[1:]).expanduser() if text[:1] == "@" and isinstance(parameter, Grid | Series) else text


def with_settings(
    experiment: Experiment, values: Values, options: Options | None = None
) -> tuple[Experiment, list[Words]]:
    """Each is the value itself, or a file's path."""
    found, warnings = dict(values), list[Words]()
    for name, value in values.items():
        if isinstance(value, Path):
            found[name], remarks = read_input(experiment.about.parameter(name), value, options or Options())
            warnings += remarks
    return experiment.with_values(found), warnings


def _started(source: str) -> Experiment:
    if not is_program(source):
        return Experiment.start(source)
    program = read_program(Path(source))
    return Experiment.start(program.lesson).with_program(program)


def with_input(
    experiment: Experiment, source: object, settings: Values, options: Options | None = None
) -> tuple[Experiment, list[Words]]:
    """From a file's path, or the value itself. A choice among the settings may decide which parameter it fills."""
    chosen = {name: value for name, value in settings.items() if isinstance(experiment.about.parameter(name), Choice)}
    if (parameter := experiment.with_values(chosen).input) is None:
        raise InputError(tr("This lesson takes no data. Give its input with --set."))
    return with_settings(experiment, {parameter.name: source}, options)


def data_named(name: str, options: Namespace | None = None) -> tuple[Dataset, list[Words]]:
    path = Path(name)
    if not path.is_file() and name.lower() in builtin.NAMES:
        return builtin.built_in(name.lower()), []
    if not path.exists() and not path.suffix:
        raise InputError(tr("“{name}” is neither a file nor one of: {names}.", name=name, names=listed(builtin.NAMES)))
    if path.suffix.lower() == SUFFIX:
        return open_item(path, 1).experiment.data, []
    reading = read(path, options) if options else read_file(path)
    return reading.data, reading.report.warnings


def _with_columns(data: Dataset, options: Namespace) -> Dataset:
    def named(word: str | None, special: str) -> bool:
        """A column that really has the word for its name wins."""
        return word is not None and word.lower() == special and word not in (column.name for column in data.columns)

    features, label, split = options.features, options.label, options.split
    if split is not None:
        data = roles.with_split(data, None if named(split, "none") else data.find(split)).with_default_features()
    if label is not None:
        data = roles.with_label(data, None if named(label, "none") else data.find(label)).with_default_features()
    if features is None:
        return data
    if named(features, "auto"):
        return roles.with_all_features(data)
    if features.lower() == "all":
        return roles.with_roles(data, data.drawn, data.label, use_all=True)
    if label is not None and any(data.find(name) == data.label for name in features.split(",")):
        raise InputError(tr("The label cannot also be a feature."))
    return with_columns(data, features.split(","))


def with_columns(data: Dataset, names: Sequence[str]) -> Dataset:
    if data.kind == "distances":
        raise InputError(tr("The data is a matrix of distances. To choose among its columns, add --kind table."))
    chosen = tuple(dict.fromkeys(data.find(name) for name in names))
    label, split = (None if role in chosen else role for role in (data.label, data.split))
    return replace(data, features=chosen, label=label, split=split)


def _left_out(data: Dataset) -> list[Words]:
    names = [quoted(data.columns[i].name) for i in roles.with_all_features(data).features if i not in data.features]
    return [tr("Left out: {names}. To use them, add --features auto.", names=few(names, 30))] if names else []


def record(
    experiment: Experiment, warnings: list[Words], language: str, json: bool = False
) -> tuple[Recording, Ending]:
    recording = recording_of(experiment).finish()
    show_printed(recording.printed, json)
    try:
        ending = ending_of(recording, language)
    except RuntimeError as fault:
        raise SystemExit(str(fault)) from None
    if not len(recording):  # the user's code went wrong at once
        raise InputError(ending.message)
    for note in (*warnings, *recording.lesson.job.notes, *[ending.message] * bool(status_of(recording))):
        print(f"mllab: {say(note, language)}", file=sys.stderr)
    return recording, ending


def status_of(recording: Recording) -> int:
    """The exit status of a run that has steps to show."""
    return {"error": 2, "differs": 3}.get(recording.ending.name if recording.ending else "", 0)


def show_printed(text: str, json: bool) -> None:
    if text:
        print(text.removesuffix("\n"), file=sys.stderr if json else sys.stdout)


def ending_of(recording: Recording, language: str) -> Ending:
    """One that is the input's fault is raised as an InputError, and one that is ours as a RuntimeError."""
    ending, about = recording.ending or Ending("done"), recording.experiment.about
    if ending.name == "unsuitable":
        changes = [change for remedy in ending.remedies for change in remedy.values.items()]
        pairs = [f"{name}={about.parameter(name).typed(value)}" for name, value in changes]
        flags = [f"--set {shlex.quote(pair)}" for pair in pairs if len(pair) < 200]
        raise InputError(join(ending.message, tr("Try {flags}.", flags=" ".join(flags)) if flags else None))
    if ending.name == "failed":
        raise RuntimeError(f"{ending.details}mllab: {say(ending.message, language)}")
    return ending


def lessons_described(language: str) -> list[dict[str, Any]]:
    return [
        {
            "id": entry.id,
            "family": entry.family,
            "title": say(entry.title, language),
            "parameters": [p.describe(language) for p in load_about(entry).parameters.values()],
            "presets": [{"id": p.id, "title": say(p.title, language)} for p in load_about(entry).presets],
        }
        for entry in catalogue.ENTRIES
    ]


def print_json(value: object) -> None:
    """NaN and infinity come out as null."""
    print(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode())
