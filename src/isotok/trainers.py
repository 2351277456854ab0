"""The trainers, under the names that they have in `tokenizers`."""

from isotok.training.trainers import (
    BpeTrainer,
    ContinuedBpeTrainer,
    Trainer,
    UnigramTrainer,
    WordLevelTrainer,
    WordPieceTrainer,
)

__all__ = [
    "BpeTrainer",
    "ContinuedBpeTrainer",
    "Trainer",
    "UnigramTrainer",
    "WordLevelTrainer",
    "WordPieceTrainer",
]
