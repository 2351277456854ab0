# cython: infer_types=True
"""ByteLevel's alphabet, for Python code."""

from cython.cimports.isotok.native.alphabet import stand_in

STAND_INS = "".join([chr(stand_in(byte)) for byte in range(256)])
"""The character for each byte."""
