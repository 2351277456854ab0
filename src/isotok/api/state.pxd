cimport cython

from isotok.encoding.settings cimport CallSettings
from isotok.vocab.vocabulary cimport Vocabulary


@cython.final
cdef class State:
    cdef readonly object assembly, truncation, padding
    cdef readonly bint encode_special_tokens
    cdef object stages
    cdef Vocabulary vocabulary
    cdef dict added_ids, added_tokens
    cdef bint keeps_models_ids
    cdef object decoding
    cdef CallSettings framed, bare
    cdef dict known_settings

    cdef object token_to_id(self, str token)
    cdef object id_to_token(self, object token_id)
    cdef object detokenizer(self)
    cdef CallSettings own_settings(self, bint add_special_tokens)
    cdef CallSettings settings(
        self, bint add_special_tokens, truncation, padding, encode_special_tokens, int detail
    )
    cdef CallSettings new_settings(
        self, bint add_special_tokens, truncation, padding, encode_special_tokens, int detail
    )


cdef bint is_exact(object value) noexcept
cdef object key_of(object option)
