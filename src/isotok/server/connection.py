"""Picks the HTTP parser for a connection."""

import re

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_UPGRADE = re.compile(rb"\r\nupgrade:", re.IGNORECASE)
_HEADER_BYTES = 8192


class Connection(HttpToolsProtocol):
    """httptools is the fast one, but loses the body of a request that offers an upgrade.

    Java's standard client offers HTTP/2 by default, so such a connection is handed to h11.
    """

    def data_received(self, data: bytes) -> None:
        if self.scope or not _UPGRADE.search(data, 0, _HEADER_BYTES):
            super().data_received(data)
            return
        self._unset_keepalive_if_required()
        self.connections.discard(self)
        successor = H11Protocol(self.config, self.server_state, self.app_state)
        successor.connection_made(self.transport)
        self.transport.set_protocol(successor)
        successor.data_received(data)
