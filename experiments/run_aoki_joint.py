"""Train the glyph encoder together with the CLCNN, beside the frozen one, on livedoor titles."""

from collections.abc import Sequence

from harness import markdown_table, run
from papers import aoki_runs
from papers.aoki_runs import Cell, Runs, summary


def main(arguments: Sequence[str] | None = None) -> None:
    parser = aoki_runs.parser(__doc__, classifies=True)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args(arguments)
    data, runs = aoki_runs.load(options.data, "titles"), Runs(options)
    cells = {"frozen": Cell("shipped"), "trained": Cell("shipped", train_encoder=True)}
    rows = [
        [name, summary(runs.accuracies(data, cell, range(options.seeds)))]
        for name, cell in cells.items()
    ]
    runs.report("joint", markdown_table(["encoder", "test accuracy"], rows))


if __name__ == "__main__":
    run(main)
