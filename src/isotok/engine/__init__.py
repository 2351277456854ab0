"""Compiled tables and loops that turn text into ids."""
