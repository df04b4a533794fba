"""People's files to texts and labels, and predictions back to files. Needs no TensorFlow."""

from glyphtf.corpus.lines import read_lines
from glyphtf.corpus.reading import Corpus, corpus_files, demo_corpus, read_corpus
from glyphtf.corpus.tables import add_predictions, check_table_path, read_table, write_table

__all__ = [
    "Corpus",
    "add_predictions",
    "check_table_path",
    "corpus_files",
    "demo_corpus",
    "read_corpus",
    "read_lines",
    "read_table",
    "write_table",
]
