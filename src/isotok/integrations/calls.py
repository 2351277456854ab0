# cython: infer_types=True
"""Short ways through `tok(...)`, `tok.encode`, `tok.tokenize`, `tok.decode` and `tok.batch_decode`.

With a fast backend, most of a call is the wrapper's own Python. These give what it would give and
leave the backend's settings as it would. Each runs only while every method that it skips is
transformers' own, and hands any argument that it does not know to the stock method.
"""

from __future__ import annotations

import sys
from typing import Any

import cython
from cython.cimports.isotok.api.rows import encode_one, encode_rows
from cython.cimports.isotok.api.state import State
from cython.cimports.isotok.api.tokenizer import Tokenizer
from cython.cimports.isotok.encoding.encoding import Encoding
from cython.cimports.isotok.integrations.calls import class_attribute
from cython.cimports.isotok.integrations.tensors import matrix
from transformers import tokenization_utils_base as stock

from isotok.integrations.backend import Backend

MAX_STATES = 256
ENCODING_STEPS = (
    "_encode_plus",
    "_get_padding_truncation_strategies",
    "set_truncation_and_padding",
    "_convert_encoding",
    "_eventual_warn_about_too_long_sequence",
    "_switch_to_input_mode",
)
# Arguments that change nothing while they are false.
IDLE = frozenset(
    (
        "is_split_into_words",
        "return_length",
        "return_overflowing_tokens",
        "sanitize_control_tokens",
        "stride",
    )
)
NO_PADDING = stock.PaddingStrategy.DO_NOT_PAD
FIXED_PADDING = stock.PaddingStrategy.MAX_LENGTH
NO_TRUNCATION = stock.TruncationStrategy.DO_NOT_TRUNCATE
BatchEncoding: Any = stock.BatchEncoding


