"""Which split a file belongs to, by the names that `datasets` goes by."""

import re

from isotok.corpus.inputs import Input

ALL = "all"
_SPLIT_OF = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "dev", "val"), "validation"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}
_KEYWORD = re.compile(rf"(?<![^-._ =/0-9])({'|'.join(_SPLIT_OF)})(?![^-._ /0-9])", re.IGNORECASE)
# As `push_to_hub` names the shards of any split, and `save_to_disk` those of a DatasetDict.
_PUSHED = re.compile(r"(?:^|^data/|/data/)(\w+)-\d{5}-of-\d{5}[^/]*\.parquet$")
_SAVED = re.compile(r"([^/]+)/data-\d{5}-of-\d{5}\.arrow$")


def files_of_split(name: str, data: dict[str, Input], wanted: str | None) -> list[Input] | None:
    """None if the files are not divided into splits."""
    splits = {below: _split_of(below) for below in data}
    present = sorted(set(filter(None, splits.values())))
    if wanted is None:
        # A book's title or a source file's name may hold such a word by chance.
        is_plain = all(source.format == "text" for source in data.values())
        if len(present) < 2 or (is_plain and not all(splits.values())):
            return None
        raise ValueError(
            f"{name} has the splits {', '.join(present)}: choose one with --split, or pass"
            f" --split {ALL} to merge them"
        )
    if not present or (wanted == ALL and ALL not in present):
        return None
    wanted = wanted if wanted in present else _SPLIT_OF.get(wanted.lower(), wanted)
    chosen = [data[below] for below, split in splits.items() if split == wanted]
    if not chosen:
        raise ValueError(f"{name} has no split {wanted!r}, only {', '.join(present)}")
    return chosen


def _split_of(below: str) -> str | None:
    """The first rule that fits decides."""
    folder = below.rpartition("/")[0]
    for pattern, text in (_SAVED, below), (_KEYWORD, folder), (_PUSHED, below), (_KEYWORD, below):
        if match := pattern.search(text):
            return _SPLIT_OF.get(match[1].lower(), match[1])
    return None
