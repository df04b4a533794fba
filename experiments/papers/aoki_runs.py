"""Aoki et al.'s data, autoencoders and classifiers, shared by their tables and figures."""

import argparse
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np

import glyphtf
from glyphtf import gdce
from glyphtf.files import replacing
from glyphtf.glyphs import FontSet
from glyphtf.models.autoencoder import CAE, Autoencoder, BetaVAE
from harness import RUNS, SOURCES, DataSet, cached, code_key, correct, load_data_set, write_block
from papers import livedoor

BETA, GAMMA = 8.0, 2.0
EMBEDDINGS = {"shipped": "shipped GDCE", "gdce": "GDCE", "cae": "CAE"}
_DOCUMENT_WINDOW = 128


@dataclass(frozen=True)
class Cell:
    """One classifier's settings."""

    embedding: str = "gdce"
    """`gdce` or `cae`, trained alike on the paper's characters; or `shipped`."""
    augmentation: str | None = "ssa"
    beta: float = BETA
    gamma: float = GAMMA
    train_encoder: bool = False

    @property
    def name(self) -> str:
        return "-".join(f"{value}" for value in vars(self).values()).lower()


class Runs:
    """Trains each model once, from the options of `parser`, and resumes if interrupted."""

    def __init__(self, options: argparse.Namespace):
        self.options = options
        self.fonts = FontSet.for_text("あ", options.font)
        self.characters = gdce.jis_characters(self.fonts)
        font = "+".join(path.stem for path in self.fonts.paths)
        code = code_key(*SOURCES)
        self.folder = options.runs / "aoki" / f"{font}-epochs{options.autoencoder_epochs}-{code}"
        keras.config.set_dtype_policy(options.precision)

    def autoencoder(self, embedding: str, beta: float = BETA) -> Autoencoder:
        if embedding == "shipped":
            return gdce.load()
        path = self.folder / ("cae.keras" if embedding == "cae" else f"gdce-beta{beta:g}.keras")
        if not path.exists():
            print(f"Training {path.stem}", flush=True)
            keras.utils.set_random_seed(0)
            model = gdce.train(
                CAE() if embedding == "cae" else BetaVAE(beta=beta),
                gdce.render(self.characters, self.fonts),
                epochs=self.options.autoencoder_epochs,
                logdir=path.with_suffix(".logs"),
                callbacks=[keras.callbacks.BackupAndRestore(str(path.with_suffix(".backup")))],
                verbose=2,
            )
            with replacing(path) as temporary:
                model.save(temporary)
        return gdce.load(path)

    def accuracies(self, data: DataSet, cell: Cell, seeds: Sequence[int]) -> np.ndarray:
        """The test accuracy of each seed, in percent."""
        folder = self.folder / data.key / f"epochs-{self.options.epochs or 'default'}"
        paths = [folder / f"{cell.name}-seed{seed}.json" for seed in seeds]
        results = [
            cached(path, partial(self._train, data, cell, seed, path))
            for seed, path in zip(seeds, paths, strict=True)
        ]
        return 100 * np.array([result["test"] for result in results])

    def report(self, block: str, text: str) -> None:
        print(f"\n{text}\n", flush=True)
        if self.options.page:
            write_block(self.options.page, block, text)

    def _train(self, data: DataSet, cell: Cell, seed: int, path: Path) -> dict[str, Any]:
        autoencoder = self.autoencoder(cell.embedding, cell.beta)
        print(f"{data.name}: {cell}, seed {seed}", flush=True)
        texts, labels = data.columns("val")
        model = glyphtf.train(
            *data.columns("train"),
            "clcnn",
            # Every window of every validation document would cost twice as much as the epoch.
            valid=([text[:_DOCUMENT_WINDOW] for text in texts], labels),
            epochs=self.options.epochs,
            seed=seed,
            checkpoints=path.with_suffix(".checkpoints"),
            verbose=2,
            fonts=self.fonts.paths,
            characters={c for split in data.splits.values() for text in split.texts for c in text},
            embedding=autoencoder,
            augmentation=cell.augmentation,
            gamma=cell.gamma,
            train_encoder=cell.train_encoder,
        )
        result = {"test": float(correct(model, data["test"]).mean())}
        shutil.rmtree(path.with_suffix(".checkpoints"))
        return result


def parser(
    description: str | None, classifies: bool, picture: str | None = None
) -> argparse.ArgumentParser:
    """The options that the scripts share."""
    result = argparse.ArgumentParser(description=description)
    add = result.add_argument
    if classifies:
        layouts = "ldcc-20140209.tar.gz, its text folder, or a folder with livedoor_titles/"
        add("--data", type=Path, required=True, help=layouts)
        add("--epochs", type=int, help="for each classifier; by default the architecture's")
    if picture:
        add("--picture", type=Path, default=RUNS / picture, help="the PNG to write")
    add("--autoencoder-epochs", type=int, default=12)
    add("--font", type=Path, action="append", help="by default Noto Sans CJK JP")
    add("--precision", default="float32", choices=["float32", "mixed_bfloat16"])
    add("--runs", type=Path, default=RUNS, help="where models, results and logs go")
    add("--page", type=Path, help="also write the tables into this Markdown page")
    return result


def load(path: Path, part: str) -> DataSet:
    """The `titles` or the `bodies`, from `livedoor_PART/SPLIT.tsv.gz` or the publisher's files."""
    name = f"livedoor_{part}"
    if (path / name).is_dir():
        return load_data_set(path / name)
    return DataSet(name, livedoor.read_splits(path, bodies=part == "bodies"))


def summary(accuracies: np.ndarray) -> str:
    """One figure, or several seeds' mean and standard deviation."""
    if len(accuracies) == 1:
        return f"{accuracies[0]:.2f}"
    return f"{accuracies.mean():.2f} ± {accuracies.std(ddof=1):.2f} ({len(accuracies)} seeds)"
