"""A pretrained multilingual sentence encoder, with its answers kept on disk.

Needs the `assets` extra.
"""

import itertools
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

NAME = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
REVISION = "4328cf26390c98c5e3c738b4460a05b95f4911f5"
# The last layer knows meanings across languages; the earlier ones keep a word's register and field.
LAYERS = (3, 6, 12)
WORD_START = "▁"
_BATCH_TOKENS = 2048
_TEXTS_A_FILE = 10_000


class Teacher:
    """Downloads the encoder on first use. `cache` is a folder for its answers."""

    def __init__(self, cache: Path):
        from huggingface_hub import hf_hub_download
        from transformers import PreTrainedTokenizerFast

        self._folder = cache / "-".join(map(str, (REVISION, *LAYERS)))
        self._folder.mkdir(parents=True, exist_ok=True)
        path = hf_hub_download(NAME, "tokenizer.json", revision=REVISION)
        self._tokenizer = PreTrainedTokenizerFast(tokenizer_file=path)
        self._vocabulary = json.loads(Path(path).read_text("utf-8"))["model"]["vocab"]

    def pieces(self) -> dict[str, float]:
        """The tokenizer's vocabulary, with each piece's probability in web text."""
        shares: dict[str, float] = defaultdict(float)
        for piece, score in self._vocabulary:
            if score < 0 and piece != WORD_START:
                shares[piece.removeprefix(WORD_START)] += math.exp(score)
        return shares

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Token ids, less the bare mark before most Chinese words: it mostly costs time."""
        mark = self._tokenizer.convert_tokens_to_ids(WORD_START)
        encodings = self._tokenizer(list(texts))["input_ids"]
        return [[token for token in tokens if token != mark] for tokens in encodings]

    def log_probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """By the tokenizer's unigram model; minus infinity where it lacks a character."""
        scores = np.array([score for _, score in self._vocabulary])
        scores[self._tokenizer.convert_tokens_to_ids("<unk>")] = -np.inf
        return np.array([scores[tokens].sum() for tokens in self.tokens(texts)])

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """float16 [texts, LAYERS, dimensions]: the mean over each text's tokens."""
        known: dict[str, np.ndarray] = {}
        for path in sorted(self._folder.glob("*.npz")):
            with np.load(path) as saved:
                known.update(zip(saved["texts"].tolist(), saved["vectors"], strict=True))
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(missing), _TEXTS_A_FILE):
            part = missing[start : start + _TEXTS_A_FILE]
            vectors = self._run(self.tokens(part))
            number = len(list(self._folder.glob("*.npz")))
            np.savez(self._folder / f"{number:04}.npz", texts=part, vectors=vectors)
            known.update(zip(part, vectors, strict=True))
            print(f"Encoded {start + len(part):,} of {len(missing):,} texts", flush=True)
        return np.stack([known[text] for text in texts])

    def _run(self, tokens: list[list[int]]) -> np.ndarray:
        import torch
        from transformers import AutoModel

        model = AutoModel.from_pretrained(
            NAME, revision=REVISION, dtype=torch.bfloat16, attn_implementation="eager"
        )
        vectors = np.empty((len(tokens), len(LAYERS), model.config.hidden_size), "float16")
        # Batches of one length need no padding.
        by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        for length, group in itertools.groupby(by_length, key=lambda row: len(tokens[row])):
            rows = list(group)
            for batch in np.array_split(rows, math.ceil(len(rows) * length / _BATCH_TOKENS)):
                inputs = torch.tensor([tokens[row] for row in batch])
                with torch.inference_mode():
                    states = model(inputs, output_hidden_states=True).hidden_states
                # The start and end marks count only in the last layer, which was trained with them.
                kept = [states[layer][:, 1:-1] for layer in LAYERS[:-1]] + [states[-1]]
                vectors[batch] = torch.stack([state.float().mean(1) for state in kept], 1).numpy()
        return vectors
