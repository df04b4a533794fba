"""A third peer: a frozen multilingual sentence encoder under logistic regression."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.baselines import cross_validated
from glyphtf.corpus import Corpus

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_C = (1.0, 10.0, 100.0)
_LONGEST, _BATCH = 128, 64
_VECTORS: dict[str, np.ndarray] = {}


class FrozenEncoder:
    """Needs the `assets` extra, and downloads the encoder."""

    def __init__(self, train: Corpus):
        vectors, model = _encode(train.texts), LogisticRegression(max_iter=1000)
        best = cross_validated(model, _C, vectors, train.labels)
        self.model = model.set_params(C=best).fit(vectors, train.labels)

    def predict(self, texts: Sequence[str]) -> list[Any]:
        return self.model.predict(_encode(texts)).tolist()


def _encode(texts: Sequence[str]) -> np.ndarray:
    import torch

    tokenizer, model = _load()
    new = sorted(set(texts).difference(_VECTORS), key=len)
    for start in range(0, len(new), _BATCH):
        batch = new[start : start + _BATCH]
        tokens = tokenizer(
            batch, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
        )
        with torch.inference_mode():
            states = model(**tokens).last_hidden_state.float()
        sums = (states * tokens["attention_mask"][:, :, None]).sum(1).numpy()
        _VECTORS.update(zip(batch, sums / np.linalg.norm(sums, axis=1, keepdims=True), strict=True))
    return np.stack([_VECTORS[text] for text in texts])


@cache
def _load() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    return AutoTokenizer.from_pretrained(NAME), AutoModel.from_pretrained(
        NAME, dtype=torch.bfloat16
    )
