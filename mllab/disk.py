"""Files on disk: whole-or-nothing writes, and plain messages for what goes wrong."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO, cast
from uuid import uuid4
from zlib import crc32

from mllab.text import InputError, tr

PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 0)  # seconds after each try at a rename
_CAUSES = {
    errno.ENOENT: tr("there is no such file or folder"),
    errno.EISDIR: tr("it is a folder"),
    errno.EACCES: tr("permission is denied, or another program has it open"),
    errno.EBUSY: tr("another program holds it, such as a virus scanner or a sync client; try again"),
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
    """The file appears complete or not at all; an existing one is untouched until then.

    It grows without a name, so the system removes it even if the process is killed.
    """
    target = path.resolve()
    with file_errors(path):
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EISDIR if target.is_dir() else errno.EACCES, "")
        # On Windows, TemporaryFile takes a refusal for a clash of names, and tries thousands of millions more.
        (trial := _draft(target)).touch(exist_ok=False)
        with suppress(OSError):
            trial.unlink()
        with TemporaryFile(dir=target.parent) as nameless:
            yield cast(BinaryIO, nameless)
            nameless.seek(0)
            _put_in_place(nameless, target)


def _put_in_place(content: IO[bytes], target: Path) -> None:
    draft = _draft(target)
    try:
        with draft.open("xb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        _rename(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _rename(draft: Path, target: Path) -> None:
    """On Windows, a virus scanner or a sync client holds a new file for a moment, and so forbids this."""
    for pause in PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    raise OSError(errno.EBUSY, "")


def discard_drafts(path: Path) -> None:
    """Clears up after a writer of this file that was killed in the moment of putting it in place."""
    target = path.resolve()
    with suppress(OSError):
        for draft in target.parent.glob(f"{_draft_prefix(target)}*.part"):
            draft.unlink()


def _draft(target: Path) -> Path:
    return target.with_name(f"{_draft_prefix(target)}{uuid4().hex[:8]}.part")


def _draft_prefix(target: Path) -> str:
    return f".{crc32(os.fsencode(target.name)):08x}-"
