# Compiled for its loops over thousands of tokens. It gives other modules nothing in C.
