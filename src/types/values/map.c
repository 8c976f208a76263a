/* Maps that keep insertion order; internal.h has their layout.
 *
 * The index has two buckets per position, probed linearly. A bucket is 0 or a position plus 1.
 * One that leads to a gap does not end a search, and the next key to pass takes it over. */
#include "types/values/internal.h"

#define LEAST_ORDER 2U

static size_t gap_words(uint8_t order) {
    return (((size_t)1 << order) + 63) / 64;
}

static uint64_t index_size(uint8_t order) {
    return sizeof(pfi_map_index) + gap_words(order) * sizeof(uint64_t) +
           ((uint64_t)(2 * sizeof(uint32_t)) << order);
}

uint64_t pfi_map_block_size(const pfi_type *type, uint8_t order) {
    uint64_t entries = (uint64_t)type->entry_size << order;
    return order > PFI_SMALL_MAP_ORDER ? entries + index_size(order) : entries;
}

static uint32_t *buckets_of(const pf_map *map) {
    return (uint32_t *)(pfi_map_index_of(map)->gaps + gap_words(map->private_order));
}

static size_t bucket_mask(const pf_map *map) {
    return ((size_t)2 << map->private_order) - 1;
}

static bool is_gap(const pfi_map_index *index, uint32_t position) {
    return index->gaps[position / 64] & pfi_bit(position);
}

size_t pfi_map_skip_gaps(const pf_map *map, size_t position) {
    const pfi_map_index *index = pfi_map_index_of(map);
    if (position < index->first)
        position = index->first;
    while (position < index->end) {
        uint64_t filled = ~index->gaps[position / 64] >> (position % 64);
        if (filled)
            return position + pfi_lowest_bit(filled);
        position = (position | 63) + 1;
    }
    return position;
}

static void index_entry(pf_map *map, size_t position) {
    const pfi_map_index *index = pfi_map_index_of(map);
    uint32_t *buckets = buckets_of(map);
    size_t mask = bucket_mask(map);
    size_t at = pfi_key_hash(map->private_type->key, pfi_map_entry_at(map, position)) & mask;
    while (buckets[at] && !is_gap(index, buckets[at] - 1))
        at = (at + 1) & mask;
    buckets[at] = (uint32_t)position + 1;
}

bool pfi_map_indexes_refs(const pf_map *map) {
    return pfi_map_indexed(map) && (map->private_type->key->holds & PFI_HOLDS_REFS);
}

void pfi_map_reindex(pf_map *map) {
    if (!pfi_map_indexed(map))
        return;
    memset(buckets_of(map), 0, (bucket_mask(map) + 1) * sizeof(uint32_t));
    for (size_t position = 0; pfi_map_step(map, &position);)
        index_entry(map, position - 1);
}

void pfi_map_start(pf_map *map) {
    if (!pfi_map_indexed(map))
        return;
    pfi_map_index *index = pfi_map_index_of(map);
    index->first = 0;
    index->end = map->private_count;
    memset(index->gaps, 0, gap_words(map->private_order) * sizeof *index->gaps);
    pfi_map_reindex(map);
}

void pfi_map_commit(pf_map *map) {
    if (pfi_map_indexed(map))
        index_entry(map, pfi_map_index_of(map)->end++);
    map->private_count++;
}

const pfi_type *pfi_map_type_newest(const pfi_heap *heap, const pfi_type *type) {
    const pfi_type *newest = heap->schema ? pfi_schema_type(heap->schema, type->id) : NULL;
    return newest && pfi_map_type_same(newest, type) ? newest : type;
}

pf_status pfi_map_check(const pf_map *map, const pfi_type *type) {
    const pfi_type *own = map->private_type;
    if (!own || pfi_map_type_same(own, type))
        return PF_OK;
    return PFI_FAIL(PF_ERROR_TYPE, "expected %s, but got %s%s", type->name.text.data,
                    own->name.text.data,
                    own->id == type->id ? " as it was before a load changed it" : "");
}

pf_status pfi_map_bind(pf_map *map, const pfi_type *type) {
    PFI_TRY(pfi_map_check(map, type));
    map->private_type = type;
    return PF_OK;
}

/* `key` is consulted only without `native`. */
PFI_INLINE bool has_key(const pfi_type *type, const uint8_t *entry, const void *native,
                        const pfi_key *key) {
    if (native)
        return pfi_value_equal(type, entry, native);
    const pf_string *string = (const void *)entry;
    if (type->kind == PF_KIND_ANY) {
        const pf_any *any = (const void *)entry;
        if (any->private_kind != PF_ANY_STRING)
            return false;
        string = &any->private_as.string;
    }
    return key->escaped ? pfi_path_matches(key->text, pfi_string_view(*string))
                        : pfi_text_equal(key->text, pfi_string_view(*string));
}

