"""Times calls that `../shared/race/everyday.py` lacks, beside `tokenizers` and stock transformers.

    python benchmarks/other_calls.py FOLDER [--programs]

FOLDER is a model's. `--programs` times the preprocessing of the libraries that are installed, with
and without the patch. One thread, CPU time, and the median of three rounds, each on its own text.
"""

import os

os.environ |= {"TOKENIZERS_PARALLELISM": "false", "ISOTOK_THREADS": "1"}
os.environ |= {"TRANSFORMERS_VERBOSITY": "error", "HF_DATASETS_DISABLE_PROGRESS_BARS": "1"}

import contextlib
import copy
import statistics
import sys
import tempfile
import time

import tokenizers
from harness import documents, pieces, rounded, seconds, table_head, table_row

import isotok

ROUNDS = 3


def toggle_settings(tok, texts):
    for length, text in enumerate(texts[:200], 20):
        tok.enable_truncation(length)
        tok.enable_padding(length=length)
        tok.encode(text)
        tok.no_truncation()
        tok.no_padding()


def merge_pairs(tok, texts):
    rows = tok.encode_batch(texts[:400], add_special_tokens=False)
    return [type(a).merge([a, b]).offsets for a, b in pieces(rows, 2)]


def post_process(tok, texts):
    return [tok.post_process(e).ids for e in tok.encode_batch(texts[:400], False, False)]


def add_and_decode(tok, texts):
    return [(tok.add_tokens([f"<{text}>"]), tok.decode([100, 200])) for text in texts[:3]]


CALLS = {
    "get_vocab": lambda t, _: t.get_vocab(),
    "get_vocab_size": lambda t, texts: [t.get_vocab_size() for _ in texts[:5]],
    "get_added_tokens_decoder": lambda t, texts: [t.get_added_tokens_decoder() for _ in texts[:20]],
    "to_str": lambda t, _: t.to_str(),
    "deepcopy": lambda t, _: copy.deepcopy(t),
    "new settings, then encode": toggle_settings,
    "pairs, sequence_ids": lambda t, texts: [t.encode(*p).sequence_ids for p in pieces(texts, 2)],
    "Encoding.merge": merge_pairs,
    "post_process": post_process,
    "decoder.decode": lambda t, texts: [t.decoder.decode(text.split()) for text in texts],
    "model.token_to_id": lambda t, texts: [t.model.token_to_id(text[:3]) for text in texts],
    "add a token, then decode": add_and_decode,
}


def langchain(tok, texts, _):
    from langchain_text_splitters import RecursiveCharacterTextSplitter as Splitter

    splitter = Splitter.from_huggingface_tokenizer(tok, chunk_size=128, chunk_overlap=16)
    return splitter.split_text("\n".join(texts))


def llama_index(tok, texts, _):
    from llama_index.core.node_parser import TokenTextSplitter

    splitter = TokenTextSplitter(chunk_size=128, chunk_overlap=16, tokenizer=tok.encode)
    return splitter.split_text("\n".join(texts[:300]))


def tiny_model(tok, folder):
    from transformers import GPT2Config, GPT2LMHeadModel

    config = GPT2Config(vocab_size=len(tok), n_embd=4, n_layer=1, n_head=1)
    GPT2LMHeadModel(config).save_pretrained(folder)
    tok.save_pretrained(folder)


def sentence_transformers(_, texts, folder):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(folder, device="cpu")
    return [model.tokenize(batch) for batch in pieces(texts, 32)]


def trl(tok, texts, folder):
    from datasets import Dataset
    from trl import SFTConfig, SFTTrainer

    options = SFTConfig(output_dir=folder, use_cpu=True, bf16=False, report_to=[])
    return SFTTrainer(folder, options, None, Dataset.from_dict({"text": texts}), None, tok)


PROGRAMS = {
    "LangChain's splitter": langchain,
    "LlamaIndex's splitter": llama_index,
    "sentence-transformers, load and tokenize": sentence_transformers,
    "TRL, setting up SFTTrainer": trl,
}


def median_time(call, rounds):
    return statistics.median(seconds(call, texts, clock=time.process_time) for texts in rounds)


def report(name, theirs, ours):
    print(table_row(name, *map(rounded, (theirs * 1e3, ours * 1e3, theirs / ours))), flush=True)


def time_calls(folder, rounds):
    pair = [lib.Tokenizer.from_file(f"{folder}/tokenizer.json") for lib in (tokenizers, isotok)]
    for name, call in CALLS.items():
        report(name, *[median_time(lambda x, t=t, call=call: call(t, x), rounds) for t in pair])
    texts = pieces(documents("english"), 100)
    flat = pair[1].encode_batch_flat
    (
        flat(texts[-1] + texts[-2] + texts[-3], offsets=True, word_ids=True),
        flat(texts[-4] + texts[-5]),
    )
    ids = median_time(flat, texts[0 : 2 * ROUNDS : 2])
    more = median_time(lambda x: flat(x, offsets=True, word_ids=True), texts[1 : 2 * ROUNDS : 2])
    report("isotok's flat ids, beside those with offsets and word ids", ids, more)


def time_programs(folder, rounds):
    del sys.path[0]  # or transformers would take kernels.py for the package of that name
    from transformers import AutoTokenizer

    with tempfile.TemporaryDirectory() as scratch:
        with contextlib.suppress(ImportError):
            tiny_model(AutoTokenizer.from_pretrained(folder), scratch)
        times = {name: [] for name in PROGRAMS}
        for switch in isotok.unpatch_transformers, isotok.patch_transformers:
            switch()
            tok = AutoTokenizer.from_pretrained(folder)
            for name, run in PROGRAMS.items():
                with contextlib.suppress(ImportError):
                    times[name].append(
                        median_time(lambda x, r=run, t=tok: r(t, x, scratch), rounds)
                    )
    for name, pair in times.items():
        report(name, *pair) if pair else print(table_row(name, "not installed", "", ""))


if __name__ == "__main__":
    print(table_head(["call"], ["theirs, ms", "isotok, ms", "lead"]))
    messages = pieces(documents("chat", 3_000_000), 1000)[-ROUNDS:]
    (time_programs if "--programs" in sys.argv else time_calls)(sys.argv[1], messages)
