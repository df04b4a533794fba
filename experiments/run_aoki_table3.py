"""Reproduce Table 3 of Aoki et al. 2020: {CAE, GDCE} × {plain, WT, SSA} on livedoor.

Run it again after an interruption and it goes on where it stopped.
"""

from collections.abc import Sequence

from harness import markdown_table, run
from papers import aoki_runs
from papers.aoki_runs import EMBEDDINGS, Cell, Runs, summary

AUGMENTATIONS = {"plain": None, "WT": "wildcard", "SSA": "ssa"}
REPEATED = (Cell("gdce", None), Cell("gdce", "ssa"))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = aoki_runs.parser(__doc__, classifies=True)
    add = parser.add_argument
    add("--part", choices=["titles", "bodies"], default="titles")
    add("--embeddings", nargs="+", choices=EMBEDDINGS, default=["cae", "gdce"])
    add("--augmentations", nargs="+", choices=AUGMENTATIONS, default=list(AUGMENTATIONS))
    add("--seeds", type=int, default=3, help="how many for GDCE plain and GDCE + SSA")
    options = parser.parse_args(arguments)
    data, runs = aoki_runs.load(options.data, options.part), Runs(options)
    rows = []
    for embedding in options.embeddings:
        cells = [Cell(embedding, AUGMENTATIONS[name]) for name in options.augmentations]
        seeds = [range(options.seeds if cell in REPEATED else 1) for cell in cells]
        results = [runs.accuracies(data, *pair) for pair in zip(cells, seeds, strict=True)]
        rows.append([EMBEDDINGS[embedding], *map(summary, results)])
    table = markdown_table([options.part, *options.augmentations], rows)
    runs.report(f"table3 {options.part} {' '.join(options.embeddings)}", table)


if __name__ == "__main__":
    run(main)
