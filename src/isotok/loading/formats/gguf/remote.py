"""The start of a file on the Hugging Face Hub, by range requests. Nothing is stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from isotok.hub import download_file, hub_errors

if TYPE_CHECKING:
    from collections.abc import Callable

_PARTIAL_CONTENT, _RANGE_NOT_SATISFIABLE = 206, 416


@contextmanager
def open_remote(name: str, file: str, **options: Any) -> "Iterator[Callable[[int], bytes]]":
    """Gives a `read`. A whole copy in the hub's cache serves when the hub cannot be asked."""
    is_offline = options.get("local_files_only") or constants.HF_HUB_OFFLINE
    if not is_offline:
        try:
            remote = _RemoteFile(name, file, options.get("revision"), options.get("token"))
        except ConnectionError:
            place = {key: options.get(key) for key in ("revision", "cache_dir")}
            if not isinstance(huggingface_hub.try_to_load_from_cache(name, file, **place), str):
                raise
        else:
            yield remote.read
            return
    with download_file(name, file, **options | {"local_files_only": True}).open("rb") as cached:
        yield cached.read


class _RemoteFile:
    def __init__(self, name: str, file: str, revision: str | None, token: Any) -> None:
        self.place = name, file, revision
        self.position = 0
        self.headers = build_hf_headers(token=token, library_name="isotok")
        with hub_errors(*self.place):
            url = huggingface_hub.hf_hub_url(name, file, revision=revision)
            facts = huggingface_hub.get_hf_file_metadata(url, headers=self.headers)
            # All ranges must come from one file, even if the branch moves meanwhile.
            self.url = huggingface_hub.hf_hub_url(
                name, file, revision=facts.commit_hash or revision
            )

    def read(self, size: int) -> bytes:
        start, content = self.position, bytearray()
        headers = self.headers | {
            "Range": f"bytes={start}-{start + size - 1}",
            "Accept-Encoding": "identity",
        }
        # The client sends the token on to no other host that it is redirected to.
        with (
            hub_errors(*self.place),
            huggingface_hub.get_session().stream(
                "GET",
                self.url,
                headers=headers,
                follow_redirects=True,
                timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            ) as response,
        ):
            if response.status_code == _RANGE_NOT_SATISFIABLE:
                return b""
            hf_raise_for_status(response)
            # A mirror may pass over the range, and send the file from its start.
            skipped = 0 if response.status_code == _PARTIAL_CONTENT else start
            for part in response.iter_bytes():
                content += part
                if len(content) > skipped + size:
                    break
        self.position += min(max(len(content) - skipped, 0), size)
        return bytes(content[skipped : skipped + size])
