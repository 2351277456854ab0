"""Normalizers and pre-tokenizers, as steps that rewrite or split a Text."""
