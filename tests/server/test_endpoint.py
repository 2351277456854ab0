import asyncio
import json

from isotok.server.access import Sites
from isotok.server.endpoint import Endpoint
from isotok.server.metrics import Metrics
from isotok.server.settings import Settings


def test_a_fault_is_logged_without_its_message_which_may_quote_a_prompt(caplog):
    prompt, sent = "my secret", []

    async def fail(request):
        raise KeyError(prompt)

    async def send(message):
        sent.append(message)

    endpoint = Endpoint("/tokenize", "POST", fail, Metrics(), Sites(Settings(models=[])), None)
    asyncio.run(endpoint({"type": "http", "method": "POST", "headers": []}, None, send))
    assert sent[0]["status"] == json.loads(sent[1]["body"])["error"]["code"] == 500
    assert "KeyError in /tokenize" in caplog.text
    assert "in fail" in caplog.text
    assert prompt not in caplog.text + sent[1]["body"].decode()
