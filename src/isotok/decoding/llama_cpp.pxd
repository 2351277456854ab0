from isotok.decoding.steps cimport TokenStep


cdef class SpellAsBytes(TokenStep):
    cdef bint byte_level
    cdef dict spellings

    cdef str rewrite(self, str token, bint first, bint last)


cpdef str byte_level_spelling(bytes data)
