"""A process for one slow job on a file, which can be cancelled by ending it."""

from mllab import progress
from mllab.lessonkit.endings import failure
from mllab.text import InputError
from mllab.workers.child import Pipe


def serve(pipe: Pipe) -> None:
    progress.listener.set(lambda share: pipe.send(("progress", share)))
    job = pipe.recv()
    try:
        pipe.send(("done", job()))
    except InputError as error:
        pipe.send(("failed", error))
    except Exception as error:
        pipe.send(("failed", failure(error)))
