"""The files around a vocabulary, combined as transformers' generic tokenizer class does."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from isotok.loading.families.names import family_of
from isotok.loading.families.table import FAMILIES, GENERIC
from isotok.loading.formats.files import blame
from isotok.loading.source import ModelFiles
from isotok.loading.templates import read_templates
from isotok.spec import AddedToken
from isotok.spec.reading import mismatch, read_exactly, read_unsigned, reader

T = TypeVar("T")

STANDARD_NAMES = tuple(
    f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
)
MAX_MADE_UP_TOKENS = 1 << 16
"""A few bytes of config can ask for this many tokens. Real ones ask for some hundreds."""
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
_PASSED_ON = (
    "padding_side",
    "truncation_side",
    "model_input_names",
    "clean_up_tokenization_spaces",
    "processor_class",
    "response_template",
)
# transformers writes 1e30 for "no limit".
_NO_LIMIT = 1e20


class Config:
    """Empty for a file that stands alone."""

    def __init__(self, source: ModelFiles) -> None:
        self.folder = folder = source.folder
        self.settings = source.read_object("tokenizer_config.json")
        # Beside a named class, config.json changes nothing that a tokenizer.json does not settle.
        is_needed = "tokenizer_class" not in self.settings or not source.is_tokenizer_json
        self.model_settings = source.read_object("config.json", is_needed)
        self.named: dict[str, AddedToken | None] = dict.fromkeys(STANDARD_NAMES)
        self.extra: list[AddedToken] = []
        self.numbered: dict[int, AddedToken] = {}
        self.renamed: set[str] = set()
        """Tokens of the vocabulary whose ids `numbered` gives to others."""
        self.lists_added_tokens = "added_tokens_decoder" in self.settings
        self.without_flags: set[str] = set()
        """The names whose tokens are given as bare strings."""
        self._mentioned: set[str] = set()
        self.chat_templates: dict[str, str] = {}
        self.max_length: int | None = None
        self.control_tokens: tuple[str, ...] | None = None
        if folder is None:
            return
        with blame(folder / "tokenizer_config.json"):
            self._read_settings()
        if not self.lists_added_tokens:
            with blame(folder / "special_tokens_map.json"):
                self._read_special_tokens(
                    source.read_object("special_tokens_map.json"), is_map=True
                )
            with blame(folder / "added_tokens.json"):
                self._read_old_added_tokens(source.read_object("added_tokens.json"))
        self.chat_templates = read_templates(source, self.settings, self.model_settings)

    @property
    def exists(self) -> bool:
        return bool(self.settings or self.model_settings)

    @property
    def class_name(self) -> str | None:
        name = self.settings.get("tokenizer_class") or self.model_settings.get("tokenizer_class")
        return name if isinstance(name, str) else None

    @property
    def model_type(self) -> str | None:
        name = self.model_settings.get("model_type")
        return name if isinstance(name, str) else None

    @property
    def token_names(self) -> dict[str, str]:
        return {name: token.content for name, token in self.named.items() if token}

    @property
    def points_to_code(self) -> bool:
        """Whether the repository has a tokenizer class of its own."""
        classes = self.settings.get("auto_map")
        return bool(classes.get("AutoTokenizer") if isinstance(classes, dict) else classes)

    @property
    def family(self) -> str | None:
        return family_of(self.class_name, self.model_type, self.points_to_code)

    @property
    def passed_on(self) -> dict[str, Any]:
        """The settings that only transformers acts on, with those that the class implies."""
        implied = FAMILIES[self.family or GENERIC].settings
        found = {**implied, **self.settings}
        kept = {key: found[key] for key in _PASSED_ON if key in found}
        if self.extra:
            kept["additional_special_tokens"] = list(dict.fromkeys(t.content for t in self.extra))
        return kept

    def setting(self, name: str, kind: type[T]) -> T | None:
        value: T | None = self.settings.get(name)
        if value is not None and self.folder:
            with blame(self.folder / "tokenizer_config.json"):
                read_exactly(kind, value, name)
        return value

    def flag(self, name: str) -> bool | None:
        return self.setting(name, bool)

    def set_default(self, name: str, content: str) -> None:
        """Names a token, unless the files do, or say that the model has none."""
        if name not in self._mentioned:
            self._name(name, content)

    def tokens_to_add(self, present: Collection[AddedToken]) -> Iterator[AddedToken]:
        """In order: entries that are new or have other flags, then named and extra tokens."""
        known = set(present) if self.numbered else set()
        contents = {token.content for token in present}
        named = set(self.token_names.values())
        for _, token in sorted(self.numbered.items()):
            # The flags of added_tokens.json are only implied, so they do not beat the file's.
            if token not in known and (self.lists_added_tokens or token.content not in contents):
                contents.add(token.content)
                yield token.replace(special=True) if token.content in named else token
        for token in (*filter(None, self.named.values()), *self.extra):
            if token.content not in contents:
                contents.add(token.content)
                yield token

    def _read_settings(self) -> None:
        settings = self.settings
        self._read_special_tokens(settings, is_map=False)
        entries = settings.get("added_tokens_decoder") or {}
        for key, entry in read_exactly(dict, entries, "added_tokens_decoder").items():
            path = f"added_tokens_decoder[{key!r:.40}]"
            number = int(key) if key.isdecimal() and len(key) < 20 else key
            self.numbered[read_unsigned(32, number, path)] = _read_token(entry, path)

        limit = settings.get("model_max_length", settings.get("max_len"))
        if limit is not None and type(limit) not in (int, float):
            raise mismatch("model_max_length", "a number", limit)
        if limit is not None and 0 < limit < _NO_LIMIT:
            self.max_length = int(limit)

        if (listed := settings.get("chat_control_tokens")) is not None:
            self.control_tokens = reader(tuple[str, ...])(listed, "chat_control_tokens")

    def _read_special_tokens(self, fields: dict[str, Any], is_map: bool) -> None:
        named = {
            name: value
            for name, value in fields.items()
            if name in STANDARD_NAMES or (name.endswith("_token") and _is_token(value))
        }
        key = "extra_special_tokens"
        if isinstance(fields.get(key), dict):
            named |= fields[key]
        if not (isinstance(fields.get(key), list) and fields[key]):
            key = "additional_special_tokens"
        is_overruled = is_map and key == "additional_special_tokens" and key in self.settings
        extra = [] if is_overruled else read_exactly(list, fields.get(key) or [], key)
        for name, value in named.items():
            self._name(name, value)
        for index, value in enumerate(extra):
            special = is_map or not isinstance(value, dict) or None
            self.extra.append(_read_token(value, f"{key}[{index}]", special))

    def _name(self, name: str, value: Any) -> None:
        self._mentioned.add(name)
        self.named[name] = _read_token(value, name, special=True) if value else None
        self.without_flags.discard(name)
        if isinstance(value, str):
            self.without_flags.add(name)

    def _read_old_added_tokens(self, numbers: dict[str, Any]) -> None:
        special = {*self.token_names.values(), *(token.content for token in self.extra)}
        for content, number in numbers.items():
            token = _read_token(content, content, special=content in special)
            self.numbered[read_unsigned(32, number, f"[{content!r:.40}]")] = token


def _is_token(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and "content" in value)


def _read_token(value: Any, path: str, special: bool | None = None) -> AddedToken:
    fields = {"content": value} if isinstance(value, str) else value
    if not isinstance(fields, dict) or not isinstance(fields.get("content"), str):
        raise mismatch(path, "a token: a string, or an object with `content`", value)
    content = fields["content"]
    if content.encode(errors="replace").decode() != content:
        raise mismatch(path, "text without a lone surrogate", content)
    flags = {f: read_exactly(bool, fields[f], f"{path}.{f}") for f in _FLAGS if f in fields}
    if special is not None:
        flags["special"] = special
    flags.setdefault("normalized", not flags.get("special"))
    return AddedToken(content, **flags)
