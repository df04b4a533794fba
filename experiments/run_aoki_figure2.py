"""Reproduce Figure 2 of Aoki et al. 2020: decode 迫 追 綱 縄 with one dimension moved over ±2σ."""

from collections.abc import Sequence
from pathlib import Path

from assets import unihan
from glyphtf.analysis import plots
from harness import run
from papers import aoki_runs
from papers.aoki_latents import Space, read_radicals, save_in_greys
from papers.aoki_runs import EMBEDDINGS, Runs

CHARACTERS = "迫追綱縄"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = aoki_runs.parser(__doc__, classifies=False, picture="aoki_figure2.png")
    parser.add_argument("--embeddings", nargs="+", choices=EMBEDDINGS, default=list(EMBEDDINGS))
    parser.add_argument("--unihan", type=Path, default=unihan.DEFAULT_FOLDER)
    options = parser.parse_args(arguments)
    runs, radicals = Runs(options), read_radicals(options.unihan)
    count = len(options.embeddings)
    with plots.figure(CHARACTERS, 4.6, 2.7 * count) as picture:
        panels = picture.subplots(count, squeeze=False).flat
        for axes, embedding in zip(panels, options.embeddings, strict=True):
            space = Space(runs, embedding, radicals)
            space.draw(axes, [(c, space.best_dimension(radicals[c])) for c in CHARACTERS])
            axes.set(title=EMBEDDINGS[embedding])
        save_in_greys(picture, options.picture)
    print(f"Wrote {options.picture}.")


if __name__ == "__main__":
    run(main)
