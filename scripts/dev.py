"""Runs a command in the project's own environment, after bringing that up to date.

    python scripts/dev.py isotok encode openai-community/gpt2 "Hello, world"
    python scripts/dev.py pytest

It needs only Python and a C compiler. The environment is .venv, at the versions in the lock file.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Callable, Iterable
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything has checked)
    sys.exit("isotok needs Python 3.11 or later")

import tomllib

ROOT = Path(__file__).resolve().parent.parent
PROJECT = ROOT / "pyproject.toml"
SETTINGS = tomllib.loads(PROJECT.read_text("utf-8"))
EXTRAS = SETTINGS["project"]["optional-dependencies"]
LOCK = ROOT / "requirements.lock"
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def requirements(command: list[str]) -> list[str]:
    """`isotok` gets the extra that is named after its subcommand; other commands get all."""
    needed = list(SETTINGS["build-system"]["requires"])
    if command[0] == "isotok":
        needed += EXTRAS.get("".join(command[1:2]), [])
    else:
        needed += [*packages_of_extras(), *packages_of_group("dev")]
    return sorted(set(needed))


def packages_of_extras() -> list[str]:
    return [entry for extra in EXTRAS.values() for entry in extra if "isotok[" not in entry]


def packages_of_group(name: str) -> list[str]:
    packages = []
    for entry in SETTINGS["dependency-groups"][name]:
        packages += [entry] if isinstance(entry, str) else packages_of_group(entry["include-group"])
    return packages


def build_files() -> Iterable[Path]:
    """What the build reads and writes."""
    yield from (PROJECT, LOCK, ROOT / "setup.py")
    for declarations in sorted(ROOT.glob("src/**/*.pxd")):
        yield from filter(Path.exists, [declarations, declarations.with_suffix(".py")])
    for suffix in (".h", sysconfig.get_config_var("EXT_SUFFIX")):
        yield from sorted(ROOT.glob(f"src/**/*{suffix}"))


def fingerprint(files: Iterable[Path]) -> str:
    return repr([(str(path), path.stat().st_mtime_ns) for path in files])


def install(what: str, arguments: list[str], files: Callable[[], Iterable[Path]]) -> None:
    """Runs pip, unless the files are as its last run with these arguments left them."""
    stamp = VENV / f"installed-{hashlib.sha256(repr(arguments).encode()).hexdigest()[:16]}"
    if stamp.exists() and stamp.read_text("utf-8") == fingerprint(files()):
        return
    print(f"{what}...", file=sys.stderr, flush=True)
    pip = [PROGRAMS / "python", "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
    # The command's own input and output stay untouched.
    if subprocess.call([*pip, *arguments], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"{what} failed")
    stamp.write_text(fingerprint(files()), "utf-8")


def set_up(command: list[str]) -> None:
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    locked = ["--no-compile", "--constraint", LOCK.name]
    install("Installing dependencies", [*locked, *requirements(command)], lambda: [LOCK])
    project = [*locked, "--no-build-isolation", "--editable", "."]
    install("Building isotok (a few minutes the first time)", project, build_files)


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        sys.exit(__doc__)
    set_up(command)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    os.environ["VIRTUAL_ENV"] = str(VENV)
    if not (program := shutil.which(command[0])):
        sys.exit(f"{command[0]}: no such command")
    if os.name != "nt":
        os.execv(program, [program, *command[1:]])
    return subprocess.call([program, *command[1:]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
