#!/usr/bin/env python3
"""Train the name model, and write src/scrub/context/model.bin.

    pip install -r scripts/lexicon/requirements.txt
    python3 scripts/lexicon/train.py CORPORA

The cues come from the scrubber itself, through `cargo run --example cues`.
src/scrub/context/model.rs describes the network and reads the file.
"""

import argparse
import json
import random
import re
import shlex
import subprocess
from calendar import month_abbr, month_name
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix  # type: ignore[import-untyped]

import build
import corpus
from corpus import PERSON, UNLABELLED, WORD, Piece, Post

ROOT = build.HERE.parents[1]
ROWS, WIDTH = 1 << 15, 16
ROW_SCALE, OUTPUT_SCALE = 128, 64
STRANGER, MEMBER = 0, 1
EPOCHS, BATCH, RATE, DECAY, DROPOUT = 16, 1024, 0.015, 0.2, 0.4
CHAT_COPIES = 8

Floats: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]


class Pool:
    """Names to draw from, the common ones more often."""

    def __init__(self, weights: dict[str, float]) -> None:
        self.names, self.totals = list(weights), list(accumulate(weights.values()))

    def draw(self) -> str:
        return random.choices(self.names, cum_weights=self.totals)[0].title()


@dataclass
class Names:
    given: Pool
    family: Pool


@dataclass
class Text:
    post: Post
    weight: float
    # Which of the two outputs learn from it.
    outputs: tuple[int, ...]


@dataclass
class Examples:
    cues: Integers
    outputs: Integers
    labels: Floats
    weights: Floats


def name_pools(doubtful: set[str]) -> tuple[Names, Names]:
    """Anyone's names, and the names that are also ordinary words or very short."""
    given = {name: float(count) ** 0.6 for name, count in build.births().items()}
    family = {name: 3000 / rank**0.6 for rank, name in enumerate(build.census_surnames(), 1)}
    for weights, kind in ((given, "first"), (family, "last")):
        for name in sorted(build.world_names(kind)):
            if name.isascii():
                weights[name] = weights.get(name, 0) + (100 if kind == "first" else 5)
    # Any word can be a display name.
    word_given = {w: given.get(w, 0) + family.get(w, 0) + 1 for w in sorted(doubtful)}
    word_family = {w: family[w] for w in sorted(doubtful) if w in family}
    return Names(Pool(given), Pool(family)), Names(Pool(word_given), Pool(word_family))


def renamed(post: Post, names: Names) -> Post:
    """The post with other people in it, in the case that its writer used."""
    pieces: Post = []
    for text, kind in post:
        word = text.strip()
        if kind == PERSON and word.isalpha() and len(word) > 1:
            follows_name = bool(pieces) and pieces[-1].kind == PERSON
            name = (names.family if follows_name else names.given).draw()
            name = name.lower() if word.islower() else name.upper() if word.isupper() else name
            text = text.replace(word, name)
        pieces.append(Piece(text, kind))
    return pieces


def lowered(post: Post) -> Post:
    return [Piece(re.sub(r"\[[A-Z]+\]|(.)", lower_letter, text), kind) for text, kind in post]


def lower_letter(match: re.Match[str]) -> str:
    return match[0].lower() if match[1] else match[0]


def chat_posts(names: Names) -> list[Post]:
    tools = sorted(build.own_list("technical.txt"))

    def fill(part: str) -> Post:
        given, family = Piece(names.given.draw(), PERSON), Piece(names.family.draw(), PERSON)
        tool = random.choice([str.title, str.lower])(random.choice(tools))
        month, day = random.choice([*month_name[1:], *month_abbr[1:]]), random.randint(1, 28)
        dates = [f"{month} {day}", f"{day} {month}", f"{month} {2000 + day}"]
        slots = {
            "{d}": [Piece(random.choice(dates), WORD)],
            "{n}": [given],
            "{s}": [family],
            "{f}": [given, Piece(f" {family.text}", PERSON)],
            "{t}": [Piece(tool, corpus.THING)],
        }
        return slots.get(part, [Piece(part.replace("\\n", "\n"), WORD)])

    lines = (build.HERE / "chat.txt").read_text(encoding="utf-8").splitlines()
    templates = [re.split(r"(\{[nsftd]\})", line) for line in lines if not line.startswith("#")]
    posts = [[piece for part in parts for piece in fill(part)] for parts in templates]
    # A message often holds more than one sentence.
    return [
        post if random.random() < 0.6 else [*random.choice(posts), Piece(". ", WORD), *post]
        for post in posts
    ]


