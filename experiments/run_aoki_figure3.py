"""Reproduce Figure 3 of Aoki et al. 2020: accuracy on livedoor titles against β and against γ."""

from collections.abc import Sequence

from glyphtf.analysis import plots
from harness import markdown_table, run
from papers import aoki_runs
from papers.aoki_runs import BETA, GAMMA, Cell, Runs


def main(arguments: Sequence[str] | None = None) -> None:
    parser = aoki_runs.parser(__doc__, classifies=True, picture="aoki_figure3.png")
    parser.add_argument("--betas", nargs="+", type=float, default=[2.0, BETA, 32.0])
    parser.add_argument("--gammas", nargs="+", type=float, default=[1.0, GAMMA, 3.0])
    options = parser.parse_args(arguments)
    data, runs = aoki_runs.load(options.data, "titles"), Runs(options)
    sweeps = {
        "γ (SSA, β = 8)": {gamma: Cell(gamma=gamma) for gamma in options.gammas},
        "β (plain)": {beta: Cell(augmentation=None, beta=beta) for beta in options.betas},
    }
    rows = []
    with plots.figure("", 6, 2.6) as picture:
        panels = picture.subplots(1, 2, sharey=True)
        for axes, (name, cells) in zip(panels, sweeps.items(), strict=True):
            scores = {value: runs.accuracies(data, cell, [0])[0] for value, cell in cells.items()}
            axes.plot([f"{value:g}" for value in scores], list(scores.values()), "o-")
            axes.set(xlabel=name)
            rows += [[name, f"{value:g}", f"{score:.2f}"] for value, score in scores.items()]
        panels[0].set(ylabel="test accuracy, %")
        plots.save(picture, options.picture)
    runs.report("figure3", markdown_table(["setting", "value", "test accuracy"], rows))


if __name__ == "__main__":
    run(main)
