"""A spawned process and the pipe to it. Threads carry the messages, so its owner never waits."""

import gc
import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import wait
from queue import SimpleQueue
from typing import Any, Protocol

CONTEXT = multiprocessing.get_context("spawn")
READY = "ready"
WORKER = "mllab.workers.worker"
_early: dict[str, tuple[Any, Any]] = {}


class Pipe(Protocol):
    def send(self, message: Any, /) -> None: ...
    def recv(self) -> Any: ...
    def poll(self, timeout: float = 0, /) -> bool: ...


@contextmanager
def loading() -> Iterator[None]:
    """What a process makes as it starts stays for good, so the garbage collector need never pause to walk it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def start_early(module: str, *needs: str) -> None:
    """The next Child of this module takes over a process that starts now, and imports `needs` while it waits."""
    _early[module] = _spawn(module, needs)


def _spawn(module: str, needs: tuple[str, ...] = ()) -> tuple[Any, Any]:
    ours, theirs = CONTEXT.Pipe()
    process = CONTEXT.Process(target=_main, args=(module, needs, theirs), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def _main(module: str, needs: tuple[str, ...], pipe: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is for the window
    with loading():
        serve = import_module(module).serve
        for name in needs:
            import_module(name)
    with suppress(EOFError, OSError):  # the window has gone
        pipe.send(READY)
        serve(pipe)


class Child:
    """Runs `serve(pipe)` from a module. `notify` is called, on another thread, when there is news."""

    def __init__(self, module: str, notify: Callable[[], None]) -> None:
        self._process, self._pipe = _early.pop(module) if module in _early else _spawn(module)
        self.pid = self._process.pid
        self.ready = False
        self.alive = True
        self._notify = notify
        self._outbox: SimpleQueue[Any] = SimpleQueue()
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._started = threading.Event()  # or ended without starting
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
        self._started.wait()
        with suppress(OSError):
            while self.ready and (message := self._outbox.get()) is not None:
                self._pipe.send(message)

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            # On Windows, a process that ends before it has taken its end of the pipe leaves that end open.
            heard = wait([self._pipe, self._process.sentinel])
            self.ready = self._pipe in heard and self._pipe.recv() == READY
            self._started.set()
            while self.ready:
                self._inbox.put(self._pipe.recv())
                self._notify()
        self._started.set()
        self.alive = False
        self._notify()
