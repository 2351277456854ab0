"""Times the commands from process start, beside a script that does the same with `tokenizers`.

python benchmarks/commands.py FOLDER    # a model's, with a tokenizer.json
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import documents, rounded, seconds, table_head, table_row

import isotok

LOAD = """
import json, pathlib, sys, tokenizers
tok = tokenizers.Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
tok.no_truncation(), tok.no_padding()
path = pathlib.Path(sys.argv[2])
"""
SCRIPTS = {
    "encode": "print(json.dumps(tok.encode(path.read_text('utf-8')).ids))",
    "count": "print(len(tok.encode(path.read_text('utf-8'))))",
    "decode": "print(tok.decode(json.loads(path.read_text('utf-8'))))",
    "show": """e = tok.encode(path.read_text("utf-8"))
rows = zip(e.ids, e.tokens, e.offsets)
print("\\n".join(f"{i}\\t{json.dumps(t)}\\t{a}\\t{b}" for i, t, (a, b) in rows))""",
    "convert": "tok.save(str(path))",
}
EACH_FILE = """files = sorted(path.iterdir())
for file, e in zip(files, tok.encode_batch_fast([f.read_text("utf-8") for f in files])):
    print(len(e), file)"""


def cases(model, folder):
    """Each is its name, isotok's arguments, the script and its path."""
    texts, tokenizer = documents("english", 2_000_000), isotok.load(model)
    for size, text in ("a line", texts[0][:80]), ("2 MB", "\n\n".join(texts)):
        text_file, id_file = folder / f"{size}.txt", folder / f"{size}.json"
        text_file.write_text(text, "utf-8")
        id_file.write_text(json.dumps(tokenizer.encode(text).ids))
        for command in "encode", "count", "show", "decode":
            path = id_file if command == "decode" else text_file
            yield f"{command}, {size}", [command, model, "-f", path], SCRIPTS[command], path
    files = folder / "files"
    files.mkdir()
    for number, text in enumerate(texts):
        (files / f"{number}.txt").write_text(text, "utf-8")
    for command in "count", "compare":
        yield f"{command}, {len(texts)} files", [command, model, "-f", files], EACH_FILE, files
    out = folder / "converted.json"
    yield "convert", ["convert", model, out, "--force"], SCRIPTS["convert"], out


def best_ms(*arguments):
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return 1e3 * min(seconds(run) for _ in range(3))


def main(model):
    print(table_head(["command"], ["script, ms", "isotok, ms", "lead"]))
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments, script, path in cases(model, Path(folder)):
            theirs = best_ms("-c", LOAD + script, model, path)
            ours = best_ms("-m", "isotok", *arguments)
            print(table_row(name, *map(rounded, (theirs, ours, theirs / ours))), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
