"""The files around a vocabulary, combined as transformers' generic tokenizer class does."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from isotok.loading.formats.files import blame, read_object, read_text
from isotok.loading.source import TEMPLATE_FOLDER
from isotok.spec import AddedToken
from isotok.spec.reading import mismatch, read_exactly, read_unsigned, reader

STANDARD_NAMES = tuple(
    f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
)
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
# transformers writes 1e30 for "no limit".
_NO_LIMIT = 1e20


class Config:
    """Empty for `folder=None`."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.settings = self._read("tokenizer_config.json")
        self.model_settings = self._read("config.json")
        self.named: dict[str, AddedToken | None] = dict.fromkeys(STANDARD_NAMES)
        self.extra: list[AddedToken] = []
        self.numbered: dict[int, AddedToken] = {}
        self.lists_added_tokens = "added_tokens_decoder" in self.settings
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
                self._read_special_tokens(self._read("special_tokens_map.json"), is_map=True)
            with blame(folder / "added_tokens.json"):
                self._read_old_added_tokens()
        files = {"default": folder / "chat_template.jinja"}
        files |= {path.stem: path for path in sorted(folder.glob(f"{TEMPLATE_FOLDER}/*.jinja"))}
        saved = {name: read_text(path) for name, path in files.items() if path.exists()}
        self.chat_templates = saved or self.chat_templates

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

    def flag(self, name: str) -> bool | None:
        value = self.settings.get(name)
        if value is not None and self.folder:
            with blame(self.folder / "tokenizer_config.json"):
                read_exactly(bool, value, name)
        return value

    def set_default(self, name: str, content: str) -> None:
        """Names a token, unless the files do, or say that the model has none."""
        if name not in self._mentioned:
            self._mentioned.add(name)
            self.named[name] = _read_token(content, name, special=True)

    def tokens_to_add(self, present: Collection[AddedToken]) -> Iterator[AddedToken]:
        """In order: entries that are new or have other flags, then named and extra tokens."""
        known = set(present)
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

    def _read(self, name: str) -> dict[str, Any]:
        if self.folder is None:
            return {}
        path = self.folder / name
        return read_object(path) if path.exists() or path.is_symlink() else {}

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

        match settings.get("chat_template"):
            case None:
                pass
            case str(source):
                self.chat_templates = {"default": source}
            case list(entries) if all(isinstance(entry, dict) for entry in entries):
                self._keep_templates([(e.get("name"), e.get("template")) for e in entries])
            case dict(sources):
                self._keep_templates(list(sources.items()))
            case other:
                raise mismatch("chat_template", "a string or a list of named templates", other)

    def _keep_templates(self, pairs: list[tuple[Any, Any]]) -> None:
        for index, (name, source) in enumerate(pairs):
            name = read_exactly(str, name, f"chat_template[{index}].name")
            self.chat_templates[name] = read_exactly(
                str, source, f"chat_template[{index}].template"
            )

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
            self._mentioned.add(name)
            self.named[name] = _read_token(value, name, special=True) if value else None
        for index, value in enumerate(extra):
            special = is_map or not isinstance(value, dict) or None
            self.extra.append(_read_token(value, f"{key}[{index}]", special))

    def _read_old_added_tokens(self) -> None:
        special = {*self.token_names.values(), *(token.content for token in self.extra)}
        for content, number in self._read("added_tokens.json").items():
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
