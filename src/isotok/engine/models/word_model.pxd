from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport Model


cdef class WordModel(Model):
    cdef str unknown_token
    cdef uint32_t unknown_id

    cdef uint32_t unknown(self) except? 0 nogil
