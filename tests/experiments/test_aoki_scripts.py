import bz2

import pytest
from PIL import Image

import glyphtf
import run_aoki_figure2
import run_aoki_figure3
import run_aoki_table3
import run_latent_report
from glyphtf import gdce
from glyphtf.models import CAE

RADICALS = dict.fromkeys([*range(0x8FB6, 0x8FEC), ord("追")], 162)
RADICALS |= dict.fromkeys([*range(0x7CF8, 0x7D2C), ord("綱"), ord("縄")], 120)


@pytest.fixture
def options(tmp_path, monkeypatch):
    monkeypatch.setattr(gdce, "jis_characters", lambda fonts: "".join(map(chr, RADICALS)))
    folder = tmp_path / "aoki" / "NotoSansCJK-Regular-epochs1"
    folder.mkdir(parents=True)
    gdce.load().save(folder / "gdce-beta8.keras")
    CAE().save(folder / "cae.keras")
    return ["--runs", str(tmp_path), "--autoencoder-epochs", "1"]


def test_table3_trains_a_cell_once_and_figure3_reuses_it(options, tmp_path, monkeypatch, capsys):
    (tmp_path / "livedoor_titles").mkdir()
    for split in ("train", "val", "test"):
        rows = "label\ttext\n" + "water\t海と河\nwood\t林と森の木\n" * 2
        (tmp_path / "livedoor_titles" / f"{split}.tsv").write_text(rows, encoding="utf-8")
    options += ["--data", str(tmp_path), "--epochs", "1"]
    run_aoki_table3.main([*options, "--embeddings", "gdce", "--augmentations", "SSA", "--seeds=1"])
    accuracy = capsys.readouterr().out.split("| GDCE | ")[1].split()[0]

    folder = next(tmp_path.glob("aoki/*/livedoor_titles-*/*"))
    (folder / "gdce-none-8.0-2.0-false-seed0.json").write_text('{"test": 0.125}')
    monkeypatch.setattr(glyphtf, "train", None)
    run_aoki_figure3.main([*options, "--betas=8", "--gammas=2", f"--picture={tmp_path / '3.png'}"])
    assert f"| 2 | {accuracy} |\n| β (plain) | 8 | 12.50 |" in capsys.readouterr().out


def test_the_latent_report_and_figure2(options, tmp_path, capsys):
    lines = [f"U+{point:X}\tkRSUnicode\t{radical}.4\n" for point, radical in RADICALS.items()]
    (tmp_path / "Unihan_IRGSources.txt.bz2").write_bytes(bz2.compress("".join(lines).encode()))
    options += ["--unihan", str(tmp_path), "--picture", str(tmp_path / "picture.png")]

    run_latent_report.main(options)
    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| z")]
    assert len(rows) == 10
    assert all("糸" in row and "辵" in row for row in rows)
    run_aoki_figure2.main([*options, "--embeddings", "shipped"])
    with Image.open(tmp_path / "picture.png") as picture:
        assert picture.size == pytest.approx((460, 270), abs=1)
