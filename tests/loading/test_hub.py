"""The real hub client, against a hub on loopback."""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from folders import MERGES, VOCAB, small_tokenizer
from huggingface_hub import HfApi, constants, hf_hub_download, hf_hub_url

import isotok

COMMIT = "a" * 40
OTHER_FILES = {"model.safetensors": "", "tokenization_custom.py": "", "onnx/tokenizer.json": ""}
CHAT = OTHER_FILES | {
    "tokenizer.json": json.dumps(small_tokenizer()),
    "tokenizer_config.json": '{"eos_token": "<|end|>"}',
    "additional_chat_templates/rag.jinja": "{{ 1 }}",
    "vocab.json": "{}",
}
REPOSITORIES = {
    "org/chat": CHAT,
    "org/gated": CHAT,
    "org/weights": OTHER_FILES,
    "org/plain": {name: CHAT[name] for name in ("tokenizer.json", "tokenizer_config.json")}
    | {"config.json": '{"model_type": "phi3"}'},
    "org/vision": CHAT
    | {
        "tokenizer_config.json": '{"processor_class": "LlavaProcessor"}',
        "chat_template.json": '{"chat_template": "{{ 2 }}"}',
    },
    "org/diffusion": {f"text[2]/{name}": text for name, text in CHAT.items()},
    "org/old": OTHER_FILES
    | {
        "config.json": '{"model_type": "gpt2"}',
        "vocab.json": json.dumps(VOCAB),
        "merges.txt": "".join(f"{left} {right}\n" for left, right in MERGES),
    },
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = unquote(urlsplit(self.path).path).removeprefix("/api/models").split("/")[1:]
        name, action, revision = "/".join(parts[:2]), *[*parts[2:], "revision", "main"][:2]
        files = REPOSITORIES.get(name)
        if self.server.is_down:
            return self.reply(418)  # one that the client does not try again
        if files is None:
            return self.reply(404, error="RepoNotFound")
        if revision not in ("main", COMMIT):
            return self.reply(404, error="RevisionNotFound")
        if action == "revision":
            siblings = [{"rfilename": file} for file in files]
            return self.reply(200, json.dumps({"id": name, "sha": COMMIT, "siblings": siblings}))
        if action == "tree" and parts[4:]:
            return self.reply(404, error="EntryNotFound")
        if action == "tree":
            tree = [
                {"type": "file", "path": file, "size": len(text.encode()), "oid": digest(text)}
                for file, text in files.items()
            ]
            return self.reply(200, json.dumps(tree))
        if name == "org/gated":
            return self.reply(403, error="GatedRepo")
        if "/".join(parts[4:]) not in files:
            return self.reply(404, error="EntryNotFound")
        self.server.fetched.add("/".join(parts[4:]))
        return self.reply(200, files["/".join(parts[4:])])

    do_HEAD = do_GET

    def reply(self, status, text="", error=""):
        self.send_response(status)
        self.send_header("Content-Length", len(text.encode()))
        self.send_header("ETag", digest(text))
        self.send_header("X-Repo-Commit", COMMIT)
        if self.server.names_errors:
            self.send_header("X-Error-Code", error)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def digest(text):
    return hashlib.sha1(text.encode()).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fetched, server.is_down, server.names_errors = set(), False, True
    endpoint = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    if not all(url.startswith(endpoint) for url in (hf_hub_url("a/b", "c"), HfApi().endpoint)):
        server.server_close()
        pytest.skip("this release of the client fixes the hub's address when it is imported")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def test_only_the_tokenizers_files_are_fetched_and_quietly(hub, capfd):
    tokenizer = isotok.load("org/chat")
    assert (tokenizer.eos_token, tokenizer.chat_templates) == ("<|end|>", {"rag": "{{ 1 }}"})
    assert hub.fetched == CHAT.keys() - OTHER_FILES.keys() - {"vocab.json"}
    assert capfd.readouterr() == ("", "")


def test_older_vocabularies_are_fetched_only_without_a_tokenizer_json(hub):
    assert isotok.load("org/old", revision=COMMIT).encode("hello").ids == [VOCAB["hello"]]
    assert hub.fetched == {"config.json", "vocab.json", "merges.txt"}


@pytest.mark.parametrize("name", ["org/chat", "org/old"])
def test_the_cache_serves_when_the_hub_does_not(hub, monkeypatch, name):
    online = isotok.load(name).to_str()
    hub.is_down = True
    assert isotok.load(name).to_str() == online
    assert isotok.load(name, local_files_only=True).to_str() == online
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert isotok.load(name).to_str() == online


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("org/absent", {}, FileNotFoundError, "no such file, folder or hub model"),
        ("not/a/name", {}, FileNotFoundError, "not a hub name"),
        ("org/weights", {}, FileNotFoundError, "org/weights has no tokenizer"),
        ("org/gated", {}, PermissionError, "gated"),
        ("org/chat", {"revision": "v9"}, FileNotFoundError, "no revision 'v9'"),
        ("org/chat", {"local_files_only": True}, ConnectionError, "not in the hub cache"),
    ],
)
def test_each_failure_has_its_message(hub, name, options, error, message):
    with pytest.raises(error, match=message):
        isotok.load(name, **options)


