from isotok.encoding.encoding cimport Encoding

cdef object matrix(list[Encoding] rows, str field)
