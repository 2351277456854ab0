"""Has blocks encoded by other processes, for work that holds the GIL.

`multiprocessing` will not do: it runs the caller's script again, cannot start from a Dask worker,
and leaves its processes behind after a kill. These end when their pipe does.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import IO, Any, NamedTuple

from isotok.corpus.encoded import BlockEncoder, Encoded
from isotok.corpus.records import BLOCK_BYTES, Block, Fragment
from isotok.engine.settings import cap_this_thread

_START = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {0}; {0}.serve()"


class _Worker(NamedTuple):
    requests: IO[bytes]
    replies: IO[bytes]
    wait: Callable[[], int]
    # What it must be sent before its first block.
    greeting: list[Any]

    def ask(self, block: Block | Fragment, seed: int) -> Any:
        while self.greeting:
            _send(self.greeting.pop(0), self.requests)
        _send((block, seed), self.requests)
        return pickle.load(self.replies)

    def stop(self) -> int:
        """Returns its exit status."""
        with suppress(OSError), self.replies, self.requests:
            pass
        return self.wait()


class InProcesses:
    """A BlockEncoder with a process for each thread that uses it at the same time."""

    def __init__(self, encoder: BlockEncoder, expected: int = 0) -> None:
        """Where that is safe, the `expected` processes are forked now, which spares each of them
        a quarter of a second of imports and a copy of the tokenizer."""
        self.encoder, self.options, self.find_seam = encoder, encoder.options, encoder.find_seam
        self.idle: list[_Worker] = []
        self.calls = count()
        if sys.platform == "linux" and threading.active_count() == 1:
            self.idle += (_fork(encoder) for _ in range(expected))

    def __reduce__(self) -> tuple[Any, ...]:
        return InProcesses, (self.encoder,)

    def encode(self, block: Block | Fragment, seed: int) -> Encoded:
        if not next(self.calls) and not self.idle:  # a small job needs none
            return self.encoder.encode(block, seed)
        try:
            worker = self.idle.pop()
        except IndexError:
            worker = _spawn(self.encoder)
        try:
            result = worker.ask(block, seed)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError(f"a worker has ended with status {worker.stop()}") from None
        except BaseException:
            worker.stop()
            raise
        self.idle.append(worker)
        if not isinstance(result, Encoded):
            raise result
        return result

    def close(self) -> None:
        while self.idle:
            self.idle.pop().stop()

    __del__ = close


def _spawn(encoder: BlockEncoder) -> _Worker:
    command = [sys.executable, "-P", "-c", _START.format(__name__)]
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process: Any = subprocess.Popen(command, env=variables, **pipes)
    return _Worker(process.stdin, process.stdout, process.wait, [sys.path, encoder])


def _fork(encoder: BlockEncoder) -> _Worker:
    (its_input, requests), (replies, its_output) = _wide_pipe(), _wide_pipe()
    if not (pid := os.fork()):
        try:
            gc.freeze()  # or the caller's garbage could close a descriptor that is in use again
            os.dup2(its_input, 0)
            os.dup2(its_output, 1)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # the job's lock, and the others' pipes
            serve(encoder)
        finally:
            os._exit(1)
    os.close(its_input)
    os.close(its_output)

    def wait() -> int:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    return _Worker(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), wait, [])


def _wide_pipe() -> tuple[int, int]:
    """Takes a block at once, which spares both sides many turns of waiting."""
    import fcntl

    ends = os.pipe()
    with suppress(OSError, AttributeError):
        fcntl.fcntl(ends[0], fcntl.F_SETPIPE_SZ, BLOCK_BYTES)
    return ends


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve(encoder: BlockEncoder | None = None) -> None:
    """A worker's whole life, on its standard input and output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the job to handle
    cap_this_thread(1)
    requests = os.fdopen(0, "rb") if encoder else sys.stdin.buffer
    with suppress(EOFError, OSError, pickle.UnpicklingError), os.fdopen(1, "wb") as replies:
        encoder = encoder or pickle.load(requests)
        # A block's records all live until it is done, so looking for garbage among them is waste.
        gc.freeze()
        gc.disable()
        while True:
            block, seed = pickle.load(requests)
            try:
                result: object = encoder.encode(block, seed)
            except Exception as error:
                result = error
            _send(result, replies)
            gc.collect()
    os._exit(0)
