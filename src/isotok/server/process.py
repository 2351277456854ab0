"""Runs the application under uvicorn, in one process or several."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from isotok.server.app import create_app
from isotok.server.connection import Connection
from isotok.server.models import Models
from isotok.server.settings import Settings

GRACE_SECONDS = 30
# Longer than the idle time of common load balancers, which would else reuse a closed connection.
_KEEP_ALIVE_SECONDS = 75


def serve(settings: Settings) -> None:
    """Returns after SIGINT or SIGTERM, once the running requests are answered."""
    # uvicorn raises the signal again when it is done, and a clean stop should exit with 0.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    if settings.workers == 1:
        app = _worker_app(settings)
        with _listen(settings) as listener:
            uvicorn.Server(_config(lambda: app, 1)).run([listener])
        return
    Models(settings)  # downloads once, and fails here and not in each worker
    with _listen(settings) as listener, TemporaryDirectory() as metrics_folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_folder
        config = _config(partial(_worker_app, settings), settings.workers)
        Multiprocess(config, sockets=[listener]).run()


def _worker_app(settings: Settings) -> ASGIApp:
    app = create_app(settings)
    gc.collect()
    gc.freeze()  # or each full collection would walk the vocabularies
    # A short request takes the GIL several times, and waits this long each time for a long one.
    sys.setswitchinterval(0.0005)
    return app


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise OSError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"[{host}]" if family == socket.AF_INET6 else host
    url = f"http://{address}:{listener.getsockname()[1]}"
    names = ", ".join(model.name for model in settings.models)
    print(f"Serving {names} at {url}", file=sys.stderr, flush=True)
    return listener


def _config(make_app: Callable[[], ASGIApp], workers: int) -> uvicorn.Config:
    return uvicorn.Config(
        make_app,
        factory=True,
        workers=workers,
        http=Connection,
        ws="none",
        lifespan="off",
        access_log=False,
        log_level="error",  # its warnings are about clients
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
        timeout_worker_healthcheck=60,
    )
