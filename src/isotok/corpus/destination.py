"""The finished files of a prefix: whether they may be written, and how they get there."""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

from isotok.corpus import manifest
from isotok.corpus.inputs import Input
from isotok.corpus.manifest import Manifest, difference, load_manifest
from isotok.corpus.remote import is_url
from isotok.corpus.workspace import Workspace, sync
from isotok.corpus.writing.formats import MASK, PACKED_LENGTHS, VALIDATION, OutputShape


class Destination:
    def __init__(self, out: str, layout: OutputShape, has_validation: bool) -> None:
        if is_url(out):
            raise ValueError(f"--out must be a local or mounted path, not a URL: {out}")
        if out.endswith(("/", os.sep)) or Path(out).name in ("", ".."):
            raise ValueError(
                f"--out is the start of the files' names, such as {Path(out, 'train')}"
            )
        self.prefix = str(Path(out).parent.resolve() / Path(out).name)
        outputs = ("", VALIDATION) if has_validation else ("",)
        suffixes = [[output + suffix for suffix in layout.suffixes] for output in outputs]
        self.files = [Path(self.prefix + suffix) for each in suffixes for suffix in each]
        self.manifest_file = Path(self.prefix + manifest.SUFFIX)
        self.workspace = Workspace(self.prefix)
        # Where each output's files grow.
        self.drafts = [list(map(self.workspace.file, each)) for each in suffixes]
        self.previous = self._read_previous()

    def _read_previous(self) -> Manifest | None:
        for path in (self.workspace.ready_manifest, self.manifest_file):
            try:
                return load_manifest(path)
            except (OSError, ValueError):
                continue
        return None

    def is_ours(self, path: str) -> bool:
        """Whether a job with this prefix made the file."""
        if not path.startswith(self.prefix):
            return False
        made = [output["name"] for output in self.previous["outputs"]] if self.previous else []
        own = [self.manifest_file, *map(self.manifest_file.with_name, made)]
        return Path(path) in own or Path(path).is_relative_to(self.workspace.folder)

    def check_apart_from(self, inputs: list[Input]) -> None:
        for file in filter(Path.exists, self.files):
            if any(source.is_local_file and file.samefile(source.path) for source in inputs):
                raise ValueError(f"{file} is an input, and would be replaced: choose another --out")

    def finished(self, job: Manifest) -> Manifest | None:
        """The manifest if this very job is finished. Raises if anything else is in the way."""
        existing = [path for path in (*self.files, self.manifest_file) if os.path.lexists(path)]
        if not existing:
            return None
        reason = "it exists"
        if self.previous:
            sizes = [path.stat().st_size if path.exists() else None for path in self.files]
            change = difference(self.previous, job)
            if not change and sizes == [output["size"] for output in self.previous["outputs"]]:
                return self.previous
            reason = f"it is finished, and {change or 'its files have changed'}"
        raise FileExistsError(f"will not replace {existing[0]} without --overwrite: {reason}")

    def sizes(self) -> dict[str, int]:
        """Of the finished files, while they are still in the workspace."""
        return {target.name: source.stat().st_size for source, target in self._moves()}

    def publish(self) -> Manifest:
        """Moves the files out. A manifest never stands beside files that it does not describe."""
        self._remove_old_companions()
        self.manifest_file.unlink(missing_ok=True)
        moves = [(source, target) for source, target in self._moves() if source.exists()]
        for _, target in moves:  # nor an old index beside new ids
            target.unlink(missing_ok=True)
        for source, target in moves:
            source.replace(target)
        self.workspace.ready_manifest.replace(self.manifest_file)
        sync(self.manifest_file.parent)
        self.workspace.discard()
        return load_manifest(self.manifest_file)

    def _remove_old_companions(self) -> None:
        """The masks or the validation set of the job that is replaced would pass for this one's."""
        with suppress(OSError, ValueError):
            for output in load_manifest(self.manifest_file)["outputs"]:
                path = self.manifest_file.with_name(output["name"])
                suffix = str(path).removeprefix(self.prefix)
                is_companion = suffix.startswith((MASK, PACKED_LENGTHS, f"{VALIDATION}."))
                if is_companion and path not in self.files:
                    path.unlink(missing_ok=True)

    def _moves(self) -> list[tuple[Path, Path]]:
        return list(zip(chain.from_iterable(self.drafts), self.files, strict=True))
