from isotok.api.stream cimport DecodeStream as OwnStream

cdef class DecodeStream:
    cdef OwnStream own
    cdef object served
    cdef object stock
    cdef list context
    cdef list held
    cdef bint has_seed
    cdef bint skips_special_tokens

    cdef object step_stock(self, object tokenizer, object id)
    cdef object resumed(self, object kind, object tokenizer)
