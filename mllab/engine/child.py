"""A spawned process and the pipe to it. Threads carry the messages, so its owner never waits."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, Protocol

READY = "ready"


class Pipe(Protocol):
    def send(self, message: Any, /) -> None: ...
    def recv(self) -> Any: ...
    def poll(self) -> bool: ...


def _main(module: str, pipe: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is for the window
    serve = import_module(module).serve
    with suppress(EOFError, OSError):  # the window has gone
        pipe.send(READY)
        serve(pipe)


class Child:
    """Runs `serve(pipe)` from a module. `notify` is called, on another thread, when there is news."""

    def __init__(self, module: str, notify: Callable[[], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_main, args=(module, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self.pid = self._process.pid
        self.ready = False
        self.alive = True
        self._notify = notify
        self._outbox: SimpleQueue[Any] = SimpleQueue()
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._write, self._read)]
        for thread in self._threads:
            thread.start()

    def send(self, message: Any) -> None:
        self._outbox.put(message)

    def receive(self) -> list[Any]:
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def stop(self) -> None:
        self._notify = lambda: None
        self._process.kill()
        self._outbox.put(None)
        self._process.join()
        for thread in self._threads:
            thread.join()
        self._pipe.close()

    def _write(self) -> None:
        with suppress(OSError):
            while (message := self._outbox.get()) is not None:
                self._pipe.send(message)

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            self.ready = self._pipe.recv() == READY
            while True:
                self._inbox.put(self._pipe.recv())
                self._notify()
        self.alive = False
        self._notify()
