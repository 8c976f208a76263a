/* The digest of a value of any type, and the plans that give the same digest faster. */
#include "world/checksum/digest.h"

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define HAS_WIDE_WORDS
#include <immintrin.h>
#endif

#define FLOAT_INFINITY 0x7F800000U
#define DOUBLE_INFINITY 0x7FF0000000000000U
#define WORDS_AT_ONCE 8U

static uint32_t without_payload(uint32_t word, uint32_t limit) {
    return (word & INT32_MAX) > limit ? UINT32_MAX : word;
}

static uint32_t limit_of(const pfi_type *type) {
    return type->kind == PF_KIND_FLOAT ? FLOAT_INFINITY : INT32_MAX;
}

uint64_t pfi_scalar_bits(const pfi_type *type, const void *value) {
    uint16_t half;
    uint64_t whole;
    switch (type->size) {
    case sizeof(uint32_t):
        return without_payload(pfi_load32(value), limit_of(type));
    case sizeof whole:
        whole = pfi_load64(value);
        return type->kind == PF_KIND_FLOAT && (whole & INT64_MAX) > DOUBLE_INFINITY ? UINT64_MAX
                                                                                    : whole;
    case sizeof half:
        memcpy(&half, value, sizeof half);
        return half;
    default:
        return type->kind == PF_KIND_BOOL ? *(const uint8_t *)value != 0 : *(const uint8_t *)value;
    }
}

uint64_t pfi_any_bits(const pf_any *any) {
    pf_type as = any->private_kind == PF_ANY_BOOL    ? PF_BOOL
                 : any->private_kind == PF_ANY_FLOAT ? PF_F64
                                                     : PF_U64;
    return any->private_kind == PF_ANY_NULL
               ? 0
               : pfi_scalar_bits(pfi_builtin_type(as), &any->private_as);
}

uint64_t pfi_digest_text(pfi_text text) {
    uint64_t digest = text.length * PFI_DIGEST_STEP;
    for (size_t at = 0; at < text.length;) {
        uint64_t word = 0;
        for (size_t end = text.length - at < 8 ? text.length : at + 8; at < end; at++)
            word = word << 8 | (uint8_t)text.data[at];
        digest = pfi_mix(digest + word);
    }
    return digest;
}

/* An empty string is null and has the digest 0, like an entry that is not yet used. */
PFI_INLINE uint64_t digest_string(pfi_digester *self, uint64_t key, pf_string string) {
    struct pfi_known_string *known =
        &self->strings[((uintptr_t)string.private_text >> 4) % PFI_KNOWN_STRINGS];
    if (PFI_UNLIKELY(known->text != string.private_text))
        *known = (struct pfi_known_string){string.private_text,
                                           pfi_digest_text(pfi_string_view(string))};
    return known->digest * (key | 1);
}

PFI_INLINE uint64_t digest_reference(const pfi_digester *self, uint64_t key,
                                     const void *reference) {
    return pfi_mix(key + pfi_unmarked(self->world, *(const pf_object *)reference));
}

static bool is_word(const pfi_type *type) {
    return pfi_type_is_scalar(type) && type->size == sizeof(uint32_t);
}

static uint32_t weight_of(uint64_t key) {
    return (uint32_t)key | 1;
}

static uint64_t part_key(uint64_t key, uint64_t part) {
    return pfi_mix(key + (part + 1) * PFI_DIGEST_STEP);
}

static uint64_t field_key(uint64_t key, const pfi_field *field) {
    return part_key(key + pfi_digest_text(field->name.text), pfi_type_form(field->type));
}

static uint64_t digest_elements(pfi_digester *self, const pfi_type *element, uint64_t key,
                                const uint8_t *items, size_t count) {
    uint64_t digest = part_key(key, count);
    key = part_key(~key, pfi_type_form(element));
    for (size_t i = 0; i < count; i++)
        digest +=
            part_key(key + pfi_digest_value(self, element, key, items + i * element->size), i);
    return digest;
}

static uint64_t digest_list(pfi_digester *self, const pfi_type *element, uint64_t key,
                            const pf_list *list) {
    return digest_elements(self, pfi_list_element_type(list, element), key, list->private_items,
                           list->private_count);
}

static uint64_t digest_map(pfi_digester *self, const pfi_type *type, uint64_t key,
                           const pf_map *map) {
    type = pfi_map_entries_type(map, type);
    uint64_t digest = key, of_keys = part_key(key, pfi_type_form(type->key));
    uint64_t of_values = part_key(~key, pfi_type_form(type->element));
    for (pf_map_entry entry = {0}; map->private_count && pf_map_next(map, &entry);)
        digest = pfi_mix(digest + pfi_digest_value(self, type->key, of_keys, entry.key) +
                         pfi_digest_value(self, type->element, of_values, entry.value));
    return digest;
}

