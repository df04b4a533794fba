"""Save a tiny model of each family, with its answers, for later releases' tests to open."""

import argparse
import json
import sys
from functools import partial
from typing import Any
from unittest.mock import patch

import glyphtf
from glyphtf.classifier import FORMAT_VERSION
from glyphtf.corpus import demo_corpus
from glyphtf.layers.window_cnn import WindowCNN
from glyphtf.models import clcnn, liu
from harness import ROOT

# Between them these hold every layer and every kind of features.
_BY_STEPS = {"epochs": 3, "batch_size": 16}
_OPTIONS: dict[str, dict[str, Any]] = {
    "hybrid": {"vocabulary_size": 2000, "substitutions": {"panda": "熊猫"}},
    "hybrid-many-labels": {"vocabulary_size": 500},
    "ngram": {"vocabulary_size": 500, **_BY_STEPS},
    "early": _BY_STEPS,
    "fallback": _BY_STEPS,
    "clcnn": _BY_STEPS,
}
_TEXTS = ["", "熊猫", "貓頭鷹", "ラーメン", "웃는 얼굴", "𠮷淸刋", "ＡＢＣ " * 60]
_TEXTS += ["раnda", "panda", "大★熊★猫★和zu qiu比寨", "ㄱㅣㅊㅏ 꼬양이", "デジ夕ル力メラ"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(_OPTIONS), metavar="MODEL")
    parser.add_argument("--folder", default=f"format{FORMAT_VERSION}", help="new, in tests/stored")
    arguments = parser.parse_args()
    folder = ROOT / "tests" / "stored" / arguments.folder
    folder.mkdir(parents=True)
    corpus = demo_corpus("train")
    texts, labels = corpus.texts[::40], corpus.labels[::40]
    characters = "".join(_TEXTS + texts[::8])
    answers = {}
    # A file records its layers' widths, so narrow ones test the format as well.
    with (
        patch.multiple(liu, EMBEDDING_UNITS=8, GRU_UNITS=8),
        patch.object(sys.modules[clcnn.__module__], "WindowCNN", partial(WindowCNN, filters=8)),
    ):
        for name in arguments.names:
            architecture, _, has_many_labels = name.partition("-")
            split_labels = [f"{label} {row % 4}" for row, label in enumerate(labels)]
            own_labels = split_labels if has_many_labels else labels
            model = glyphtf.train(
                texts, own_labels, architecture, characters=characters, **_OPTIONS[name]
            )
            model.save(folder / f"{name}.keras")
            answers[name] = {
                "labels": model.labels,
                "probabilities": model.predict(_TEXTS).round(6).tolist(),
            }
    content = json.dumps({"texts": _TEXTS, "models": answers}, ensure_ascii=False)
    (folder / "answers.json").write_text(content + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
