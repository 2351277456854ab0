"""Random models, made from the pieces that they will be given."""

from itertools import pairwise

from tokenizers.pre_tokenizers import ByteLevel

from generate.stages import flags

UNKNOWN = "<unk>"
STAND_INS = sorted(ByteLevel.alphabet())


def most_of(rng, items):
    """All of them, or all but a few."""
    loss = rng.choice([0, 0, 0, 0.03, 0.25])
    return [item for item in items if rng.random() >= loss]


def fallback_bytes(rng):
    return most_of(rng, [f"<0x{byte:02X}>" for byte in range(256)])


def alphabet(rng, pieces, is_byte_level):
    seen = sorted(set("".join(pieces)))
    return most_of(rng, STAND_INS + seen if is_byte_level and rng.random() < 0.85 else seen)


def substrings(rng, pieces, count):
    for piece in rng.choices(pieces, k=count):
        start = rng.choice([0, rng.randrange(len(piece))])
        yield piece[start : start + rng.choice([1, 2, 2, 3, 3, 4, 6, 20])]


def numbered(rng, tokens):
    """In the order given, a BPE's ids rise with its merges, as in most real files."""
    tokens = list(dict.fromkeys(tokens))
    if rng.random() < 0.5:
        rng.shuffle(tokens)
    step = rng.choice([1] * 9 + [3])
    vocab = {token: step * number for number, token in enumerate(tokens)}
    if tokens and rng.random() < 0.04:
        vocab[rng.choice(tokens)] = vocab[rng.choice(tokens)]
    return vocab


def train(rng, rows, prefix, count):
    """Merges random neighbours. Leaving a merge unapplied gives a token several spellings."""
    merges = []
    for _ in range(count):
        pairs = [pair for row in rows for pair in pairwise(row) if pair[1].startswith(prefix)]
        if not pairs:
            break
        left, right = rng.choice(pairs)
        merges.append([left, right])
        for row in rows if rng.random() < 0.85 else ():
            for at in range(len(row) - 1):
                if row[at : at + 2] == [left, right]:
                    row[at : at + 2] = [left + right.removeprefix(prefix)]
    return merges


def disorder(rng, merges):
    kind = rng.random()
    if kind < 0.2:
        rng.shuffle(merges)
    elif kind < 0.5 and merges:
        for _ in range(rng.randint(1, 3)):
            take = merges.pop if rng.random() < 0.6 else merges.__getitem__
            moved = take(rng.randrange(len(merges)))
            merges.insert(rng.randint(0, len(merges)), moved)


def with_every_split(rng, merges, symbols):
    """As in a file converted from ranks: all pairs that make a token are listed together."""
    made = dict.fromkeys(left + right for left, right in merges)
    parts = symbols | made.keys()
    listed = []
    for token in made:
        pairs = [[token[:at], token[at:]] for at in range(1, len(token))]
        listed += rng.sample(pairs, len(pairs))
    return [pair for pair in listed if parts.issuperset(pair)]


def bpe(rng, pieces, is_byte_level):
    prefix = rng.choice([""] * 12 + ["##", "a"])
    suffix = rng.choice([""] * 12 + ["</w>", "b"])
    model = flags(rng, "fuse_unk", "byte_fallback", "ignore_merges", chance=0.3)
    model["unk_token"] = rng.choice([None, UNKNOWN, UNKNOWN, rng.choice(pieces)[0]])
    model["dropout"] = rng.choice([None] * 30 + [0.0, 1.0])
    chars = alphabet(rng, pieces, is_byte_level)
    tokens = [
        start + char + end for char in chars for start in ("", prefix) for end in ("", suffix)
    ]
    tokens += most_of(rng, [UNKNOWN]) + (fallback_bytes(rng) if model["byte_fallback"] else [])
    known = set(tokens)
    # Now and then the symbols that stand in for an unknown character take part in merges.
    strays = [s for s in (UNKNOWN, "<0xC3>", "<0xA9>") if s in known and rng.random() < 0.2]
    rows = []
    for piece in rng.choices(pieces, k=25):
        row = [piece[0], *(prefix + char for char in piece[1:40])]
        row[-1] += suffix
        rows.append([kept for s in row for kept in ([s] if s in known else strays)])
    merges = train(rng, rows, prefix, rng.choice([2, 6, 15, 40]))
    disorder(rng, merges)
    if not prefix and rng.random() < 0.3:
        merges = with_every_split(rng, merges, known)
    tokens += [left + right.removeprefix(prefix) for left, right in merges]
    tokens += [*substrings(rng, pieces, 3), *rng.choices(pieces, k=2)]
    model |= {"continuing_subword_prefix": prefix or None, "end_of_word_suffix": suffix or None}
    return {"type": "BPE", **model, "vocab": numbered(rng, tokens), "merges": merges}


def unigram(rng, pieces, is_byte_level):
    """Few distinct scores make ties, and tenths make them depend on the order of the sums."""
    byte_fallback = rng.random() < 0.3
    tokens = [UNKNOWN, *alphabet(rng, pieces, is_byte_level)]
    tokens += [*substrings(rng, pieces, rng.choice([3, 12, 40]))]
    tokens += fallback_bytes(rng) if byte_fallback else []
    if rng.random() < 0.8:
        tokens = list(dict.fromkeys(tokens))
    scores = rng.choice(
        [
            [-1.0, -2.0, -3.0],
            [-0.1, -0.2, -0.3, -0.4, -0.6],
            [0.0, 1.5, -20.0, -1e9],
            [-15 * rng.random() for _ in tokens],
        ]
    )
    return {
        "type": "Unigram",
        "unk_id": rng.choice([0] * 8 + [None, rng.randrange(len(tokens))]),
        "byte_fallback": byte_fallback,
        "vocab": [[token, rng.choice(scores)] for token in tokens],
    }


def word_piece(rng, pieces, _):
    prefix = rng.choice(["##", "##", "", "a", "▁"])
    tokens = [*alphabet(rng, pieces, False), *substrings(rng, pieces, 15)]
    return {
        "type": "WordPiece",
        "unk_token": UNKNOWN,
        "continuing_subword_prefix": prefix,
        "max_input_chars_per_word": rng.choice([0, 3, 20, 100, 100]),
        "vocab": numbered(rng, most_of(rng, [UNKNOWN, *tokens, *(prefix + t for t in tokens)])),
    }


def word_level(rng, pieces, _):
    tokens = most_of(rng, [UNKNOWN, *rng.choices(pieces, k=20)])
    return {"type": "WordLevel", "unk_token": UNKNOWN, "vocab": numbered(rng, tokens)}


def model(rng, pieces, is_byte_level):
    make = rng.choices([bpe, unigram, word_piece, word_level], [12, 5, 2, 1])[0]
    return make(rng, pieces or ["a"], is_byte_level)
