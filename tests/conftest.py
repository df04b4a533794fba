import functools
import itertools
import logging
import os
import random
from dataclasses import dataclass

# Test processes run side by side, so each keeps to one thread.
for name in "OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS":
    os.environ.setdefault(name, "1")

# XLA need only compile, not optimise.
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

import pytest  # noqa: E402

import glyphtf  # noqa: E402
from glyphtf.cli import main  # noqa: E402

_WORDS = {
    "体育": ["足球", "篮球", "比赛", "冠军", "教练"],
    "経済": ["株価", "銀行", "円高", "ガイド", "投資"],
    "정치": ["국회", "선거", "정당", "한국어", "장관"],
}

# A worker takes the next file when it is free, so the slowest go first.
_SLOW_FILES = ["test_docs", "test_signatures", "test_onnx", "test_devices", "test_recipe"]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(_SLOW_FILES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@dataclass
class Toy:
    texts: list
    labels: list
    characters: str


@pytest.fixture(scope="session")
def toy():
    """Sixty easy texts, sorted by label, and the characters that tests need glyphs for."""
    rows = [
        (first + second, label)
        for label, words in _WORDS.items()
        for first, second in itertools.permutations(words, 2)
    ]
    texts, labels = map(list, zip(*rows, strict=True))
    return Toy(texts, labels, "".join(texts) + "好淸刋𠮷吉葛城語直骨迫追abc123")


@pytest.fixture(scope="session")
def trained(toy):
    """A small model of an architecture, trained by steps and shared: do not change it."""

    @functools.cache
    def train(name):
        parts = {part: train(part) for part in glyphtf.architectures.get(name).parts}
        options = {"characters": toy.characters, "epochs": 4, "batch_size": 8, **parts}
        return glyphtf.train(toy.texts, toy.labels, name, **options)

    return train


@pytest.fixture(scope="session")
def solved(toy):
    """`hybrid` or `ngram` as `train` makes it by default, shared too."""
    return functools.cache(lambda name: glyphtf.train(toy.texts, toy.labels, name))


@pytest.fixture(scope="session")
def many_labels():
    """Texts and labels that are easy to tell apart: each label has four words of its own."""

    def corpus(label_count, texts_a_label=5, seed=0):
        syllables = [chr(point) for point in range(ord("가"), ord("힣"), 4)]
        making, drawing = random.Random(-1), random.Random(seed)
        texts, labels = [], []
        for label in range(label_count):
            words = ["".join(making.choices(syllables, k=2)) for _ in range(4)]
            texts += ["".join(drawing.sample(words, 3)) for _ in range(texts_a_label)]
            labels += [f"n{label:03}"] * texts_a_label
        return texts, labels

    return corpus


@pytest.fixture(scope="session")
def saved(trained, tmp_path_factory):
    """The path of `trained(name)` as a file."""

    @functools.cache
    def save(name):
        path = tmp_path_factory.mktemp("models") / f"{name}.keras"
        trained(name).save(path)
        return path

    return save


@pytest.fixture
def toy_file(toy, tmp_path):
    path = tmp_path / "toy.tsv"
    rows = zip(["label", *toy.labels], ["text", *toy.texts], strict=True)
    path.write_text("".join(f"{label}\t{text}\n" for label, text in rows), encoding="utf-8")
    return path


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process; returns its exit status, stdout and stderr."""
    logger = logging.getLogger("glyphtf")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        return (exit_.value.code, *capsys.readouterr())

    return run
