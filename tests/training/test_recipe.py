from collections import Counter
from itertools import permutations

import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glyphtf
from checks import accuracy, answers, selected
from glyphtf import Corpus, InputError
from glyphtf.architectures import ARCHITECTURES, DEFAULT
from glyphtf.training import pipelines, splits

QUICK = {"architecture": "lookup", "max_length": 2, "batch_size": 8}
NEW_WORDS = list(map("".join, permutations(["映画", "監督", "俳優", "音楽", "劇場"], 2)))


def test_a_sorted_corpus_with_a_one_row_label_trains_and_a_seed_repeats_it(toy):
    texts, labels = [*toy.texts, "好"], [*toy.labels, "单独"]
    first, second = (glyphtf.train(texts, labels, characters=toy.characters) for _ in range(2))
    assert first.architecture == DEFAULT
    assert "单独" in first.labels
    assert accuracy(first, toy.texts, toy.labels) > 0.95
    np.testing.assert_array_equal(first.predict(texts), second.predict(texts))


def test_two_rows_train_without_validation_and_keep_integer_labels():
    model = glyphtf.train(["好", "坏"], np.array([7, 3]), epochs=5, **QUICK)
    assert answers(model, ["好", "坏"]) == [7, 3]


def test_several_labels_a_text(toy):
    texts, labels = [*toy.texts, *["足株"] * 20], [[label] for label in toy.labels]
    model = glyphtf.train(texts, [*labels, *[["体育", "経済"]] * 20], epochs=15, **QUICK)
    assert selected(model, ["足株", "국회"]) == [{"体育", "経済"}, {"정치"}]
    assert 0.5 not in model.decisions.thresholds


def test_a_run_resumes_with_its_weights_and_refuses_other_data(toy, tmp_path):
    def train(epochs, texts=toy.texts, **more):
        seen = []
        record = keras.callbacks.LambdaCallback(
            on_epoch_end=lambda epoch, logs: seen.append((epoch, logs["loss"]))
        )
        options = {"epochs": epochs, "checkpoints": tmp_path, "callbacks": [record]}
        return glyphtf.train(texts, toy.labels, **options, **more, **QUICK), seen

    _, before = train(2)
    finished, after = train(3)
    assert [epoch for epoch, _ in before + after] == [0, 1, 2]
    assert after[0][1] < before[1][1]
    again, nothing = train(3)
    assert not nothing
    np.testing.assert_array_equal(again.predict(toy.texts), finished.predict(toy.texts))
    with pytest.raises(InputError, match="other data"):
        train(3, [text + "好" for text in toy.texts])
    with pytest.raises(InputError, match="other data"):
        train(3, valid=Corpus(toy.texts[:5], toy.labels[:5]))
    (tmp_path / "lookup.npz").write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"):
        train(3)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_fine_tuning_starts_from_the_base_and_adds_labels(trained, toy, name):
    base = trained(name)
    model = glyphtf.TextClassifier.from_corpus(["好好", "足球"], ["一", "体育"], base=base)
    assert model.labels == [*base.labels, "一"]
    kept = model.predict(toy.texts)[:, :3].argmax(axis=1) == base.predict(toy.texts).argmax(axis=1)
    assert kept.mean() > 0.9


@pytest.mark.parametrize(
    ("name", "options"),
    [("hybrid", {}), ("ngram", {"epochs": 4}), ("lookup", {"epochs": 4, "batch_size": 16})],
)
def test_fine_tuning_on_a_new_label_alone_keeps_the_old_ones(trained, toy, name, options, caplog):
    # `lookup` has no vectors for new characters, so these are old ones in a new order.
    words = ["球足", "価株", "회국", "赛比", "行銀", "거선"]
    texts = list(map("".join, permutations(words, 3)))
    model = glyphtf.train(texts, ["新"] * len(texts), base=trained(name), **options)
    assert "no text for '体育', '経済', '정치'" in caplog.text
    assert set(answers(model, texts)) == {"新"}
    assert accuracy(model, toy.texts, toy.labels) > 0.85


@pytest.mark.parametrize("in_memory", [10**6, 10], ids=["solved", "streamed"])
def test_rows_of_several_labels_fine_tune(toy, monkeypatch, in_memory):
    base = glyphtf.train(toy.texts, [[label] for label in toy.labels], "ngram")
    monkeypatch.setattr(splits, "MOST_CHARACTERS_IN_MEMORY", in_memory)
    model = glyphtf.train([Corpus(NEW_WORDS, [["新", "旧"]] * 20)], base=base)
    assert selected(model, ["映画監督", "足球比赛"]) == [{"新", "旧"}, {"体育"}]


