from isotok.engine.merges cimport Merges


cdef tuple packed(Merges merges)
