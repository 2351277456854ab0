from cython import pointer
from cython.cimports.cpython.object import PyObject

def class_attribute(kind: type, name: str) -> pointer[PyObject]: ...
