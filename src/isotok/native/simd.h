/* Vector instructions under one set of names, which simd.pxd explains. */
#pragma once
#include "machine.h"

#if defined(ISOTOK_AVX2) || defined(ISOTOK_AVX512)
#include "simd_x86.h"
#elif defined(ISOTOK_NEON)
#include "simd_neon.h"
#else
#include "simd_portable.h"
#endif
