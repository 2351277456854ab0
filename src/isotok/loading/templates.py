"""A folder's chat templates, from the five places where transformers looks for them."""

from typing import Any

from isotok.loading.formats.files import blame, read_text
from isotok.loading.source import TEMPLATE_FOLDER, ModelFiles, visible_files
from isotok.spec.reading import mismatch, read_exactly

PROCESSOR_FILES = ("chat_template.json", "processor_config.json")
"""Where a vision or audio model's processor keeps its template. The last one wins."""
_MODALITIES = ("vision_config", "audio_config")


def read_templates(
    source: ModelFiles, settings: dict[str, Any], model_settings: dict[str, Any]
) -> dict[str, str]:
    """Files replace the config's templates, and a processor's goes over both."""
    assert source.folder
    with blame(source.folder / "tokenizer_config.json"):
        listed = _read_entry(settings.get("chat_template"))
    named = visible_files(source.folder / TEMPLATE_FOLDER)
    files = {path.stem: path for path in named if path.suffix == ".jinja"}
    if default := source.find("chat_template.jinja"):
        files = {"default": default} | files
    templates = {name: read_text(path) for name, path in files.items()} or listed

    # AutoTokenizer never fetches these, and most caches are of its making.
    has_processor = "processor_class" in settings or any(k in model_settings for k in _MODALITIES)
    for name in PROCESSOR_FILES:
        is_needed = has_processor and name == PROCESSOR_FILES[0]
        with blame(source.folder / name):
            templates |= _read_entry(source.read_object(name, is_needed).get("chat_template"))
    return templates


def _read_entry(entry: Any) -> dict[str, str]:
    match entry:
        case None:
            return {}
        case str():
            return {"default": entry}
        case list() if all(isinstance(each, dict) for each in entry):
            pairs = [(each.get("name"), each.get("template")) for each in entry]
        case dict():
            pairs = list(entry.items())
        case _:
            raise mismatch("chat_template", "a string or a list of named templates", entry)
    templates = {}
    for index, (name, text) in enumerate(pairs):
        name = read_exactly(str, name, f"chat_template[{index}].name")
        templates[name] = read_exactly(str, text, f"chat_template[{index}].template")
    return templates
