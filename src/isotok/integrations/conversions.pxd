from isotok.api.state cimport State

cdef State state_of(tokenizer)
