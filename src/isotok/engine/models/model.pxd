from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer, extend, reserve
from isotok.vocab.vocabulary cimport Vocabulary
from isotok.native.simd cimport Bytes, store64
from isotok.engine.steps.text cimport Text, piece_count

cdef enum:
    HIGHEST_ID = 0xFFFFFF

ctypedef struct Token:
    uint32_t id
    uint32_t start
    uint32_t end

ctypedef uint32_t ByteIds[256]


cdef class Scratch:
    cdef Buffer tokens, piece_ends, ids, work, places
    cdef uint64_t random


cdef class Model:
    cdef readonly size_t size
    cdef readonly bint is_random, has_loose_spans, has_shared_ids
    cdef uint32_t spelled_id
    cdef Vocabulary vocabulary
    cdef tuple spare
    cdef dict recent_words

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cdef int finish(self, Scratch scratch, Text text) except -1 nogil
    cdef int find_fallback_bytes(self, uint32_t* ids) except -1
    cpdef uint32_t find(self, str token) except? 0
    cpdef str spell(self, uint32_t id, str source, bint is_first)
    cpdef list tokenize(self, str text)
    cdef list work_out(self, str text)
    cdef str own_spelling(self, Token token, Bytes data)


cdef inline Token* tokens_of(Scratch scratch) noexcept nogil:
    return <Token*>scratch.tokens.data


cdef inline size_t token_count(Scratch scratch) noexcept nogil:
    return scratch.tokens.size // sizeof(Token)


cdef inline uint32_t* begin_pieces(Scratch scratch, Text text) except NULL nogil:
    """Starts with no tokens, and returns the room for the ends of the pieces."""
    scratch.tokens.size = scratch.piece_ends.size = 0
    reserve(scratch.tokens, 0)
    return <uint32_t*>extend(scratch.piece_ends, 4 * piece_count(text))


cdef inline int add_token(Scratch scratch, uint32_t id, size_t start, size_t end) except -1 nogil:
    (<Token*>extend(scratch.tokens, sizeof(Token)))[0] = Token(id, start, end)
    return 0


cdef inline uint32_t* flat_ids(Scratch scratch) except NULL nogil:
    """The ids of the tokens, with room before and after."""
    cdef size_t i, count = token_count(scratch)
    cdef uint32_t* ids = <uint32_t*>reserve(scratch.ids, 4 * count + 4) + 1
    cdef const Token* tokens = tokens_of(scratch)
    cdef uint32_t* out = ids
    for i in range(count // 4 + 1):  # one at a time, the compiler makes slow vector code of it
        store64(out, tokens[0].id | (<uint64_t>tokens[1].id << 32))
        store64(out + 2, tokens[2].id | (<uint64_t>tokens[3].id << 32))
        out += 4
        tokens += 4
    return ids
