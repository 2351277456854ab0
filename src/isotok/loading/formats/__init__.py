"""Vocabulary files other than tokenizer.json, each read into a Spec."""
