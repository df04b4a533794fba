import io

import pytest
from PIL import Image


# Matplotlib warns whenever it draws a box in place of a character.
@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("text", ["足球한ガ𠮷 $^$\x1b🫠ก", ""])
def test_explain_prints_and_draws(cli, saved, trained, tmp_path, text):
    status, out, _ = cli("explain", saved("visual"), text, "--png", tmp_path / "why.png")
    [[(label, probability)]] = trained("visual").classify([text])
    assert status == 0 and out.startswith(f"{label}  {probability:.4f}\n")
    assert text[:5] in out and "\x1b" not in out
    assert ("Main half" in out) == bool(text)
    assert Image.open(tmp_path / "why.png").width == 900


def test_explain_reads_standard_input_and_says_what_it_left_out(cli, saved, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(("足球" * 20 + "\n").encode())))
    status, out, err = cli("explain", saved("lookup"), "-", "--label", "経済")
    assert status == 0 and out.startswith("経済") and "10 of 40 characters" in err


@pytest.mark.filterwarnings("error:Glyph")
def test_explain_shows_what_was_read_beside_what_was_typed(cli, saved, tmp_path):
    typed = "足★求★比★塞★冠★军"
    status, out, _ = cli("explain", saved("hybrid"), typed, "--png", tmp_path / "why.png")
    assert status == 0 and out.startswith("体育")
    assert out.splitlines()[1:3] == [f"Typed: {typed}", "Read:  足球比赛冠军"]
    assert "求 → 球" in out
    assert Image.open(tmp_path / "why.png").width == 900
