"""Learns the pieces and scores of a Unigram model."""
