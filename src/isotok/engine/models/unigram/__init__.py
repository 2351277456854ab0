"""The Unigram language model."""
