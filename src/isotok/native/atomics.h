/* The few atomic operations that threads without the GIL need. atomics.pxd explains them. */
#pragma once
#include <stdint.h>

#if defined(_MSC_VER)
#include <intrin.h>

#if defined(_M_X64)
#define order_memory() _ReadWriteBarrier()
#else
#define order_memory() __dmb(_ARM64_BARRIER_ISH)
#endif
#define acquire_fence() order_memory()
#define release_fence() order_memory()
#define atomic_read(word) (*(volatile int64_t *)(word))
#define atomic_write(word, value) ((void)(*(volatile int64_t *)(word) = (value)))
#define exchange(word, value) _InterlockedExchange64((volatile __int64 *)(word), value)
#define take_ticket(word) _InterlockedExchangeAdd64((volatile __int64 *)(word), 1)

#else
#define acquire_fence() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define release_fence() __atomic_thread_fence(__ATOMIC_RELEASE)
#define atomic_read(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define atomic_write(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#define exchange(word, value) __atomic_exchange_n(word, value, __ATOMIC_ACQUIRE)
#define take_ticket(word) __atomic_fetch_add(word, 1, __ATOMIC_RELAXED)
#endif
