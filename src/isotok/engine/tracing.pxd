from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.engine.models.model cimport Model, Scratch
from isotok.engine.steps.text cimport Text

cdef int split_pieces(Text text, Model model, Scratch scratch, Buffer words) except -1 nogil
