"""OpenAI's encodings: which one each model uses, and where their files are."""

from isotok.loading.formats.encodings import ENCODINGS
from isotok.loading.tiktoken_cache import read_file_cached

SERVER = "https://openaipublic.blob.core.windows.net"
# Each encoding that has a rank file, and the name of that file.
RANK_FILES = {
    "r50k_base": "r50k_base",
    "p50k_base": "p50k_base",
    "p50k_edit": "p50k_base",
    "cl100k_base": "cl100k_base",
    "o200k_base": "o200k_base",
    "o200k_harmony": "o200k_base",
}
_GPT2_VOCABULARY_SHA256 = "196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783"


def _by_name(**names: str) -> dict[str, str]:
    return {name: encoding for encoding, words in names.items() for name in words.split()}


MODEL_TO_ENCODING = _by_name(
    o200k_base="o1 o3 o4-mini gpt-5 gpt-4.1 gpt-4o",
    cl100k_base="""
        gpt-4 gpt-3.5-turbo gpt-3.5 gpt-35-turbo davinci-002 babbage-002
        text-embedding-ada-002 text-embedding-3-small text-embedding-3-large
    """,
    p50k_base="""
        text-davinci-003 text-davinci-002 code-davinci-002 code-davinci-001
        code-cushman-002 code-cushman-001 davinci-codex cushman-codex
    """,
    p50k_edit="text-davinci-edit-001 code-davinci-edit-001",
    r50k_base=" ".join(
        f"{size} text-{size}-001 text-similarity-{size}-001 text-search-{size}-doc-001"
        for size in ("davinci", "curie", "babbage", "ada")
    )
    + " code-search-babbage-code-001 code-search-ada-code-001",
    gpt2="gpt2 gpt-2",
)
# The first that fits counts, so ft:gpt-4o must come before ft:gpt-4.
MODEL_PREFIX_TO_ENCODING = _by_name(
    o200k_base="o1- o3- o4-mini- gpt-5 gpt-4.5- gpt-4.1- chatgpt-4o- gpt-4o- ft:gpt-4o",
    cl100k_base="""
        gpt-4- gpt-3.5-turbo- gpt-35-turbo- ft:gpt-4 ft:gpt-3.5-turbo ft:davinci-002 ft:babbage-002
    """,
    o200k_harmony="gpt-oss-",
)


def encoding_of_model(model: str) -> str | None:
    if model in MODEL_TO_ENCODING:
        return MODEL_TO_ENCODING[model]
    prefixes = MODEL_PREFIX_TO_ENCODING.items()
    return next((encoding for prefix, encoding in prefixes if model.startswith(prefix)), None)


def encoding_name(name: str) -> str | None:
    """The encoding that `isotok.load` takes a name for. "gpt2" is a model on the hub."""
    encoding = name if name in RANK_FILES else encoding_of_model(name)
    return encoding if encoding in RANK_FILES and "/" not in name else None


def rank_file(encoding: str, local_files_only: bool = False) -> bytes:
    address = f"{SERVER}/encodings/{RANK_FILES[encoding]}.tiktoken"
    return read_file_cached(address, ENCODINGS[encoding].sha256, local_files_only=local_files_only)


def gpt2_vocabulary_file() -> bytes:
    """A vocab.json, whose ids are the ranks of r50k_base."""
    return read_file_cached(f"{SERVER}/gpt-2/encodings/main/encoder.json", _GPT2_VOCABULARY_SHA256)
