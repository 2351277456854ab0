import platform
import re
import runpy
import sys
import sysconfig
import tarfile

import pytest
from dev import EXTRAS, SETTINGS, packages_of_extras, packages_of_group
from packaging.requirements import Requirement
from processes import ROOT, run_python

from isotok.regex import oniguruma


def name_of(requirement):
    return re.sub("[._]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_all_brings_every_extra():
    assert EXTRAS["all"] == [f"isotok[{','.join(sorted(EXTRAS.keys() - {'all'}))}]"]


def test_the_lock_file_pins_every_dependency_and_names_no_host():
    lock = (ROOT / "requirements.lock").read_text("utf-8")
    groups = [
        SETTINGS["build-system"]["requires"],
        packages_of_group("runtime"),
        packages_of_group("dev"),
        packages_of_extras(),
    ]
    needed = {name_of(requirement) for group in groups for requirement in group}
    assert needed - set(re.findall(r"(?m)^([\w.-]+)==", lock)) == set()
    assert "://" not in lock


@pytest.mark.parametrize(
    ("system", "machine", "release", "trait", "has_wheel"),
    [
        ("linux", "x86_64", "6.1.0-cloud", "glibc", True),
        ("linux", "x86_64", "6.1.0-cloud", "musl", False),
        ("linux", "x86_64", "6.1.0-cloud", "glibc free-threaded", False),
        ("linux", "aarch64", "6.1.0-cloud", "glibc", False),
        ("darwin", "arm64", "23.1.0", "", True),
        ("darwin", "arm64", "22.6.0", "", False),
        ("darwin", "x86_64", "22.6.0", "", True),
        ("win32", "AMD64", "11", "", True),
        ("win32", "ARM64", "11", "", False),
        ("freebsd14", "amd64", "14.1-RELEASE", "", False),
    ],
)
def test_oniguruma_is_required_only_where_it_has_a_wheel(
    monkeypatch, system, machine, release, trait, has_wheel
):
    monkeypatch.chdir(ROOT)
    dependencies = runpy.run_path("setup.py")["dependencies"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(platform, "libc_ver", lambda: (trait.partition(" ")[0], ""))
        patch.setattr(sysconfig, "get_config_var", lambda _: "free-threaded" in trait)
        declared = list(map(Requirement, dependencies()))
    facts = {"sys_platform": system, "platform_machine": machine, "platform_release": release}
    needed = [
        f"{r.name}{r.specifier}" for r in declared if not r.marker or r.marker.evaluate(facts)
    ]
    assert (oniguruma.REQUIREMENT in needed) == has_wheel
    assert len(needed) == len(packages_of_group("runtime")) - (not has_wheel)


def test_without_oniguruma_only_its_patterns_are_refused():
    program = """
import json, sys
sys.modules["_onigurumacffi"] = None
import isotok
def load(pattern):
    replace = {"type": "Replace", "pattern": {"Regex": pattern}, "content": "a"}
    model = {"type": "BPE", "vocab": {"a": 0}, "merges": []}
    return isotok.Tokenizer.from_str(json.dumps({"normalizer": replace, "model": model}))
assert load("b+").encode("bb").ids == [0]
try:
    load(r"(b)\\1")
except isotok.SpecError as error:
    print(error)
"""
    assert re.match("normalizer.*pip install onigurumacffi==", run_python("-c", program))


def test_the_sdist_holds_every_source_and_no_build_output(tmp_path):
    run_python("setup.py", "--quiet", "egg_info", "-e", tmp_path, "sdist", "--dist-dir", tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {member.name.partition("/")[2] for member in archive if member.isfile()}
    files = (path for path in ROOT.glob("src/isotok/**/*") if path.is_file())
    sources = {
        p.relative_to(ROOT).as_posix() for p in files if p.suffix not in (".so", ".pyd", ".pyc")
    }
    assert {name for name in packed if name.startswith("src/isotok/")} == sources
