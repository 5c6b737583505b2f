"""Files on disk: whole-or-nothing writes, and plain messages for what goes wrong."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from mllab.text import InputError, tr

_CAUSES = {
    errno.ENOENT: tr("there is no such file or folder"),
    errno.EISDIR: tr("it is a folder"),
    errno.EACCES: tr("permission is denied, or another program has it open"),
    errno.ENOSPC: tr("the disk is full"),
    errno.EROFS: tr("the disk is read-only"),
}


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise InputError(tr("Cannot use “{path}”: {cause}.", path=str(path), cause=cause)) from None


def checked_file(path: Path, most_bytes: int) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(tr("“{name}” is a folder or a device, not a file.", name=path.name))
    if not size:
        raise InputError(tr("“{name}” is empty.", name=path.name))
    if size > most_bytes:
        message = tr(
            "“{name}” is {size} MB; the limit is {most} MB.",
            name=path.name,
            size=size // 2**20,
            most=most_bytes // 2**20,
        )
        raise InputError(message)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """The file appears complete or not at all; an existing one is untouched until then."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex[:12]}.part")
    with file_errors(path):
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EISDIR if target.is_dir() else errno.EACCES, "")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
