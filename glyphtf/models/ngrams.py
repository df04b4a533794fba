"""The linear networks over n-grams, on the inputs that `features.ngrams.NGramFeatures` makes."""

from typing import Any

import keras

from glyphtf.layers.bias import Bias
from glyphtf.layers.trusting_fusion import TrustingFusion
from glyphtf.layers.weighted_bag import WeightedBag
from glyphtf.models.head import outputs

BAG, BIAS, MEANING = "bag", "bias", "scores_of_meaning"

# The table's steps are multiplied by this and the bias's are not, so that the table learns faster.
_BAG_GAIN = 20.0


def ngram(size: int, label_count: int, multi_label: bool = False) -> keras.Model:
    """A weight for each label and each of `size` n-grams."""
    return hybrid(size, label_count, multi_label=multi_label)


def hybrid(
    size: int,
    label_count: int,
    meaning_size: int = 0,
    multi_label: bool = False,
    weight_count: int | None = None,
) -> keras.Model:
    """`ngram`, plus a linear layer over each text's `meaning`.

    Args:
        meaning_size: The width of that vector, or 0 to go without.
        weight_count: If each n-gram has weights for a few labels only, how many there are in all.
    """
    inputs = _vectors(ids="int32", weights="float32", rows="int32", trust="float32")
    if weight_count is None:
        bag = WeightedBag(size + 1, label_count, name=BAG)
    else:
        bag = WeightedBag(max(weight_count, 1), 1, slots=label_count, name=BAG)
    embedding = bag(*inputs.values())
    logits = Bias(_BAG_GAIN, name=BIAS)(embedding)
    if meaning_size:
        meaning = inputs["meaning"] = keras.Input((meaning_size,), name="meaning")
        scores = keras.layers.Dense(
            label_count, use_bias=False, kernel_initializer="zeros", dtype="float32", name=MEANING
        )
        logits = keras.layers.Add(dtype="float32")([logits, scores(meaning)])
        embedding = embedding if weight_count is None else meaning
    results = outputs([logits], embedding, multi_label, TrustingFusion, trust=inputs["trust"])
    return keras.Model(inputs, results, name="hybrid" if meaning_size else "ngram")


def _vectors(**dtypes: str) -> dict[str, Any]:
    return {name: keras.Input((), dtype=dtype, name=name) for name, dtype in dtypes.items()}
