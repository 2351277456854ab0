from isotok.vocab.merges cimport Merges
from isotok.engine.models.model cimport Model
from isotok.native.strings cimport Strings


cdef list packed(Strings strings)
cdef list packed_vocabulary(Model model)
cdef list packed_merges(Merges merges)
