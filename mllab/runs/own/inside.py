"""The only process in which the user's code runs. Nothing but plain data leaves it."""

import builtins
import faulthandler
import inspect
import io
import multiprocessing
import os
import random
import reprlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np

MOST_PRINTED, MOST_NUMBERS = 20_000, 10_000_000  # characters in one run, and numbers in one answer
LOOK_EVERY, LAST_RESORT = 0.1, 60  # seconds
MODULE = "own_code"


class Raised(NamedTuple):
    kind: str  # the exception's name
    text: str
    file: str
    line: int  # 0 if it is unknown


class InputWanted(Exception):
    pass


class Odd(NamedTuple):
    """Something that is no array of numbers, as Python prints it."""

    text: str


def serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):  # or a library that writes past `print` would spoil our JSON
        os.dup2(nowhere, stream)
    host = Host(pipe)
    threading.Thread(target=host.watch, args=(nowhere,), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            host.answer(*pipe.recv())
    os._exit(0)  # without waiting for any thread that the code has started


class Printer(io.TextIOBase):
    def __init__(self, host: "Host") -> None:
        self._host, self._room = host, MOST_PRINTED

    def write(self, text: str) -> int:
        if self._room >= 0 and text:
            self._host.send("printed", text if len(text) <= self._room else text[: self._room] + "\n…\n")
            self._room -= len(text)
        return len(text)


class Host:
    def __init__(self, pipe: Any) -> None:
        self._pipe, self._sending = pipe, threading.Lock()
        self._path, self._busy = Path(), False
        self._names: dict[str, Any] = {}
        self._steps: Iterator[Any] = iter(())

    def send(self, kind: str, value: object) -> None:
        with self._sending:
            self._pipe.send((kind, value))

    def answer(self, request: str, arguments: Sequence[Any]) -> None:
        self._busy = True
        try:
            reply = "done", getattr(self, request)(*arguments)
        except BaseException as error:  # even sys.exit
            reply = "raised", self._described(error)
        self._busy = False
        self.send(*reply)

    def watch(self, nowhere: int) -> None:
        """Tells where the code is, in case it has to be stopped, and ends this process when its owner has gone."""
        owner, main = multiprocessing.parent_process(), threading.main_thread().ident or 0
        with suppress(OSError):
            while owner and owner.is_alive():
                if self._busy:  # this timer works even while one endless operation keeps this thread from running
                    faulthandler.dump_traceback_later(LAST_RESORT, exit=True, file=nowhere)
                    self.send("at", self._place(traceback.walk_stack(sys._current_frames()[main])))
                else:
                    faulthandler.cancel_dump_traceback_later()
                owner.join(LOOK_EVERY)
        os._exit(0)

    def _place(self, frames: Any) -> tuple[str, int]:
        """The first that is in the user's file, or in one beside it."""
        places = ((Path(frame.f_code.co_filename), line or 0) for frame, line in frames)
        own = ((path.name, line) for path, line in places if path.parent == self._path.parent)
        return next(own, (self._path.name, 0))

    def _described(self, error: BaseException) -> Raised:
        if isinstance(error, SyntaxError):
            return Raised(type(error).__name__, error.msg, Path(error.filename or self._path).name, error.lineno or 0)
        place = self._place(reversed(list(traceback.walk_tb(error.__traceback__))))
        return Raised(type(error).__name__, str(error)[:300], *place)

    # The requests

    def load(self, path: Path, source: bytes) -> list[str]:
        """Afresh for each run. Returns the names that it defines."""
        self._path = path
        sys.stdout = sys.stderr = Printer(self)
        sys.argv, sys.dont_write_bytecode = [str(path)], True  # a cached helper could hide a quick second save
        builtins.input = _no_input
        np.seterr(all="ignore")  # infinities are at home in these functions
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # last, so that a random.py there hides nothing
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__, self._names = str(path), vars(module)
        exec(compile(source, path, "exec", dont_inherit=True), self._names)
        return list(self._names)

    def call(self, name: str, arguments: Sequence[Any], parts: int) -> Any:
        found = self._names[name](*map(_own_copy, arguments))
        if parts and isinstance(found, tuple | list) and len(found) == parts:
            return tuple(map(numbers, found))
        return Odd(reprlib.repr(found)) if parts else numbers(found)

    def call_each(self, name: str, varying: Sequence[Any], rest: Sequence[Any]) -> Any:
        """Once for each item. Answers of one shape come as one array."""
        found = [self.call(name, (*items, *rest), 0) for items in zip(*varying, strict=True)]
        alike = all(isinstance(each, np.ndarray) and each.shape == np.shape(found[0]) for each in found)
        return np.array(found) if alike else found

    def begin(self, given: Mapping[str, Any], places: Any, seed: int, clustering: bool) -> None:
        """`places` are the rows that each predictor is asked about."""
        random.seed(seed)  # so that code which ignores `rng` replays too
        np.random.seed(seed)
        given, self._places = {**given, "rng": np.random.default_rng([seed, 3])}, places
        if "steps" in self._names:
            wanted = inspect.signature(self._names["steps"]).parameters
            self._steps = iter(self._names["steps"](**{name: given[name] for name in given if name in wanted}))
        else:
            self._steps = _fitted(self._names["ESTIMATOR"], given["X"], given["y"], clustering)

    def step(self) -> dict[str, Any] | Odd | None:
        """A predictor is asked at once, since its weights will have moved on by the next step."""
        for step in islice(self._steps, 1):
            if not isinstance(step, dict):
                return Odd(reprlib.repr(step))
            return {str(name): self._plain(name, value) for name, value in step.items() if value is not None}
        return None

    def _plain(self, name: str, value: Any) -> Any:
        if name == "caption":
            return str(value)[:500]
        return numbers(value(self._places.copy()) if name == "predict" else value)


def _fitted(estimator: Any, X: Any, y: Any, clustering: bool) -> Iterator[dict[str, Any]]:
    """Anything with scikit-learn's methods will do, so that library is never imported here."""
    caption = " ".join(repr(estimator).split())
    if clustering:
        labels = estimator.fit_predict(X)
        yield {"caption": caption, "labels": labels, "points": getattr(estimator, "cluster_centers_", None)}
    else:
        estimator.fit(X, y)
        yield {"caption": caption, "predict": estimator.predict}


def numbers(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        found = np.asarray(sorted(value) if isinstance(value, set) else value)
        if found.dtype.kind in "biuf" and found.size <= MOST_NUMBERS:
            return found.astype(float)
    return Odd(reprlib.repr(value))


def _own_copy(argument: Any) -> Any:
    """Which the code may change. Small integers become the usual ones, which do not overflow."""
    if isinstance(argument, np.ndarray | np.generic):
        return np.array(argument, int if argument.dtype.kind in "iu" else None)[()]
    return argument


def _no_input(prompt: object = "", /) -> NoReturn:
    raise InputWanted
