"""`isotok serve` as a process on loopback, and a plain HTTP client for it."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import folders

# Like some real vocabularies, it has no token for a carriage return.
WITHOUT_RETURN = folders.small_tokenizer()
WITHOUT_RETURN["model"] = WITHOUT_RETURN["model"] | {
    "vocab": {("ĉĉĉ" if token == "č" else token): i for token, i in folders.VOCAB.items()}
}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def error(self, status=400):
        """The error's fields, once its status and its shape are checked."""
        assert self.status == status, self.body[:300]
        assert self.headers["content-type"] == "application/json"
        error = self.json()["error"]
        assert list(error) == ["message", "type", "param", "code"]
        assert error["code"] == status
        return error


def read_reply(response):
    return Reply(response.status, response.headers, response.read())


class Client:
    def __init__(self, process, log_file, host, port):
        self.process, self.log_file, self.host, self.port = process, log_file, host, port

    def log(self):
        return os.pread(self.log_file.fileno(), 1 << 20, 0).decode()

    def connect(self):
        return closing(http.client.HTTPConnection(self.host, self.port, timeout=60))

    def request(self, method, path, body=None, **headers):
        with self.connect() as connection:
            encoded = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
            connection.request(method, path, encoded, headers)
            return read_reply(connection.getresponse())

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def post(self, path, body, **headers):
        return self.request("POST", path, body, **headers)


class Server(Client):
    def __init__(self, process, log_file):
        super().__init__(process, log_file, None, None)
        while not (found := re.search(r"at (http://(.+):(\d+))\n", self.log())):
            assert process.poll() is None, self.log()
            time.sleep(0.02)
        self.url, self.host, self.port = found[1], found[2], int(found[3])

    def tokenize(self, **fields):
        reply = self.post("/tokenize", fields)
        assert reply.status == 200, reply.body
        return reply.json()

    def refusal(self, status=400, **fields):
        return self.post("/tokenize", fields).error(status)

    @contextmanager
    def unfinished(self, *headers):
        """A socket on which a request's headers are sent, and a function that reads its reply."""
        with socket.create_connection((self.host, self.port), timeout=60) as stream:
            lines = ["POST /tokenize HTTP/1.1", f"Host: {self.host}", *headers, "", ""]
            stream.sendall("\r\n".join(lines).encode())

            def finish():
                with closing(http.client.HTTPResponse(stream)) as response:
                    response.begin()
                    return read_reply(response)

            yield stream, finish


def serve_command(*arguments):
    words = list(map(str, arguments))
    port = [] if any(word.startswith("--port") for word in words) else ["--port=0"]
    return [sys.executable, "-m", "isotok", "serve", *port, *words]


@contextmanager
def serving(models, *options, **environment):
    """`models` goes from a name to a folder."""
    names = [f"--served-model-name={name}" for name in models]
    with NamedTemporaryFile() as log:
        process = subprocess.Popen(
            serve_command(*models.values(), *names, *options),
            stdout=log,
            stderr=log,
            env=os.environ | {"HF_HUB_OFFLINE": "1"} | environment,
        )
        try:
            yield Server(process, log)
        finally:
            process.terminate()
            process.wait()
