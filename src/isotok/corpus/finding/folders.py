"""Which of the files in a folder, or of those that a glob matches, are data."""

import json
import re
from collections.abc import Collection

from isotok.corpus.finding.kinds import kind_of
from isotok.corpus.finding.listing import Found
from isotok.corpus.inputs import Input, open_input

# What Spark, Hadoop, macOS, Python, `datasets` and this job leave beside data.
_LEFT_BY_TOOLS = re.compile(
    r"/(_temporary|_delta_log|_spark_metadata|__MACOSX|__pycache__)/"
    r"|/(_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|cache-[0-9a-f]{16}\w*\.arrow)$"
    r"|/(dataset_infos?\.json|dataset_dict\.json|dummy_data\.zip)$"
    r"|(\._COPYING_|_\$folder\$|\.manifest\.json)$|\.isotok-partial/"
)
_NOTES = re.compile(r"/(README|LICENSE)(\.md|\.txt)?$")
# Arrow and Spark pass over names that start with `_`, unless they are a partition's, with a `=`.
# `datasets` passes over config.json. Among source code, such files are as good as any other.
_NO_DATA_UNLESS_CODE = re.compile(r"/_[^/=]*(/|$)|/config\.json$")
_SAVED_STATE = "state.json"
_RECORD_FORMATS = {"jsonl", "parquet", "arrow"}


def data_files(
    name: str, files: list[Found], input_format: str | None, named: Collection[str]
) -> dict[str, Input]:
    """The inputs, by their paths below the folder. `named` has the files asked for by name."""
    is_code = input_format == "text"
    spells_underscore = re.search(r"(^|[/\\])_[^/\\]*[*?\[]|[*?\]].*[/\\]_", name) is not None
    files = [
        file
        for file in (files if is_code else _without_leftovers_of_saving(files))
        if not _LEFT_BY_TOOLS.search(f"/{file.below}")
        and (file.is_named or not _NOTES.search(f"/{file.below}"))
        and (is_code or spells_underscore or not _NO_DATA_UNLESS_CODE.search(f"/{file.below}"))
    ]
    kinds = {file: kind_of(file, input_format) for file in files}
    # The option picks the files of its format if there are any, and else stands for all.
    picks = input_format and not is_code and any(kind == input_format for kind, _ in kinds.values())
    data = {}
    for file, (kind, compression) in kinds.items():
        # A file with no ending may be one more, but Parquet would have shown in its first bytes.
        is_unnamed = "." not in file.below.rpartition("/")[2] and input_format != "parquet"
        is_other = kind != input_format and not is_unnamed
        if (chosen := input_format or kind) and not (picks and is_other):
            may_be_binary = is_code and kind != "text"
            data[file.below] = Input(
                file.path, file.size, file.version, chosen, compression, may_be_binary
            )
    if not data:
        advice = "" if input_format else ": for files with other endings, pass --input-format"
        raise ValueError(f"{name}: found no data file to read{advice}")
    return _without_notes(name, data, named)


def _without_notes(name: str, data: dict[str, Input], named: Collection[str]) -> dict[str, Input]:
    """Plain text or a CSV beside files of records may be notes on them, so the caller must say."""
    formats = {source.format for source in data.values()}
    main = formats & _RECORD_FORMATS or formats - {"text"} or formats
    for below, source in data.items():
        if source.format not in main and source.path not in named:
            kind = min(main)
            raise ValueError(
                f"{name}: is {below} data, as the {kind} files beside it are? If not, pass"
                f" --input-format {kind}. If it is, name it as an input too, or give a glob for it"
            )
    return {below: source for below, source in data.items() if source.format in main}


def _without_leftovers_of_saving(files: list[Found]) -> list[Found]:
    """A folder from `save_to_disk` lists its files. Those of an earlier save may lie there too."""
    present = {file.below for file in files}
    saved: dict[str, set[str]] = {}
    for file in files:
        folder, _, last = file.below.rpartition("/")
        start = file.below.removesuffix(last)
        if last == _SAVED_STATE and f"{start}dataset_info.json" in present:
            saved[folder] = {start + shard for shard in _saved_shards(file)}
            if missing := saved[folder] - present:
                raise ValueError(f"{file.path} lists {min(missing)}, which is not there")
    return [
        file
        for file in files
        if file.below in saved.get(file.below.rpartition("/")[0], (file.below,))
    ]


def _saved_shards(state: Found) -> list[str]:
    with open_input(Input(state.path, state.size, state.version, "jsonl")) as file:
        try:
            return [str(shard["filename"]) for shard in json.load(file)["_data_files"]]
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"{state.path}: not as `datasets` saves it: {error!r}") from None