def test_an_uncached_model_names_why_it_cannot_be_fetched(hub, monkeypatch):
    hub.is_down = True
    with pytest.raises(ConnectionError, match="status 418"):
        isotok.load("org/chat")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ConnectionError, match="HF_HUB_OFFLINE"):
        isotok.load("org/chat")


def test_a_file_that_was_never_fetched_is_not_taken_for_absent(hub):
    hf_hub_download("org/chat", "tokenizer.json")
    missing = "tokenizer_config.json of org/chat is not in the hub cache"
    with pytest.raises(ConnectionError, match=f"{missing}, and downloads are turned off"):
        isotok.load("org/chat", local_files_only=True)
    hub.is_down = True
    with pytest.raises(ConnectionError, match=f"{missing}, and the hub answered with status"):
        isotok.load("org/chat")
    hub.is_down = False
    assert isotok.load("org/chat").eos_token == "<|end|>"


def test_an_older_vocabulary_does_not_stand_in_for_an_unfetched_tokenizer_json(hub):
    hf_hub_download("org/chat", "vocab.json")
    with pytest.raises(ConnectionError, match=r"tokenizer\.json of org/chat"):
        isotok.load("org/chat", local_files_only=True)


def test_a_cache_that_transformers_filled_serves_offline(hub):
    pytest.importorskip("transformers").AutoTokenizer.from_pretrained("org/plain")
    assert isotok.load("org/plain", local_files_only=True).eos_token == "<|end|>"


def test_a_processors_template_must_have_been_asked_for(hub):
    absent = ("config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja")
    for file in ("tokenizer.json", "tokenizer_config.json", *absent):
        with contextlib.suppress(OSError):
            hf_hub_download("org/vision", file)
    with pytest.raises(ConnectionError, match=r"chat_template\.json of org/vision"):
        isotok.load("org/vision", local_files_only=True)
    assert isotok.load("org/vision").chat_template == "{{ 2 }}"


def test_a_client_that_keeps_no_listing_learns_what_is_absent(hub, monkeypatch):
    monkeypatch.setattr("isotok.hub._cached_listing", lambda *_, **__: None)
    online = isotok.load("org/old").to_str()
    assert isotok.load("org/old", local_files_only=True).to_str() == online


def test_a_bare_404_means_absent_only_if_the_listing_agrees(hub, monkeypatch):
    monkeypatch.setattr("isotok.hub._cached_listing", lambda *_, **__: None)
    hf_hub_download("org/chat", "tokenizer.json")
    hub.names_errors = False
    assert isotok.load("org/plain").eos_token == "<|end|>"
    monkeypatch.delitem(REPOSITORIES, "org/chat")  # now every request gets a bare 404
    with pytest.raises(OSError, match="org/chat"):
        isotok.load("org/chat")


def test_a_subfolder_is_fetched_alone(hub):
    with pytest.raises(FileNotFoundError, match="subfolder="):
        isotok.load("org/diffusion")
    assert isotok.load("org/diffusion", subfolder="text[2]/").eos_token == "<|end|>"
    assert len(hub.fetched) == 3
    with pytest.raises(ValueError, match="inside"):
        isotok.load("org/diffusion", subfolder="../other")


def test_a_vocabulary_that_was_never_fetched_is_not_called_missing(hub):
    for file in ("config.json", "tokenizer.json"):
        with contextlib.suppress(OSError):
            hf_hub_download("org/old", file)
    with pytest.raises(ConnectionError, match="not in the hub cache"):
        isotok.load("org/old", local_files_only=True)
