# Compiled for callers who add tokens one at a time. It gives other modules nothing in C.
