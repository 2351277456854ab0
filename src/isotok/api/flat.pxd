from isotok.encoding.encoding cimport Encoding
from isotok.encoding.settings cimport CallSettings

cdef bytearray new_column(Py_ssize_t count)
cdef list flatten(list[Encoding] rows, bint with_spans, bint with_words)
cdef object affixes(CallSettings settings)
cdef list rows_of(CallSettings settings, object texts, object seed, tuple batch, Py_ssize_t first)
