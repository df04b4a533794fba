"""Draw Figures 2, 4, 5 and 6 of Liu et al. 2017."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glyphtf import TextClassifier
from glyphtf.analysis import plots
from glyphtf.analysis.glyph_parts import embedding_parts
from glyphtf.models.inference import character_layers

# Pairs that share a radical, most named in the paper; in Korean, a first consonant.
PAIRS = {
    "zh_traditional": "鐵銅鮭鮨綢繞韻韶波浪柏柱鵑鷹蚊蟻",
    "zh_simplified": "铁铜鲑鲈绸绕韵韶波浪柏柱鹃鹰蚊蚁",
    "ja": "鉄銅鮭鮨絹線韻韶波浪柏柱鵑鷹蚊蟻",
    "ko": "강군산선학항역영불병전주도독리림",
}
_NEIGHBOURS = 6


def rank_and_frequency(counts: Mapping[str, Mapping[str, int]], path: Path) -> None:
    """Figure 2: each language's training characters, from the commonest down."""
    with plots.figure("", 5.5, 3.6) as picture:
        axes = picture.subplots()
        for language, characters in counts.items():
            frequencies = sorted(characters.values(), reverse=True)
            axes.plot(range(1, len(frequencies) + 1), frequencies, label=language)
            rare = np.mean(np.less(frequencies, 10))
            print(f"{language}: {len(frequencies):,} characters, {rare:.0%} seen under 10 times.")
        _log_log(axes, "rank of a character", "occurrences in training")
        axes.legend()
        _save(picture, path)


def cumulative_correct(
    right: Mapping[float, Mapping[str, np.ndarray]], language: str, path: Path
) -> None:
    """Figure 4. `right` holds, by training share and model, the answers, rarest title first."""
    with plots.figure("", 5.5, 4.2) as picture:
        axes = picture.subplots()
        for colour, (share, models) in enumerate(right.items()):
            for name, answers in models.items():
                ranks, style = np.arange(1, len(answers) + 1), "-" if name == "visual" else "--"
                label = f"{name}, {100 * share:g}%"
                axes.plot(ranks, np.cumsum(answers), f"C{colour}{style}", label=label, lw=1.2)
        axes.plot(ranks, ranks, ":", color="grey", label="every answer right")
        _log_log(axes, "test titles, rarest first", "right answers so far")
        axes.set(ylim=(0.9, None), title=language)
        axes.legend(fontsize=8)
        _save(picture, path)


def occlusion(visual: TextClassifier, language: str, path: Path) -> None:
    """Figure 5: the darker a corner's strokes, the further hiding them moves the vector."""
    (layer,) = character_layers(visual.network)
    parts = embedding_parts(layer.encoder, PAIRS[language])
    with plots.figure(PAIRS[language], 8, 2.6) as picture:
        for axes, character in zip(picture.subplots(2, 8).flat, PAIRS[language], strict=True):
            glyph = parts[character]
            opacity = 0.2 + 0.8 * (glyph.heat - glyph.heat.min()) / (np.ptp(glyph.heat) or 1)
            axes.imshow(glyph.bitmap * opacity, "Greys", vmin=0, vmax=255, interpolation="bicubic")
            axes.set(xticks=[], yticks=[], xlabel=glyph.main_half)
        _save(picture, path)


def neighbours(model: TextClassifier, queries: str) -> dict[str, str]:
    """Each query's six nearest training characters, by L2 distance."""
    known = [character for character in model.character_counts if character.isalpha()]
    vectors, nearest = model.embed_characters(known), {}
    for query, vector in zip(queries, model.embed_characters(queries), strict=True):
        order = np.argsort(np.linalg.norm(vectors - vector, axis=1), kind="stable")
        nearest[query] = "".join(known[row] for row in order if known[row] != query)[:_NEIGHBOURS]
    return nearest


def nearest_characters(models: Mapping[str, TextClassifier], language: str, path: Path) -> None:
    """Figure 6, a row for each query."""
    queries = PAIRS[language][::2]
    with plots.figure(queries, 7, 3.8) as picture:
        for axes, (name, model) in zip(picture.subplots(1, 2), models.items(), strict=True):
            for row, (query, nearest) in enumerate(neighbours(model, queries).items()):
                axes.text(0, row, query, size=20, color="C3", ha="center", va="center")
                for column, character in enumerate(nearest):
                    shown = plots.drawable(character)
                    size = 20 if shown == character else 6
                    axes.text(column + 1.4, row, shown, size=size, ha="center", va="center")
            axes.set(title=name, xticks=[], yticks=[])
            axes.set(xlim=(-0.7, _NEIGHBOURS + 1.1), ylim=(len(queries) - 0.4, -0.6))
        _save(picture, path)


def _log_log(axes: Axes, xlabel: str, ylabel: str) -> None:
    axes.set(xscale="log", yscale="log", xlabel=xlabel, ylabel=ylabel)
    # The usual tick labels are mathtext, which `plots.figure` turns off.
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")


def _save(picture: Figure, path: Path) -> None:
    plots.save(picture, path)
    print(f"Wrote {path}.", flush=True)
