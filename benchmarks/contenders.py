"""How each library does each job of the benchmarks, by the quickest route that it offers.

A contender takes the path of a tokenizer.json and returns its jobs by name:

    ids(text), count(text), offsets(text), words(text), copy()
    flat(texts)            a batch in any form; `flat_ids` turns it into one list, and is not timed
    lists(texts)           a list of ids for each text
    decode_batch(rows)
    limit(length, pad)     turns on truncation and padding for the three jobs below
    cut(text), padded(texts), pairs(pairs)
    chat(text)             `ids`, after cache_segments(bytes) if the library has that
"""

import copy
import json
import subprocess
from itertools import chain

PEERS = ["tokenizers", "fastokens", "snaptokens", "gigatoken", "tokie", "tuetoken", "nanotoken"]
PEERS += ["kitoken"]
LIST_VERSIONS = """
import importlib.metadata, json
print(json.dumps({found.name: found.version for found in importlib.metadata.distributions()}))
"""


def find_peers(pythons):
    """Each contender's Python, and its name with its version."""
    found = {}
    for python in pythons:
        versions = json.loads(subprocess.check_output([python, "-I", "-c", LIST_VERSIONS]))
        for name in filter(versions.__contains__, PEERS):
            is_v1 = name == "tokenizers" and not versions[name].startswith("0.")
            found.setdefault(name + "_v1" * is_v1, (python, f"{name} {versions[name]}"))
    return found


def joined(rows):
    return list(chain.from_iterable(rows))


def model_inputs(encodings):
    return [(e.ids, e.attention_mask, e.type_ids) for e in encodings]


def encoding_jobs(tok):
    """For libraries whose `encode` and `encode_batch` return Encodings."""

    def limit(length, pad):
        tok.enable_truncation(length)
        if pad:
            tok.enable_padding(length=length)

    return {
        "ids": lambda text: tok.encode(text, add_special_tokens=False).ids,
        "count": lambda text: len(tok.encode(text, add_special_tokens=False)),
        "lists": lambda texts: [e.ids for e in tok.encode_batch(texts, add_special_tokens=False)],
        "flat": lambda texts: tok.encode_batch_flat(texts, add_special_tokens=False),
        "flat_ids": lambda flat: memoryview(flat[0]).cast("B").cast("I").tolist(),
        "decode_batch": lambda rows: tok.decode_batch(rows, skip_special_tokens=False),
        "limit": limit,
        "cut": lambda text: tok.encode(text, add_special_tokens=True).ids,
        "padded": lambda texts: model_inputs(tok.encode_batch(texts, add_special_tokens=True)),
    }


def reference_jobs(tok):
    jobs = encoding_jobs(tok)
    return jobs | {
        "offsets": lambda text: ((e := tok.encode(text)).ids, e.offsets),
        "words": lambda text: ((e := tok.encode(text)).tokens, e.word_ids),
        "pairs": jobs["padded"],
        "copy": lambda: copy.deepcopy(tok),
    }


def list_jobs(ids, lists):
    """For libraries that have no quicker route than lists."""
    return {
        "ids": ids,
        "count": lambda text: len(ids(text)),
        "lists": lists,
        "flat": lists,
        "flat_ids": joined,
    }


def isotok(path):
    from isotok import Tokenizer

    tok = Tokenizer.from_file(path)
    jobs = reference_jobs(tok)
    return jobs | {"count": lambda text: tok.count(text, False), "chat": jobs["ids"]}


def tokenizers(path):
    from tokenizers import Tokenizer

    tok = Tokenizer.from_file(path)
    return reference_jobs(tok) | {
        "flat": lambda texts: tok.encode_batch_fast(texts, add_special_tokens=False),
        "flat_ids": lambda encodings: joined(e.ids for e in encodings),
    }


def tokenizers_v1(path):
    from tokenizers import Padding, Tokenizer, Truncation

    tok = Tokenizer.from_file(path).compile()
    limits = {}

    def limit(length, pad):
        limits["truncation"] = Truncation(max_length=length)
        if pad:
            limits["padding"] = Padding(length=length)

    def padded(texts):
        return model_inputs(tok.encode_batch(texts, **limits))

    return encoding_jobs(tok) | {
        "flat": lambda texts: tok.encode_batch(texts, add_special_tokens=False),
        "flat_ids": lambda encodings: joined(e.ids for e in encodings),
        "decode_batch": lambda rows: [tok.decode(row, False) for row in rows],
        "limit": limit,
        "cut": lambda text: tok.encode(text, **limits).ids,
        "padded": padded,
        "pairs": padded,
    }


def fastokens(path):
    from fastokens import Tokenizer

    tok = Tokenizer.from_file(path)
    jobs = encoding_jobs(tok)
    return jobs | {
        "cache_segments": tok.enable_segment_cache,
        "chat": jobs["ids"],
    }


def snaptokens(path):
    from snaptokens import Tokenizer

    return encoding_jobs(Tokenizer.from_file(path))


def tokie(path):
    from tokie import Tokenizer

    tok = Tokenizer.from_json(path)
    return encoding_jobs(tok) | {
        "count": tok.count_tokens,
        "offsets": lambda text: ((e := tok.encode_with_offsets(text)).ids, e.offsets),
        "decode_batch": tok.decode_batch,
        "pairs": lambda pairs: model_inputs(tok.encode_pair(*pair) for pair in pairs),
    }


def gigatoken(path):
    from gigatoken import Tokenizer

    tok = Tokenizer(path)
    return {
        "ids": lambda text: tok.encode(text).tolist(),
        "count": lambda text: len(tok.encode(text)),
        "lists": tok.encode_batch_list,
        "flat": tok.encode_batch,
        "flat_ids": lambda ragged: joined(ragged.to_list()),
        "decode_batch": lambda rows: [tok.decode(row).decode(errors="replace") for row in rows],
    }


def nanotoken(path):
    from nanotoken import Tokenizer

    tok = Tokenizer(path)
    return {
        "ids": lambda text: tok.encode(text, add_special_tokens=False).tolist(),
        "count": lambda text: len(tok.encode(text, add_special_tokens=False)),
        "lists": lambda texts: tok.encode_batch_list(texts, add_special_tokens=False),
        "flat": lambda texts: tok.encode_batch(texts, add_special_tokens=False),
        "flat_ids": lambda ragged: joined(ragged[i].tolist() for i in range(len(ragged))),
        "decode_batch": tok.decode_batch,
    }


def tuetoken(path):
    from tuetoken import Tokenizer

    tok = Tokenizer(path)
    return list_jobs(tok.encode_ordinary, tok.encode_ordinary_batch) | {
        "count": tok.count_tokens,
        "offsets": tok.encode_with_offsets,
        "decode_batch": tok.decode_batch,
    }


def kitoken(path):
    from kitoken import Kitoken

    tok = Kitoken.from_tokenizers_file(path)
    jobs = list_jobs(lambda text: tok.encode(text, True), lambda texts: tok.encode_all(texts, True))
    return jobs | {
        "decode_batch": lambda rows: [b.decode(errors="replace") for b in tok.decode_all(rows)]
    }
