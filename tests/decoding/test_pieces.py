from itertools import product

import pytest
import tokenizers
from decoder_cases import BYTE_LEVEL, FALLBACK, description, outcome

import isotok

# Both sides of every bound in UTF-8's rules.
LEADS = bytes.fromhex("7f80c1c2dfe0e1ecedeeeff0f1f3f4f5")
FOLLOWERS = bytes.fromhex("7f808f909fa0bfc0")
ALPHABET = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
MOVED = iter(ALPHABET[188:])
BYTE_TOKENS = [chr(byte) if chr(byte) in ALPHABET else next(MOVED) for byte in range(256)]


@pytest.mark.parametrize(
    ("decoder", "tokens"),
    [(BYTE_LEVEL, BYTE_TOKENS), (FALLBACK, [f"<0x{byte:02X}>" for byte in range(256)])],
)
def test_utf8_is_judged_as_the_reference_does(decoder, tokens):
    sequences = [*map(list, product(LEADS, FOLLOWERS, FOLLOWERS, b"\x41\x80")), list(range(256))]

    def observe(library):
        tokenizer = library.Tokenizer.from_str(description(decoder, tokens, ()))
        for ids in sequences:
            stream = library.decoders.DecodeStream()
            yield tokenizer.decode(ids), [outcome(stream.step, tokenizer, i) for i in ids]

    assert list(observe(isotok)) == list(observe(tokenizers))