PFI_INLINE void *search_as_spelled(const pf_map *map, const void *native, const pfi_key *key) {
    if (map->private_count == 0)
        return NULL;
    const pfi_type *type = map->private_type;
    if (!pfi_map_indexed(map) || (!native && key->escaped)) {
        size_t position = 0;
        for (uint8_t *entry; (entry = pfi_map_step(map, &position));)
            if (has_key(type->key, entry, native, key))
                return entry + type->value_offset;
        return NULL;
    }
    const pfi_map_index *index = pfi_map_index_of(map);
    const uint32_t *buckets = buckets_of(map);
    size_t mask = bucket_mask(map);
    uint64_t hash = native ? pfi_key_hash(type->key, native) : pfi_key_hash_text(key->text);
    for (size_t at = hash & mask; buckets[at]; at = (at + 1) & mask) {
        uint8_t *entry = pfi_map_entry_at(map, buckets[at] - 1);
        if (!is_gap(index, buckets[at] - 1) && has_key(type->key, entry, native, key))
            return entry + type->value_offset;
    }
    return NULL;
}

PFI_INLINE void *search(const pf_map *map, const void *native, const pfi_key *key) {
    void *value = search_as_spelled(map, native, key);
    if (value || map->private_count == 0 || !(map->private_type->key->holds & PFI_HOLDS_PREFABS))
        return value;
    return pfi_key_find_renamed(map, native, key);
}

void *pfi_map_find(const pf_map *map, const void *native_key) {
    return native_key ? search(map, native_key, NULL) : NULL;
}

void *pfi_map_lookup(const pf_map *map, const pfi_key *key) {
    return search(map, key->native, key);
}

static void free_block(const pfi_heap *heap, const pf_map *map) {
    if (map->private_owned)
        pfi_release(heap->allocator, map->private_entries);
}

/* `to` may be the map's own block. */
static void close_gaps(const pf_map *map, uint8_t *to) {
    size_t size = map->private_type->entry_size;
    size_t position = 0;
    for (const uint8_t *entry; (entry = pfi_map_step(map, &position)); to += size)
        memmove(to, entry, size);
}

/* For one more entry. Gaps are closed in place only when that frees half the block, which makes
 * the cost of doing so constant per entry. */
static pf_status make_room(pfi_heap *heap, pf_map *map) {
    size_t count = map->private_count;
    size_t capacity = (size_t)1 << map->private_order;
    if ((map->private_owned || pfi_map_indexed(map)) && pfi_map_end(map) < capacity)
        return PF_OK;
    if (pfi_map_indexed(map) && count <= capacity / 2) {
        close_gaps(map, map->private_entries);
    } else {
        uint8_t order = pfi_order_for((pfi_map_indexed(map) ? capacity : count) + 1);
        if (order < LEAST_ORDER)
            order = LEAST_ORDER;
        void *block = NULL;
        PFI_TRY(
            pfi_block_allocate(heap, order, pfi_map_block_size(map->private_type, order), &block));
        close_gaps(map, block);
        free_block(heap, map);
        map->private_entries = block;
        map->private_order = order;
        map->private_owned = true;
    }
    pfi_map_start(map);
    return PF_OK;
}

/* `native_key` is new, lies outside the map, and is left zeroed on success. */
static pf_status add(pfi_heap *heap, pf_map *map, void *native_key, pf_value value,
                     void **result) {
    const pfi_type *type = map->private_type;
    if (pfi_key_null(type->key, native_key))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a map's key cannot be null");
    pfi_temporary made;
    PFI_TRY(pfi_temporary_make(heap, type->element, map->private_depth, value, &made));
    pf_status status = make_room(heap, map);
    if (status != PF_OK) {
        pfi_temporary_drop(heap, &made);
        return status;
    }
    uint8_t *entry = pfi_map_entry_at(map, pfi_map_end(map));
    memcpy(entry, native_key, type->key->size);
    memset(native_key, 0, type->key->size);
    pfi_temporary_move(heap, &made, entry + type->value_offset);
    pfi_map_commit(map);
    *result = entry + type->value_offset;
    return PF_OK;
}

pf_status pfi_map_ensure(pfi_heap *heap, pf_map *map, void *native_key, void **value) {
    *value = pfi_map_find(map, native_key);
    return *value ? PF_OK : add(heap, map, native_key, pf_default(), value);
}

