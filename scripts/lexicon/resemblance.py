"""Scores how much a word is used like a person's name, or like a place's or a product's.

Name lists miss most of the world's names, and do not say that Houston is mostly a city. Word
vectors know both, but are far too large to ship. This boils them down to two numbers a word.
"""

import zlib

import numpy as np
import spacy
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

import corpus

FOLDS = 5


def log_odds(kinds: dict[str, int]) -> dict[str, tuple[float, float]]:
    """For each word that has a vector, the log odds of a person and of a thing."""
    vocabulary = spacy.load("en_core_web_lg", enable=[]).vocab
    table = np.asarray(vocabulary.vectors.data)
    table = np.vstack([table / np.linalg.norm(table, axis=1, keepdims=True), table[:1] * 0])
    rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    words = sorted({w.lower() for w in rows if w.isascii() and w.isalpha() and len(w) > 1})
    places = np.array([[rows.get(word.title(), -1), rows.get(word, -1)] for word in words])
    vectors = table[places].reshape(len(words), -1)

    labels = np.array([kinds.get(word, corpus.UNLABELLED) for word in words])
    folds = np.array([zlib.crc32(word.encode()) % FOLDS for word in words])
    scores: dict[str, tuple[float, float]] = {}
    # No word is scored by a classifier that saw its label. Otherwise the scores would look
    # better on the model's training text than on any other, and it would trust them too much.
    for fold in range(FOLDS):
        seen = (folds != fold) & (labels != corpus.UNLABELLED)
        classifier = LogisticRegression(C=3, max_iter=300).fit(vectors[seen], labels[seen])
        chances = classifier.predict_proba(vectors[folds == fold]).clip(1e-6, 1 - 1e-6)
        for index, odds in zip(np.flatnonzero(folds == fold), np.log(chances / (1 - chances))):
            scores[words[index]] = (float(odds[corpus.PERSON]), float(odds[corpus.THING]))
    return scores
