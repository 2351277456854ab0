"""Ways to damage a file: as JSON, as a regex, as a Precompiled map, or as bytes."""

import copy

from generate.patterns import precompiled, random_charsmap, regex

ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 255, 0.5, -1e308, 1e308, 2**21 - 3, 2**21, 2**31, 2**32 - 1),
    *(2**32, 2**63, 2**64 - 1, 2**64, "", " ", "a", "\0", "é", "##", "\U0010ffff", "a" * 300),
    *("Sequence", "BPE", "Isolated", [], {}, [[]], [None], ["", ""], ["a", 0], {"Regex": ""}),
]
REGEX_PARTS = [
    *"()[]{}|*+?^$\\.-,:&09ai",
    *("(?", "(?i)", "(?<=", "(?<!", "(?>", "(?<n>", "(?#", "(?~", "(?(1)", "[^", "[[:alpha:]]"),
    *("&&", r"\p{", r"\x{", r"\u", r"\1", r"\g<0>", r"\K", r"\G", r"\R", r"\X", "{99999}", "{9,}"),
    *(r"\x{110000}", r"\x{d800}", r"\xff", "ß", "\0", "😀"),
]


def places(value):
    """Each container in a JSON value with some of its keys; a vocabulary counts like a stage."""
    if isinstance(value, dict | list):
        keys = list(value) if isinstance(value, dict) else list(range(len(value)))
        for key in keys if len(keys) < 14 else keys[:: len(keys) // 3]:
            yield value, key
            yield from places(value[key])


def damaged_json(rng, spec):
    spec = copy.deepcopy(spec)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        (parent, key), (other, other_key) = rng.choices(list(places(spec)), k=2)
        action = rng.random()
        if action < 0.15:
            del parent[key]
        elif action < 0.3:
            parent[key] = copy.deepcopy(other[other_key])
        else:  # a value of the same type gets further
            alike = [value for value in ODD_VALUES if type(value) is type(parent[key])]
            parent[key] = copy.deepcopy(rng.choice(alike if alike and action < 0.8 else ODD_VALUES))
    return spec


def spliced(rng, content, parts):
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        at = rng.randint(0, len(content))
        content = content[:at] + rng.choice(parts) + content[at + rng.choice([0, 0, 1, 1, 5]) :]
    return content


def damaged_bytes(rng, content):
    if rng.random() < 0.1:
        return content[: rng.randint(0, len(content))]
    return spliced(rng, content, [b"", rng.randbytes(1), *map(str.encode, '"\\[{,:-e.9 =\r\n')])


def with_damaged_regex(rng, spec, chars):
    pattern = {"Regex": spliced(rng, regex(rng, chars), REGEX_PARTS)}
    if rng.random() < 0.5:
        return spec | {"normalizer": {"type": "Replace", "pattern": pattern, "content": "x"}}
    split = {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
    return spec | {"pre_tokenizer": split}


def with_damaged_charsmap(rng, spec, chars):
    blob = bytearray(random_charsmap(rng, chars))
    used = [at for at, byte in enumerate(blob) if byte]
    for at in rng.choices(used, k=rng.choice([1, 1, 2, 5])):
        blob[min(at ^ rng.randrange(4), len(blob) - 1)] ^= 1 << rng.randrange(8)
    if rng.random() < 0.15:
        del blob[rng.choice([0, 3, 4, 8, -1, -2, rng.randrange(len(blob))]) :]
    return spec | {"normalizer": precompiled(blob)}
