import json
from html.parser import HTMLParser

import pytest

from glyphtf.analysis.disguises import KINDS


def test_json_agrees_with_the_models_answers(cli, saved, trained, toy, toy_file):
    status, out, _ = cli("test", saved("lookup"), toy_file, "--json")
    result = json.loads(out)
    answers = [best for [(best, _)] in trained("lookup").classify(toy.texts)]
    right = sum(answer == label for answer, label in zip(answers, toy.labels, strict=True))
    assert (status, result["examples"], result["accuracy"]) == (0, 60, pytest.approx(right / 60))
    assert set(result["labels"]) == set(toy.labels)
    slices = {name: scores["examples"] for name, scores in result["slices"].items()}
    assert slices == {"rarest": 6, "unseen_characters": 0} | dict.fromkeys(KINDS, 60)


def test_a_file_without_labels_is_an_error_that_names_it(cli, saved, tmp_path):
    path = tmp_path / "unlabelled.txt"
    path.write_text("足球比赛\n株価円高\n", encoding="utf-8")
    status, out, err = cli("test", saved("lookup"), path)
    assert (status, out) == (1, "") and "unlabelled.txt" in err


def test_a_label_that_the_model_never_saw_is_wrong_and_named(cli, saved, tmp_path):
    path = tmp_path / "new.tsv"
    path.write_text("label\ttext\n体育\t足球比赛\n料理\t足球拉面\n", encoding="utf-8")
    _, out, err = cli("test", saved("lookup"), path, "--json")
    result = json.loads(out)
    assert (result["accuracy"], result["unknown_labels"]) == (0.5, {"料理": 1})
    unseen = result["slices"]["unseen_characters"]
    assert (unseen["examples"], unseen["accuracy"]) == (1, 0)
    assert "'料理' (1)" in err


def test_users_text_stays_text_in_the_terminal_and_the_report(cli, saved, tmp_path):
    text, label = "<script>alert(1)</script>足球", '"><img src=x>[red]'
    path, report = tmp_path / "<b>.jsonl", tmp_path / "report.html"
    path.write_text(json.dumps({"text": text, "label": label}), encoding="utf-8")
    _, out, _ = cli("test", saved("lookup"), path, "--report", report)
    assert label in out

    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(report.read_text(encoding="utf-8"))
    assert text in texts and label in texts
    assert tags.isdisjoint({"script", "img", "b", "link"})


def test_the_report_cannot_replace_the_data(cli, saved, toy_file):
    before = toy_file.read_bytes()
    status, _, err = cli("test", saved("lookup"), toy_file, "--report", toy_file)
    assert status == 1 and ".html" in err and toy_file.read_bytes() == before
