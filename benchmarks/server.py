"""`isotok serve` beside a plain FastAPI app on transformers, one worker each, over loopback.

    python benchmarks/server.py MODEL TEXTS [--only speed latency costly memory]

TEXTS is a folder with english.jsonl and chat.jsonl, one {"text": ...} a line. Needs wrk and
chromium on the PATH, and fastapi, playwright, psutil and transformers.
"""

import argparse
import http.client
import json
import shlex
import shutil
import socket
import statistics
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
    latency:percentile(50) / 1e3, latency:percentile(99.9) / 1e3, latency.max / 1e3))
end
"""
UNTIL_SHOWN = """async () => {
  do await new Promise(requestAnimationFrame);
  while (document.querySelector("[aria-busy=true]"));
  await new Promise(requestAnimationFrame);
}"""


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

    def script(self, port, task, name):
        words = [sys.executable, __file__, task, self.folder / name, "--port", port]
        return shlex.join(map(str, words))

    def run(self, *steps):
        """Each step is a list of commands to run side by side. Returns the JSON that each wrote."""
        outputs, lines = [], []
        for commands in steps:
            for command in commands:
                outputs.append(self.folder / f"output{len(outputs)}")
                lines.append(f"{command} > {shlex.quote(str(outputs[-1]))} &")
            lines.append("wait; sleep 0.6")  # for the server to finish what it had begun
        subprocess.run([*self.arguments.prefix, "sh", "-c", "\n".join(lines)], check=True)
        results = [json.loads(output.read_text().splitlines()[-1]) for output in outputs]
        assert not any(result.get("errors") for result in results), results
        return results


def send_once_each(file, port):
    """wrk must repeat its bodies, and isotok remembers words: this times text it has not seen."""
    bodies = file.read_bytes().splitlines()[:40]
    started = time.perf_counter()
    for body in bodies:
        post(port, body)
    print(json.dumps({"rate": len(bodies) / (time.perf_counter() - started)}))


def time_page(file, port):
    """From a key press to the frame that shows its tokens."""
    from playwright.sync_api import sync_playwright

    flags = [f"--disable-{name}" for name in ("background-networking", "component-update", "gpu")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        page.goto(f"http://127.0.0.1:{port}")
        text = json.loads(file.read_bytes().splitlines()[0])["prompt"][:1_000_000]
        page.locator("#text").clear()
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        times = []
        for key in ["Control+V", *"typed"]:
            started = time.perf_counter()
            page.keyboard.press(key)
            page.evaluate(UNTIL_SHOWN)
            times.append(1e3 * (time.perf_counter() - started))
        total = page.get_by_role("status").text_content()
    print(json.dumps({"paste": times[0], "key": statistics.median(times[1:]), "total": total}))


def compare_speed(load, ours, model):
    names = ["100 KB prompts", "chats of 3 messages", "chats of 21 messages"]
    with running(__file__, "baseline", model) as (theirs, _):
        steps = [[load.script(port, "once", names[0])] for port in (ours, theirs)]
        steps += [[load.wrk(port, name)] for name in names for port in (ours, theirs)]
        rates = [result["rate"] for result in load.run(*steps)]
        for body in (body for name in names for body in load.bodies(name)[:5]):
            replies = [json.loads(post(port, body)) for port in (ours, theirs)]
            assert replies[0]["tokens"] == replies[1]["tokens"]
    titles = [f"{names[0]}, unseen, one at a time", *names]
    for title, fast, slow in zip(titles, rates[::2], rates[1::2], strict=True):
        print(f"{title}: {fast:,.0f} against {slow:,.1f} a second, {fast / slow:.1f}x")


def print_load(title, result):
    latency = "median {:.2f}, 99.9th percentile {:.1f}, longest {:.1f} ms".format(*result["ms"])
    print(f"{title}: {result['rate']:,.0f} a second, {latency}")


def costly_requests():
    """The headers and body of each, and whether its client waits for the reply."""

    def chat(content, **fields):
        return {"messages": [{"role": "user", "content": content}], **fields}

    def tool(depth):
        schema = json.loads("[" * depth + "0," * 100_000 + "0" + "]" * depth)
        return [{"function": {"name": "f", "parameters": {"a": schema}}}]

    endless = "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"
    details = {f"return_{name}": True for name in ("offsets", "token_strs", "token_bytes")}
    return [
        ({"X-Large": "a" * (1 << 20)}, {"prompt": "a"}, True),
        ({}, chat("a", tools=tool(400)), True),
        ({}, chat("a", tools=tool(50)), True),
        ({}, chat("<|im_end|>" + "1" * (4 << 20), return_offsets=True), True),
        ({}, {"prompt": "1 a " * (1 << 20), **details}, True),
        ({}, chat("a", chat_template=endless), True),
        ({}, chat("a" * 700_000, chat_template=endless), False),
    ]


def send_costly(seconds, port):
    requests = [
        (headers, json.dumps(body).encode(), waits) for headers, body, waits in costly_requests()
    ]
    end = time.perf_counter() + seconds
    for count, (headers, body, waits) in enumerate(cycle(requests)):
        if time.perf_counter() > end:
            print(json.dumps({"count": count}))
            return
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/tokenize", body, headers)
        connection.getresponse().read() if waits else time.sleep(0.2)
        connection.close()


def measure_costly(load, model):
    with running("-m", "isotok", "serve", model, "--trust-request-chat-template") as (
        port,
        process,
    ):
        short, seconds = load.wrk(port, "chats of 3 messages"), load.arguments.seconds
        costly = shlex.join(map(str, [sys.executable, __file__, "costly", seconds, "--port", port]))
        alone, beside, sent = load.run([short], [short, costly])
        status = Path(f"/proc/{process.pid}/status").read_text()
    print_load(f"short chats on {CONNECTIONS} connections", alone)
    print_load(f"the same beside {sent['count']} costly requests", beside)
    print("peak memory:", int(status.partition("VmHWM:")[2].split()[0]) >> 10, "MiB")


def measure_latency(load, port):
    short, long = load.wrk(port, "chats of 3 messages", 1), load.wrk(port, "10 MB", 1)
    *results, page = load.run([short], [short, long], [load.script(port, "page", "10 MB")])
    titles = "short chats alone", "short chats beside 10 MB prompts", "those prompts"
    for title, result in zip(titles, results, strict=True):
        print_load(title, result)
    print("the page on 1 MB: paste {paste:.0f} ms, a key {key:.0f} ms ({total})".format(**page))


def measure_memory(load, model):
    with running("-m", "isotok", "serve", model) as (port, process):
        done = 0
        while True:
            print(f"after {done:,} requests: {process.memory_info().rss / 2**20:.1f} MiB")
            if done >= 200_000:
                return
            done += load.run([load.wrk(port, "numbered", first_number=done)])[0]["count"]


def main():
    parts = ["speed", "latency", "costly", "memory"]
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
            if "latency" in arguments.only:
                measure_latency(load, port)
        if "costly" in arguments.only:
            measure_costly(load, arguments.model)
        if "memory" in arguments.only:
            measure_memory(load, arguments.model)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["baseline", model, "--port", port]:
            run_baseline(model, int(port))
        case ["once", file, "--port", port]:
            send_once_each(Path(file), int(port))
        case ["costly", seconds, "--port", port]:
            send_costly(int(seconds), int(port))
        case ["page", file, "--port", port]:
            time_page(Path(file), int(port))
        case _:
            main()
