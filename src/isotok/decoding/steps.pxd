cdef class DecoderStep:
    cdef readonly tuple needles

    cpdef list run(self, list[str] tokens)

cdef class TokenStep(DecoderStep):
    cdef str rewrite(self, str token, bint first, bint last)

cdef class ReplaceText(TokenStep):
    cdef readonly str old
    cdef readonly str new

cdef class ReplaceRegex(TokenStep):
    cdef object normalize

cdef class Strip(TokenStep):
    cdef str content
    cdef readonly Py_ssize_t start
    cdef readonly Py_ssize_t stop

cdef class Metaspace(TokenStep):
    cdef str marker
    cdef str first_space

cdef class WordPiece(TokenStep):
    cdef str prefix
    cdef bint cleanup

cdef class WordEnds(TokenStep):
    cdef str suffix

cdef class Ctc(DecoderStep):
    cdef str pad
    cdef str delimiter
    cdef bint cleanup

cdef class Fuse(DecoderStep):
    pass

cdef class ByteLevel(DecoderStep):
    pass

cdef class ByteFallback(DecoderStep):
    pass

cdef str clean_up(str text)
cdef int fallback_byte(str token) except -2
cdef bytes byte_level_bytes(str token)
cdef list spell_run(bytearray run)
cdef str run_on_text(object steps, str text)
cpdef str run_steps(object steps, list[str] tokens)
