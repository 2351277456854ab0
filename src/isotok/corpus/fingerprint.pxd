from isotok.engine.merges cimport Merges
from isotok.engine.strings cimport Strings


cdef list packed(Strings strings)
cdef list packed_tokens(tokens)
cdef list packed_merges(Merges merges)
