"""The livedoor News corpus as RONDHUIT ships it: ldcc-20140209.tar.gz, or its `text` folder."""

import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePath

from sklearn.model_selection import train_test_split

from glyphtf import Corpus, InputError


def read_splits(path: Path, bodies: bool = False) -> dict[str, Corpus]:
    """Titles or bodies by outlet: a fifth for `test`, and a tenth of the rest for `val`."""
    rows = []
    for name, content in sorted(_files(path)):
        outlet = name.parent.name
        # Beside its articles, OUTLET/OUTLET-NUMBER.txt, the corpus has notes and licences.
        if name.match(f"{outlet}-*.txt"):
            lines = content.decode().splitlines()
            if len(lines) < 3:
                raise InputError(f"{name} lacks an article's lines: address, date, title, body.")
            rows.append((" ".join(" ".join(lines[3:]).split()) if bodies else lines[2], outlet))
    if not rows:
        raise InputError(f"{path} has no livedoor articles (OUTLET/OUTLET-NUMBER.txt).")
    rest, test = _split(rows, 0.2)
    train, val = _split(rest, 0.1)
    return {
        name: Corpus([text for text, _ in part], [outlet for _, outlet in part])
        for name, part in {"train": train, "val": val, "test": test}.items()
    }


def _files(path: Path) -> Iterator[tuple[PurePath, bytes]]:
    if path.is_dir():
        yield from ((file, file.read_bytes()) for file in path.glob("**/*.txt"))
        return
    if not (path.is_file() and tarfile.is_tarfile(path)):
        raise InputError(f"{path} is neither a folder nor a tar archive.")
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield PurePath(member.name), file.read()


def _split(rows: list[tuple[str, str]], share: float) -> list[list[tuple[str, str]]]:
    outlets = [outlet for _, outlet in rows]
    return train_test_split(rows, test_size=share, stratify=outlets, random_state=0)
