"""vLLM's and SGLang's own modules, from their wheels, each run with and without ISOTOK=1."""

import json
import os
import tomllib
from pathlib import Path

import pytest
import wheels
from processes import ROOT, TESTS, run_python

from isotok.integrations import plugin

HERE = Path(__file__).parent
SGLANG_PINS = ["transformers==5.19.0", "tokenizers==0.23.2"]


@pytest.fixture(scope="module")
def entry_points(tmp_path_factory):
    """A folder that declares the entry points of pyproject.toml, as an install would."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]
    info = tmp_path_factory.mktemp("site") / "isotok-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: isotok\nVersion: 0\n")
    lines = [f"[{group}]\n{k} = {v}\n" for group in groups for k, v in groups[group].items()]
    (info / "entry_points.txt").write_text("".join(lines))
    return info.parent


def search_path(*folders):
    paths = [*map(str, folders), os.environ.get("PYTHONPATH"), str(TESTS)]
    return os.pathsep.join(filter(None, paths))


def without_and_with_the_plugin(script, paths, models):
    runs = []
    for switch, backend in [("", "tokenizers"), ("1", "isotok")]:
        variables = {"ISOTOK": switch, "PYTHONPATH": search_path(*paths), "HF_HUB_OFFLINE": "1"}
        results = json.loads(run_python(HERE / "engines" / script, *models, **variables))
        assert [result.pop("backend") for result in results] == [backend] * len(models)
        runs.append(results)
    return runs


def test_vllm(entry_points, folder):
    paths = [wheels.unpacked("vllm==0.36.0", python_only=True), entry_points]
    models = [folder(name) for name in ("smollm2", "llama2", "t5")]
    stock, patched = without_and_with_the_plugin("run_vllm.py", paths, models)
    assert (stock[0].pop("digits"), patched[0].pop("digits")) == (
        [81, 198, 198, 33],
        [81, 1116, 33],
    )
    assert patched == stock
    assert "".join(patched[0]["pieces"]) == "It is true 🙂𝄞, 中文 too."
    # vLLM's own repair of the leading space needs `to_str` to show the real stages.
    assert patched[1]["logprobs"][0] == [" It", " true", "true"]


def test_sglang(entry_points, folder):
    paths = [wheels.unpacked("sglang==1.0.1", python_only=True), entry_points]
    paths += map(wheels.unpacked, SGLANG_PINS)
    models = [folder(name) for name in ("smollm2", "mistral-v1", "modernbert")]
    stock, patched = without_and_with_the_plugin("run_sglang.py", paths, models)
    assert patched == stock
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


def test_the_plugins_variables(monkeypatch, folder):
    from transformers import AutoTokenizer

    monkeypatch.setenv("ISOTOK", "1")
    monkeypatch.setenv("ISOTOK_STAGES", "class")
    plugin.register()
    tokenizer = AutoTokenizer.from_pretrained(folder("smollm2"))
    assert type(tokenizer.backend_tokenizer).__name__ == "Backend"
    assert tokenizer.encode("a\n\n1") == [81, 198, 198, 33]
    monkeypatch.setenv("ISOTOK", "maybe")
    with pytest.raises(ValueError, match="ISOTOK must be 1 or 0"):
        plugin.register()
