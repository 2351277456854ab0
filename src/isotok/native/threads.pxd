cimport cython
from cpython.object cimport PyObject

cdef extern from "Python.h":
    PyObject** items_of "PySequence_Fast_ITEMS"(object items)

cdef extern from "pythread.h" nogil:
    ctypedef void* Lock "PyThread_type_lock"
    Lock new_lock "PyThread_allocate_lock"()
    void free_lock "PyThread_free_lock"(Lock lock)
    void release "PyThread_release_lock"(Lock lock)
    bint acquire "PyThread_acquire_lock_timed"(Lock lock, long long microseconds, bint interruptible)

cdef enum:
    # Waking a thread takes about as long as this many tries of a lock, so a wait starts with those.
    SPINS = 4000
    IDLE_MICROSECONDS = 2000000
    FOREVER = -1


cdef class Job:
    cdef int run(self, size_t thread) except -1 nogil


@cython.final
cdef class Helper:
    cdef Lock offered, done
    cdef Job job
    cdef size_t number
    cdef object error
    cdef bint is_dismissed

    cdef int serve(self) except -1 nogil
    cdef void finish(self) noexcept nogil


cdef bint wait_for(Lock lock, int microseconds) noexcept nogil
cdef list take_idle(size_t count)
cdef list take_helpers(size_t count)
cdef int run_together(Job job, size_t count) except -1
