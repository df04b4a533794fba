"""The peers: a character n-gram SVM and fastText, each tuned on the validation split."""

import itertools
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from glyphtf.corpus import Corpus

SVM_C = (0.1, 0.3, 1.0, 3.0, 10.0)
FASTTEXT_SETTINGS = tuple(itertools.product((10, 25), (0.5, 1.0)))  # epochs, rate


def cross_validated(
    model: Any, choices: Sequence[float], features: Any, labels: Sequence[Any]
) -> float:
    """The best C of a scikit-learn model."""
    folds = KFold(3, shuffle=True, random_state=0)
    # Folds that ignore the labels would leave a balanced handful of rows lopsided.
    if min(Counter(labels).values()) >= 3:
        folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return (
        GridSearchCV(model, {"C": choices}, cv=folds, refit=False)
        .fit(features, labels)
        .best_params_["C"]
    )


class SVM:
    """TF-IDF over character 1-3-grams and a linear SVM; one against the rest for several labels."""

    def __init__(self, train: Corpus, valid: Corpus | None, choices: Sequence[float] = SVM_C):
        """Without `valid`, C is chosen by three-fold cross-validation."""
        self.vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
        self.binarizer = MultiLabelBinarizer().fit(train.labels) if train.multi_label else None
        features = self.vectorizer.fit_transform(train.texts)
        if valid is None and len(choices) > 1:
            choices = [cross_validated(LinearSVC(random_state=0), choices, features, train.labels)]
        valid = valid or Corpus(train.texts[:1], train.labels[:1])
        held_out = self.vectorizer.transform(valid.texts)

        def fit(c: float) -> Any:
            model = LinearSVC(C=c, random_state=0)
            if self.binarizer:
                model = OneVsRestClassifier(model)
                return model.fit(features, self.binarizer.transform(train.labels))
            model.fit(features, train.labels)
            # Prediction copies the weights at every call unless they lie in this order.
            model.coef_ = np.asfortranarray(model.coef_)
            return model

        def score(model: Any) -> float:
            if self.binarizer:
                truth = self.binarizer.transform(valid.labels)
                return f1_score(truth, model.predict(held_out), average="micro")
            return accuracy_score(valid.labels, model.predict(held_out))

        self.model = max(map(fit, choices), key=score)

    def predict(self, texts: Sequence[str]) -> list[Any]:
        answers = self.model.predict(self.vectorizer.transform(texts))
        if self.binarizer:
            return [list(row) for row in self.binarizer.inverse_transform(answers)]
        return answers.tolist()


class FastText:
    """Characters as tokens, with n-grams up to 3. Needs the `benchmark` extra."""

    def __init__(
        self, train: Corpus, valid: Corpus, choices: Sequence[tuple[int, float]] = FASTTEXT_SETTINGS
    ):
        import fasttext

        names = sorted(set(map(str, train.labels)))
        self._labels = {f"__label__{number}": name for number, name in enumerate(names)}
        tags = {name: tag for tag, name in self._labels.items()}
        order = np.random.default_rng(0).permutation(len(train))  # fastText does not shuffle
        lines = [f"{tags[str(train.labels[row])]} {_tokens(train.texts[row])}\n" for row in order]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "train.txt"
            path.write_text("".join(lines), encoding="utf-8")
            models = (
                fasttext.train_supervised(
                    str(path), epoch=epochs, lr=rate, wordNgrams=3, thread=2, verbose=0
                )
                for epochs, rate in choices
            )
            self.model = max(
                models, key=lambda m: accuracy_score(valid.labels, self._predict(m, valid.texts))
            )

    def predict(self, texts: Sequence[str]) -> list[str]:
        return self._predict(self.model, texts)

    def save(self, path: Path) -> None:
        """Quantised, as its users ship it: that takes it from 800 MB to a few."""
        self.model.quantize(cutoff=100_000)
        self.model.save_model(str(path))

    def _predict(self, model: Any, texts: Sequence[str]) -> list[str]:
        tags, _ = model.predict([_tokens(text) for text in texts])
        return [self._labels[row[0]] for row in tags]


def _tokens(text: str) -> str:
    return " ".join(text.replace("\n", " "))
