"""Where a text can be divided without changing its tokens."""
