"""Writing files so that a failure never costs the one that was there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glyphtf.errors import InputError

FilePath = str | os.PathLike[str]


def check_writable(path: FilePath) -> None:
    """Fail now, not after the work, if the file cannot be written. Makes missing folders."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path of the same name, which takes the place of `path` on success."""
    check_writable(path)
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=target.parent) as folder:
        temporary = Path(folder) / Path(path).name
        try:
            yield temporary
            with temporary.open("rb") as file:
                os.fsync(file.fileno())
        except OSError as error:
            # A full disk's error names no file, or else the temporary one.
            error.filename = os.fspath(path)
            raise
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
