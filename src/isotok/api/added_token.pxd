cpdef object from_record(object record)
