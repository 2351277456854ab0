"""Learns a vocabulary: counts the words of a corpus, then runs a trainer on the counts."""
