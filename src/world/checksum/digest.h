/* Digests of values, up to 64 of one type at a time.
 *
 * Every field has a key that comes from its path of names, and a struct's digest is the sum of its
 * fields', so their order and offsets do not matter. A 32-bit number is only multiplied by its
 * key, which vector instructions do for eight at once; whoever adds up digests mixes each first.
 */
#ifndef PFI_DIGEST_H
#define PFI_DIGEST_H

#include "world/checksum/checksum.h"

/* Odd, and 2^64 over the golden ratio. Its multiples stand for positions and handles. */
#define PFI_DIGEST_STEP 0x9E3779B97F4A7C15U
#define PFI_KNOWN_STRINGS 256U

#ifdef __GNUC__
#define PFI_UNROLLED _Pragma("GCC unroll 8")
#else
#define PFI_UNROLLED
#endif

/* Multiplies to 128 bits, and folds the halves. */
PFI_INLINE uint64_t pfi_mix(uint64_t word) {
    uint64_t other = word ^ 0xD1B54A32D192ED03U;
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)word * other;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t a = word >> 32, b = (uint32_t)word, c = other >> 32, d = (uint32_t)other;
    uint64_t middle = a * d + (b * d >> 32);
    return word * other ^ (a * c + (middle >> 32) + ((b * c + (uint32_t)middle) >> 32));
#endif
}

uint64_t pfi_digest_text(pfi_text text);

/* Start one as {.world, .schema}. */
typedef struct pfi_digester {
    const pf_world *world;
    const pfi_schema *schema;
    struct pfi_known_string {
        const char *text;
        uint64_t digest;
    } strings[PFI_KNOWN_STRINGS]; /* by address */
} pfi_digester;

/* Values, and the digest of each so far. */
typedef struct pfi_digest_batch {
    uint32_t count;
    const uint8_t *values[PFI_LANES];
    uint64_t digests[PFI_LANES];
} pfi_digest_batch;

uint64_t pfi_digest_value(pfi_digester *self, const pfi_type *type, uint64_t key,
                          const void *value);

#define PFI_PLANNED_WORDS 256U
#define PFI_PLANNED_FIELDS 64U

/* A component type's fields, flattened once for all its values. */
typedef struct pfi_digest_plan {
    uint64_t constant; /* what every value starts from */
    /* For each 32-bit word from the value's start: its weight, or 0 to pass over it; and the
     * magnitude above which it is a NaN. */
    uint32_t word_count; /* up to the last that has a weight; both go on to a multiple of 8 */
    uint32_t weights[PFI_PLANNED_WORDS], limits[PFI_PLANNED_WORDS];
    uint32_t other_count;
    struct pfi_planned_field {
        const pfi_type *type;
        uint64_t key;
        uint32_t offset;
    } others[PFI_PLANNED_FIELDS];
} pfi_digest_plan;

void pfi_digest_plan_make(pfi_digest_plan *plan, const pfi_type *component);
/* Adds each row's digest to what it has, which includes the plan's constant. Gives the sum of
 * them all, mixed. */
uint64_t pfi_digest_rows(pfi_digester *self, const pfi_digest_plan *plan, pfi_digest_batch *rows);

#endif
