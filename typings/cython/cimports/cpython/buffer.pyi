from cython import p_void, pointer

class Py_buffer:
    buf: p_void
    len: int

PyBUF_RECORDS_RO: int
PyBUF_SIMPLE: int

def PyObject_CheckBuffer(source: object) -> bool: ...
def PyObject_GetBuffer(source: object, view: pointer[Py_buffer], flags: int) -> int: ...
def PyBuffer_Release(view: pointer[Py_buffer]) -> None: ...
