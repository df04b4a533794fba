"""Reproduce Table 5 of Liu et al. 2017: five models on Wikipedia titles in four languages.

Run it again after an interruption and it goes on where it stopped.
"""

import argparse
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

import glyphtf
from benchmarks.baselines import SVM
from glyphtf.training import devices
from harness import ROOT, RUNS, DataSet, cached, markdown_table, paired_p_value, run, write_block
from papers import liu_runs
from papers.liu_runs import LANGUAGES, MODELS, Runs

# We have no figures for the paper's `late`, which it reports as best in every language.
PAPER = {
    "ko": {"lookup": 0.4765, "visual": 0.4207, "early": 0.4796, "fallback": 0.4766},
    "zh_traditional": {"lookup": 0.5503, "visual": 0.5434, "early": 0.5520, "fallback": 0.5507},
    "zh_simplified": {"lookup": 0.5543, "visual": 0.5403, "early": 0.5546, "fallback": 0.5547},
    "ja": {"lookup": 0.4914, "visual": 0.4775, "early": 0.4896, "fallback": 0.4914},
}
_QUICK_EPOCHS, _QUICK_TITLES = 2, 4000
_TRAINED = ("lookup", "visual", "early")  # `late` and `fallback` only combine the first two
_MEASURED_STEPS = 3
_FORWARD_SHARE = 1 / 3  # of a training step, whose backward pass does twice the arithmetic


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    languages, folder = liu_runs.locate(options.languages, options.data, options.source)
    plan = {}
    for language in languages:
        data = liu_runs.load(language, folder)
        share = min(1.0, _QUICK_TITLES / len(data["train"])) if options.quick else 1.0
        epochs = options.epochs or (_QUICK_EPOCHS if options.quick else liu_runs.EPOCHS)
        plan[language] = [Runs(data, seed, epochs, share, options.runs) for seed in options.seeds]
    print(f"Languages: {', '.join(plan)}. Timing a few training steps.", flush=True)
    minutes = sum(map(_minutes_left, plan.values()))
    print(f"About {minutes:.0f} minutes of training on this machine.")
    print(f"Watch it with: tensorboard --logdir {options.runs}", flush=True)

    for language, runs in plan.items():
        table = _table(language, runs)
        for model in MODELS:
            target = options.exported / f"{language}_{model}"
            cached(
                runs[0].folder / f"{model}.export.json", partial(_export, runs[0], model, target)
            )
        print(f"\n{table}\n", flush=True)
        if options.page:
            write_block(options.page, f"table5 {language}", table)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="a folder with the data; by default it is downloaded")
    add("--source", default=liu_runs.SOURCE, help="the address to download from")
    add("--languages", nargs="+", choices=LANGUAGES, help="by default, all that there are")
    add("--seeds", nargs="+", type=int, default=[0])
    add("--epochs", type=int, help=f"at most this many (the paper: {liu_runs.EPOCHS})")
    add("--quick", action="store_true", help=f"{_QUICK_EPOCHS} epochs on {_QUICK_TITLES} titles")
    add("--runs", type=Path, default=RUNS, help="where models, results and logs go")
    add("--exported", type=Path, default=ROOT / "exported" / "table5")
    add("--page", type=Path, help="also write the tables into this Markdown page")
    return parser.parse_args(arguments)


def _minutes_left(seeds: list[Runs]) -> float:
    """For one language's models that are not yet trained, with their validation."""
    first = seeds[0]
    titles = first.epochs * (len(first.training) + _FORWARD_SHARE * len(first.data["val"]))
    seconds = 0.0
    for model in _TRAINED:
        if waiting := sum(not (runs.folder / f"{model}.keras").exists() for runs in seeds):
            seconds += waiting * titles * _seconds_a_title(first, model)
    return seconds / 60


def _seconds_a_title(runs: Runs, architecture: str) -> float:
    """From a few training steps, on this machine, of a model that is then thrown away."""
    corpus = runs.training
    with devices.fastest_precision():
        # Drawing the whole font would take longer than the steps, and not change them.
        model = glyphtf.TextClassifier.from_corpus(
            corpus.texts, corpus.labels, architecture, characters=set("".join(corpus.texts))
        )
    size = min(model.plan.batch_size, len(corpus))
    random, seconds = np.random.default_rng(0), []
    for _ in range(1 + _MEASURED_STEPS):
        rows = random.choice(len(corpus), size, replace=False)
        start = time.perf_counter()
        model.train_on_batch([corpus.texts[n] for n in rows], [corpus.labels[n] for n in rows])
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds[1:])) / size  # the first step also traces the model


def _export(runs: Runs, model: str, target: Path) -> str:
    return str(runs.model(model).export(target))


def _svm_correct(runs: Runs) -> list[bool]:
    data: DataSet = runs.data
    answers = SVM(runs.training, data["val"]).predict(data["test"].texts)
    return [answer == label for answer, label in zip(answers, data["test"].labels, strict=True)]


def _shown(p_value: float) -> str:
    return "< 0.0001" if p_value < 1e-4 else f"{p_value:.2g}"


def _table(language: str, runs: list[Runs]) -> str:
    first = runs[0]
    right = {model: [seed.correct(model) for seed in runs] for model in MODELS}
    svm_path = first.folder.parent / f"svm-share{first.share:g}.json"
    right["n-gram SVM"] = [np.array(cached(svm_path, partial(_svm_correct, first)))]
    rows = []
    for model, seeds in right.items():
        accuracies = np.mean(seeds, axis=1)
        spread = f" ± {accuracies.std(ddof=1):.4f}" if len(seeds) > 1 else ""
        p_values = [
            "" if model == other else _shown(paired_p_value(seeds[0], right[other][0]))
            for other in ("lookup", "n-gram SVM")
        ]
        paper = f"{PAPER[language][model]:.4f}" if model in PAPER[language] else ""
        rows.append([model, f"{accuracies.mean():.4f}{spread}", paper, *p_values])
    header = [language, "test accuracy", "paper", "p against lookup", "p against SVM"]
    return (
        f"{markdown_table(header, rows)}\n\n{len(first.training):,} training titles, at most "
        f"{first.epochs} epochs, {len(runs)} seed(s); p is McNemar's exact test on the first seed."
    )


if __name__ == "__main__":
    run(main)
