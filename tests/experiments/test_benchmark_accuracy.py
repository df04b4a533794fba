import numpy as np
import pytest

from benchmarks import accuracy


def test_calibration_error_weighs_each_bins_gap():
    confidence, correct = np.array([0.9, 0.9, 0.5, 0.5]), np.array([1, 0, 1, 0])
    assert accuracy.calibration_error(confidence, correct) == pytest.approx(0.2)


def test_cells_are_measured_once_and_written_into_the_page(toy_file, tmp_path, monkeypatch):
    folder = tmp_path / "data" / "toy"
    folder.mkdir(parents=True)
    for split in ("train", "val", "test", "test_copy"):
        (folder / f"{split}.tsv").write_bytes(toy_file.read_bytes())
    page = tmp_path / "page.md"
    page.write_text("<!-- accuracy --><!-- /accuracy -->\n<!-- cost --><!-- /cost -->")
    common = ["--data", str(folder.parent), "--runs", str(tmp_path / "runs"), "--page", str(page)]

    monkeypatch.setattr(accuracy, "measure_apart", accuracy.measure)
    accuracy.main([*common, "--models", "ngram", "SVM"])
    first = page.read_text("utf-8")
    assert "| toy | 1.0000 | 1.0000 |" in first
    assert "| toy, copy | 1.0000 | 1.0000 |" in first

    monkeypatch.setattr(accuracy, "measure_apart", lambda *_: pytest.fail("ran again"))
    accuracy.main([*common, "--models", "SVM"])
    assert page.read_text("utf-8") == first
