"""Reads the labelled posts that the lists and the model learn from.

They are WNUT 2017 and the Broad Twitter Corpus; docs/credits.md says where to get them.
WNUT's development set and section A of the other are left out, to measure with.
"""

import html
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

TRAINING_FILES = ["wnut17-train.conll", "btc-b.conll", "btc-e.conll", "btc-g.conll"]

WORD, PERSON, THING, UNLABELLED = range(4)


class Piece(NamedTuple):
    """A token, with the space before it."""

    text: str
    kind: int


Post = list[Piece]


def read_training(folder: Path) -> list[Post]:
    texts = [(folder / name).read_text(encoding="utf-8") for name in TRAINING_FILES]
    blocks = [block for text in texts for block in re.split(r"\n\s*\n", text)]
    rows = [[line.split() for line in block.splitlines()] for block in blocks]
    return [as_typed([(r[0], r[-1]) for r in post if len(r) > 1]) for post in rows if post]


def as_typed(tokens: list[tuple[str, str]]) -> Post:
    """Put the spaces back where a writer would have, and links as the scrubber leaves them."""
    post: Post = []
    previous = "("
    for escaped, tag in tokens:
        token = html.unescape(escaped)
        kind = WORD if tag == "O" else PERSON if tag[2:5].lower() == "per" else THING
        if token.startswith(("http", "www.")):
            token, kind = "[LINK]", UNLABELLED
        elif token.startswith(("@", "#")) or previous in ("@", "#"):
            kind = UNLABELLED
        closes = re.fullmatch(r"[.,!?:;)%…”]+|n['’]t|['’](s|m|d|t|re|ve|ll)?", token, re.IGNORECASE)
        is_clitic = previous in ("'", "’") and token.lower() in ("s", "t", "m", "re", "ve", "ll")
        is_glued = closes or is_clitic or previous in ("(", "@", "#", "$", "“")
        post.append(Piece(token if is_glued else f" {token}", kind))
        previous = token
    return post


def kinds_of_words(posts: list[Post]) -> dict[str, int]:
    """What each word, in lower case, most often is."""
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for post in posts:
        for text, kind in post:
            word = text.strip().lower()
            if kind != UNLABELLED and word.isascii() and word.isalpha():
                counts[word][kind] += 1
    return {word: kinds.most_common(1)[0][0] for word, kinds in counts.items()}
