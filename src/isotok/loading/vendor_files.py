"""A folder's rank file, tekken.json or bare .model.

Such a file gives its own pipeline. The folder adds tokens, and says which go around a text.
"""

from functools import partial

from isotok.errors import SpecError
from isotok.loading import own_code
from isotok.loading.config import Config
from isotok.loading.families.choices import Choices
from isotok.loading.families.ends import make_ends
from isotok.loading.families.table import FAMILIES, GENERIC
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.detect import read_file
from isotok.loading.formats.tiktoken import read_rank_file
from isotok.loading.listed_ids import with_listed_ids, with_reserved
from isotok.loading.source import ModelFiles


def read_vendor_file(
    source: ModelFiles, config: Config, kind: str, content: bytes, pattern: str | None
) -> Contents:
    if kind == "tiktoken":
        contents = _ranks_in_folder(config, content, pattern)
    else:
        contents = read_file(kind, content, None)
        contents = contents._replace(spec=with_listed_ids(contents.spec, config))
    # Mistral's and Meta's own code starts every text with BOS. params.json is their config.
    adds_bos = kind == "tekken.json" or source.has_mistrals_name
    adds_bos = adds_bos or (not config.exists and bool(source.find("params.json")))
    if not (adds_bos or config.flag("add_bos_token") or config.flag("add_eos_token")):
        return contents
    for name in ("bos_token", "eos_token"):
        if name in contents.named_tokens:
            config.set_default(name, contents.named_tokens[name])
    family = FAMILIES[GENERIC]._replace(settings={"add_bos_token": adds_bos})
    return contents._replace(make_processor=partial(make_ends, Choices(family, config)))


def _ranks_in_folder(config: Config, content: bytes, pattern: str | None) -> Contents:
    # Its vision and audio models have more special tokens than the published ones.
    is_qwen = config.class_name == "QWenTokenizer" and not (
        {"visual", "audio"} & config.model_settings.keys()
    )
    is_own = own_code.has_own_class(config)
    try:
        file = read_rank_file(content, pattern)
    except SpecError as error:
        if is_own and "pattern=" in error.cause:  # the code may do more than split
            raise own_code.refusal(config, "no file says how a text is split") from None
        raise
    if config.numbered and not is_qwen:
        return Contents("tiktoken", file.spec(with_reserved(config.numbered, len(file.ranks))))
    if is_own and not (is_qwen and file.published):
        raise own_code.refusal(config, "no file gives the ids of the special tokens")
    spec = with_listed_ids(file.spec(file.published_tokens()), config)
    return Contents("tiktoken", spec, file.named_tokens())
