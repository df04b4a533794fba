"""What the experiments share: data sets, resumable runs, tables and significance."""

import hashlib
import json
import multiprocessing
import os
import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import keras
import numpy as np
from scipy.stats import binomtest

import glyphtf
from glyphtf.corpus import Corpus, read_corpus
from glyphtf.errors import InputError
from glyphtf.files import replacing

ROOT = Path(__file__).resolve().parent.parent
RUNS = ROOT / "runs"
ASSETS = ROOT / "glyphtf" / "assets"
SOURCES = Path(glyphtf.__file__).parent, ROOT / "experiments"
REPEATS = 5
_THREADS = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")


@dataclass
class DataSet:
    """`train`, `val`, `test` and any other splits, such as `test_lookalike`."""

    name: str
    splits: dict[str, Corpus]

    def __getitem__(self, split: str) -> Corpus:
        return self.splits[split]

    def columns(self, split: str) -> tuple[list[str], list[Any]]:
        return self[split].texts, self[split].labels

    @cached_property
    def key(self) -> str:
        """Names the data's runs. Other code, or other data of that name, never reuses them."""
        return self.key_for(*SOURCES)

    def key_for(self, *sources: Path) -> str:
        """`key`, for a result that depends on these files and folders alone."""
        content = repr([self.columns(split) for split in self.splits])
        return (
            f"{self.name}-{hashlib.sha256(content.encode()).hexdigest()[:8]}-{code_key(*sources)}"
        )


@cache
def code_key(*sources: Path) -> str:
    """A digest of source files and assets, and of the versions of the libraries under them."""
    digest = hashlib.sha256(
        repr([version(name) for name in ("keras", "numpy", "scikit-learn")]).encode()
    )
    for source in sources:
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if path.suffix in (".py", ".npz", ".txt", ".tsv"):
                digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:8]


def load_data_set(folder: Path, label_separator: str | None = None) -> DataSet:
    """Read a folder of `train.tsv`, `val.tsv`, `test.tsv` and so on, gzipped or not."""
    splits = {
        path.name.split(".")[0]: read_corpus(
            path, encoding="utf-8", label_separator=label_separator
        )
        for path in sorted(folder.glob("*.tsv*"))
    }
    if absent := {"train", "val", "test"} - set(splits):
        raise InputError(f"{folder} has no {min(absent)}.tsv or {min(absent)}.tsv.gz.")
    return DataSet(folder.name, splits)


def cached(path: Path, compute: Callable[[], Any]) -> Any:
    """The JSON in `path`, computed and written first if it is not there: how runs resume."""
    if not path.exists():
        result = compute()
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(result), encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))


def apart(function: Callable[..., Any], *arguments: Any, threads: int | None = None) -> Any:
    """Call it in a new process, with so many threads; by default one for each core."""
    os.environ.update(dict.fromkeys(_THREADS, str(threads or os.cpu_count())))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def correct(model: "glyphtf.TextClassifier", corpus: Corpus) -> np.ndarray:
    """Whether the model answers each text rightly."""
    answers = np.array(model.labels)[model.predict(corpus.texts).argmax(axis=1)]
    return answers == np.array(corpus.labels)


def paired_p_value(first: Any, second: Any) -> float:
    """McNemar's exact test on two models' right and wrong answers to the same texts."""
    first, second = np.asarray(first, bool), np.asarray(second, bool)
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def medians(jobs: Mapping[str, Callable[[], Any]], steps: dict[str, int]) -> dict[str, float]:
    """Seconds a step. The jobs take turns, so that a slow moment falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(REPEATS + 1):
        for name, job in jobs.items():
            start = time.perf_counter()
            for _ in range(steps[name]):
                job()
            seconds[name].append((time.perf_counter() - start) / steps[name])
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def stepper(model: keras.Model, batches: Any) -> Callable[[], Any]:
    model.make_train_function()
    iterator = iter(batches.repeat())
    return lambda: model.train_function(iterator)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def write_block(page: Path, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->` in a page.

    A new block goes after the last one whose name begins with the same word.
    """
    content = page.read_text("utf-8")
    relatives = list(re.finditer(f"<!-- /{name.split()[0]} .+? -->", content))
    if relatives and f"<!-- {name} -->" not in content:
        end = relatives[-1].end()
        content = f"{content[:end]}\n\n<!-- {name} --><!-- /{name} -->{content[end:]}"
    pattern = re.compile(f"(<!-- {name} -->).*?(<!-- /{name} -->)", re.DOTALL)
    content, found = pattern.subn(lambda m: f"{m[1]}\n{text}\n{m[2]}", content)
    if not found:
        raise InputError(f"{page} has no <!-- {name} --> block.")
    with replacing(page) as temporary:
        temporary.write_text(content, encoding="utf-8")


def machine() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"


def run(main: Callable[[], None]) -> None:
    """Run a script, ending a user's mistake with a message instead of a traceback."""
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
