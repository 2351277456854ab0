"""Print the number of tokens in a text, or in each of many files."""

import json
from argparse import ArgumentParser, Namespace

from isotok.cli.arguments import add_text, encode_chat, load_model, read_input
from isotok.cli.files import TextFiles, add_paths
from isotok.cli.printing import visible
from isotok.loading.model_tokenizer import ModelTokenizer


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] MODEL [TEXT | -f PATH...]"
    add_text(parser, with_file=False)
    add_paths(parser)


def run(arguments: Namespace) -> None:
    if arguments.model is None:
        if len(arguments.paths) < 2:
            raise ValueError("name a MODEL")
        arguments.model = arguments.paths.pop()  # `-f PATH MODEL`
    if arguments.paths and arguments.given is None:
        _count_files(TextFiles(arguments), arguments)
        return
    if arguments.no_ignore:
        raise ValueError("--no-ignore is for the folders and globs of --file")
    text = read_input(arguments.given, next(iter(arguments.paths), None))
    (count,) = _counts(load_model(arguments), [("TEXT", text)], arguments)
    print(
        json.dumps(_report([], count, {"binary": [], "ignored": []})) if arguments.json else count
    )


def _count_files(files: TextFiles, arguments: Namespace) -> None:
    tokenizer = load_model(arguments)
    rows = [
        (path, count)
        for batch in files.batches()
        for (path, _), count in zip(batch, _counts(tokenizer, batch, arguments), strict=True)
    ]
    total = sum(count for _, count in rows)
    if arguments.json:
        print(json.dumps(_report(rows, total, files.passed_over())))
    elif files.is_one_file:
        print(total)
    else:
        width = len(str(total))
        lines = [f"{count:{width}} {visible(path)}" for path, count in [*rows, ("total", total)]]
        print("\n".join(lines))
        files.report_passed_over()


def _counts(
    tokenizer: ModelTokenizer, texts: list[tuple[str, str]], arguments: Namespace
) -> list[int]:
    if arguments.chat:
        return [len(encode_chat(tokenizer, text, name)) for name, text in texts]
    if len(texts) == 1:  # Only this call needs no memory for the ids.
        return [tokenizer.count(texts[0][1], arguments.add_special_tokens)]
    rows = [text for _, text in texts]
    encodings = tokenizer.encode_batch(rows, add_special_tokens=arguments.add_special_tokens)
    return list(map(len, encodings))


def _report(rows: list[tuple[str, int]], total: int, passed_over: object) -> dict[str, object]:
    files = [{"path": path, "tokens": count} for path, count in rows]
    return {"files": files, "total": total, "passed_over": passed_over}
