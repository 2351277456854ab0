"""Probes that read Unicode data off the behaviour of `tokenizers`."""