def training_texts(posts: list[Post], anyone: Names, wordlike: Names) -> list[Text]:
    texts = [Text(post, 1, (STRANGER, MEMBER)) for post in posts]
    for post in posts:
        if any(piece.kind == PERSON for piece in post):
            texts += [Text(renamed(post, anyone), 0.15, (STRANGER,)) for _ in range(2)]
            texts += [Text(renamed(post, wordlike), 0.25, (MEMBER,)) for _ in range(5)]
    for _ in range(CHAT_COPIES):
        texts += [Text(post, 0.4, (STRANGER,)) for post in chat_posts(anyone)]
        texts += [Text(post, 0.6, (MEMBER,)) for post in chat_posts(wordlike)]
    return texts + [Text(lowered(text.post), text.weight * 0.4, text.outputs) for text in texts]


def examples(texts: list[Text], doubtful: set[str], command: list[str]) -> Examples:
    typed = ["".join(piece.text for piece in text.post) for text in texts]
    lines = "".join(json.dumps(text) + "\n" for text in typed)
    printed = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    table = np.loadtxt(printed.stdout.splitlines(), dtype=np.int64)
    encoded = [text.encode() for text in typed]
    kinds = [b"".join(bytes([k]) * len(t.encode()) for t, k in text.post) for text in texts]

    chosen = []
    for row, (number, start, end, could_be_stranger) in enumerate(table[:, :4].tolist()):
        word, kind = encoded[number][start:end].decode().lower(), kinds[number][start]
        applies = {STRANGER: could_be_stranger, MEMBER: word in doubtful}
        for output in texts[number].outputs:
            if applies[output] and kind != UNLABELLED:
                chosen.append((row, output, kind == PERSON, texts[number].weight))
    rows, outputs, labels, weights = (np.array(column) for column in zip(*chosen))
    return Examples(table[rows, 4:], outputs, labels.astype(np.float32), weights.astype(np.float32))


def gradient(model: Floats, data: Examples, batch: Integers, rng: np.random.Generator) -> Floats:
    """Of the log loss, with some cues left out at random so that none is relied on alone."""
    cues, outputs = data.cues[batch], data.outputs[batch]
    present = (rng.random(cues.size, dtype=np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
    starts = np.arange(len(batch) + 1) * cues.shape[1]
    inputs = csr_matrix((present, cues.ravel(), starts), shape=(len(batch), ROWS + 2))
    hidden, readout = np.maximum(inputs @ model, 0), model[ROWS + outputs]
    chance = 1 / (1 + np.exp(-(hidden * readout).sum(axis=1).clip(-30, 30)))
    error = ((chance - data.labels[batch]) * data.weights[batch])[:, None]
    slope: Floats = inputs.T @ (error * readout * (hidden > 0))
    np.add.at(slope, ROWS + outputs, error * hidden)
    return slope


def train(data: Examples) -> Floats:
    """Adam with weight decay, at a rate that falls to zero."""
    rng = np.random.default_rng(1)
    # Most words are not names. Units that began at zero would die before they met one.
    model = rng.normal(0.03, 0.01, (ROWS + 2, WIDTH)).astype(np.float32)
    model[ROWS:] = np.resize([0.5, -0.5], WIDTH)
    mean, square = np.zeros_like(model), np.zeros_like(model)
    count = len(data.labels)
    orders = (rng.permutation(count) for _ in range(EPOCHS))
    batches = [batch for order in orders for batch in np.array_split(order, count // BATCH)]
    for step, batch in enumerate(batches):
        slope = gradient(model, data, batch, rng)
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope * slope - square)
        rate = RATE * (1 - step / len(batches))
        # The large constant keeps a rare cue from moving as fast as a common one.
        model -= rate * (mean / (np.sqrt(square) + 0.05) + DECAY * model)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the name model.")
    parser.add_argument("corpora", type=Path, help="the folder of the files that corpus.py names")
    parser.add_argument("--cues", default="cargo run --quiet --release --example cues")
    args = parser.parse_args()

    random.seed(1)
    ordinary = (build.OUT / "ordinary.txt").read_text(encoding="utf-8").split()
    doubtful = {word for word in ordinary if word.isascii() and len(word) > 1}
    doubtful |= {first + second for first in ascii_lowercase for second in ascii_lowercase}

    texts = training_texts(corpus.read_training(args.corpora), *name_pools(doubtful))
    data = examples(texts, doubtful, shlex.split(args.cues))
    model = train(data)
    model[:ROWS] *= ROW_SCALE
    model[ROWS:] *= OUTPUT_SCALE
    weights = model.round().clip(-127, 127).astype(np.int8)
    (ROOT / "src" / "scrub" / "context" / "model.bin").write_bytes(weights.tobytes())
    print(f"{len(data.labels)} examples; the largest weight is {np.abs(model).max():.0f} of 127")


if __name__ == "__main__":
    main()
