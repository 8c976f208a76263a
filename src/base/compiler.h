/* Hints and bit tricks that differ between compilers. */
#ifndef PFI_COMPILER_H
#define PFI_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define PFI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PFI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PFI_INLINE static inline __attribute__((always_inline))
#define PFI_NOINLINE __attribute__((noinline))
#define PFI_COLD __attribute__((cold))
#define PFI_PREFETCH(address) __builtin_prefetch(address)
#ifdef __MINGW32__
/* There `printf` means the old Microsoft dialect, without %zu. This names the one in use. */
#include <stdio.h>
#define PFI_PRINTF(text, first) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#else
#define PFI_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif
#else
#define PFI_LIKELY(condition) (condition)
#define PFI_UNLIKELY(condition) (condition)
#define PFI_INLINE static inline
#define PFI_NOINLINE
#define PFI_COLD
#define PFI_PREFETCH(address) (void)(address)
#define PFI_PRINTF(text, first)
#endif

#define PFI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

PFI_INLINE uint64_t pfi_bit(uint32_t position) {
    return (uint64_t)1 << (position & 63);
}

/* The lowest `count` bits, for a count from 0 to 64. */
PFI_INLINE uint64_t pfi_low_bits(uint32_t count) {
    return count >= 64 ? UINT64_MAX : pfi_bit(count) - 1;
}

PFI_INLINE uint32_t pfi_bit_count(uint64_t bits) {
    bits -= (bits >> 1) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
    return (uint32_t)((((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U) >> 56);
}

/* `bits` is not zero. */
PFI_INLINE uint32_t pfi_lowest_bit(uint64_t bits) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(bits);
#else
    return pfi_bit_count((bits - 1) & ~bits);
#endif
}

/* How many bits in a row are set, from `first` upward. */
PFI_INLINE uint32_t pfi_run_length(uint64_t bits, uint32_t first) {
    uint64_t gaps = ~(bits >> first);
    return gaps ? pfi_lowest_bit(gaps) : 64;
}

/* For a second copy of a function, to be called where PFI_HAS_AVX gives true. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define PFI_WITH_AVX __attribute__((target("avx")))
#define PFI_HAS_AVX() __builtin_cpu_supports("avx")
#else
#define PFI_WITH_AVX
#define PFI_HAS_AVX() 0
#endif

/* Four floats, for vector instructions. */
#ifdef __GNUC__
typedef float pfi_float4 __attribute__((vector_size(16)));
#define PFI_FLOAT4(x, y, z, w) ((pfi_float4){x, y, z, w})
#define PFI_AT(vector, lane) ((vector)[lane])
#else
typedef struct pfi_float4 {
    float lanes[4];
} pfi_float4;
#define PFI_FLOAT4(x, y, z, w) ((pfi_float4){{x, y, z, w}})
#define PFI_AT(vector, lane) ((vector).lanes[lane])
#endif

#define PFI_SHUFFLE(vector, x, y, z, w)                                                           \
    PFI_FLOAT4(PFI_AT(vector, x), PFI_AT(vector, y), PFI_AT(vector, z), PFI_AT(vector, w))

#ifdef __GNUC__
#define PFI_BY_LANE(a, operator, b) ((a) operator(b))
#else
#define PFI_BY_LANE(a, operator, b)                                                               \
    PFI_FLOAT4((a).lanes[0] operator(b).lanes[0], (a).lanes[1] operator(b).lanes[1],              \
               (a).lanes[2] operator(b).lanes[2], (a).lanes[3] operator(b).lanes[3])
#endif

PFI_INLINE pfi_float4 pfi_sum(pfi_float4 a, pfi_float4 b) {
    return PFI_BY_LANE(a, +, b);
}

PFI_INLINE pfi_float4 pfi_difference(pfi_float4 a, pfi_float4 b) {
    return PFI_BY_LANE(a, -, b);
}

PFI_INLINE pfi_float4 pfi_product(pfi_float4 a, pfi_float4 b) {
    return PFI_BY_LANE(a, *, b);
}

/* `alignment` is a power of two. */
PFI_INLINE size_t pfi_align(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

PFI_INLINE void *pfi_align_pointer(void *block, size_t alignment) {
    return (char *)block + (pfi_align((uintptr_t)block, alignment) - (uintptr_t)block);
}

#endif
