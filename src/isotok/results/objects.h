/* All that isotok assumes of CPython's objects. ints.py checks it, and can do without it. */
#pragma once
#include <string.h>

#define INT_SIZE sizeof(PyLongObject)

/* `small` is one of CPython's own small ints, and `usual` any other positive int of one digit. */
static inline void write_immortal_int(
    PyObject *place, PyObject *small, PyObject *usual, uint32_t value
) {
    memcpy(place, usual, INT_SIZE);
    /* Since 3.12 small ints are immortal, and their header says so in this version's way. */
    memcpy(place, small, sizeof(PyObject));
#if PY_VERSION_HEX < 0x030C0000
    /* Centuries of releases would not use up this count. */
    Py_SET_REFCNT(place, PY_SSIZE_T_MAX / 2);
#endif
    memcpy((char *)place + PyLong_Type.tp_basicsize, &value, 4);
}
