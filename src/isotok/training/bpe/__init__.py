"""Learns merges, for BPE and WordPiece."""
