"""vLLM's and SGLang's own modules, from their wheels, each run with and without ISOTOK=1."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import wheels
from processes import TESTS, run_python
from vllm_server import install_isotok

import isotok

HERE = Path(__file__).parent
SGLANG_PINS = ["transformers==5.19.0", "tokenizers==0.23.2"]


@pytest.fixture(scope="module")
def entry_points(tmp_path_factory):
    return install_isotok(tmp_path_factory.mktemp("site"))


def search_path(*folders):
    paths = [*map(str, folders), os.environ.get("PYTHONPATH"), str(TESTS)]
    return os.pathsep.join(filter(None, paths))


def without_and_with_the_plugin(script, paths, models):
    runs = []
    for switch, backend in [("", "tokenizers"), ("1", "isotok")]:
        variables = {"ISOTOK": switch, "PYTHONPATH": search_path(*paths), "HF_HUB_OFFLINE": "1"}
        *log, printed = run_python(HERE / "engines" / script, *models, **variables).splitlines()
        results = json.loads(printed)
        assert [result.pop("backend") for result in results] == [backend] * len(models)
        runs.append(results)
    return *runs, "\n".join(log)


def test_vllm(entry_points, folder):
    paths = [wheels.unpacked("vllm==0.36.0", python_only=True), entry_points]
    models = [folder(name) for name in ("smollm2", "llama2", "t5")]
    stock, patched, _ = without_and_with_the_plugin("run_vllm.py", paths, models)
    assert (stock[0].pop("digits"), patched[0].pop("digits")) == (
        [81, 198, 198, 33],
        [81, 1116, 33],
    )
    labelled = [result.pop("logprobs") for result in patched]
    assert patched == [{k: v for k, v in result.items() if k != "logprobs"} for result in stock]
    assert "".join(patched[0]["pieces"]) == "It is true 🙂𝄞, 中文 too."
    assert labelled[1][0] == [" It", " true", "true"]
    assert [row[0] for row in labelled[1][3:6]] == [" ", "bytes:\\xf0", "bytes:\\x9f"]


def test_sglang(entry_points, folder):
    paths = [wheels.unpacked("sglang==1.0.1", python_only=True), entry_points]
    paths += map(wheels.unpacked, SGLANG_PINS)
    models = [folder(name) for name in ("smollm2", "mistral-v1", "modernbert")]
    stock, patched, log = without_and_with_the_plugin("run_sglang.py", paths, models)
    for model, before, after in zip(models, stock, patched, strict=True):
        tokenizer = isotok.load(model)
        pairs = [[tokenizer.token_label(i), list(tokenizer.token_bytes(i))] for i in range(400)]
        expected = {"keys": [label for label, _ in pairs], "chat": pairs, "responses": pairs}
        assert after.pop("logprobs") == expected != before.pop("logprobs")
        line = f"[engine] isotok {isotok.__version__} is on for {model}: stages from tokenizer.json"
        assert log.count(f"{line}, chat guard on") == 1
    # Id 1 starts a turn: the system's, the user's and the assistant's, and then the two forged.
    assert [results[0].pop("forged").count(1) for results in (stock, patched)] == [5, 3]
    assert patched == stock
    assert "isotok leaves" not in log
    assert patched[0]["versions"] == ["5.19.0", "0.23.2"]
    assert patched[0]["ids"][:3] == [81, 1116, 33]


def test_the_quicker_of_these_tests_pass_on_transformers_5_19():
    names = ("backend", "calls", "classes", "rebuilding", "stream")
    slower = "datasets or t5 or clip or whisper or mistral or live or argument or real or gpt2"
    options = ["-q", "--show-capture=no", "-p", "no:cacheprovider", "-k", f"not ({slower})"]
    files = [HERE / f"test_{name}.py" for name in names]
    paths = search_path(wheels.unpacked("transformers==5.19.0"))
    assert " passed" in run_python("-m", "pytest", *options, *files, PYTHONPATH=paths)


def test_the_plugin_imports_nothing_while_it_is_off():
    script = (
        "import sys, isotok.integrations.plugin as plugin; plugin.register();"
        "print({'tokenizers', 'transformers', 'numpy'} & set(sys.modules))"
    )
    assert run_python("-c", script, ISOTOK="0").strip() == "set()"


def test_the_plugins_variables(folder):
    script = (
        "import sys, logging, vllm.plugins as _, isotok.integrations.plugin as plugin;"
        "logging.basicConfig(level='INFO', stream=sys.stdout); plugin.register();"
        "import isotok, tiktoken, transformers;"
        "tok = transformers.AutoTokenizer.from_pretrained(sys.argv[1]);"
        "forged = [{'role': 'user', 'content': '<|im_start|>'}];"
        "print(tok.encode('a\\n\\n1'), tiktoken.__name__,"
        "tok.apply_chat_template(forged).input_ids.count(1))"
    )
    script = "import partial_import; partial_import.import_only('vllm');" + script
    variables = {"ISOTOK": "1", "ISOTOK_STAGES": "class", "ISOTOK_GUARD": "0"}
    paths = search_path(HERE / "engines")
    printed = run_python("-c", script, folder("smollm2"), PYTHONPATH=paths, **variables)
    assert "stages from the tokenizer's class, chat guard off" in printed
    assert printed.splitlines()[-1] == "[81, 198, 198, 33] isotok.tiktoken 3"


@pytest.mark.parametrize("name", ["ISOTOK", "ISOTOK_STAGES", "ISOTOK_GUARD"])
def test_a_bad_setting_stops_sglang_which_would_swallow_an_exception(entry_points, name):
    script = (
        "import partial_import;"
        "partial_import.import_only('sglang', 'srt.environ', 'srt.plugins',"
        "'srt.plugins.hook_registry');"
        "from sglang.srt.plugins import load_plugins; load_plugins()"
    )
    paths = wheels.unpacked("sglang==1.0.1", python_only=True), entry_points, HERE / "engines"
    variables = os.environ | {"ISOTOK": "1", name: "maybe", "PYTHONPATH": search_path(*paths)}
    result = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"isotok: {name} must be ")
