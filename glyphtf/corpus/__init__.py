"""People's files to texts and labels. Quick to import: a format's library is loaded on use."""

from glyphtf.corpus.folders import corpus_files
from glyphtf.corpus.formats import read_pairs
from glyphtf.corpus.lines import read_lines
from glyphtf.corpus.reading import Corpus, demo_corpus, read_corpus, read_shards

__all__ = [
    "Corpus",
    "corpus_files",
    "demo_corpus",
    "read_corpus",
    "read_lines",
    "read_pairs",
    "read_shards",
]
