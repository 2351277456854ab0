"""Turns a decoder's description into steps, and runs them one by one."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from isotok.decoding import steps
from isotok.decoding.steps import DecoderStep, plain_strings, run_steps
from isotok.spec import Decoder, decoders, normalizers


def decode_tokens(decoder: Decoder | None, tokens: Sequence[str]) -> str:
    """What `decoder` makes of token strings."""
    text = run_steps(compile_chain(decoder), plain_strings(tokens))
    return touch(text) if (touch := last_touch(decoder)) else text


def last_touch(decoder: Decoder | None) -> Callable[[str], str] | None:
    """What is done to a whole text after the chain, and never to a stream or to one id's bytes."""
    if not (isinstance(decoder, decoders.LlamaCpp) and decoder.clean_spaces):
        return None
    from isotok.decoding.llama_cpp import clean_spaces

    return clean_spaces


@lru_cache(maxsize=32)
def compile_chain(decoder: Decoder | None) -> tuple[DecoderStep, ...]:
    if isinstance(decoder, decoders.Sequence):
        return tuple(step for inner in decoder.decoders for step in compile_chain(inner))
    if isinstance(decoder, decoders.SentencePiece):
        from isotok.decoding.sentencepiece import sentencepiece_steps

        return sentencepiece_steps(decoder)
    if isinstance(decoder, decoders.LlamaCpp):
        from isotok.decoding.llama_cpp import llama_cpp_steps

        return llama_cpp_steps(decoder)
    return (compile_step(decoder),)


def compile_step(decoder: Decoder | None) -> DecoderStep:
    match decoder:
        case decoders.ByteLevel():
            return steps.ByteLevel()
        case decoders.ByteFallback():
            return steps.ByteFallback()
        case decoders.Fuse():
            return steps.Fuse()
        case decoders.Replace():
            return compile_replace(decoder)
        case decoders.Strip():
            return steps.Strip(decoder.content, decoder.start, decoder.stop)
        case decoders.Metaspace():
            first_space = " " if decoder.prepend_scheme == "never" else ""
            return steps.Metaspace(decoder.replacement, first_space)
        case decoders.WordPiece():
            return steps.WordPiece(decoder.prefix, decoder.cleanup)
        case decoders.BPEDecoder():
            return steps.WordEnds(decoder.suffix)
        case decoders.CTC():
            return steps.Ctc(decoder.pad_token, decoder.word_delimiter_token, decoder.cleanup)
        case decoders.Denormalize():
            from isotok.decoding.sentencepiece import denormalizing_step

            return denormalizing_step(decoder)
        case None:
            return steps.WordPiece(None, cleanup=False)
    raise TypeError(f"expected a decoder, not {type(decoder).__name__}")


def compile_replace(decoder: decoders.Replace) -> DecoderStep:
    pattern, content = decoder.pattern, decoder.content
    if not pattern.is_regex:
        return steps.ReplaceText(pattern.text, content)

    from isotok.decoding.patterns import fixed_text, leading_text

    if text := fixed_text(pattern.text):
        return steps.ReplaceText(text, content)
    if not content and (text := leading_text(pattern.text)) and len(text) == 1:
        return steps.Strip(text, 1, 0)

    from isotok.engine.steps.stages import Stages

    normalizer = normalizers.Replace(pattern=pattern, content=content)
    return steps.ReplaceRegex(Stages(normalizer=normalizer).normalize)
