"""tokenizer.json as immutable, typed records.

`read_spec`, `parse_spec` and the constructors check each field, and raise SpecError.
`isotok.Tokenizer.from_spec` runs a Spec, and `isotok.spec.writing` writes one.
"""

from isotok.spec import decoders, models, normalizers, pre_tokenizers, processors
from isotok.spec.decoders import Decoder
from isotok.spec.document import AddedToken, Padding, Spec, Truncation
from isotok.spec.fields import Pattern
from isotok.spec.models import Model
from isotok.spec.normalizers import Normalizer
from isotok.spec.parsing import parse_spec, read_spec
from isotok.spec.pre_tokenizers import PreTokenizer
from isotok.spec.processors import Processor
from isotok.spec.record import Record

__all__ = [
    "AddedToken",
    "Decoder",
    "Model",
    "Normalizer",
    "Padding",
    "Pattern",
    "PreTokenizer",
    "Processor",
    "Record",
    "Spec",
    "Truncation",
    "decoders",
    "models",
    "normalizers",
    "parse_spec",
    "pre_tokenizers",
    "processors",
    "read_spec",
]
