"""The normalizers, under the names that they have in `tokenizers`."""

from isotok.api.stages.classes import Normalizer as Normalizer
from isotok.api.stages.stage import stage_class as _derive
from isotok.spec import normalizers as _records

BertNormalizer = _derive(_records.BertNormalizer)
ByteLevel = _derive(_records.ByteLevel)
Lowercase = _derive(_records.Lowercase)
NFC = _derive(_records.NFC)
NFD = _derive(_records.NFD)
NFKC = _derive(_records.NFKC)
NFKD = _derive(_records.NFKD)
Nmt = _derive(_records.Nmt)
Precompiled = _derive(_records.Precompiled)
Prepend = _derive(_records.Prepend)
Replace = _derive(_records.Replace)
Sequence = _derive(_records.Sequence)
Strip = _derive(_records.Strip)
StripAccents = _derive(_records.StripAccents)

NORMALIZERS = {form.__name__.lower(): form for form in (NFC, NFD, NFKC, NFKD)}


def unicode_normalizer_from_str(normalizer: str) -> Normalizer:
    """From a name such as "nfkc"."""
    if normalizer not in NORMALIZERS:
        raise ValueError(
            f"{normalizer} is not a known unicode normalizer: {', '.join(NORMALIZERS)}"
        )
    form: Normalizer = NORMALIZERS[normalizer]()
    return form
