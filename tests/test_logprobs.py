import json

import numpy as np
from decoder_cases import COMMON, ours

import isotok


def test_both_shapes_keep_every_id_likeliest_first():
    tokenizer = ours(COMMON["fallback-strip"], ["a", "▁a", "<0xE4>"], ())
    logprobs = {0: -1, np.int64(1): np.float32(-0.5), 2: -3.0}
    legacy, chat = json.loads(json.dumps(isotok.top_logprobs(tokenizer, logprobs)))
    assert list(legacy.items()) == [(" a", -0.5), ("a", -1.0), (r"bytes:\xe4", -3.0)]
    assert chat == [
        {"token": " a", "logprob": -0.5, "bytes": [32, 97]},
        {"token": "a", "logprob": -1.0, "bytes": [97]},
        {"token": r"bytes:\xe4", "logprob": -3.0, "bytes": [0xE4]},
    ]
