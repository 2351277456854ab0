cpdef tuple survey(bytes data)
