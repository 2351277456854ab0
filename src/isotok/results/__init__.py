"""Python's ints, lists and tuples, made from flat arrays."""
