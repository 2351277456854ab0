"""Seeded generators of small tokenizers, and of texts that suit them."""
