"""Make exported/emoji/1, the small export that exported/compose.yaml serves."""

import shutil
import tempfile

import glyphtf
from glyphtf.corpus import demo_corpus
from harness import ROOT, correct, run

VERSION = ROOT / "exported" / "emoji" / "1"


def main() -> None:
    train = demo_corpus("train")
    # The smallest architecture: the others' tables and layers take megabytes more.
    model = glyphtf.train(train.texts, train.labels, "ngram", vocabulary_size=8000)
    with tempfile.TemporaryDirectory() as folder:
        made = model.export(folder)
        shutil.rmtree(VERSION, ignore_errors=True)
        shutil.copytree(made, VERSION)
    size = sum(path.stat().st_size for path in VERSION.rglob("*") if path.is_file())
    accuracy = correct(model, demo_corpus("test")).mean()
    print(f"Wrote {VERSION}: {size / 1000:,.0f} kB, test accuracy {accuracy:.3f}.")


if __name__ == "__main__":
    run(main)
