from libc.stdint cimport int64_t, uint32_t, uint64_t

from isotok.api.plan cimport Frame, Plan, Slot
from isotok.encoding.encoding cimport Encoding

cdef str plain_text(text)
cdef object word_list(words)
cdef Py_ssize_t early_stop_length(Plan plan, bint is_pair) noexcept
cdef int encode_side(Encoding encoding, int sequence, bint may_stop_early) except -1
cdef int settle_tie(Encoding encoding) except -1
cpdef Encoding encode_one(Plan plan, first, second, bint is_pretokenized)
cdef Encoding start_row(Plan plan, item, bint is_pretokenized, uint64_t seed)
cdef Py_ssize_t queue(list[str] texts, text, Py_ssize_t longest) except -1
cdef bytes packed_rows(bytearray ids, bytearray starts, Py_ssize_t first, Py_ssize_t count)
cdef int pad_rows(Plan plan, list[Encoding] rows) except -1
cpdef list[Encoding] encode_rows(Plan plan, items, bint is_pretokenized)
cdef object flatten(list[Encoding] rows)
cdef object affixes(Plan plan)
