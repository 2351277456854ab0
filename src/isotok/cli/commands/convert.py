"""Write a model's tokenizer as a tokenizer.json.

Says so if the `tokenizers` library would run that file differently from the source's own tool.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from isotok.api.tokenizer import Tokenizer
from isotok.cli.arguments import add_model, load_model
from isotok.cli.printing import quote
from isotok.loading.formats.portable import portable_spec


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("out", metavar="OUT", help="the file to write, or a folder for it")
    parser.add_argument("--force", action="store_true", help="replace OUT if it exists")


def run(arguments: Namespace) -> None:
    out = Path(arguments.out)
    if out.is_dir() or arguments.out.endswith("/"):
        out /= "tokenizer.json"
    if out.is_file() and not arguments.force:
        raise FileExistsError(f"{out} exists: pass --force to replace it")
    source = load_model(arguments)
    spec, notes = portable_spec(source.to_spec())
    converted = Tokenizer(spec if notes else source)
    out.parent.mkdir(parents=True, exist_ok=True)
    converted.save(out)
    print(f"Wrote {out}", file=sys.stderr if out.is_char_device() or out.is_fifo() else sys.stdout)

    if source.encode_special_tokens:
        notes.append(
            "a special token that is typed in a text becomes its id, unless you set"
            " encode_special_tokens = True after loading"
        )
    if not notes:
        return
    from isotok.check.probes import built_in_probes, differences

    lines = ["`tokenizers` will run this file differently from the source's own tool:"]
    lines += [f"  - {note}" for note in notes]
    converted.encode_special_tokens = source.encode_special_tokens
    probes = built_in_probes(token.content for token in spec.added_tokens if not token.special)
    count, examples = differences(
        lambda text: source.encode(text).ids, lambda text: converted.encode(text).ids, probes
    )
    lines.append(
        f"Apart from special tokens, ids differ on {count:,} of {len(probes):,} test texts."
    )
    lines += [f"  {quote(text)}: {ours} becomes {theirs}" for text, ours, theirs in examples]
    print("\n".join(lines), file=sys.stderr)
