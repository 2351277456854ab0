"""Has blocks encoded by other processes, for work that holds the GIL.

`multiprocessing` will not do: it runs the caller's script again, cannot start from a Dask worker,
and leaves its processes behind after a kill. These end when their pipe does.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import count
from typing import IO, Any

from isotok.corpus.encoded import Encoded, Encoder
from isotok.corpus.records import Block, Fragment

_START = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {0}; {0}.main()"


class InProcesses:
    """An Encoder that starts a process for each thread that uses it at the same time."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.options, self.find_seam = encoder, encoder.options, encoder.find_seam
        self.idle: list[subprocess.Popen[bytes]] = []
        self.calls = count()

    def __reduce__(self) -> tuple[Any, ...]:
        return InProcesses, (self.encoder,)

    def encode(self, block: Block | Fragment, seed: int) -> Encoded:
        if not next(self.calls):  # a small job needs none
            return self.encoder.encode(block, seed)
        try:
            process, greeting = self.idle.pop(), ()
        except IndexError:
            process, greeting = _start(), (sys.path, self.encoder)
        pipes: Any = process
        try:
            for message in (*greeting, (block, seed)):
                _send(message, pipes.stdin)
            result = pickle.load(pipes.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _stop(process)
            raise ChildProcessError(
                f"a worker has ended with status {process.returncode}"
            ) from None
        except BaseException:
            _stop(process)
            raise
        self.idle.append(process)
        if not isinstance(result, Encoded):
            raise result
        return result

    def close(self) -> None:
        while self.idle:
            _stop(self.idle.pop())

    __del__ = close


def _start() -> subprocess.Popen[bytes]:
    variables = os.environ | {"ISOTOK_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-c", _START.format(__name__)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the job to handle
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        encoder = pickle.load(requests)
        while True:
            block, seed = pickle.load(requests)
            try:
                result = encoder.encode(block, seed)
            except Exception as error:
                result = error
            _send(result, replies)
