# The build writes this header.
cdef extern from "compiled_modules.h":
    const char* MODULE_NAMES
    # The definition of the module that has this number among the names.
    void* module_definition(int number) except NULL

cdef extern from "Python.h":
    object create_module "PyModule_FromDefAndSpec"(void* definition, object spec)
    int run_module "PyModule_ExecDef"(object module, void* definition) except -1
