"""How a run ends, and what the user can do about it."""

import traceback
from dataclasses import dataclass, field
from typing import Literal

from mllab.lessonkit.parameters import Parameter, Values
from mllab.text import InputError, Text, Words, tr

ENDINGS = {
    "done": tr("Done"),
    "converged": tr("Converged"),
    "limit": tr("Limit reached"),
    "diverged": tr("Diverged"),
    "unsuitable": tr("Cannot run"),
    "cancelled": tr("Cancelled"),
    "failed": tr("Failed"),
    "differs": tr("Differs"),
    "error": tr("Error in your code"),
}


@dataclass(frozen=True)
class Remedy:
    """A button beside a message: it sets parameters, or asks the window for one of a few actions."""

    label: Text
    values: Values = field(default_factory=dict)
    action: Literal["", "lesson-data", "new-class", "reread"] = ""


LESSON_DATA = Remedy(tr("Load suitable data"), action="lesson-data")
TOO_FEW_TO_TEST = tr("There are too few rows to set any aside for a test.")


def example(*parameters: Parameter) -> Remedy:
    """Puts their defaults back."""
    return Remedy(tr("Restore the example"), {parameter.name: parameter.default for parameter in parameters})


@dataclass(frozen=True)
class Ending:
    name: str
    message: Words = ""
    remedies: tuple[Remedy, ...] = ()
    details: str = ""  # a traceback, for the log

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", str(self.name))  # with a phase, the window would have to import its algorithm


class Unsuitable(InputError):
    """The lesson cannot run on this data with these parameters."""

    def __init__(self, message: Words, *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


def failure(error: BaseException) -> Ending:
    message = tr("Something went wrong in ML Lab ({error}). Your data is safe.", error=repr(error)[:200])
    return Ending("failed", message, details="".join(traceback.format_exception(error)))
