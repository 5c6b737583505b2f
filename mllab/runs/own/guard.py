"""Our end of the process that runs the user's code. It stops code that hangs or fills the memory.

It is no defence against harmful code, which has all the user's rights.
"""

import multiprocessing
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import psutil

from mllab.documents.program import Program
from mllab.patience import FairClock
from mllab.runs.own import inside
from mllab.text import InputError, Words, tr

QUICK, SLOW = 5, 20  # seconds: for a call of a key function, and for loading the file or making a step
MOST_BYTES = min(2 * 2**30, psutil.virtual_memory().total // 3)
TICK = 0.03  # seconds between looks at its memory


class CodeError(InputError):
    """The user's code went wrong."""


class Guard:
    _idle: "Guard | None" = None

    def __init__(self, program: Program) -> None:
        self.program = program
        self.on_print: Callable[[str], None] = _ignore
        # A daemon may have no children, lest they outlive it. This one watches its owner.
        multiprocessing.current_process().daemon = False
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=inside.serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._clock, self._looked = FairClock(self._process.pid or 0), 0.0
        self._place = (program.path.name, 0)
        self.stop = weakref.finalize(self, _end, self._process, self._pipe)

    @classmethod
    def of(cls, program: Program) -> "Guard":
        """The last run's process serves again until the file changes, so that a drag does not wait for imports."""
        idle, cls._idle = cls._idle, None
        if idle and idle.program == program and idle._process.is_alive():
            return idle
        if idle:
            idle.stop()
        return cls(program)

    def release(self) -> None:
        self.on_print = _ignore
        if self.stop.alive:
            if Guard._idle:
                Guard._idle.stop()
            Guard._idle = self

    def load(self) -> list[str]:
        names: list[str] = self.ask("load", self.program.path, self.program.source, seconds=SLOW)
        return names

    def ask(self, request: str, *arguments: Any, seconds: float) -> Any:
        self._place, deadline = (self.program.path.name, 0), self._clock.read() + seconds
        try:
            self._pipe.send((request, arguments))
            while True:
                news: tuple[str, Any] = self._pipe.recv() if self._pipe.poll(TICK) else ("", None)
                kind, value = news
                if kind == "raised":
                    raise CodeError(_at(value.file, value.line, _explained(value)))
                if kind == "printed":
                    self.on_print(value)
                elif kind == "at":
                    self._place = value
                if self._too_large():
                    self._give_up(tr("It was stopped for using over {size} MB of memory.", size=MOST_BYTES // 2**20))
                if kind == "done":
                    return value
                if self._clock.read() > deadline:
                    self._give_up(tr("It was stopped after {n} seconds. Is there an endless loop?", n=seconds))
        except (EOFError, OSError):
            self._give_up(tr("Python crashed or was ended while it ran your code."))

    def _too_large(self) -> bool:
        if time.monotonic() - self._looked < TICK:
            return False
        self._looked = time.monotonic()
        with suppress(psutil.Error):
            return bool(psutil.Process(self._process.pid).memory_info().rss > MOST_BYTES)
        return False

    def _give_up(self, why: Words) -> NoReturn:
        self.stop()
        raise CodeError(_at(*self._place, why)) from None


def _ignore(text: str) -> None:
    pass


def _end(process: Any, pipe: Any) -> None:
    process.kill()
    process.join()
    pipe.close()


def _at(file: str, line: int, what: Words) -> Words:
    if line:
        return tr("{file}, line {line}: {what}", file=file, line=str(line), what=what)
    return tr("{name}: {value}", name=file, value=what)


def _explained(raised: inside.Raised) -> Words:
    if raised.kind == "NotImplementedError" and raised.text.isidentifier():
        return tr("{name} is not written yet. Put your code in place of this line.", name=raised.text)
    if raised.kind == "SystemExit":
        return tr("It calls sys.exit, which would end the run. Use return.")
    if raised.kind == inside.InputWanted.__name__:
        return tr("It calls input, but there is no keyboard here. Put the value in the file.")
    return f"{raised.kind}: {raised.text}" if raised.text else raised.kind
