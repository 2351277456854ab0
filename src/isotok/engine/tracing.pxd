from isotok.engine.memo.worker cimport Worker
from isotok.engine.models.model cimport Model, Token
from isotok.engine.steps.step cimport Chain
from isotok.engine.steps.text cimport Piece, Span, Text

cdef Span span_of(Text text, const Piece* piece, Token token) noexcept nogil
cdef int add_traced(Chain steps, Model model, Worker worker, bint with_words) except -1 nogil
cdef dict spellings_in(Chain steps, Model model, Worker worker)
