from isotok.engine.models.model cimport Model


cdef class ModelLookups:
    cdef public Model _compiled

    cdef Model compiled(self)
