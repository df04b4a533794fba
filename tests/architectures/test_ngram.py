import numpy as np
import pytest

import glyphtf
from glyphtf.errors import InputError

WORDS = {"体育": ["现场", "比赛"], "财经": ["股票", "银行"]}
LOOK_ALIKES = {"体育": "砚扬", "财经": "投漂"}


def test_glyphs_read_look_alikes_that_training_never_met():
    rows = [(word, label) for label, words in WORDS.items() for word in words] * 20
    texts, labels = zip(*rows, strict=True)
    disguised = list(LOOK_ALIKES.values())
    characters = "".join([*texts, *disguised])
    seeing = glyphtf.train(texts, labels, characters=characters)
    blind = glyphtf.train(texts, labels, glyphs=False)
    assert [row[0][0] for row in seeing.classify(disguised)] == list(LOOK_ALIKES)
    np.testing.assert_allclose(*blind.predict(disguised), atol=1e-6)


def test_unseen_characters_have_their_own_vectors(trained):
    vectors = trained("hybrid").embed_characters("淸刋𠮷")
    assert len(np.unique(vectors, axis=0)) == 3


@pytest.mark.parametrize("name", ["ngram", "hybrid"])
def test_the_other_script_gives_the_same_answers(trained, name):
    answers = trained(name).predict(["比赛冠军銀行", "比賽冠軍银行"])
    np.testing.assert_allclose(*answers, atol=1e-6)  # rounding depends on the row


def test_many_labels_share_the_tables_columns():
    texts = [chr(0xAC00 + 28 * number) + suffix for number in range(40) for suffix in "abc"]
    labels = [text[0] for text in texts]
    model = glyphtf.TextClassifier.from_corpus(texts, labels, "ngram")
    model.fit(texts, labels, epochs=5, verbose=0)
    assert model.embed(texts[:1]).shape == (1, 32)
    assert [row[0][0] for row in model.classify(texts)] == labels


@pytest.mark.parametrize("name", ["ngram", "hybrid"])
def test_fine_tuning_starts_from_the_old_scores_and_adds_ngrams(trained, toy, name):
    base = trained(name)
    model = glyphtf.TextClassifier.from_corpus(["映画監督"] * 4, ["娯楽"] * 4, base=base)
    old, new = (
        m.network(m.features.encode(glyphtf.text.code_points(toy.texts[:3])))["logits"]
        for m in (base, model)
    )
    np.testing.assert_allclose(np.asarray(new)[..., :3], old, atol=0.3)
    assert model.features.size > base.features.size


def test_one_character_texts_and_a_tiny_vocabulary():
    model = glyphtf.TextClassifier.from_corpus(
        ["a", "b"], [0, 1], characters="a好", vocabulary_size=1
    )
    assert np.isfinite(model.predict(["a", "好", ""])).all()
    with pytest.raises(InputError, match="at least 1"):
        glyphtf.TextClassifier.from_corpus(["a", "b"], [0, 1], vocabulary_size=0)
