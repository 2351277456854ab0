"""`Encoding`: the layout of its tokens, and the fields that are worked out on demand."""

from isotok.old_pickles import old_names

__getattr__ = old_names(__name__)
