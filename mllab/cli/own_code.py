"""`mllab starter` and `mllab check`."""

from argparse import Namespace
from typing import Any

import numpy as np

from mllab.cli import sources
from mllab.documents.program import is_program, read_program
from mllab.text import InputError, say, tr


def starter(options: Namespace) -> int:
    from mllab.runs.own.starters import starter as text_of
    from mllab.runs.own.starters import write_starter

    path, fresh = options.out, [text_of(options.lesson, solved, options.lang).encode() for solved in (False, True)]
    if path.is_file() and is_program(path) and not options.force and path.read_bytes() not in (b"", *fresh):
        raise InputError(tr("“{name}” may hold your work. To replace it, add --force.", name=path.name))
    write_starter(path, options.lesson, options.solved, options.lang)
    return 0


def check(options: Namespace) -> int:
    from mllab.runs.own import checking

    if not is_program(options.file):
        raise InputError(tr("The name of a Python file must end in .py."))
    program, language = read_program(options.file), options.lang
    checked = checking.check(program, lambda text: sources.show_printed(text, options.json))
    facts: dict[str, Any] = {"lesson": program.lesson, "agrees": True, "cases": checked.cases, "difference": None}
    lines = [say(tr("Your code agrees with the reference in all {n} cases.", n=checked.cases), language)]
    if (run := checked.run) is not None:
        if (ending := sources.ending_of(run, language)) and not run.loaded:
            raise InputError(ending.message)
        slip, message, case = run.slip, say(ending.message, language), say(checked.case, language)
        facts["agrees"] = False
        facts["difference"] = {
            "step": checked.step,
            "field": slip.function if slip else run.stand_in.failing if run.stand_in else "",
            "expected": slip.expected if slip else None,
            "got": slip.got if slip else None,
            "case": case,
            "message": message,
        }
        lines = [message, say(tr("The case: {name}.", name=case), language)]
        lines += [_shown(name, value) for name, value in (slip.arguments if slip else ())]
    if options.json:
        sources.print_json(facts)
    else:
        print("\n".join(lines))
    return 0 if facts["agrees"] else 3


def _shown(name: str, value: Any) -> str:
    start = f"  {name} = "
    if isinstance(value, np.ndarray | np.generic):
        return start + np.array2string(np.asarray(value), precision=5, threshold=40, separator=", ", prefix=start)
    return start + repr(value)
