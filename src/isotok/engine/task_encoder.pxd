cimport cython

from isotok.engine.cuts.seams cimport Seams
from isotok.engine.encoder cimport WorkerEncoder, Request
from isotok.engine.memo.worker cimport Worker
from isotok.engine.tasks cimport Section
from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Units

cdef extern from *:
    # In place of a section's count of ids: its text is not valid.
    const size_t INVALID "SIZE_MAX"

cdef enum:
    # Texts shorter than this are encoded as one, so that their misses overlap.
    SHORT = 2048


@cython.final
cdef class TaskEncoder:
    cdef WorkerEncoder encoder
    cdef Seams seams
    cdef Request request
    cdef Buffer prefix, suffix
    cdef bint needs_check, has_invalid

    cdef int encode(self, Worker worker, Section* sections, size_t count) except -1 nogil
    cdef bint is_valid(self, Units text) noexcept nogil
    cdef int encode_alone(self, Worker worker, Section* section) except -1 nogil
    cdef bint encode_joined(self, Worker worker, Section* sections, size_t count) except -1 nogil
    cdef int part_rows(self, Worker worker, Section* sections, size_t count) except -1 nogil


cdef int add_row_details(Worker worker, size_t first, size_t end, bint with_words) except -1 nogil
