"""Vocabularies, merges and scores, packed into a few buffers."""
