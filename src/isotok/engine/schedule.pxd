cimport cython

from isotok.engine.memo.chunk_encoder cimport ChunkEncoder
from isotok.engine.models.model cimport Model
from isotok.engine.steps.step cimport Chain


@cython.final
cdef class Schedule:
    cdef readonly Model model
    cdef readonly Chain all_steps, first_steps
    cdef readonly ChunkEncoder chunks
    cdef readonly list rest
    cdef readonly bint needs_tracking, can_join, cuts_end_words, pieces_are_words
    cdef readonly object raw_model
    cdef object stages, known_seams
    cdef list added
    cdef dict token_steps

    cdef bint follow(self, Schedule previous, list added) except -1
