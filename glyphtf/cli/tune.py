"""`glyphtf tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glyphtf.cli import common
from glyphtf.cli.common import err, out
from glyphtf.cli.terminal import printable, printable_json, table
from glyphtf.decisions.rule import DEFAULT_CONFIDENCE, checked_goal
from glyphtf.files import check_writable

if TYPE_CHECKING:
    from glyphtf.decisions.tuning import TunedLabel, Tuning

_SHOWN_LABELS = 30


@common.reads_data
def tune(
    model: common.Model,
    data: common.Data,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="The .keras file to write.")],
    precision: Annotated[
        float | None, typer.Option(help="The share of a label's answers that must be right.")
    ] = None,
    recall: Annotated[
        float | None, typer.Option(help="The share of a label's texts that must be found.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="NAME", help="Tune this label, not all. May be repeated."),
    ] = None,
    confidence: Annotated[
        float, typer.Option(help="The chance that a label meets the target on new text.")
    ] = DEFAULT_CONFIDENCE,
    overlap: Annotated[
        bool,
        typer.Option("--overlap", help="For a recall, let exclusive labels be answered together."),
    ] = False,
    as_json: common.AsJson = False,
    *,
    reading: common.Reading,
) -> None:
    """Set thresholds for a precision or a recall, on data that the model did not train on."""
    checked_goal(precision, recall, confidence)
    common.check_keras_name(output)
    check_writable(output)
    from glyphtf.corpus import read_corpus

    corpus = read_corpus(data, **reading)
    err.print(printable(corpus.description))
    classifier = common.load_model(model)
    tuning = classifier.tune(
        corpus.texts,
        corpus.labels,
        precision=precision,
        recall=recall,
        only=only or None,
        confidence=confidence,
        overlap=overlap,
    )
    classifier.save(output)
    if as_json:
        print(printable_json(tuning.as_json()))
    else:
        _print_cost(tuning)
    err.print(f"Saved {output}.")


def _print_cost(tuning: "Tuning") -> None:
    unmet = set(tuning.unmet)
    names = sorted(tuning.labels, key=lambda name: (name in unmet, -tuning.labels[name].examples))
    header = ["Label", "Target", "Threshold", "Precision", "Recall", "Coverage"]
    rows = [[str(name), *_cells(tuning.labels[name])] for name in names[:_SHOWN_LABELS]]
    out.print(table([header, *rows]))
    if more := len(names) - len(rows):
        out.print(f"… and {more:,} more labels, which --json lists.")
    out.print(
        f"\nUntuned → tuned, on {tuning.examples:,} distinct texts. A label's coverage is the "
        "share of them that get it."
    )
    out.print(
        f"Coverage in all: {tuning.coverage_before:.1%} → {tuning.coverage:.1%}. "
        'The other texts are "unsure".'
    )
    out.print(
        f"Each target holds on new text like this with {100 * tuning.confidence:g}% confidence."
    )


def _cells(label: "TunedLabel") -> list[str]:
    before, after = label.before, label.after
    changes = [
        (before.precision, after.precision),
        (before.recall, after.recall),
        (before.coverage, after.coverage),
    ]
    return [
        "".join(f"{metric[0].upper()} ≥ {value:g}" for metric, value in label.target.items()),
        "never" if after.threshold is None else f"{after.threshold:.4f}",
        *(f"{_share(old)} → {_share(new)}" for old, new in changes),
    ]


def _share(value: float | None) -> str:
    return f"{'–':>5}" if value is None else f"{value:.3f}"
