from isotok.encoding.layout cimport Layout
from isotok.encoding.source cimport Source

cdef Layout laid_out(Source source, object groups, object ranges, object overflow)
