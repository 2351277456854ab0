"""The models, under the names that they have in `tokenizers`."""

from isotok.api.stages.classes import Model as Model
from isotok.api.stages.stage import stage_class as _derive
from isotok.spec import models as _records

BPE = _derive(_records.BPE)
Unigram = _derive(_records.Unigram)
WordLevel = _derive(_records.WordLevel)
WordPiece = _derive(_records.WordPiece)
