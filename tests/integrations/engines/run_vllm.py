"""Takes model folders through vLLM's own modules as a request would, and prints what they gave."""

import importlib
import json
import logging
import pickle
import sys
from types import SimpleNamespace

import numpy as np
from partial_import import import_only

import_only(
    "vllm",
    "envs",
    "logprobs",
    "plugins",
    "tokenizers.detokenizer_utils",
    "tokenizers.hf",
    "tokenizers.protocol",
    "utils.gc_utils",
    "v1.engine.detokenizer",
    "v1.engine.logprobs",
)
importlib.import_module("vllm.envs")
importlib.import_module("vllm.logger").init_logger = logging.getLogger
importlib.import_module("vllm.utils").length_from_prompt_token_ids_or_embeds = lambda ids, _: len(
    ids
)
importlib.import_module("vllm.plugins").load_general_plugins()
hf = importlib.import_module("vllm.tokenizers.hf")
detokenizers = importlib.import_module("vllm.v1.engine.detokenizer")
logprobs = importlib.import_module("vllm.v1.engine.logprobs")

ANSWER = "It is true 🙂𝄞, 中文 too."


def request(prompt_ids, **sampling):
    defaults = {
        "stop": None,
        "min_tokens": 0,
        "include_stop_str_in_output": False,
        "skip_special_tokens": True,
        "spaces_between_special_tokens": True,
        "num_logprobs": 2,
        "prompt_logprobs": None,
        "flat_logprobs": False,
        "_detokenize_logprobs": True,
    }
    params = SimpleNamespace(**defaults | sampling)
    return SimpleNamespace(
        request_id="1", prompt_token_ids=prompt_ids, prompt_embeds=None, sampling_params=params
    )


def streamed(tokenizer, prompt_ids, ids, **sampling):
    stream = detokenizers.IncrementalDetokenizer.from_new_request(
        tokenizer, request(prompt_ids, **sampling)
    )
    assert type(stream) is detokenizers.FastIncrementalDetokenizer
    pieces = []
    for token_id in ids:
        stream.update([token_id], False)
        pieces.append(stream.get_next_output_text(finished=False, delta=True))
    return pieces


def logprob_strings(tokenizer, ids):
    rivals = [tokenizer.get_vocab().get(piece, 5 + i) for i, piece in enumerate(["▁true", "true"])]
    rows = np.array([[token_id, *rivals] for token_id in ids])
    processor = logprobs.LogprobsProcessor.from_new_request(tokenizer, request([]))
    processor._update_sample_logprobs((rows, -np.ones(rows.shape), np.ones(len(ids), int), None))
    return [[entry.decoded_token for entry in step.values()] for step in processor.logprobs]


def serve(path):
    tokenizer = hf.CachedHfTokenizer.from_pretrained(path, truncation_side="left")
    tokenizer = pickle.loads(pickle.dumps(hf.maybe_make_thread_pool(tokenizer, 2)))
    prompt_ids = tokenizer("Tell me: is it true? " * 9, truncation=True, max_length=17).input_ids
    ids = tokenizer.encode(ANSWER, add_special_tokens=False)
    ending = [*ids, tokenizer.eos_token_id, tokenizer.eos_token_id, 10**6]
    raw = {"skip_special_tokens": False, "spaces_between_special_tokens": False}
    return {
        "backend": type(tokenizer.backend_tokenizer).__module__.partition(".")[0],
        "digits": tokenizer.encode("a\n\n1"),
        "prompt": prompt_ids,
        "pieces": streamed(tokenizer, prompt_ids, ending),
        "raw pieces": streamed(tokenizer, prompt_ids, ending, **raw),
        "logprobs": logprob_strings(tokenizer, ids),
        "limits": [tokenizer.max_token_id, tokenizer.max_chars_per_token, len(tokenizer)],
    }


print(json.dumps([serve(path) for path in sys.argv[1:]]))
