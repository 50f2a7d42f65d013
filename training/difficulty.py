"""Which texts a bag of words gets wrong: those whose subject does not give their author away."""

import zlib
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

# A word, or one character of a script that has no spaces.
WORD = r"[\u0e00-\u0e7f\u3040-\u9fff]|[\w\u0900-\u0dff]+"
CHARACTERS_READ = 1000
FOLDS = 3


def error_chances(
    texts: Sequence[str], labels: Sequence[int], groups: Sequence[str], weights: Sequence[float]
) -> np.ndarray:
    """For each text, the chance of the wrong label by a model that never saw its group."""
    words = HashingVectorizer(token_pattern=WORD, n_features=2**19, binary=True).transform(
        text[:CHARACTERS_READ] for text in texts
    )
    truth, weight = np.array(labels), np.array(weights) / np.mean(weights)
    folds = np.array([zlib.crc32(group.encode()) % FOLDS for group in groups])
    chances = np.full(len(texts), 0.5)
    for fold in np.unique(folds):
        fitted = (folds != fold) & (weight > 0)
        if len(np.unique(truth[fitted])) == 2:
            model = LogisticRegression(C=3, solver="liblinear", random_state=0)
            model.fit(words[fitted], truth[fitted], sample_weight=weight[fitted])
            machine = model.predict_proba(words[folds == fold])[:, 1]
            chances[folds == fold] = np.abs(truth[folds == fold] - machine)
    # Rounded, so that another CPU's arithmetic draws the same texts.
    return chances.round(2)
