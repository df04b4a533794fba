"""TF Serving's numbered folders, of which a new one must appear all at once."""

import os
import tempfile
from pathlib import Path
from typing import Self

import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.files import FilePath

_WRITE_ERRORS = (
    OSError,
    tf.errors.ResourceExhaustedError,  # a full disk or quota
    tf.errors.OutOfRangeError,  # a limit on the size of a file
    tf.errors.PermissionDeniedError,
)


class NewVersion:
    """A context with a `draft` folder, which the server ignores until `publish` renames it."""

    def __init__(self, directory: FilePath):
        if "://" in os.fspath(directory):
            raise InputError(f"{directory} is not a local folder. Export locally, then upload.")
        # Temporary folders' paths are absolute, and TensorFlow reads each path as a pattern.
        if "[" in str(Path(directory).absolute()):
            raise InputError(
                f"TensorFlow cannot load from {Path(directory).absolute()}, because of the '['. "
                "Choose another place."
            )
        self._directory = Path(directory)

    def __enter__(self) -> Self:
        try:
            if (self._directory / "saved_model.pb").exists():
                raise InputError(
                    f"{self._directory} is itself an export. Give the folder of its versions."
                )
            self._directory.mkdir(parents=True, exist_ok=True)
            self._scratch = tempfile.TemporaryDirectory(prefix=".writing-", dir=self._directory)
        except OSError as error:
            raise self._cannot_write(error) from error
        # One level down, since a temporary folder is closed to the server's user.
        self.draft = Path(self._scratch.name) / "draft"
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._scratch.cleanup()
        if isinstance(error, _WRITE_ERRORS):
            raise self._cannot_write(error) from error

    def publish(self) -> Path:
        """Make the draft the highest version, and return its folder."""
        for path in [*self.draft.rglob("*"), self.draft]:
            _flush(path)
        while True:
            names = (path.name for path in self._directory.iterdir())
            taken = (int(name) for name in names if name.isascii() and name.isdecimal())
            version = self._directory / str(max(taken, default=0) + 1)
            try:
                self.draft.rename(version)
            except OSError:
                # A rename never replaces a folder with files in it: another export came first.
                if not version.exists():
                    raise
            else:
                _flush(self._directory)
                return version

    def _cannot_write(self, error: BaseException) -> InputError:
        reason = getattr(error, "strerror", None) or str(error).rpartition("; ")[2].split(" [")[0]
        return InputError(f"Cannot export to {self._directory}: {reason}. Choose another place.")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
