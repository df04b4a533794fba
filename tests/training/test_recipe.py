from collections import Counter

import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glyphtf
from glyphtf import Corpus, InputError
from glyphtf.architectures import ARCHITECTURES, DEFAULT
from glyphtf.training import pipelines, splits

QUICK = {"architecture": "lookup", "max_length": 2, "batch_size": 8}


def answers(model, texts):
    return [ranked[0][0] for ranked in model.classify(texts)]


def accuracy(model, toy):
    return np.mean(np.array(answers(model, toy.texts)) == toy.labels)


def test_a_sorted_corpus_with_a_one_row_label_trains_and_a_seed_repeats_it(toy):
    texts, labels = [*toy.texts, "好"], [*toy.labels, "单独"]
    first, second = (glyphtf.train(texts, labels, characters=toy.characters) for _ in range(2))
    assert first.architecture == DEFAULT
    assert "单独" in first.labels
    assert accuracy(first, toy) > 0.95
    np.testing.assert_array_equal(first.predict(texts), second.predict(texts))


def test_two_rows_train_without_validation_and_keep_integer_labels():
    model = glyphtf.train(["好", "坏"], np.array([7, 3]), epochs=5, **QUICK)
    assert answers(model, ["好", "坏"]) == [7, 3]


def test_several_labels_a_text(toy):
    texts, labels = [*toy.texts, *["足株"] * 20], [[label] for label in toy.labels]
    model = glyphtf.train(texts, [*labels, *[["体育", "経済"]] * 20], epochs=15, **QUICK)
    selected = [{label for label, _ in row} for row in model.classify(["足株", "국회"])]
    assert selected == [{"体育", "経済"}, {"정치"}]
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


def test_fine_tuning_learns_a_label_of_new_words_and_leaves_the_base(trained, toy):
    base = trained(DEFAULT)
    before = base.predict(toy.texts)
    texts = ["好吉", "吉葛", "葛城", "城好", "好葛", "吉城"] * 3
    model = glyphtf.train(texts + toy.texts[::4], ["新"] * 18 + toy.labels[::4], base=base)
    assert answers(model, texts[:6]) == ["新"] * 6
    assert accuracy(model, toy) > 0.9
    np.testing.assert_array_equal(base.predict(toy.texts), before)


@pytest.mark.parametrize("name", ["hybrid", "lookup"])
def test_fine_tuning_on_a_new_label_alone_keeps_the_old_ones(trained, toy, name, caplog):
    # `lookup` has no vectors for new characters, so these are old ones in a new order.
    texts = ["球足", "価株", "회국", "赛比", "行銀", "거선"] * 25
    model = glyphtf.train(texts, ["新"] * 150, base=trained(name), epochs=4, batch_size=16)
    assert "no text for '体育', '経済', '정치'" in caplog.text
    assert answers(model, texts[:6]) == ["新"] * 6
    assert accuracy(model, toy) > 0.85


def test_streamed_rows_of_several_labels_fine_tune(toy):
    base = glyphtf.train(toy.texts, [[label] for label in toy.labels], "ngram", epochs=15)
    model = glyphtf.train([Corpus(["好吉", "吉葛", "葛城"] * 20, [["新", "旧"]] * 60)], base=base)
    selected = [{label for label, _ in row} for row in model.classify(["好吉", "足球比赛"])]
    assert selected == [{"新", "旧"}, {"体育"}]


def test_shards_sorted_by_label_are_streamed(toy):
    shards = (Corpus(toy.texts[i : i + 20], toy.labels[i : i + 20]) for i in (0, 20, 40))
    assert accuracy(glyphtf.train(shards, epochs=4, **QUICK), toy) > 0.9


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
    kept, (rows, held, weights) = pipelines.hold_out(
        (range(len(labels)), labels, None), share, seed=0
    )
    assert sorted(kept[0] + rows) == list(range(len(labels)))
    assert (held, weights) == ([labels[row] for row in rows], None)
    held = Counter(held)
    for label, count in Counter(labels).items():
        assert held[label] < count
        assert abs(held[label] - share * count) <= 1


def test_holdout_takes_its_share_of_rows_whose_label_sets_are_all_different():
    random = np.random.default_rng(0)
    rows = [random.choice(50, 4, replace=False).tolist() for _ in range(2000)]
    assert 180 <= len(pipelines.hold_out((rows, rows), 0.1, seed=0)[1][0]) <= 220
