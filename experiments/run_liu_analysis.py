"""Reproduce Tables 3 and 4 and Figures 2, 4, 5 and 6 of Liu et al. 2017.

It uses run_table5.py's models, trains those that are missing, and resumes if interrupted.
"""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from glyphtf.analysis.slices import character_frequencies
from glyphtf.errors import InputError
from glyphtf.text import normalize
from harness import RUNS, markdown_table, paired_p_value, run, write_block
from papers import liu_figures, liu_runs
from papers.liu_runs import Runs

MODELS = ("lookup", "visual")
PARTS = ("table3", "table4", "figure2", "figure4", "figure5", "figure6")
SHARES = (1.0, 0.5, 0.125)
RAREST = (100, 1000, 10_000)
# lookup / visual. Dashes and blanks are figures that our copy of the paper lacks.
PAPER_TABLE3 = {
    "ko": (".47 / .42", ".44 / .39", ".37 / .36"),
    "zh_traditional": (".55 / .54", ".53 / .50", ".48 / .47"),
    "zh_simplified": (".55 / .54", ".53 / .52", ".48 / .46"),
    "ja": (".42 / .39", ".47 / .45", ".44 / .41"),
}
PAPER_TABLE4 = {
    "ko": ("– / .33", "– / .33", "– / .42"),
    "zh_traditional": (".22 / –", "", ""),
    "zh_simplified": (".25 / –", "", ""),
    "ja": (".30 / –", "", ""),
}


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    if not all(0 < share <= 1 for share in options.shares):
        raise InputError("Each of --shares must be over 0 and at most 1.")
    languages, folder = liu_runs.locate(options.languages, options.data, options.source)
    counts = {}
    for language in languages:
        data = liu_runs.load(language, folder)
        sizes = [
            Runs(data, options.seed, options.epochs, share, options.runs)
            for share in sorted(options.shares, reverse=True)
        ]
        counts[language] = training_counts(sizes[0])
        _report(language, sizes, options)
    if "figure2" in options.only:
        liu_figures.rank_and_frequency(counts, options.images / "liu_figure2.png")


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="a folder with the data; by default it is downloaded")
    add("--source", default=liu_runs.SOURCE, help="the address to download from")
    add("--languages", nargs="+", choices=liu_runs.LANGUAGES, help="by default, all that there are")
    add("--only", nargs="+", choices=PARTS, default=PARTS)
    add("--shares", nargs="+", type=float, default=SHARES, help="of the training split")
    add("--seed", type=int, default=0)
    add("--epochs", type=int, default=liu_runs.EPOCHS, help="at most this many")
    add("--runs", type=Path, default=RUNS, help="where models, results and logs go")
    add("--images", type=Path, default=RUNS / "figures", help="where the figures go")
    add("--page", type=Path, help="also write the tables into this Markdown page")
    return parser.parse_args(arguments)


def _report(language: str, sizes: list[Runs], options: argparse.Namespace) -> None:
    largest = sizes[0]
    tables = {
        "table3": lambda: table3(language, sizes),
        "table4": lambda: table4(language, largest),
    }
    figures = {
        "figure4": lambda path: liu_figures.cumulative_correct(
            {runs.share: by_rarity(runs) for runs in sizes}, language, path
        ),
        "figure5": lambda path: liu_figures.occlusion(largest.model("visual"), language, path),
        "figure6": lambda path: liu_figures.nearest_characters(
            {name: largest.model(name) for name in MODELS}, language, path
        ),
    }
    for part in options.only:
        if part in tables:
            table = tables[part]()
            print(f"\n{table}\n", flush=True)
            if options.page:
                write_block(options.page, f"{part} {language}", table)
        elif part in figures:
            figures[part](options.images / f"liu_{part}_{language}.png")


def training_counts(runs: Runs) -> Mapping[str, int]:
    return Counter("".join(normalize(runs.training.texts)))


def by_rarity(runs: Runs) -> dict[str, np.ndarray]:
    """Each model's right and wrong answers, from the lowest mean character frequency up."""
    mean, _ = character_frequencies(runs.data["test"].texts, training_counts(runs))
    order = np.argsort(mean, kind="stable")
    return {name: runs.correct(name)[order] for name in MODELS}


def table3(language: str, sizes: list[Runs]) -> str:
    paper = dict(zip(SHARES, PAPER_TABLE3[language], strict=True))
    rows = [
        [
            f"{100 * runs.share:g}% ({len(runs.training):,} titles)",
            *_compared(*map(runs.correct, MODELS)),
            paper.get(runs.share, ""),
        ]
        for runs in sizes
    ]
    return markdown_table([f"{language}, trained on", *MODELS, "p", "paper"], rows)


def table4(language: str, runs: Runs) -> str:
    right = by_rarity(runs)
    counts = [min(count, len(runs.data["test"])) for count in RAREST]
    paper = dict(zip(counts, PAPER_TABLE4[language], strict=True))
    rows = [
        [
            f"{count:,}",
            *_compared(*(right[name][:count] for name in MODELS)),
            figures,
        ]
        for count, figures in paper.items()
    ]
    table = markdown_table([f"{language}, rarest titles", *MODELS, "p", "paper"], rows)
    return f"{table}\n\n{len(runs.training):,} training titles, at most {runs.epochs} epochs."


def _compared(lookup: np.ndarray, visual: np.ndarray) -> list[str]:
    return [f"{lookup.mean():.3f}", f"{visual.mean():.3f}", f"{paired_p_value(lookup, visual):.2g}"]


if __name__ == "__main__":
    run(main)
