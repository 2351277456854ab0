"""`Encoding`: the layout of its tokens, and the fields that are worked out on demand."""
