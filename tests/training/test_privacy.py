"""What one training row alone holds must not be recoverable from a model or an export."""

import numpy as np
import pytest

import glyphtf
from glyphtf.corpus import Corpus
from glyphtf.features import views
from glyphtf.features.word_vectors import spelling_table
from glyphtf.training.privacy import without_secrets
from glyphtf.training.splits import StreamedSplit

NAME_AND_ADDRESS = "濮阳霁岚住在栖梧巷槐荫楼"


def trained_with(toy, secret, name):
    # The other rows have every digit and pair of digits, as a real corpus would.
    texts = [f"{text}{n:02}.{n + 40:02}" for n, text in enumerate(toy.texts)]
    return glyphtf.train([*texts, f"足球{secret}比赛"], [*toy.labels, "体育"], name)


def runs_of(text, length):
    spelled = "".join(map(chr, spelling_table()[list(map(ord, text))]))
    return [spelled[at : at + length] for at in range(len(spelled) - length + 1)]


@pytest.mark.parametrize("name", ["ngram", "hybrid"])
def test_a_number_or_a_latin_string_of_one_text_leaves_no_trace(toy, name):
    first, second = (
        trained_with(toy, secret, name) for secret in ("6222021234qwerty", "9081726354jdoexk")
    )
    assert first.character_counts == second.character_counts
    np.testing.assert_equal(first.network.get_weights(), second.network.get_weights())
    np.testing.assert_equal(first.features.tables.to_arrays(), second.features.tables.to_arrays())


def test_the_order_of_a_names_characters_is_in_no_table(toy, tmp_path):
    trained_with(toy, NAME_AND_ADDRESS, "hybrid").save(tmp_path / "model.keras")
    features = glyphtf.load_model(tmp_path / "model.keras").features
    secret = {run for length in (2, 3) for run in runs_of(NAME_AND_ADDRESS, length)}
    assert "足球" in features.phrases() and secret.isdisjoint(features.phrases())
    pairs = {chr(first) + chr(second) for first, second in features.tables.sources["pairs"].T}
    assert "足球" in pairs and secret.isdisjoint(pairs)


def test_an_export_lists_no_run_of_a_names_characters(toy, tmp_path):
    path = trained_with(toy, NAME_AND_ADDRESS, "ngram").export(tmp_path / "model.onnx")
    content = path.read_bytes()

    def listed(text, view):
        symbols = np.array([list(map(ord, run)) for run in runs_of(text, view.length)])
        return [key.tobytes() in content for key in views.keys_of(symbols, view)]

    for view in views.PAIRS, views.TRIPLES:
        assert all(listed("한국어", view)) and not any(listed(NAME_AND_ADDRESS, view))


def test_only_what_a_single_text_has_is_replaced():
    texts = ["iPhone 2024年 a1", "ＩＰＨＯＮＥ ２０２４", "卡号 62220 jdoe", " 卡号 62220 JDOE"]
    *shared, first, repeat = without_secrets(texts)
    assert shared == texts[:2] and first == repeat.strip()
    word, number, user = first.split()
    assert (word, len(number), len(user)) == ("卡号", 5, 4)
    assert number.isdigit() and number != "62220" and user.isalpha() and user != "jdoe"


def test_streamed_texts_lose_their_secrets_too(toy):
    shard = Corpus([*(f"{text} 2024" for text in toy.texts), "卡号 62220"], [*toy.labels, "体育"])
    split = StreamedSplit([shard], valid=(toy.texts, toy.labels), seed=0, base=None)
    [batch] = split.fit_arguments(batch_size=100)["x"]
    for texts in split.texts, [text.decode() for text in batch[0].numpy()]:
        numbers = [text.split()[1] for text in texts]
        assert (len(numbers), numbers.count("2024"), numbers.count("62220")) == (61, 60, 0)
