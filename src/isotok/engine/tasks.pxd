cimport cython
from libc.stdint cimport int64_t

from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Units

cdef enum:
    # In characters: what a thread takes at a time, and what a text costs beyond its length.
    TASK_COST = 1 << 14
    TEXT_COST = 16

# A text, or the part of one between two seams that the thread will look for.
ctypedef struct Section:
    Units text
    size_t row
    unsigned int number
    unsigned int count  # of the text's sections
    size_t id_count

ctypedef struct Task:
    size_t first  # its sections
    size_t end
    # Once it is done: where its tokens are, and where they belong.
    size_t thread
    size_t source
    size_t target
    size_t id_count

# The tasks that one thread starts on, in a cache line of their own.
ctypedef struct Share:
    int64_t next
    int64_t end
    int64_t padding[14]


@cython.final
cdef class Tasks:
    cdef Buffer sections, tasks, shares
    cdef size_t cost, open_cost, open_first

    cdef int add(self, Section section) except -1
    cdef int close(self) except -1
    cdef void clear(self) noexcept
    cdef int deal(self, size_t threads) except -1
    cdef Task* take(self, size_t thread, size_t* passed) noexcept nogil


cdef inline size_t task_count(Tasks tasks) noexcept nogil:
    return tasks.tasks.size // sizeof(Task)


cdef inline Section* sections_of(Tasks tasks) noexcept nogil:
    return <Section*>tasks.sections.data
