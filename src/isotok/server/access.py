"""Who may call the server: by API key, and by the host and origin that a browser names.

Any web page can post to loopback, and can read the reply too once its own name resolves there.
The first shows in `Origin` and the second in `Host`.
"""

import hmac
import ipaddress
import re
import socket
from functools import lru_cache

from isotok.server.errors import HttpError
from isotok.server.settings import ANY, Settings

Headers = dict[bytes, bytes]

_PORT = re.compile(r":\d*$")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")


def _resolves_to_loopback(host: str) -> bool:
    try:
        return _is_loopback(host if ":" in host else socket.gethostbyname(host))
    except OSError:  # listening on it fails next, with a better message
        return True


def check_key(headers: Headers, key: str) -> None:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    bearer = token.strip() if scheme.lower() == b"bearer" else b""
    offered = bearer, headers.get(b"x-api-key", b"")  # the second is Anthropic's header
    if not any(hmac.compare_digest(offer, key.encode()) for offer in offered):
        message = "the API key is missing or wrong: send `Authorization: Bearer KEY`"
        raise HttpError(message, None, 401)


class Sites:
    """Off loopback, the server's names are not known, so only the options turn the checks on."""

    def __init__(self, settings: Settings) -> None:
        by_default = () if _resolves_to_loopback(settings.host) else (ANY,)
        self.hosts = set(settings.allowed_hosts or by_default)
        self.origins = set(settings.allowed_origins or by_default)
        self.own_name = settings.host.lower()
        self._check = lru_cache(maxsize=16)(self._check_names)

    def check(self, headers: Headers) -> None:
        self._check(headers.get(b"host", b""), headers.get(b"origin", b""))

    def _check_names(self, raw_host: bytes, raw_origin: bytes) -> None:
        host, origin = raw_host.decode("latin-1").lower(), raw_origin.decode("latin-1").lower()
        name = _PORT.sub("", host)
        is_known = name in ("", self.own_name) or _is_loopback(name)
        if not is_known and self.hosts.isdisjoint((name, ANY)):
            message = f"the host {name:.200} is not allowed: serve with --allow-host {name:.200}"
            raise HttpError(message, None, 403)
        # Behind a proxy that rewrites `Host`, the playground's origin is the proxy's name.
        site = origin.partition("://")[2]
        is_own = site and (site == host or _PORT.sub("", site) in self.hosts - {ANY})
        if origin and not is_own and self.origins.isdisjoint((origin, ANY)):
            message = f"the origin {origin:.200} is not allowed: see --allow-origin"
            raise HttpError(message, None, 403)
