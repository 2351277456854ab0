cimport cython

from isotok.engine.models.model cimport Model
from isotok.engine.pipeline cimport Pipeline


@cython.final
cdef class Assembly:
    cdef readonly object spec, stages, added, encoder
    cdef readonly Model model
    cdef readonly Pipeline pipeline
    cdef public bint keeps_models_ids
    cdef object next_id
    cdef Py_ssize_t known_size, ids_before_table
    cdef readonly list decoding
    cdef object __weakref__

    cdef int build(self, Assembly previous, object patterns) except -1
    @cython.locals(assembly=Assembly)
    cpdef tuple with_tokens(self, object tokens)
