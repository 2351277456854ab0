from libc.stdint cimport int64_t

cdef enum:
    # Copying, scanning or comparing this many characters is one step.
    CHARS_PER_STEP = 32

cdef class Budget:
    cdef int64_t step_limit, steps_granted, until_check, chars_kept
    cdef readonly int64_t char_limit
    cdef object on_progress

    cpdef int spend(self, int64_t steps) except -1
    cdef int check(self) except -1
    cdef int hold(self, int64_t chars) except -1
    cdef int keep(self, int64_t chars) except -1
    cdef int refuse_text(self) except -1
