from isotok.chat.templates.budget cimport Budget

cpdef enum:
    TYPED = 0
    UNSURE = 1
    OWN = 2
    WORD = 3
    TRUSTED = 2  # the bit that OWN and WORD share
    AUTHOR = 3
    GENERATED = 4
    MESSAGE_SHIFT = 3

cdef bint is_plain_text(object value) noexcept
cpdef str origins_of(object text, int stamp=*)
cpdef object traced(object text, str origins)

cdef class WriterContext:
    cdef public int stamp

cdef class TextWriter:
    cdef Budget budget
    cdef WriterContext place
    cdef list pieces
    cdef readonly list starts, origins
    cdef Py_ssize_t length
    cdef int last_origin

    cpdef append(self, tuple summands)
    cdef int write(self, object value) except -1
    cdef int start_run(self, Py_ssize_t start, int origin) except -1
    cpdef str text(self)
    cpdef object traced_text(self)
