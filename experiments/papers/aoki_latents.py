"""An autoencoder's vectors of the paper's kanji beside their radicals, and traversal pictures."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from assets.unihan import read_unihan
from glyphtf import gdce
from glyphtf.analysis import latents, plots
from glyphtf.models.autoencoder import GLYPH_SIZE
from papers.aoki_runs import Runs

SIGMAS = np.linspace(-2, 2, 7)
_BEFORE_KANGXI_RADICALS = 0x2EFF


def read_radicals(folder: Path) -> dict[str, str]:
    """Each ideograph's Kangxi radical, from Unihan's kRSUnicode."""
    return {
        chr(point): unicodedata.normalize(
            "NFKC", chr(_BEFORE_KANGXI_RADICALS + int(value.split(".")[0].rstrip("'")))
        )
        for point, value in read_unihan(folder)["kRSUnicode"].items()
    }


def save_in_greys(picture: Figure, path: Path) -> None:
    """Write a PNG of 16 shades, a fraction of the size of one in full colour."""
    plots.save(picture, path)
    Image.open(path).convert("L").quantize(16).save(path, optimize=True)


class Space:
    """Where one of `runs`' autoencoders puts the paper's kanji."""

    def __init__(self, runs: Runs, embedding: str, radicals: Mapping[str, str]):
        self.autoencoder = runs.autoencoder(embedding)
        self.kanji = [character for character in runs.characters if character in radicals]
        self.radicals = [radicals[character] for character in self.kanji]
        self.glyphs = gdce.render(self.kanji, runs.fonts)
        self.vectors = self.autoencoder.embed(self.glyphs)
        self.separations = latents.separations(self.vectors, self.radicals)

    def best_dimension(self, radical: str) -> int:
        """The dimension that best tells the radical's kanji from the rest."""
        return int(np.argmax([abs(dict(ranked)[radical] - 0.5) for ranked in self.separations]))

    def draw(self, axes: Axes, moves: list[tuple[str, int]]) -> None:
        """A row for each (character, dimension): the glyph, then its decodings over ±2σ."""
        rows = []
        for character, dimension in moves:
            row = self.kanji.index(character)
            shifts = SIGMAS * self.vectors[:, dimension].std()
            drawn = latents.traverse(self.autoencoder, self.vectors[row], dimension, shifts)
            rows.append(np.hstack([self.glyphs[row], *drawn]))
        axes.imshow(np.vstack(rows), cmap="gray_r", vmin=0, vmax=1)
        axes.axvline(GLYPH_SIZE - 0.5, color="grey", linewidth=0.8)
        centres = GLYPH_SIZE * (np.array([0, 1, 1 + len(SIGMAS) // 2, len(SIGMAS)]) + 0.5)
        axes.set_xticks(centres, ["glyph", "−2σ", "0", "+2σ"])
        axes.set_yticks(GLYPH_SIZE * (np.arange(len(moves)) + 0.5), [f"z{d}" for _, d in moves])
