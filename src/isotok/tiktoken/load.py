"""Reads and writes tiktoken's files."""

from binascii import b2a_base64
from operator import itemgetter

from isotok.errors import SpecError
from isotok.loading.formats.rank_table import read_ranks
from isotok.loading.tiktoken_cache import check_hash as check_hash
from isotok.loading.tiktoken_cache import read_file as read_file
from isotok.loading.tiktoken_cache import read_file_cached as read_file_cached
from isotok.native.alphabet import STAND_INS
from isotok.tiktoken.token_bytes import TokenBytes


def load_tiktoken_bpe(tiktoken_bpe_file: str, expected_hash: str | None = None) -> dict[bytes, int]:
    try:
        ranks = read_ranks(read_file_cached(tiktoken_bpe_file, expected_hash))
    except SpecError as error:
        raise ValueError(
            f"Error parsing {error.path} in {tiktoken_bpe_file}: {error.cause}"
        ) from None
    return TokenBytes(ranks, {}).ranks()


def dump_tiktoken_bpe(bpe_ranks: dict[bytes, int], tiktoken_bpe_file: str) -> None:
    in_order = sorted(bpe_ranks.items(), key=itemgetter(1))
    content = b"".join(b"%b %d\n" % (b2a_base64(t, newline=False), rank) for t, rank in in_order)
    if "://" in str(tiktoken_bpe_file):
        import blobfile

        blobfile.write_bytes(tiktoken_bpe_file, content)
    else:
        from isotok.api.files import write_whole

        write_whole(tiktoken_bpe_file, [content])


def data_gym_to_mergeable_bpe_ranks(
    vocab_bpe_file: str,
    encoder_json_file: str,
    vocab_bpe_hash: str | None = None,
    encoder_json_hash: str | None = None,
    clobber_one_byte_tokens: bool = False,
) -> dict[bytes, int]:
    """Reads GPT-2's two files, whose ids must be in the order of the merges."""
    import json

    merges = read_file_cached(vocab_bpe_file, vocab_bpe_hash).decode().split("\n")[1:-1]
    ids = json.loads(read_file_cached(encoder_json_file, encoder_json_hash))
    for special in ("<|endoftext|>", "<|startoftext|>"):
        ids.pop(special, None)
    tokens = [*sorted(STAND_INS), *("".join(merge.split()) for merge in merges)]
    ranks = {token: rank for rank, token in enumerate(tokens)}
    if clobber_one_byte_tokens:
        ranks |= {token: rank for token, rank in ids.items() if len(token) == 1}
    if ranks != ids:
        raise AssertionError(f"the ids in {encoder_json_file} do not follow {vocab_bpe_file}")
    byte_of = {char: byte for byte, char in enumerate(STAND_INS)}
    return {bytes(map(byte_of.__getitem__, token)): rank for token, rank in ranks.items()}
