"""`glyphtf test`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glyphtf.cli import common
from glyphtf.cli.common import err, out
from glyphtf.cli.terminal import printable, printable_json, table
from glyphtf.errors import InputError
from glyphtf.files import check_writable

if TYPE_CHECKING:
    from glyphtf.analysis.evaluation import Evaluation


@common.reads_data
def test(
    model: common.Model,
    data: common.Data,
    as_json: common.AsJson = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with the mistakes.")
    ] = None,
    *,
    reading: common.Reading,
) -> None:
    """Score a model: overall, by label, on rare characters, and under each disguise."""
    if report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is a web page. End the name {report} in .html.")
        check_writable(report)
    from glyphtf.corpus import read_corpus

    corpus = read_corpus(data, **reading)
    err.print(printable(corpus.description))
    classifier = common.load_model(model)
    from glyphtf.analysis.evaluation import evaluate
    from glyphtf.analysis.report import write_report

    evaluation = evaluate(classifier, corpus.texts, corpus.labels)
    if warning := evaluation.warning():
        err.print(warning)
    if as_json:
        print(printable_json(evaluation.as_json()))
    else:
        _print_scores(evaluation)
    if report:
        write_report(evaluation, report, f"{model.name} on {Path(data).name}", corpus.description)
        err.print(f"Wrote {report}.")


def _print_scores(evaluation: "Evaluation") -> None:
    from glyphtf.analysis.evaluation import MANY_LABELS

    header, *rows = evaluation.label_table()
    out.print(table(evaluation.summary_table()))
    out.print(f"\n{evaluation.ranking_line()}\n")
    out.print(table([header, *rows[:MANY_LABELS]]))
    if evaluation.has_many_labels:
        out.print(f"The worst {MANY_LABELS} of {len(rows):,} labels. --json and --report have all.")
        if evaluation.confused_pairs:
            out.print("", table(evaluation.pair_table()))
