"""`isotok serve` beside a plain FastAPI app on transformers, one worker each, over loopback.

    python benchmarks/server.py MODEL TEXTS [--only speed fairness memory]

TEXTS is a folder with english.jsonl and chat.jsonl, one {"text": ...} a line. Needs wrk on the
PATH, and fastapi, transformers and psutil.
"""

import argparse
import http.client
import json
import shlex
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

CONNECTIONS = 8
# Sends the lines of a file in turn. `#N#` becomes a number that no other request has.
SCRIPT = """
local ready, sent, base = {}, 0, 0
local function post(body)
  return wrk.format("POST", "/tokenize", {["Content-Type"] = "application/json"}, body)
end
function init(args)
  base = tonumber(args[2])
  for line in io.lines(args[1]) do
    ready[#ready + 1] = line:find("#N#", 1, true) and {line} or post(line)
  end
end
function request()
  sent = sent + 1
  local next = ready[sent % #ready + 1]
  return type(next) == "string" and next or post((next[1]:gsub("#N#", base + sent)))
end
function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"count": %d, "rate": %f, "errors": %d, "ms": [%f, %f, %f]}',
    summary.requests, summary.requests / summary.duration * 1e6,
    errors.status + errors.connect + errors.read + errors.write + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency.max / 1e3))
end
"""


def run_baseline(model, port):
    """vLLM's endpoint without its layers, on the same uvicorn, httptools and uvloop."""
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel
    from transformers import AutoTokenizer

    class Request(BaseModel):
        prompt: str | None = None
        messages: list[dict] | None = None

    class Reply(BaseModel):
        count: int
        max_model_len: int
        tokens: list[int]
        token_strs: list[str] | None = None

    app, tokenizer = FastAPI(), AutoTokenizer.from_pretrained(model)

    @app.post("/tokenize")
    async def tokenize(request: Request) -> Reply:
        if request.messages is None:
            ids = tokenizer.encode(request.prompt, verbose=False)
        else:
            ids = tokenizer.apply_chat_template(
                request.messages, add_generation_prompt=True, return_dict=False
            )
        return Reply(count=len(ids), max_model_len=tokenizer.model_max_length, tokens=ids)

    uvicorn.run(app, host="127.0.0.1", port=port, access_log=False, log_level="warning")


def post(port, body):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request("POST", "/tokenize", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return response.read()
    finally:
        connection.close()


@contextmanager
def running(*command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([sys.executable, *command, "--port", str(port)])
    try:
        while process.poll() is None:
            try:
                post(port, b'{"prompt": ""}')
                break
            except ConnectionError:
                time.sleep(0.2)
        yield port, psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def make_bodies(texts):
    def read(name):
        with (texts / f"{name}.jsonl").open("rb") as file:
            return [json.loads(line)["text"] for line in file]

    english, lines = "\n\n".join(read("english")), read("chat")

    def chats(turns, mark=""):
        for start in range(0, len(lines) - turns, turns):
            said = zip(cycle(["user", "assistant"]), lines[start : start + turns])
            yield {"messages": [{"role": role, "content": text + mark} for role, text in said]}

    def prompts(size):
        return [{"prompt": english[at : at + size]} for at in range(0, len(english) - size, size)]

    return {
        "100 KB prompts": prompts(100_000),
        "chats of 3 messages": chats(3),
        "chats of 21 messages": chats(21),
        "10 MB": prompts(10_000_000),
        "numbered": chats(3, " #N#"),
    }


class Load:
    def __init__(self, folder, arguments):
        self.folder, self.arguments = folder, arguments
        (folder / "post.lua").write_text(SCRIPT)
        for name, bodies in make_bodies(arguments.texts).items():
            (folder / name).write_text("".join(json.dumps(body) + "\n" for body in bodies))

    def bodies(self, name):
        return (self.folder / name).read_bytes().splitlines()

    def wrk(self, port, name, connections=CONNECTIONS, first_number=0):
        options = f"-t1 -c{connections} -d{self.arguments.seconds} --timeout 60 -s".split()
        files = [self.folder / "post.lua", f"http://127.0.0.1:{port}", "--", self.folder / name]
        return shlex.join(map(str, ["wrk", *options, *files, first_number]))

    def run(self, *commands):
        """Runs shell commands side by side, and returns the JSON that each printed last."""
        outputs = [self.folder / f"output{i}" for i in range(len(commands))]
        jobs = (f"{c} > {shlex.quote(str(o))} & " for c, o in zip(commands, outputs, strict=True))
        subprocess.run([*self.arguments.prefix, "sh", "-c", "".join(jobs) + "wait"], check=True)
        results = [json.loads(output.read_text().splitlines()[-1]) for output in outputs]
        assert not any(result.get("errors") for result in results), results
        return results

    def once_each(self, port, name):
        words = [sys.executable, __file__, "once", self.folder / name, "--port", port]
        return shlex.join(map(str, words))


def send_once_each(file, port):
    """wrk must repeat its bodies, and isotok remembers words: this times text it has not seen."""
    bodies = file.read_bytes().splitlines()[:40]
    started = time.perf_counter()
    for body in bodies:
        post(port, body)
    print(json.dumps({"rate": len(bodies) / (time.perf_counter() - started)}))


def compare_speed(load, ours, model):
    with running(__file__, "baseline", model) as (theirs, _):
        rows = [("100 KB prompts", load.once_each, ", unseen, one at a time")]
        rows += [(name, load.wrk, "") for name in ("100 KB prompts", "chats of 3 messages")]
        rows += [("chats of 21 messages", load.wrk, "")]
        for name, command, remark in rows:
            fast, slow = (load.run(command(port, name))[0]["rate"] for port in (ours, theirs))
            for body in load.bodies(name)[:5]:
                replies = [json.loads(post(port, body)) for port in (ours, theirs)]
                assert replies[0]["tokens"] == replies[1]["tokens"]
            print(f"{name}{remark}: {fast:,.0f} against {slow:,.1f} a second, {fast / slow:.1f}x")


def measure_fairness(load, port):
    short = load.wrk(port, "chats of 3 messages", 1)
    for title, commands in ("alone", []), ("beside 10 MB prompts", [load.wrk(port, "10 MB", 1)]):
        small, *large = load.run(short, *commands)
        latency = "median {:.2f}, 99% {:.1f}, longest {:.1f} ms".format(*small["ms"])
        print(f"short chats {title}: {small['rate']:,.0f} a second, {latency}")
        for result in large:
            print(f"  the 10 MB prompts: median {result['ms'][0]:.0f} ms")


def measure_memory(load, model):
    with running("-m", "isotok", "serve", model) as (port, process):
        done = 0
        while True:
            print(f"after {done:,} requests: {process.memory_info().rss / 2**20:.1f} MiB")
            if done >= 200_000:
                return
            done += load.run(load.wrk(port, "numbered", first_number=done))[0]["count"]


def main():
    parts = ["speed", "fairness", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model with a chat template")
    parser.add_argument("texts", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seconds", type=int, default=4, help="of each run of wrk")
    parser.add_argument("--prefix", type=shlex.split, default=[], help="wraps the load, as taskset")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        load = Load(Path(folder), arguments)
        with running("-m", "isotok", "serve", arguments.model) as (port, _):
            if "speed" in arguments.only:
                compare_speed(load, port, arguments.model)
            if "fairness" in arguments.only:
                measure_fairness(load, port)
        if "memory" in arguments.only:
            measure_memory(load, arguments.model)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["baseline", model, "--port", port]:
            run_baseline(model, int(port))
        case ["once", file, "--port", port]:
            send_once_each(Path(file), int(port))
        case _:
            main()
