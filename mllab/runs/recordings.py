"""Picks the kind of recording that an experiment needs."""

from typing import Any

from mllab.documents.experiment import Experiment
from mllab.runs.recorder import Recording


def recording_of(experiment: Experiment, **hooks: Any) -> Recording:
    """A plain Recording never runs the user's code."""
    if (program := experiment.program) is None:
        return Recording(experiment, **hooks)
    from mllab.runs.own.recordings import AlgorithmRecording, StarterRecording  # seldom needed

    return (AlgorithmRecording if program.task else StarterRecording)(experiment, program, **hooks)
