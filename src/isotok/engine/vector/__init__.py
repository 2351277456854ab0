"""The hottest loops. Each module is built once for every instruction set: see `kernel.build_of`."""
