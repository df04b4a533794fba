"""`glyphtf predict`."""

import gc
import sys
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any

import typer

from glyphtf.cli import common
from glyphtf.cli.terminal import printable, printable_json
from glyphtf.errors import InputError

Answers = list[list[tuple[Any, float]]]
UNSURE = "unsure"


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .keras or .onnx file.")],
    file: common.Lines = "-",
    k: Annotated[int | None, typer.Option("-k", min=1, help="Give the k likeliest labels.")] = None,
    as_json: common.AsJson = False,
    text_column: common.TextColumn = None,
    output: Annotated[
        Path | None, typer.Option(help="Write FILE's table here, with label and score added.")
    ] = None,
    encoding: common.Encoding = None,
    separator: common.Separator = None,
    sheet: common.Sheet = None,
) -> None:
    """Print a label and its probability for each line or row.

    With --output, --text-column, --separator or --sheet, FILE is read as a table.
    """
    is_table = any([text_column, output, separator, sheet])
    if file == "-" and is_table:
        raise typer.BadParameter("Standard input is read as lines. Give a FILE that holds a table.")
    from glyphtf.corpus import corpus_files, read_lines

    if not is_table:
        classifier = _load(model)
        for lines in read_lines(sys.stdin.buffer if file == "-" else file, encoding):
            _print_answers(*_classify(classifier, lines, k), as_json, classifier.is_tuned)
        return
    from glyphtf.cli.tables import add_predictions, check_table_path, read_table, write_table

    if output:
        check_table_path(output)
        # Only the table is written back, without other sheets, formulas or formats.
        if output.exists() and any(map(output.samefile, corpus_files(file))):
            raise InputError(f"--output would replace {output}, the input. Give another name.")
    table, texts = read_table(
        file, text_column=text_column, encoding=encoding, separator=separator, sheet=sheet
    )
    classifier = _load(model)
    answers, disguises = _classify(classifier, texts, k)
    if output is None:
        _print_answers(answers, disguises, as_json, classifier.is_tuned)
        return
    labels, scores = _as_columns(answers, one_each=(k or 1) == 1 and not classifier.multi_label)
    has_null = output.suffix.lower() in (".json", ".jsonl")  # which then stands for "unsure"
    if classifier.is_tuned and not has_null:
        labels = [
            label if answer else UNSURE for label, answer in zip(labels, answers, strict=True)
        ]
    write_table(add_predictions(table, labels, scores), output)
    common.err.print(f"Wrote {len(table):,} rows to {output}.")


def _load(model: Path) -> Any:
    """A `TextClassifier`, or an `OnnxModel`, which needs no TensorFlow."""
    from glyphtf.inference.onnx_model import OnnxModel

    classifier = OnnxModel(model) if model.suffix.lower() == ".onnx" else common.load_model(model)
    gc.freeze()  # or the collector walks all of TensorFlow's objects every second
    return classifier


def _classify(classifier: Any, texts: list[str], k: int | None) -> tuple[Answers, list[float]]:
    from glyphtf.decisions.answers import ranked

    names, answers, disguises = classifier.labels, [], []
    for outputs in classifier.predict_outputs(texts):
        answers += ranked(names, outputs["probabilities"], outputs.get("selected"), k)
        disguises += outputs["disguise"].tolist()
    return answers, disguises


def _as_columns(answers: Answers, one_each: bool) -> tuple[list[Any], list[Any]]:
    """The labels and the scores. A cell is a list, or with `one_each` a value or None."""
    labels: list[Any] = [[label for label, _ in answer] for answer in answers]
    scores: list[Any] = [[round(score, 4) for _, score in answer] for answer in answers]
    if one_each:
        labels, scores = ([row[0] if row else None for row in rows] for rows in (labels, scores))
    return labels, scores


def _print_answers(answers: Answers, disguises: list[float], as_json: bool, is_tuned: bool) -> None:
    if as_json:
        lines = list(map(printable_json, map(_as_record, answers, disguises)))
    else:
        no_answer = UNSURE if is_tuned else ""
        lines = [
            _as_pair(*row[0]) if len(row) == 1 else _as_pairs(row) or no_answer for row in answers
        ]
    common.print_lines(lines)


def _as_pairs(answer: list[tuple[Any, float]]) -> str:
    return "\t".join(starmap(_as_pair, answer))


def _as_pair(label: Any, score: float) -> str:
    return f"{_shown(label)}\t{score:.4f}"


@cache
def _shown(label: Any) -> str:
    return printable(str(label))


def _as_record(answer: list[tuple[Any, float]], disguise: float) -> dict[str, Any]:
    ranked = [{"label": label, "score": round(score, 6)} for label, score in answer]
    best = ranked[0] if ranked else {"label": None, "score": None}
    return {**best, "labels": ranked, "disguise": round(disguise, 4)}
