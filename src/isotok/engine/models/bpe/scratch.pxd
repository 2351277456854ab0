cimport cython

from isotok.engine.models.model cimport Scratch
from isotok.native.buffers cimport Buffer, Table


@cython.final
cdef class BpeScratch(Scratch):
    cdef Buffer spelling, stand_ins, queue, dropped
    cdef Table known_chars, group