static uint64_t digest_any(pfi_digester *self, const pfi_type *type, uint64_t key,
                           const pf_any *any) {
    key = part_key(key, any->private_kind);
    switch (any->private_kind) {
    case PF_ANY_STRING:
        return key + digest_string(self, key, any->private_as.string);
    case PF_ANY_REF:
        return digest_reference(self, key, &any->private_as.object);
    case PF_ANY_LIST:
        return digest_list(self, type, key, &any->private_as.list);
    case PF_ANY_MAP:
        return digest_map(self, type->element, key, &any->private_as.map);
    default:
        return pfi_mix(key + pfi_any_bits(any));
    }
}

static uint64_t digest_parts(pfi_digester *self, const pfi_type *type, uint64_t key,
                             const uint8_t *value) {
    uint64_t digest = 0;
    for (uint32_t i = 0; i < type->count; i++)
        digest += pfi_scalar_bits(type->element, value + i * sizeof(float)) *
                  weight_of(part_key(key, i));
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (!pfi_field_counts(field))
            continue;
        uint64_t own = field_key(key, field);
        digest += own + pfi_digest_value(self, field->type, own, value + field->offset);
    }
    return digest;
}

uint64_t pfi_digest_value(pfi_digester *self, const pfi_type *type, uint64_t key,
                          const void *value) {
    const pf_component_ref *reference = value;
    switch (type->kind) {
    case PF_KIND_BOOL:
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
    case PF_KIND_ENUM:
        return is_word(type) ? pfi_scalar_bits(type, value) * weight_of(key)
                             : pfi_mix(key + pfi_scalar_bits(type, value));
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return digest_string(self, key, *(const pf_string *)value);
    case PF_KIND_REF:
        return digest_reference(self, key, value);
    case PF_KIND_COMPONENT_REF:
        return digest_reference(
            self, key + pfi_digest_text(pfi_type_name_of(self->schema, reference->type)),
            &reference->object);
    case PF_KIND_VECTOR:
    case PF_KIND_STRUCT:
        return digest_parts(self, type, key, value);
    case PF_KIND_ARRAY:
        return digest_elements(self, type->element, key, value, type->count);
    case PF_KIND_LIST:
        return digest_list(self, type->element, key, value);
    case PF_KIND_MAP:
        return digest_map(self, type, key, value);
    case PF_KIND_ANY:
        return digest_any(self, type, key, value);
    case PF_KIND_POINTER:
    case PF_KIND_OPAQUE:
        break;
    }
    return 0;
}

static void plan_word(pfi_digest_plan *plan, const pfi_type *type, uint64_t key, uint32_t at) {
    for (size_t end = pfi_align(plan->word_count, WORDS_AT_ONCE); end <= at;
         end += WORDS_AT_ONCE) {
        memset(plan->weights + end, 0, WORDS_AT_ONCE * sizeof(uint32_t));
        memset(plan->limits + end, 0, WORDS_AT_ONCE * sizeof(uint32_t));
    }
    plan->word_count = at < plan->word_count ? plan->word_count : at + 1;
    plan->weights[at] = weight_of(key);
    plan->limits[at] = limit_of(type);
}

/* False if the plan has no room. */
static bool plan_value(pfi_digest_plan *plan, const pfi_type *type, uint64_t key,
                       uint32_t offset) {
    bool has_weights = offset + type->size <= sizeof plan->weights;
    if (has_weights && is_word(type)) {
        plan_word(plan, type, key, offset / sizeof(uint32_t));
    } else if (has_weights && type->kind == PF_KIND_VECTOR) {
        for (uint32_t i = 0; i < type->count; i++)
            plan_word(plan, type->element, part_key(key, i), offset / (uint32_t)sizeof(float) + i);
    } else if (type->kind == PF_KIND_STRUCT) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            const pfi_field *field = &type->fields[i];
            if (!pfi_field_counts(field))
                continue;
            uint64_t own = field_key(key, field);
            plan->constant += own;
            if (!plan_value(plan, field->type, own, offset + field->offset))
                return false;
        }
    } else if (plan->other_count < PFI_PLANNED_FIELDS) {
        plan->others[plan->other_count++] = (struct pfi_planned_field){type, key, offset};
    } else {
        return false;
    }
    return true;
}

void pfi_digest_plan_make(pfi_digest_plan *plan, const pfi_type *component) {
    uint64_t key = pfi_digest_text(component->name.text);
    plan->constant = key;
    plan->word_count = plan->other_count = 0;
    if (plan_value(plan, component, key, 0))
        return;
    plan->constant = key;
    plan->word_count = 0;
    plan->other_count = 1;
    plan->others[0] = (struct pfi_planned_field){component, key, 0};
}

#ifdef HAS_WIDE_WORDS
#define WIDE __attribute__((target("avx2")))

