cimport cython

from isotok.engine.memo.table cimport Memo
from isotok.engine.memo.worker cimport Worker
from isotok.engine.models.model cimport Model


@cython.final
cdef class Pool:
    cdef Model model
    cdef Memo memo
    cdef Worker first
    cdef readonly object others
    cdef object memo_bytes, __weakref__

    cdef Worker borrow(self)
    cdef Worker other_worker(self)
    cdef int give_back(self, Worker worker) except -1
