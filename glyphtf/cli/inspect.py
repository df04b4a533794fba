"""`glyphtf inspect`."""

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.cli import common
from glyphtf.cli.common import out
from glyphtf.cli.terminal import printable, printable_json

_SHOWN = 50
_CONTRADICTIONS_SHOWN = 10


@common.reads_data
def inspect(
    data: common.Data,
    as_json: common.AsJson = False,
    fonts: common.Fonts = None,
    face: common.Face = None,
    *,
    reading: common.Reading,
) -> None:
    """Show how a file is read: examples, labels, repeats, lengths and font coverage."""
    from glyphtf.corpus import read_corpus

    corpus = read_corpus(data, **reading)
    import_tensorflow_quietly()
    from glyphtf.corpus.summary import summarize

    summary = summarize(corpus, fonts, face)
    if as_json:
        print(printable_json(summary))
        return
    out.print(printable(corpus.description))
    for text, label in zip(corpus.texts[:3], corpus.labels, strict=False):
        out.print(f"  {label!r}  {text[:_SHOWN]!r}")
    kind = "several" if corpus.multi_label else "one"
    out.print(f"{len(corpus):,} examples; {len(summary['labels']):,} labels, {kind} a text:")
    for label, count in list(summary["labels"].items())[:_SHOWN]:
        out.print(f"  {count:>9,}  {label!r}")
    contradictions = summary["contradictions"]
    out.print(
        f"Repeated texts: {summary['repeated_texts']:,} (extra rows: {summary['repeated_rows']:,})"
        f"; with contradictory labels: {len(contradictions):,}"
    )
    for found in contradictions[:_CONTRADICTIONS_SHOWN]:
        out.print(f"  {' / '.join(map(repr, found['labels']))}  {found['text'][:_SHOWN]!r}")
    out.print("Lengths: " + ", ".join(f"{key} {n:,}" for key, n in summary["lengths"].items()))
    missing = summary["missing_glyphs"]
    out.print(
        f"{summary['characters']:,} distinct characters; face {summary['face']}; "
        f"{len(missing):,} without a glyph"
        + (f": {''.join(missing[:_SHOWN])!r}" if missing else "")
    )