WIDE PFI_INLINE __m256i load_wide(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

/* The sum of each pair of words. */
WIDE PFI_INLINE __m256i weigh(__m256i words, __m256i weights, __m256i limits) {
    __m256i magnitudes = _mm256_and_si256(words, _mm256_set1_epi32(INT32_MAX));
    words = _mm256_or_si256(words, _mm256_cmpgt_epi32(magnitudes, limits));
    return _mm256_add_epi64(
        _mm256_mul_epu32(words, weights),
        _mm256_mul_epu32(_mm256_srli_epi64(words, 32), _mm256_srli_epi64(weights, 32)));
}

/* A weight is odd, which makes the mask: no other word is read, and none past a value's end. */
WIDE PFI_INLINE __m256i weigh_two_rows(const uint8_t *const *values, size_t offset,
                                       __m256i weights, __m256i limits) {
    __m256i mask = _mm256_slli_epi32(weights, 31);
    __m256i a =
        weigh(_mm256_maskload_epi32((const void *)(values[0] + offset), mask), weights, limits);
    __m256i b =
        weigh(_mm256_maskload_epi32((const void *)(values[1] + offset), mask), weights, limits);
    return _mm256_add_epi64(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
}

WIDE PFI_INLINE void add_four(uint64_t *digests, __m256i sums) {
    _mm256_storeu_si256((void *)digests, _mm256_add_epi64(sums, load_wide(digests)));
}

PFI_INLINE long long load_pair(const void *words) {
    return (long long)pfi_load64(words);
}

/* Four rows at a time, and of each eight words; or the last two, which fill one vector. */
WIDE static void add_words_wide(const pfi_digest_plan *plan, pfi_digest_batch *rows) {
    size_t count = rows->count, word = 0;
    for (; count % 4; count++) {
        rows->values[count] = rows->values[0];
        rows->digests[count] = 0;
    }
    size_t last =
        plan->word_count % WORDS_AT_ONCE == 2 && plan->weights[plan->word_count - 2] ? 2 : 0;
    for (; word + last < plan->word_count; word += WORDS_AT_ONCE) {
        __m256i weights = load_wide(plan->weights + word), limits = load_wide(plan->limits + word);
        size_t offset = word * sizeof(uint32_t);
        for (size_t row = 0; row < count; row += 4) {
            __m256i low = weigh_two_rows(rows->values + row, offset, weights, limits);
            __m256i high = weigh_two_rows(rows->values + row + 2, offset, weights, limits);
            add_four(rows->digests + row,
                     _mm256_add_epi64(_mm256_permute2x128_si256(low, high, 0x21),
                                      _mm256_blend_epi32(low, high, 0xF0)));
        }
    }
    if (!last)
        return;
    __m256i weights = _mm256_set1_epi64x(load_pair(plan->weights + word));
    __m256i limits = _mm256_set1_epi64x(load_pair(plan->limits + word));
    for (size_t row = 0, offset = word * sizeof(uint32_t); row < count; row += 4) {
        const uint8_t *const *values = rows->values + row;
        __m256i words =
            _mm256_setr_epi64x(load_pair(values[0] + offset), load_pair(values[1] + offset),
                               load_pair(values[2] + offset), load_pair(values[3] + offset));
        add_four(rows->digests + row, weigh(words, weights, limits));
    }
}
#endif

static void add_words(const pfi_digest_plan *plan, pfi_digest_batch *rows) {
#ifdef HAS_WIDE_WORDS
    if (__builtin_cpu_supports("avx2")) {
        add_words_wide(plan, rows);
        return;
    }
#endif
    for (size_t word = 0; word < plan->word_count; word++) {
        uint64_t weight = plan->weights[word];
        uint32_t limit = plan->limits[word];
        for (size_t row = 0; weight && row < rows->count; row++)
            rows->digests[row] +=
                without_payload(pfi_load32(rows->values[row] + word * sizeof limit), limit) *
                weight;
    }
}

/* Neighbours mostly have the same string. */
static void add_strings(pfi_digester *self, struct pfi_planned_field field,
                        pfi_digest_batch *rows) {
    const char *last = NULL;
    uint64_t digest = 0;
    size_t count = rows->count;
    PFI_UNROLLED
    for (size_t row = 0; row < count; row++) {
        const pf_string *string = (const void *)(rows->values[row] + field.offset);
        if (PFI_UNLIKELY(string->private_text != last)) {
            last = string->private_text;
            digest = digest_string(self, field.key, *string);
        }
        rows->digests[row] += digest;
    }
}

uint64_t pfi_digest_rows(pfi_digester *self, const pfi_digest_plan *plan, pfi_digest_batch *rows) {
    size_t count = rows->count;
    add_words(plan, rows);
    for (uint32_t i = 0; i < plan->other_count; i++) {
        struct pfi_planned_field field = plan->others[i];
        if (field.type->kind == PF_KIND_STRING || field.type->kind == PF_KIND_PREFAB)
            add_strings(self, field, rows);
        else if (field.type->kind == PF_KIND_REF)
            for (size_t row = 0; row < count; row++)
                rows->digests[row] +=
                    digest_reference(self, field.key, rows->values[row] + field.offset);
        else
            for (size_t row = 0; row < count; row++)
                rows->digests[row] += pfi_digest_value(self, field.type, field.key,
                                                       rows->values[row] + field.offset);
    }
    uint64_t sum = 0;
    PFI_UNROLLED
    for (size_t row = 0; row < count; row++)
        sum += pfi_mix(rows->digests[row]);
    return sum;
}
