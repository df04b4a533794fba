import json

import glyphtf
from glyphtf.errors import InputError
from glyphtf.training import recipe


def test_inspect_reports_repeats_and_contradictions(cli, write):
    path = write("好@@a\n好 @@a\n坏@@a\n坏@@b\u202e\n坏@@a\n行@@a\n")
    out = cli("inspect", path, "--separator", "@@", "--json")[1]
    summary = json.loads(out)
    assert (summary["repeated_texts"], summary["repeated_rows"]) == (2, 3)
    assert summary["contradictions"] == [{"text": "坏", "labels": ["a", "b\u202e"]}]
    assert "\u202e" not in out
    assert "with contradictory labels: 1" in cli("inspect", path, "--separator", "@@")[1]


def test_predict_joins_text_columns(cli, saved, write):
    options = "--text-column", "title", "--text-column", "body"
    joined = cli("predict", saved("ngram"), write("title,body\n足球,국회\n,株価\n"), *options)[1]
    assert joined == cli("predict", saved("ngram"), write("足球 국회\n株価\n", "a.txt"))[1]
    assert joined.count("\n") == 2


def test_printed_json_escapes_what_could_steer_a_terminal(cli, write, tmp_path):
    glyphtf.train(["好", "坏"], ["好\u202e\x9b\x1b", "b"], "ngram").save(tmp_path / "m.keras")
    out = cli("predict", tmp_path / "m.keras", write("好", "a.txt"), "--json")[1]
    assert r"好\u202e\u009b\u001b" in out
    assert json.loads(out)["label"] == "好\u202e\x9b\x1b"


def test_a_file_per_label_is_streamed_with_its_labels(cli, write, tmp_path, monkeypatch):
    labels = []

    def record(shards, **options):
        labels.extend(shard.labels for shard in shards)
        raise InputError("Enough.")

    monkeypatch.setattr(recipe, "train", record)
    write("一,二\n三,四\n", "data/neg.txt")
    write("五,六\n", "data/pos.txt")
    cli("train", tmp_path / "data", tmp_path / "m.keras")
    assert labels == [["neg", "neg"], ["pos"]]
