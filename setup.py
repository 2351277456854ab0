"""Compiles every module that has a .pxd file beside it."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("src")
ENGINE = SOURCE / "isotok/engine"
CHECKED = bool(os.environ.get("ISOTOK_BOUNDS_CHECKS"))
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "boundscheck": CHECKED,
    "cdivision": True,
    "initializedcheck": False,
    "wraparound": False,
}
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(ENGINE)],
        depends=[str(ENGINE / "native.h")],
        extra_compile_args=FLAGS + flags,
    )


def modules() -> list[Extension]:
    sources = (declarations.with_suffix(".py") for declarations in sorted(SOURCE.rglob("*.pxd")))
    return [
        extension(".".join(source.relative_to(SOURCE).with_suffix("").parts), source, [])
        for source in sources
        if source.exists()
    ]


setup(
    ext_modules=cythonize(
        modules(),
        build_dir="build/c",
        compiler_directives=DIRECTIVES,
        include_path=[str(SOURCE)],
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
