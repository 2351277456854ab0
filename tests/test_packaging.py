import re
import tarfile
import tomllib

from processes import ROOT, run_python

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
EXTRAS = SETTINGS["project"]["optional-dependencies"]


def name_of(requirement):
    return re.sub("[._]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_all_brings_every_extra():
    assert EXTRAS["all"] == [f"isotok[{','.join(sorted(EXTRAS.keys() - {'all'}))}]"]


def test_the_lock_file_pins_every_dependency_and_names_no_host():
    lock = (ROOT / "requirements.lock").read_text("utf-8")
    groups = [
        SETTINGS["build-system"]["requires"],
        SETTINGS["project"]["dependencies"],
        SETTINGS["dependency-groups"]["dev"],
        *EXTRAS.values(),
    ]
    needed = {name_of(requirement) for group in groups for requirement in group} - {"isotok"}
    assert needed - set(re.findall(r"(?m)^([\w.-]+)==", lock)) == set()
    assert "://" not in lock


def test_the_sdist_holds_every_source_and_no_build_output(tmp_path):
    run_python("setup.py", "--quiet", "egg_info", "-e", tmp_path, "sdist", "--dist-dir", tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {member.name.partition("/")[2] for member in archive if member.isfile()}
    files = (path for path in ROOT.glob("src/isotok/**/*") if path.is_file())
    sources = {
        p.relative_to(ROOT).as_posix() for p in files if p.suffix not in (".so", ".pyd", ".pyc")
    }
    assert {name for name in packed if name.startswith("src/isotok/")} == sources
