"""`glyphtf inspect`."""

import json

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.cli import common
from glyphtf.cli.common import out
from glyphtf.cli.terminal import printable

_SHOWN = 50


def inspect(
    data: common.Data,
    as_json: common.AsJson = False,
    fonts: common.Fonts = None,
    face: common.Face = None,
    text_column: common.TextColumn = None,
    label_column: common.LabelColumn = None,
    encoding: common.Encoding = None,
    label_separator: common.LabelSeparator = None,
) -> None:
    """Show how a file is read: examples, labels, lengths and font coverage."""
    from glyphtf.corpus import read_corpus

    corpus = read_corpus(
        data,
        text_column=text_column,
        label_column=label_column,
        encoding=encoding,
        label_separator=label_separator,
    )
    import_tensorflow_quietly()
    from glyphtf.corpus.summary import summarize

    summary = summarize(corpus, fonts, face)
    if as_json:
        print(json.dumps(summary, ensure_ascii=False))
        return
    out.print(printable(corpus.description))
    for text, label in zip(corpus.texts[:3], corpus.labels, strict=False):
        out.print(f"  {label!r}  {text[:_SHOWN]!r}")
    out.print(f"{len(summary['labels']):,} labels:")
    for label, count in list(summary["labels"].items())[:_SHOWN]:
        out.print(f"  {count:>9,}  {label!r}")
    out.print("Lengths: " + ", ".join(f"{key} {n:,}" for key, n in summary["lengths"].items()))
    missing = summary["missing_glyphs"]
    out.print(
        f"{summary['characters']:,} distinct characters; face {summary['face']}; "
        f"{len(missing):,} without a glyph"
        + (f": {''.join(missing[:_SHOWN])!r}" if missing else "")
    )
