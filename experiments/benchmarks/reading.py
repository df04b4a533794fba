"""Time `read_corpus` against pandas on the same generated files."""

import argparse
import csv
import json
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

Reader = Callable[[], pd.DataFrame]
UNQUOTED: dict[str, Any] = {"sep": "\t", "quoting": csv.QUOTE_NONE}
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


# Each of these writes the table in one form, and returns the way that pandas reads it.


def delimited(table: pd.DataFrame, path: Path, **options: Any) -> Reader:
    table.to_csv(path, index=False, **options)
    return partial(pd.read_csv, path, **options)


def repetitive(table: pd.DataFrame, path: Path) -> Reader:
    return delimited(table.iloc[table.index % REPETITIVE_ROWS], path)


def multiline(table: pd.DataFrame, path: Path) -> Reader:
    return delimited(table.assign(text=table["text"].str.replace(",", "\n")), path)


def one_hot(table: pd.DataFrame, path: Path) -> Reader:
    return delimited(table[["text"]].join(pd.get_dummies(table["label"], dtype=int)), path)


def list_cells(table: pd.DataFrame, path: Path) -> Reader:
    return delimited(table.assign(label=[[label, "all"] for label in table["label"]]), path)


def bang(table: pd.DataFrame, path: Path) -> Reader:
    path.write_text("\n".join(table["text"] + "_!_" + table["label"]), encoding="utf-8")
    return partial(pd.read_csv, path, sep="_!_", engine="python", names=["text", "label"])


def fasttext(table: pd.DataFrame, path: Path) -> Reader:
    labels = "__label__" + table["label"].str.replace(" ", "")
    table.assign(label=labels).to_csv(path, index=False, header=False, **UNQUOTED)
    return partial(pd.read_csv, path, names=["label", "text"], **UNQUOTED)


def doccano(table: pd.DataFrame, path: Path) -> Reader:
    table = table.assign(label=[[label] for label in table["label"]])
    table.to_json(path, orient="records", lines=True, force_ascii=False)
    return partial(pd.read_json, path, lines=True)


def label_studio(table: pd.DataFrame, path: Path) -> Reader:
    tasks = []
    for label, text in table.itertuples(index=False):
        result = {"type": "choices", "from_name": "group", "value": {"choices": [label]}}
        tasks.append({"data": {"text": text}, "annotations": [{"result": [result]}]})
    path.write_text(json.dumps(tasks, ensure_ascii=False), encoding="utf-8")
    return lambda: pd.json_normalize(json.loads(path.read_bytes()))


def parquet(table: pd.DataFrame, path: Path) -> Reader:
    table.to_parquet(path)
    return partial(pd.read_parquet, path)


def excel(table: pd.DataFrame, path: Path) -> Reader:
    table.to_excel(path, index=False)
    return partial(pd.read_excel, path)


def file_per_label(table: pd.DataFrame, path: Path) -> Reader:
    path.mkdir()
    for label, rows in table.groupby("label"):
        (path / f"{label}.txt").write_text("\n".join(rows["text"]), encoding="utf-8")
    read = partial(pd.read_csv, names=["text"], **UNQUOTED)
    return lambda: pd.concat(read(file).assign(label=file.stem) for file in path.iterdir())


FORMS: dict[str, Callable[[pd.DataFrame, Path], Reader]] = {
    "plain.tsv": partial(delimited, **UNQUOTED),
    "quoted.csv": delimited,
    "multiline.csv": multiline,
    "gb18030.csv": partial(delimited, encoding="gb18030"),
    "gzipped.tsv.gz": partial(delimited, **UNQUOTED),
    "repetitive.csv": repetitive,
    "one_hot.csv": one_hot,
    "list_cells.csv": list_cells,
    "bang.txt": bang,
    "fasttext.txt": fasttext,
    "doccano.jsonl": doccano,
    "label_studio.json": label_studio,
    "table.parquet": parquet,
    "table.xlsx": excel,
    "file_per_label": file_per_label,
}


def seconds_to_read(read: Callable[[], Any], rows: int, clock: Callable[[], float]) -> float:
    start = clock()
    result = read()
    elapsed = clock() - start
    if len(result) != rows:
        raise RuntimeError(f"Read {len(result):,} rows of {rows:,}.")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    parser.add_argument(
        "--pandas-strings",
        choices=["python", "pyarrow"],
        default="python",
        help="with pyarrow, pandas makes no Python strings, which read_corpus must",
    )
    arguments = parser.parse_args()
    pd.set_option("mode.string_storage", arguments.pandas_strings)
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    tables = list(map(make_table, arguments.rows))
    print(f"Milliseconds of pandas / `read_corpus`, median of {arguments.repeats}\n")
    print("| File |", " | ".join(f"{rows:,} rows" for rows in arguments.rows), "|")
    print("|---" * (len(tables) + 1) + "|")
    for name in arguments.forms:
        cells = []
        for table in tables:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / name
                readers: list[Callable[[], Any]] = [
                    FORMS[name](table, path),
                    partial(read_corpus, path),
                ]
                times = [
                    [1000 * seconds_to_read(read, len(table), clock) for read in readers]
                    for _ in range(arguments.repeats)
                ]
            theirs, ours = map(statistics.median, zip(*times, strict=True))
            cells.append(f"{theirs:,.0f} / {ours:,.0f} ({ours / theirs:.1f}×)")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
