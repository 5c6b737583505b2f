"""The command line. docs/command-line.md describes it."""

import multiprocessing
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from mllab.cli.arguments import parse
from mllab.cli.window import window
from mllab.text import InputError, say


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    # One thread gives the same sums on any number of cores, and leaves the window a core of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parse(sys.argv[1:] if arguments is None else list(arguments))
    try:
        if options.command == "window":
            return window(options)
        from mllab.cli.commands import COMMANDS  # after the setting above, which numpy reads as it loads

        return COMMANDS[options.command](options)
    except InputError as error:
        print(f"mllab: {say(error.message, options.lang or 'en')}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
