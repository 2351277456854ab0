"""Moved to `isotok.chat.bodies`."""

from isotok.chat.bodies.content_format import wants_parts as wants_parts
