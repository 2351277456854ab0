import asyncio
import json
import threading

import pytest
from serving import serving
from starlette.requests import ClientDisconnect

from isotok.server.lanes import Lanes

SIZES = [10, 100_000, 2_000_000]
ENDLESS = "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"


class EndlessWork:
    def __init__(self):
        self.is_in_last_lane, self.has_stopped = threading.Event(), threading.Event()

    def __call__(self, body, on_progress):
        is_last = threading.current_thread().name.startswith("isotok-slow")
        try:
            while True:
                on_progress()
                if is_last:
                    self.is_in_last_lane.set()
        finally:
            if is_last:
                self.has_stopped.set()


@pytest.mark.parametrize("size", SIZES)
def test_slow_work_makes_way_for_other_work_and_stops_when_its_client_leaves(size):
    async def scenario():
        lanes, work, left = Lanes(), EndlessWork(), asyncio.Event()
        slow = asyncio.ensure_future(lanes.run(work, bytes(size), left.wait))
        assert await asyncio.to_thread(work.is_in_last_lane.wait, 60)
        for other in SIZES:
            assert await lanes.run(lambda *_: b"done", bytes(other), left.wait) == b"done"
        left.set()
        with pytest.raises(ClientDisconnect):
            await slow
        assert work.has_stopped.wait(60)

    asyncio.run(scenario())


def test_renders_have_limits_and_end_with_their_clients(small_models):
    def chat(template, content=""):
        return {"messages": [{"role": "user", "content": content}], "chat_template": template}

    with serving({"small": small_models["small"]}, "--trust-request-chat-template") as server:
        # Each of these would run for minutes, and the last request waits in the same lane.
        body = json.dumps(chat(ENDLESS, "a" * 900_000)).encode()
        for pipelined in b"", b"GET /health HTTP/1.1\r\n\r\n", b"", b"":
            with server.unfinished(f"Content-Length: {len(body)}") as (stream, _):
                stream.sendall(body + pipelined)
                server.tokenize(prompt="a" * 20_000)
        assert "steps of work" in server.refusal(413, **chat(ENDLESS))["message"]
        error = server.refusal(413, **chat("{{ messages[0].content * 10 }}", "a" * 900_000))
        assert "limit of 8,388,608 characters" in error["message"]
        assert "Traceback" not in server.log()
