cimport cython

from isotok.engine.cuts.cutter cimport Cutter
from isotok.engine.memo.pool cimport Pool
from isotok.engine.memo.resolver cimport Resolver
from isotok.engine.memo.worker cimport Worker


@cython.final
cdef class ChunkEncoder:
    cdef readonly Cutter cutter
    cdef readonly Resolver resolver
    cdef readonly Pool pool
    cdef int (*encode)(
        Cutter cutter, Resolver resolver, Worker worker, bint with_spans) except -1 nogil


cdef inline int encode_chunks(ChunkEncoder chunks, Worker worker, bint with_spans) except -1 nogil:
    """Adds to the worker's result the ids of its text's pieces, and perhaps their spans in it."""
    return chunks.encode(chunks.cutter, chunks.resolver, worker, with_spans)
