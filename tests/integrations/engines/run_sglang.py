"""Loads model folders with SGLang's own plugin loader and `get_tokenizer`, and prints results."""

import importlib
import json
import logging
import sys
from unittest.mock import MagicMock, patch

import tokenizers
import transformers
from partial_import import import_only

import_only(
    "sglang",
    "srt.environ",
    "srt.hf_transformers.common",
    "srt.hf_transformers.mistral_utils",
    "srt.hf_transformers.tokenizer",
    "srt.plugins",
    "srt.plugins.hook_registry",
    "srt.utils.patch_tokenizer",
)
utils = importlib.import_module("sglang.srt.utils")
utils.logger = logging.getLogger("sglang")
utils.is_remote_url = utils.get_bool_env_var = lambda name: False
importlib.import_module("sglang.srt.utils.runai_utils").is_runai_obj_uri = lambda name: False
importlib.import_module("sglang.srt.plugins").load_plugins()
# At import, these register SGLang's model configurations, which are mocks here.
with patch.object(transformers.AutoConfig, "register"):
    sys.modules["torch"] = MagicMock()
    loader = importlib.import_module("sglang.srt.hf_transformers.tokenizer")
    del sys.modules["torch"]


def serve(path):
    tokenizer = loader.get_tokenizer(path)
    ids = tokenizer.encode("a\n\n1 It is true 🙂, 中文 too.")
    windows = [ids[max(0, end - 5) : end] for end in range(1, len(ids) + 1)]
    options = {"skip_special_tokens": True, "spaces_between_special_tokens": True}
    return {
        "backend": type(tokenizer.backend_tokenizer).__module__.partition(".")[0],
        "versions": [transformers.__version__, tokenizers.__version__],
        "ids": ids,
        "batch": tokenizer(["one", "two 22"])["input_ids"],
        "windows": tokenizer.batch_decode(windows, **options),
    }


print(json.dumps([serve(path) for path in sys.argv[1:]]))
