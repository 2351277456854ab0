"""Turns the regexes of tokenizer files into automata that match exactly as Oniguruma does."""

from isotok.regex.dfa import Dfa, literal_dfa, runs_dfa, set_dfa

__all__ = ["Dfa", "compile_regex", "literal_dfa", "runs_dfa", "set_dfa"]


def compile_regex(pattern: str) -> Dfa | None:
    """The pattern's automaton, or None if it is a job for `isotok.regex.oniguruma.Program`.

    That is so for patterns that are malformed, not regular, or too large, and for those where
    Oniguruma departs from plain backtracking.
    """
    # Many tokenizers have no regex, and should not pay for these imports.
    from isotok.regex.determinize import determinize
    from isotok.regex.nfa import Nfa
    from isotok.regex.parser import parse
    from isotok.regex.syntax import UnsupportedError

    try:
        return determinize(Nfa(parse(pattern)))
    except (UnsupportedError, OverflowError):
        return None