def test_shards_sorted_by_label_are_streamed(toy, monkeypatch):
    monkeypatch.setattr(splits, "MOST_CHARACTERS_IN_MEMORY", 100)
    shards = (Corpus(toy.texts[i : i + 20], toy.labels[i : i + 20]) for i in (0, 20, 40))
    assert accuracy(glyphtf.train(shards, epochs=4, **QUICK), toy.texts, toy.labels) > 0.9


def test_a_linear_model_is_solved_for_unless_steps_are_asked_for(toy, monkeypatch):
    class Stepped(Exception):
        pass

    def fit(*arguments, **options):
        raise Stepped

    monkeypatch.setattr(glyphtf.TextClassifier, "fit", fit)
    assert glyphtf.train(toy.texts, toy.labels, "ngram").estimate.accuracy == 1
    for options in {"epochs": 1}, {"batch_size": 8}, {"callbacks": [keras.callbacks.History()]}:
        with pytest.raises(Stepped):
            glyphtf.train(toy.texts, toy.labels, "ngram", **options)


def test_an_epoch_of_a_stream_has_each_training_row_once(monkeypatch):
    monkeypatch.setattr(splits, "_CHUNK_BYTES", 50)
    monkeypatch.setattr(splits, "_SHUFFLED_CHUNKS", 7)
    monkeypatch.setattr(splits, "_BLOCK_ROWS", 10)
    shards = [Corpus([f"{label}\n{n}" for n in range(100)], [label] * 100) for label in "abc"]
    split = splits.StreamedSplit(shards, None, 0, None)
    batches = list(split.fit_arguments(16)["x"].as_numpy_iterator())
    rows = [row for texts, labels in batches for row in zip(texts, labels, strict=True)]
    assert all(text[:1].decode() == "abc"[label] for text, label in rows)
    assert {len(texts) for texts, _ in batches[:-1]} == {16}
    seen = [text.decode() for text in [*dict(rows), *split.valid[0].numpy()]]
    assert sorted(seen) == sorted(text for shard in shards for text in shard.texts)
    assert len(rows) == split.examples


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=80), st.floats(0, 1))
def test_holdout_takes_a_share_of_each_label_but_never_all(labels, share):
    texts = [f"{row:02}" for row in range(len(labels))]
    kept, (rows, held, weights) = pipelines.hold_out((texts, labels, None), share, seed=0)
    assert sorted(kept[0] + rows) == texts
    assert (held, weights) == ([labels[int(row)] for row in rows], None)
    held = Counter(held)
    for label, count in Counter(labels).items():
        assert held[label] < count
        assert abs(held[label] - share * count) <= 1


def test_holdout_takes_its_share_of_rows_whose_label_sets_are_all_different():
    random = np.random.default_rng(0)
    rows = [random.choice(50, 4, replace=False).tolist() for _ in range(2000)]
    assert 180 <= len(pipelines.hold_out((list(map(str, rows)), rows), 0.1, seed=0)[1][0]) <= 220


def test_a_repeated_text_is_held_out_once_and_not_trained_on():
    texts = [form.format(n) for form in ("A{}", "a {}", " ａ{}") for n in range(100)]
    (kept, _), (held, _) = pipelines.hold_out((texts, ["x"] * 300), 0.1, seed=0)
    assert (len(kept), len(held)) == (270, 10)
    assert set(pipelines.repeat_keys(kept)).isdisjoint(pipelines.repeat_keys(held))


def test_a_stream_does_not_train_on_repeats_of_what_it_holds_out(monkeypatch):
    monkeypatch.setattr(splits, "_CHUNK_BYTES", 50)
    monkeypatch.setattr(splits, "_SHUFFLED_CHUNKS", 7)
    shard = Corpus([f"text {n}" for n in range(100)], ["a", "b"] * 50)
    split = splits.StreamedSplit([shard] * 3, None, 0, None)
    batches = split.fit_arguments(16)["x"].as_numpy_iterator()
    seen, held = {text for texts, _ in batches for text in texts}, set(split.valid[0].numpy())
    assert held and seen.isdisjoint(held) and len(seen | held) == 100
