from isotok.engine.memo.worker cimport Worker

cdef int number_words_by_marks(Worker worker, size_t first) except -1 nogil
cdef int number_words_by_pieces(Worker worker, size_t first) except -1 nogil
cdef int to_input_chars(Worker worker, size_t first, bint is_ascii) except -1 nogil
