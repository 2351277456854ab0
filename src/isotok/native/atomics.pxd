from libc.stdint cimport int64_t

cdef extern from "isotok/native/atomics.h" nogil:
    # A thread that reads what was written after a release fence, and then passes an acquire fence,
    # also sees all that was written before the release fence.
    void acquire_fence()
    void release_fence()
    int64_t atomic_read(const int64_t* word)
    void atomic_write(int64_t* word, int64_t value)
    # Both return what the word held before.
    int64_t exchange(int64_t* word, int64_t value)
    int64_t take_ticket(int64_t* word)


cdef inline int64_t read_published(const int64_t* word) noexcept nogil:
    cdef int64_t value = atomic_read(word)
    acquire_fence()
    return value


cdef inline void publish(int64_t* word, int64_t value) noexcept nogil:
    """Whoever reads this value with `read_published` sees all that was written before it."""
    release_fence()
    atomic_write(word, value)
