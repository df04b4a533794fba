"""Liu et al.'s data and trained models, shared by Table 5 and the paper's other results."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pooch

import glyphtf
from glyphtf import architectures
from glyphtf.corpus import Corpus, read_corpus
from glyphtf.errors import InputError
from harness import RUNS, DataSet, cached, correct, load_data_set

LANGUAGES = ("ko", "zh_traditional", "zh_simplified", "ja")  # the smallest set first
MODELS = ("lookup", "visual", "early", "late", "fallback")
EPOCHS = 20
SOURCE = (
    "https://raw.githubusercontent.com/frederick0329/Learning-Character-Level/"
    "57e90e1fa7f026025f4af8b120d0b714326ce5b7/data"
)
_SPLITS = ("train", "val", "test")
_CATEGORIES = (
    "Geography Sports Arts Military Economics Transportation "
    "Medical Education Food Religion Agriculture Electronics"
)


def languages_in(folder: Path) -> list[str]:
    return [
        language
        for language in LANGUAGES
        if (folder / f"wiki_{language}").is_dir() or (folder / f"{language}_train.txt").is_file()
    ]


def download(languages: list[str], source: str = SOURCE) -> Path:
    """Fetch the authors' files into the user's cache, once, and return that folder."""
    cache = Path(pooch.os_cache("glyphtf")) / "liu2017"
    for name in (f"{language}_{split}.txt" for language in languages for split in _SPLITS):
        try:
            pooch.retrieve(f"{source}/{name}", known_hash=None, fname=name, path=cache)
        except OSError as error:
            raise InputError(
                f"Cannot download {source}/{name} ({type(error).__name__}). On a machine with a "
                "connection, save the files of that folder, and pass their folder as --data."
            ) from error
    return cache


def locate(
    languages: list[str] | None, folder: Path | None, source: str = SOURCE
) -> tuple[list[str], Path]:
    """The languages to run, by default all that there are, and the folder that holds them."""
    wanted = [language for language in LANGUAGES if language in (languages or LANGUAGES)]
    folder = folder or download(wanted, source)
    present = languages_in(folder)
    if not present or not set(languages or ()) <= set(present):
        raise InputError(
            f"{folder} has data for {', '.join(present) or 'no language'}. Each language needs "
            "LANGUAGE_{train,val,test}.txt or wiki_LANGUAGE/{train,val,test}.tsv.gz."
        )
    return [language for language in wanted if language in present], folder


def load(language: str, folder: Path) -> DataSet:
    """Read `wiki_LANGUAGE/SPLIT.tsv.gz`, or the authors' `LANGUAGE_SPLIT.txt`."""
    name = f"wiki_{language}"
    if (folder / name).is_dir():
        return load_data_set(folder / name)
    categories = {str(number): title for number, title in enumerate(_CATEGORIES.split())}
    splits = {}
    for split in _SPLITS:
        path = folder / f"{language}_{split}.txt"
        corpus = read_corpus(path, label_column="1", text_column="2", encoding="utf-8")
        labels = [categories.get(str(label), str(label)) for label in corpus.labels]
        splits[split] = Corpus(corpus.texts, labels)
    return DataSet(name, splits)


@dataclass
class Runs:
    """The models of one data set and seed. Each is trained once, and resumes if interrupted."""

    data: DataSet
    seed: int = 0
    epochs: int = EPOCHS
    share: float = 1.0
    """How much of the training split is used."""
    root: Path = RUNS

    @property
    def folder(self) -> Path:
        settings = f"share{self.share:g}-epochs{self.epochs}-seed{self.seed}"
        return self.root / "liu" / self.data.key / settings

    @property
    def training(self) -> Corpus:
        texts, labels = self.data.columns("train")
        order = np.random.default_rng(0).permutation(len(texts))
        rows = np.sort(order[: round(self.share * len(texts))])
        return Corpus([texts[row] for row in rows], [labels[row] for row in rows])

    def model(self, architecture: str) -> glyphtf.TextClassifier:
        path = self.folder / f"{architecture}.keras"
        cached(path.with_suffix(".training.json"), lambda: self._train(architecture, path))
        return glyphtf.load_model(path)

    def correct(self, architecture: str) -> np.ndarray:
        """Whether the model answers each test title rightly."""
        path = self.folder / f"{architecture}.test.json"
        answers = cached(
            path, lambda: correct(self.model(architecture), self.data["test"]).tolist()
        )
        return np.array(answers)

    def _train(self, architecture: str, path: Path) -> dict[str, Any]:
        parts: dict[str, Any] = {p: self.model(p) for p in architectures.get(architecture).parts}
        print(f"{self.data.name}, seed {self.seed}: {architecture}", flush=True)
        start, corpus = time.perf_counter(), self.training
        model = glyphtf.train(
            corpus.texts,
            corpus.labels,
            architecture,
            valid=self.data.columns("val"),
            epochs=self.epochs,
            seed=self.seed,
            logdir=self.folder / "logs",
            checkpoints=path.with_suffix(".checkpoints"),
            verbose=2,
            **parts,
        )
        seconds = time.perf_counter() - start
        model.save(path)
        shutil.rmtree(path.with_suffix(".checkpoints"), ignore_errors=True)
        return {"seconds": seconds}
