# The build writes this header.
cdef extern from "module_names.h":
    const char* MODULE_NAMES
