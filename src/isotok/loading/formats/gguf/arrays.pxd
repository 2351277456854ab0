from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Slice
from isotok.vocab.merges cimport Merges
from isotok.vocab.vocabulary cimport Vocabulary

cdef Slice next_string(Bytes* at, Bytes end) except *
cdef set find_unusable(Merges merges, str key, Vocabulary vocabulary)