pf_status pfi_map_put(pfi_heap *heap, pf_map *map, const pfi_key *key, pf_value value,
                      void **result) {
    const pfi_type *type = map->private_type;
    void *place = pfi_map_lookup(map, key);
    if (place) {
        PFI_TRY(pfi_value_assign(heap, type->element, place, value));
    } else {
        pfi_temporary made;
        PFI_TRY(pfi_key_make(heap, key, type->key, map->private_depth, &made));
        pf_status status = add(heap, map, made.value, value, &place);
        pfi_temporary_drop(heap, &made);
        PFI_TRY(status);
    }
    if (result)
        *result = place;
    return PF_OK;
}

static void release_entry(pfi_heap *heap, const pfi_type *type, uint8_t *entry) {
    pfi_value_release(heap, type->key, entry);
    pfi_value_release(heap, type->element, entry + type->value_offset);
}

void pfi_map_remove(pfi_heap *heap, pf_map *map, void *value) {
    size_t size = map->private_type->entry_size;
    uint8_t *entry = (uint8_t *)value - map->private_type->value_offset;
    size_t position = size ? (size_t)(entry - (uint8_t *)map->private_entries) / size : 0;
    release_entry(heap, map->private_type, entry);
    map->private_count--;
    if (!pfi_map_indexed(map)) {
        memmove(entry, entry + size, (map->private_count - position) * size);
        return;
    }
    pfi_map_index *index = pfi_map_index_of(map);
    index->gaps[position / 64] |= pfi_bit((uint32_t)position);
    index->first = (uint32_t)pfi_map_skip_gaps(map, 0);
}

size_t pf_map_count(const pf_map *map) {
    if (!pfi_given(map, "map"))
        return 0;
    return map->private_count;
}

void *pf_map_get(const pf_map *map, pf_value key) {
    if (!pfi_given(map, "map"))
        return NULL;
    pfi_key wanted;
    if (!map->private_type ||
        pfi_key_from_argument(&wanted, NULL, map->private_type->key, key) != PF_OK)
        return NULL;
    return pfi_map_lookup(map, &wanted);
}

/* An entry's bytes move with it, and no two keys have the same. */
static uint64_t fingerprint(const pf_map *map, size_t position) {
    const uint8_t *key = pfi_map_entry_at(map, position);
    uint32_t size = map->private_type->key->size, half = 0;
    uint64_t word = 0;
    if (size == sizeof word) {
        memcpy(&word, key, sizeof word);
        return word;
    }
    if (size != sizeof half)
        return pfi_hash_bytes(key, size);
    memcpy(&half, key, sizeof half);
    return half;
}

static bool is_gap_at(const pf_map *map, size_t position) {
    return pfi_map_indexed(map) && position < pfi_map_end(map) &&
           is_gap(pfi_map_index_of(map), (uint32_t)position);
}

/* Where the first of the keys ahead is now: entries only ever move towards the start. */
static size_t find_ahead(const pf_map *map, const pf_map_entry *entry) {
    size_t position = entry->private_position, end = pfi_map_end(map);
    if (is_gap_at(map, position))
        return position;
    for (size_t i = 0; i < entry->private_ahead_count; i++)
        for (size_t at = position + i < end ? position + i + 1 : end; at--;)
            if (!is_gap_at(map, at) && fingerprint(map, at) == entry->private_ahead[i])
                return at;
    return pfi_map_indexed(map) ? position : end;
}

/* Removing shifts the entries of a small map, so a walk notes all the keys that it has yet to
 * visit. In a large one only adding can, and the next key is enough. */
bool pf_map_next(const pf_map *map, pf_map_entry *entry) {
    if (!map || !entry) {
        (void)PFI_FAIL_NULL(map ? "entry" : "map");
        return false;
    }
    size_t position = 0;
    if (entry->private_position)
        position = entry->private_left ? find_ahead(map, entry) : pfi_map_end(map);
    else
        entry->private_left = map->private_count;
    uint8_t *next = pfi_map_step(map, &position);
    entry->key = next;
    entry->value = next ? next + map->private_type->value_offset : NULL;
    if (!next)
        return false;
    entry->private_left--;
    entry->private_position = pfi_map_indexed(map) ? pfi_map_skip_gaps(map, position) : position;
    size_t most = pfi_map_indexed(map) ? 1 : PFI_COUNT_OF(entry->private_ahead), count = 0;
    for (position = entry->private_position; count < most && position < pfi_map_end(map);)
        entry->private_ahead[count++] = fingerprint(map, position++);
    entry->private_ahead_count = (uint32_t)count;
    return true;
}
