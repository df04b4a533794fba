"""Time `read_corpus` against `pandas.read_csv` on the same generated files."""

import argparse
import csv
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from glyphtf.corpus import demo_corpus, read_corpus

# File name, and the arguments with which pandas writes and reads it.
FORMS: dict[str, dict[str, Any]] = {
    "plain.tsv": {"sep": "\t", "quoting": csv.QUOTE_NONE},
    "quoted.csv": {},
    "gb18030.csv": {"encoding": "gb18030"},
    "gzipped.tsv.gz": {"sep": "\t", "quoting": csv.QUOTE_NONE},
    "repetitive.csv": {},
}
# pandas makes one string for equal cells, so a file of few distinct rows is its best case.
REPETITIVE_ROWS = 1000


def make_table(rows: int) -> pd.DataFrame:
    """Join pairs of built-in texts, so that nearly all differ. One in ten holds a comma."""
    corpus = demo_corpus("train")
    generator = random.Random(0)
    firsts = generator.choices(range(len(corpus)), k=rows)
    seconds = generator.choices(corpus.texts, k=rows)
    texts = [
        f"{corpus.texts[first]}{' ' if first % 10 else ','}{second}"
        for first, second in zip(firsts, seconds, strict=True)
    ]
    return pd.DataFrame({"label": [corpus.labels[first] for first in firsts], "text": texts})


def seconds_to_read(read: Callable[[], Any], rows: int, clock: Callable[[], float]) -> float:
    start = clock()
    result = read()
    elapsed = clock() - start
    if len(result) != rows:
        raise RuntimeError(f"Read {len(result):,} rows of {rows:,}.")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    table = make_table(arguments.rows)
    print(f"{arguments.rows:,} rows, median of {arguments.repeats}\n")
    print(
        "| File | MB | `pandas.read_csv` (s) | `read_corpus` (s) | Ratio |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, options in FORMS.items():
            path = Path(folder) / name
            compression = {"method": "gzip", "compresslevel": 1} if ".gz" in name else None
            period = REPETITIVE_ROWS if name == "repetitive.csv" else len(table)
            table.iloc[table.index % period].to_csv(
                path, index=False, compression=compression, **options
            )
            readers = [partial(pd.read_csv, path, **options), partial(read_corpus, path)]
            times = [
                [seconds_to_read(read, arguments.rows, clock) for read in readers]
                for _ in range(arguments.repeats)
            ]
            theirs, ours = map(statistics.median, zip(*times, strict=True))
            size = path.stat().st_size / 1e6
            print(f"| {name} | {size:.0f} | {theirs:.2f} | {ours:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
