"""Remembers the tokens of each chunk, so that the model sees a word only once."""
