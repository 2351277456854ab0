from libc.stdint cimport uint64_t

from isotok.encoding.encoding cimport Encoding
from isotok.encoding.settings cimport CallSettings
from isotok.encoding.text_source cimport TextSource

cdef str plain_text(text)
cdef tuple word_list(words)
cdef Py_ssize_t early_stop_length(CallSettings settings, bint is_pair) noexcept
cdef int encode_text(TextSource source, bint is_pair, bint may_stop_early) except -1
cdef int settle_tie(Encoding encoding) except -1
cpdef Encoding encode_one(CallSettings settings, first, second, bint is_pretokenized)
cdef TextSource queued(
    CallSettings settings, list[str] texts, text, bint is_pretokenized, uint64_t seed, Py_ssize_t longest
)
cdef Encoding start_row(
    CallSettings settings, list[str] texts, item, bint is_pretokenized, uint64_t seed, Py_ssize_t longest
)
cdef bytes part_of(object packed, Py_ssize_t start, Py_ssize_t stop)
cdef Py_ssize_t take_share(TextSource source, tuple batch, Py_ssize_t first) except -1
cdef int pad_rows(CallSettings settings, list[Encoding] rows) except -1
cpdef list encode_rows(CallSettings settings, items, bint is_pretokenized)
cpdef Py_ssize_t count_tokens(CallSettings settings, text) except -1