class Request:
    """The arguments of one call."""

    def read(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> cython.bint:
        """Returns False if the stock method must serve the call."""
        self.text: Any = args[0] if args else None
        self.text_pair: Any = args[1] if len(args) > 1 else None
        self.add_special_tokens: Any = True
        self.verbose: Any = True
        self.padding: Any = False
        for name, value in kwargs.items():
            if name == "truncation":
                self.truncation = value
            elif name == "max_length":
                self.max_length = value
            elif name == "add_special_tokens":
                self.add_special_tokens = value
            elif name == "padding":
                self.padding = value
            elif name == "return_tensors":
                self.return_tensors = value
            elif name == "text" and not args:
                self.text = value
            elif name == "text_pair" and len(args) < 2:
                self.text_pair = value
            elif name == "return_attention_mask":
                self.attention_mask = value
            elif name == "return_token_type_ids":
                self.type_ids = value
            elif name == "return_special_tokens_mask":
                self.special_tokens_mask = value
            elif name == "return_offsets_mapping":
                self.offsets = value
            elif name == "pad_to_multiple_of":
                self.pad_to_multiple_of = value
            elif name == "padding_side":
                self.padding_side = value
            elif name == "split_special_tokens":
                self.split_special_tokens = value
            elif name == "verbose":
                self.verbose = value
            elif name not in IDLE or type(value) not in (bool, int) or value:
                return False
        for number in (self.max_length, self.pad_to_multiple_of):
            if number is not None and type(number) is not int:
                return False
        return len(args) <= 2 and type(self.add_special_tokens) is bool and self.is_plain()

    def is_plain(self) -> cython.bint:
        """True for one text or a list of texts, with or without as many second texts."""
        text, pair = self.text, self.text_pair
        self.is_batch = type(text) is not str
        if not self.is_batch:
            return pair is None or type(pair) is str
        if not only_holds(text, str):
            return False
        return pair is None or (only_holds(pair, str) and len(pair) == len(text))


def inherits(tokenizer: Any, methods: Any) -> cython.bint:
    """Takes pairs of a name and a method, or None for a name that the tokenizer must lack."""
    attributes: dict[str, Any] = tokenizer.__dict__
    for name, method in methods:
        found = class_attribute(type(tokenizer), name)
        if (cython.cast(object, found) if found else None) is not method or name in attributes:
            return False
    return True


def encode_call(
    tokenizer: Any, steps: Any, args: tuple[Any, ...], kwargs: dict[str, Any], only: str | None
) -> Any:
    """Returns None if the stock method must serve the call. `only` names the one field wanted."""
    backend = tokenizer._tokenizer
    request: Request = Request.__new__(Request)
    if type(backend) is not Backend or "encode_batch" in backend.__dict__:
        return None
    if not (request.read(args, kwargs) and inherits(tokenizer, steps)):
        return None
    truncation, padding = settings(tokenizer, request)
    special = request.split_special_tokens
    if special is None:
        special = tokenizer.split_special_tokens
    state = state_for(backend, truncation, padding, bool(special))
    call = state.own_settings(request.add_special_tokens)
    text, pair = request.text, request.text_pair
    if request.is_batch:
        items = text if pair is None else list(zip(text, pair, strict=True))
        rows = encode_rows(call, items, False)
    else:
        rows = [encode_one(call, text, pair or None, False)]
    if request.max_length is None:
        limit = tokenizer.model_max_length
        for row in rows:
            if cython.cast(Encoding, row).length > limit:
                tokenizer._eventual_warn_about_too_long_sequence(row, None, request.verbose)
                break
    if only is not None and request.return_tensors is None:
        return column(request, rows, only)
    result = batch_encoding(fields(tokenizer, request, rows), rows)
    if request.return_tensors is not None:
        result.convert_to_tensors(request.return_tensors)
    return result if only is None else result["input_ids"]


def only_holds(items: Any, kind: type) -> cython.bint:
    """True for a list that is not empty and whose items are of exactly this type."""
    if type(items) is not list:
        return False
    for item in cython.cast(list, items):
        if type(item) is not kind:
            return False
    return len(items) > 0


def settings(tokenizer: Any, request: Request) -> Any:
    """The arguments of `enable_truncation` and `enable_padding`, or None for either."""
    if request.padding is False:
        if request.truncation is False or request.truncation is request.max_length is None:
            return None, None
        if request.truncation is True and request.max_length is not None:
            return (request.max_length, 0, "longest_first", tokenizer.truncation_side), None
    pads, cuts, length, _ = tokenizer._get_padding_truncation_strategies(
        request.padding,
        request.truncation,
        request.max_length,
        request.pad_to_multiple_of,
        request.verbose,
    )
    request.max_length = length
    truncation = (
        None if cuts is NO_TRUNCATION else (length, 0, cuts.value, tokenizer.truncation_side)
    )
    if pads is NO_PADDING:
        return truncation, None
    return truncation, (
        tokenizer.padding_side if request.padding_side is None else request.padding_side,
        tokenizer.pad_token_id,
        tokenizer.pad_token_type_id,
        tokenizer.pad_token,
        length if pads is FIXED_PADDING else None,
        request.pad_to_multiple_of,
    )


def state_for(backend: Tokenizer, truncation: Any, padding: Any, special: cython.bint) -> State:
    """Gives the backend these settings. The call keeps them, whatever other threads then set."""
    current = backend.current()
    is_bare = current.truncation is None and current.padding is None
    if is_bare and truncation is padding is None and special == current.encode_special_tokens:
        return current
    states = vars(backend).get("_states")
    if states is None or len(states) > MAX_STATES:
        states = vars(backend)["_states"] = {}
    # With the types of the numbers that can come from the tokenizer, since 2.0 equals 2.
    numbers = truncation and type(truncation[0]), padding and (type(padding[2]), type(padding[4]))
    key = (truncation, padding, special, numbers)
    state: State | None = states.get(key)
    if state is None or state.assembly is not current.assembly:
        draft = Tokenizer(backend)
        draft.no_truncation() if truncation is None else draft.enable_truncation(*truncation)
        draft.no_padding() if padding is None else draft.enable_padding(*padding)
        draft.encode_special_tokens = special
        states[key] = state = draft.current()
    if state.assembly is current.assembly:
        backend.swap(current, state)
    return state


def fields(tokenizer: Any, request: Request, rows: list[Encoding]) -> dict[str, Any]:
    names = tokenizer.model_input_names
    data = {"input_ids": column(request, rows, "ids")}
    if "token_type_ids" in names if request.type_ids is None else request.type_ids:
        data["token_type_ids"] = column(request, rows, "type_ids")
    if "attention_mask" in names if request.attention_mask is None else request.attention_mask:
        data["attention_mask"] = column(request, rows, "attention_mask")
    if request.special_tokens_mask:
        data["special_tokens_mask"] = column(request, rows, "special_tokens_mask")
    if request.offsets:
        data["offset_mapping"] = column(request, rows, "offsets")
    return data


def column(request: Request, rows: list[Encoding], name: str) -> Any:
    """One field of all rows. What is not a tensor yet is left to `convert_to_tensors`."""
    kind = request.return_tensors
    if kind is None and not request.is_batch:
        return getattr(rows[0], name)
    if kind == "np" or (kind == "pt" and sys.modules.get("torch") is not None):
        array = matrix(rows, name)
        if array is not None:
            return array if kind == "np" else sys.modules["torch"].tensor(array)
    return [getattr(row, name) for row in rows]


def batch_encoding(data: dict[str, Any], rows: list[Encoding]) -> Any:
    """What `BatchEncoding(data, rows)` makes, without copying `data` key by key."""
    result = BatchEncoding.__new__(BatchEncoding)
    result.data = data
    result._encodings = rows
    result._n_sequences = cython.cast(Encoding, rows[0]).frame.n_sequences
    return result


def fast_methods(base: Any) -> dict[str, Any]:
    """Replacements for methods of `base`, which must still have its own."""
    encoding_steps = [(name, getattr(base, name, None)) for name in ENCODING_STEPS]
    stock_call, stock_encode = base.__call__, base.encode
    stock_tokenize = base.tokenize
    stock_decode, stock_batch_decode = base.decode, base.batch_decode
    decoding_steps = (("_decode", base._decode),)

    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = encode_call(self, encoding_steps, args, kwargs, None)
        return stock_call(self, *args, **kwargs) if result is None else result

    def encode(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = encode_call(self, encoding_steps, args, kwargs, "ids")
        return stock_encode(self, *args, **kwargs) if result is None else result

    def tokenize(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = None
        if len(args) == 1 and type(args[0]) is str and not kwargs:
            result = encode_call(
                self, encoding_steps, args, {"add_special_tokens": False}, "tokens"
            )
        return stock_tokenize(self, *args, **kwargs) if result is None else result

    # All that the stock methods add to `_decode` is a slow look at each id.
    def decode(self: Any, token_ids: Any, skip_special_tokens: Any = False, **kwargs: Any) -> Any:
        if only_holds(token_ids, int) and inherits(self, decoding_steps):
            return self._decode(token_ids, skip_special_tokens, **kwargs)
        return stock_decode(self, token_ids, skip_special_tokens, **kwargs)

    def batch_decode(
        self: Any,
        sequences: Any,
        skip_special_tokens: Any = False,
        clean_up_tokenization_spaces: Any = None,
        **kwargs: Any,
    ) -> Any:
        options = skip_special_tokens, clean_up_tokenization_spaces
        if (
            only_holds(sequences, list)
            and all(only_holds(ids, int) for ids in sequences)
            and inherits(self, (*decoding_steps, ("decode", decode)))
        ):
            return [self._decode(ids, *options, **kwargs) for ids in sequences]
        return stock_batch_decode(self, sequences, *options, **kwargs)

    return {
        "__call__": call,
        "encode": encode,
        "tokenize": tokenize,
        "decode": decode,
        "batch_decode": batch_decode,
    }
