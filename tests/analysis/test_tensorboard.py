import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from glyphtf import TextClassifier
from glyphtf.analysis.tensorboard import TensorBoard
from glyphtf.glyphs import FontSet


def steps(folder, tag):
    return [event.step for event in EventAccumulator(str(folder)).Reload().Tensors(tag)]


def rows(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(("name", "multi_label"), [("lookup", False), ("ngram", True)])
def test_plain_fit_logs_curves_matrix_and_projector(toy, tmp_path, name, multi_label):
    texts = ["足球\t\n 比赛", "", *toy.texts[2:]]
    labels = [[label, "all"] for label in toy.labels] if multi_label else toy.labels
    model = TextClassifier.from_corpus(texts, labels, name)
    board = TensorBoard(tmp_path, (texts, labels))
    model.fit(texts, labels, epochs=2, callbacks=[board], verbose=0)

    folder = tmp_path / "train"
    assert steps(folder, "epoch_loss") == [0, 1]
    assert steps(tmp_path / "confusion", "confusion_matrix") == [0, 1]
    assert 'image_path: "glyphs.png"' in (folder / "projector_config.pbtxt").read_text()
    for embedding, count in {
        "texts": len(texts),
        "characters": len(model.character_counts),
    }.items():
        header, *described = rows(folder / f"{embedding}_metadata.tsv")
        assert len(described) == len(rows(folder / f"{embedding}.tsv")) == count
        assert all(len(row) == len(header) and all(row) for row in described)
    sheet = 255 - np.asarray(Image.open(folder / "glyphs.png"))
    character = described[len(sheet) // 32 + 2][0]
    glyph = FontSet.for_text("".join(model.character_counts)).render([ord(character)], 32)[0]
    np.testing.assert_array_equal(sheet[32:64, 64:96], glyph)
