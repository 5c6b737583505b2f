"""`mllab [FILE]`. It starts the worker before it loads numpy and Qt, so that the two get ready side by side."""

from argparse import Namespace

from mllab import catalogue
from mllab.cli.arguments import COMMANDS
from mllab.text import InputError, tr
from mllab.workers.child import WORKER, loading, start_early


def window(options: Namespace) -> int:
    entry = catalogue.entry(options.lesson or catalogue.FIRST_LESSON)
    if options.file and not options.file.suffix and not options.file.exists():
        raise InputError(
            tr("“{name}” is neither a file nor one of: {names}.", name=str(options.file), names=", ".join(COMMANDS))
        )
    start_early(WORKER, f"{entry.package}.lesson")
    with loading():
        from mllab.app.start import launch

        run = launch(options.file, options.lesson and entry.id, options.lang, options.draw)
    return run()
