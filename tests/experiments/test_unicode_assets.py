from collections import defaultdict

import numpy as np

from assets import glyph_encoder, variants


def unihan(**fields):
    """Each field maps a character to its value; a value's characters become U+ references."""

    def written(value):
        return value if value.isascii() else " ".join(f"U+{ord(c):X}" for c in value)

    tables = {
        name: {ord(c): written(v) for c, v in table.items()} for name, table in fields.items()
    }
    return defaultdict(dict, tables)


def test_loose_ties_add_forms_but_never_join_standard_characters():
    data = unihan(
        kTGH=dict.fromkeys("图一壹", "1"),
        kSimplifiedVariant={"圖": "图"},
        kEACC={"圖": "213774", "図": "4B3774"},
        kSemanticVariant={"一": "壹弌"},
    )
    groups = ["".join(map(chr, group)) for group in variants.groups(data, {})]
    assert groups == ["一弌", "图図圖"]


def test_parts_come_from_the_traditional_form_and_from_jamo():
    data = unihan(
        kPhonetic={"綱": "657", "鋼": "657A", "剛": "657"}, kTraditionalVariant={"钢": "鋼"}
    )
    points = np.array([ord(c) for c in "綱钢剛가각간a"])
    main = glyph_encoder.part_classes(points, data)["main"]
    assert main.tolist() == [0, 0, 0, 1, 1, 1, -1]


def test_pretraining_runs_and_gives_unit_vectors(monkeypatch):
    monkeypatch.setattr(glyph_encoder, "BATCH", 4)
    bitmaps = np.random.default_rng(0).integers(256, size=(2, 6, 32, 32), dtype="uint8")
    classes = dict.fromkeys(glyph_encoder.PART_WEIGHTS, np.array([0, 0, 1, 1, -1, -1]))
    encoder = glyph_encoder.pretrain(bitmaps, classes, np.full(6, 1 / 6), steps=2)
    norms = np.linalg.norm(encoder(bitmaps[0, ..., None] / 255), axis=1)
    np.testing.assert_allclose(norms, 1, atol=1e-5)
