import numpy as np
import pytest
from PIL import Image

import run_liu_analysis
from papers import liu_figures, liu_runs


@pytest.mark.filterwarnings("error:Glyph")
def test_every_table_and_figure_is_made(toy, trained, tmp_path, monkeypatch):
    rows = list(zip(toy.labels, toy.texts, strict=True))
    # The last test title is the rarest, and no model can know its label.
    splits = {"train": rows, "val": rows, "test": [*rows, ("料理", "淸刋")]}
    for split, pairs in splits.items():
        lines = "".join(f"{label}\t{text}\n" for label, text in pairs)
        (tmp_path / f"ko_{split}.txt").write_text(lines, encoding="utf-8")
    monkeypatch.setattr(liu_runs.Runs, "model", lambda _, name: trained(name))
    monkeypatch.setattr(run_liu_analysis, "RAREST", (1, 10, 10_000))
    monkeypatch.setitem(liu_figures.PAIRS, "ko", "足球篮比赛冠军教练株価銀行円高投")
    page = tmp_path / "page.md"
    page.write_text("<!-- table3 ko --><!-- /table3 ko --><!-- table4 ko --><!-- /table4 ko -->")

    folders = ["--data", tmp_path, "--runs", tmp_path, "--images", tmp_path, "--page", page]
    run_liu_analysis.main([*map(str, folders), "--shares", "1", "0.5"])

    tables = page.read_text(encoding="utf-8")
    answers = [label for [(label, _)] in trained("lookup").classify(toy.texts)]
    accuracy = np.equal(answers, toy.labels).sum() / 61
    assert f"| 100% (60 titles) | {accuracy:.3f} |" in tables and "| 50% (30 titles) |" in tables
    assert "| 1 | 0.000 | 0.000 |" in tables and f"| 61 | {accuracy:.3f} |" in tables
    for name in "2", "4_ko", "5_ko", "6_ko":
        assert np.asarray(Image.open(tmp_path / f"liu_figure{name}.png")).std() > 10


def test_neighbours_are_the_nearest_vectors_without_the_query(trained):
    model = trained("lookup")
    nearest = liu_figures.neighbours(model, "球")["球"]
    known = [character for character in model.character_counts if character != "球"]
    distances = np.linalg.norm(model.embed_characters(known) - model.embed_characters("球"), axis=1)
    assert list(nearest) == [known[row] for row in np.argsort(distances)[:6]]
