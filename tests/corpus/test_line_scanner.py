"""The scanner against `json`: a line gives the same text, or none, whatever its neighbours."""

import json
import random

import pytest

from isotok.corpus.readers.jsonl import PADDING, Lines
from isotok.native.kernel import available_kernels, build_of

STRINGS = ("a", "text", "doc", "doc.text", "é日🙂", '\n\t\\"/\b\f\r\0', "\ud800", "\udc00", " ")
SPLINTERS = (*b'{}[]",:\\ \t\r\0\x1fu0-.eE+dD\xff\xc3', *b"tfnN")
SCALARS = (None, True, False, 0, -12, 1.5e-9, 1e300, float("nan"), float("inf"))


def random_json(choose, depth, kind=None):
    kind = choose.randrange(4 if depth else 2) if kind is None else kind
    if kind == 0:
        text = "".join(
            choose.choices(STRINGS, [9, 1, 1, 1, 3, 3, 0.1, 0.1, 3], k=choose.randrange(9))
        )
        return json.dumps(text, ensure_ascii=choose.random() < 0.5)
    if kind == 1:
        return json.dumps(choose.choice(SCALARS))
    values = [
        random_json(choose, depth - 1, choose.choice([0, 3 * (depth > 1), None]))
        for _ in range(choose.randrange(4))
    ]
    comma = choose.choice([",", " , "])
    if kind == 2:
        return f"[{comma.join(values)}]"
    keys = choose.choices(['"text"', '"doc"', '"doc.text"', '"te\\u0078t"', '"tex"', '""'], k=4)
    return f"{{{comma.join(f'{key}: {value}' for key, value in zip(keys, values, strict=False))}}}"


def random_line(choose):
    line = bytearray(random_json(choose, 3, 3).encode(errors="surrogatepass"))
    for _ in range(choose.choice([0, 0, 1, 2])):
        at = choose.randrange(len(line) + 1)
        line[at : at + choose.randrange(2)] = choose.choices(SPLINTERS, k=choose.randrange(2))
    return bytes(line)


def text_by_json(line, field):
    try:
        record = json.loads(line.decode())
        return (
            record[field] if field in record or field == "text" else record["doc"]["text"]
        ).encode()
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


@pytest.fixture(params=available_kernels())
def scanner(request, monkeypatch):
    module = build_of("isotok.corpus.readers.line_scanner", request.param)
    monkeypatch.setattr("isotok.corpus.readers.jsonl.line_scanner", module)
    return module


@pytest.mark.parametrize("field", ["text", "doc.text"])
def test_gives_what_json_gives(field, scanner):
    choose, good = random.Random(field), 0
    for _ in range(250):
        lines = [random_line(choose) for _ in range(choose.randrange(1, 40))]
        texts = Lines(b"\n".join([*lines, PADDING])).texts(field)
        expected = {number: text_by_json(line, field) for number, line in enumerate(lines, 1)}
        found = dict(zip(texts.lines, map(bytes, texts.each()), strict=True))
        assert found == {number: text for number, text in expected.items() if text is not None}
        assert [fault.line for fault in texts.faults] == [
            number for number, line in enumerate(lines, 1) if line.strip() and number not in found
        ]
        good += len(found)
    assert good > 300


def test_takes_usual_lines_by_itself(scanner):
    record = {
        "id": -1.5e9,
        "text": "a\n日🙂\0",
        "meta": {"tags": [None, True, {}], "x": float("nan")},
    }
    lines = [json.dumps(record), "", json.dumps(record, ensure_ascii=False, separators=",:")]
    data = "".join(f"{line}\r\n" for line in lines).encode() + PADDING
    texts, _, numbers, count = scanner.scan_lines(
        data, b"text", lambda *line: pytest.fail(str(line))
    )
    assert texts.startswith(record["text"].encode() * 2)
    assert (list(memoryview(numbers).cast("q")), count) == ([1, 3], 3)
