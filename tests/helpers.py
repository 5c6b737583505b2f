import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from mllab.data.dataset import Dataset
from mllab.data.reading.files import read_file, read_text
from mllab.data.roles import with_roles
from mllab.documents.experiment import Experiment
from mllab.runs.recorder import Recording
from mllab.text import say

REFERENCE = Path(__file__).parents[2] / "shared" / "reference"
seeds = st.integers(0, 10_000)


def points(xy, labels=None):
    return Dataset.of_points("test", np.array(xy, float), None if labels is None else np.array(labels, int))


def noisy_classes(seed, n=60, classes=3):
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % classes
    return points(rng.normal(size=(n, 2)) + rng.normal(size=(classes, 2))[labels], labels)


def all_columns(data):
    return with_roles(data, data.drawn, data.label, use_all=True)


def table(text):
    return all_columns(read_text("test", text).data)


def experiment(lesson, data=None, preset=None, seed=None, **values):
    made = Experiment.start(lesson)
    made = made.with_preset(preset) if preset else made
    made = made if data is None else made.with_data(data)
    made = made.with_values(values) if values else made
    return made if seed is None else made.with_seed(seed)


def run(*arguments, **values):
    recording = Recording(experiment(*arguments, **values)).finish()
    assert recording.ending.name != "failed", recording.ending.details
    return recording


def final(*arguments, **values):
    """The last step's measures and the result, in one dict."""
    recording = run(*arguments, **values)
    assert recording.states, recording.ending
    return {**recording.measures[-1], **recording.result()}


def said(recording, index):
    """A step's caption and its worked lines, in English and with the numbers unwrapped."""
    told = recording.explain(index)
    return " ".join([say(told.caption), *(re.sub(r"\\text\{([^}]*)\}", r"\1", line) for line in told.filled)])


def reference(kind):
    """The published answers of one kind, as parameters; a skip where the folder is absent."""
    if not REFERENCE.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="the reference data sets are not here"))]
    records = json.loads((REFERENCE / "expected.json").read_text(encoding="utf-8"))[kind]
    return [pytest.param(record, id=Path(record["file"]).name) for record in records]


def reference_data(record):
    return read_file(REFERENCE / record["file"]).data
