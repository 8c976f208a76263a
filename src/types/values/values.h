/* Values of any type: the heaps that own them, whole values, scalars, lists, maps and `any`. */
#ifndef PFI_VALUES_H
#define PFI_VALUES_H

#include "types/descriptors/descriptors.h"

#include <prefab/containers.h>

/* A heap owns the strings and containers of one world, blueprint or schema. */

/* Start one as {.allocator, .schema, .pinning}. It must not move once it has strings. */
typedef struct pfi_heap {
    const pf_allocator *allocator;
    const pfi_schema *schema; /* for defaults; the heap's owner retains it */
    /* Strings are pinned: they have no count, last as long as the heap, and any thread may share
     * them. Otherwise they are counted, and freed with their last user. */
    bool pinning;
    bool orphaned; /* it goes with its last string */
    bool straying;
    bool borrowing;    /* its values have the strings of other heaps */
    pfi_table strings; /* each text is kept once */
    pf_string latest;  /* that the program has set, until it is freed */
} pfi_heap;

/* Frees every string. Containers are freed by releasing the values that hold them. */
void pfi_heap_free(pfi_heap *heap);
/* For a world's heap, whose strings a program may have put anywhere: those still in use live on.
 */
void pfi_heap_orphan(pfi_heap *heap);

/* How many heaps have strings that may lie in another world, since one was set by its address. */
extern atomic_uint pfi_straying_heaps;
/* A heap counts among those until it is next empty. */
void pfi_heap_set_straying(pfi_heap *heap, bool straying);

/* False only if no component of this heap's world can hold a counted string. */
PFI_INLINE bool pfi_heap_may_count(const pfi_heap *heap) {
    return heap->strings.count || heap->borrowing ||
           atomic_load_explicit(&pfi_straying_heaps, memory_order_relaxed);
}

/* A string's text follows this header: at once if pinned, and after one more byte if counted.
 * So the pointer alone tells which it is, and destroying an instance reads no string. */
typedef struct pfi_string_header {
    pfi_heap *owner;
    uint64_t hash; /* pfi_hash_bytes of the text */
    size_t users;
    size_t length;
} pfi_string_header;

PFI_INLINE bool pfi_string_counted(pf_string string) {
    return (uintptr_t)string.private_text & 1;
}

/* Not of an empty string, which is null. */
PFI_INLINE pfi_string_header *pfi_string_header_of(pf_string string) {
    return (pfi_string_header *)(void *)(string.private_text - pfi_string_counted(string)) - 1;
}

PFI_INLINE pfi_text pfi_string_view(pf_string string) {
    return string.private_text
               ? (pfi_text){string.private_text, pfi_string_header_of(string)->length}
               : (pfi_text){"", 0};
}

/* `text` is valid already. `result` is overwritten, not released. */
pf_status pfi_string_make(pfi_heap *heap, pfi_text text, pf_string *result);
/* As pfi_string_make, for another heap's string, whose hash is known. */
pf_status pfi_string_import(pfi_heap *heap, pf_string source, pf_string *result);
/* For a counted string whose last user has gone. */
void pfi_string_free(pf_string string);

/* Shares `source` if it is `heap`'s own or `pinned`'s (which may be null), and else imports it. */
PFI_INLINE pf_status pfi_string_copy(pfi_heap *heap, const pfi_heap *pinned, pf_string source,
                                     pf_string *result) {
    if (source.private_text) {
        pfi_string_header *header = pfi_string_header_of(source);
        if (header->owner != heap && header->owner != pinned)
            return pfi_string_import(heap, source, result);
        if (pfi_string_counted(source))
            header->users++;
    }
    *result = source;
    return PF_OK;
}

PFI_INLINE void pfi_string_release(pf_string *string) {
    if (pfi_string_counted(*string) && --pfi_string_header_of(*string)->users == 0)
        pfi_string_free(*string);
    string->private_text = NULL;
}

/* Which names stand for one prefab. A `prefab` value keeps the text that it was given, and two of
 * them are equal if one prefab answers to both now. */
typedef struct pfi_aliases pfi_aliases;

pfi_aliases *pfi_aliases_create(const pf_allocator *allocator);
/* Only the thread that puts an alias sees it, until it is committed. */
pf_status pfi_aliases_put(pfi_aliases *aliases, pfi_text name, const pfi_text *prefab);
/* These two ignore null. The first commits or abandons what was put. */
void pfi_aliases_settle(pfi_aliases *aliases, bool commit);
void pfi_aliases_destroy(pfi_aliases *aliases);

/* Whole values, by descriptor: making, copying, comparing, visiting and releasing them.
 *
 * A list's private_type is its element's type, and a map's is the map type; either may be null
 * while it is empty. A container that is not private_owned lies in memory that belongs to someone
 * else, such as its instance's slot: it is never freed, and moves to the heap when it grows.
 * All of a container's block is reached from its one pointer, so a byte copy needs only that
 * pointer moved, and a map whose keys changed needs pfi_map_reindex. */

/* Whether two descriptors have one id and lay a value out alike. The id alone does not tell: a
 * program's own container may outlive a load that changed the type of its elements. */
bool pfi_type_laid_out_alike(const pfi_type *a, const pfi_type *b);

PFI_INLINE bool pfi_type_same(const pfi_type *a, const pfi_type *b) {
    return a == b || pfi_type_laid_out_alike(a, b);
}

/* As pfi_type_same, for the entries of two map types. */
PFI_INLINE bool pfi_map_type_same(const pfi_type *a, const pfi_type *b) {
    return a == b || (a->id == b->id && a->entry_size == b->entry_size &&
                      a->value_offset == b->value_offset && pfi_type_same(a->key, b->key) &&
                      pfi_type_same(a->element, b->element));
}

/* The default in the heap's schema; null if that has none for this descriptor. */
const void *pfi_value_default(const pfi_heap *heap, const pfi_type *type);

/* Writes the type's default into raw memory. On failure that memory owns nothing. */
pf_status pfi_value_init(pfi_heap *heap, const pfi_type *type, void *value);
/* Frees what the value owns, and leaves its strings and containers empty. All zero is fine. */
void pfi_value_release(pfi_heap *heap, const pfi_type *type, void *value);

/* How one copy is made. Only `heap` is required. */
typedef struct pfi_copy {
    pfi_heap *heap;
    const pfi_heap *pinned; /* the copy may share this heap's strings */
    /* Gives the copy's value for each reference that is not null; `keep` is true below a
     * PF_FIELD_KEEP field. A map entry whose key comes back null is dropped, with a warning to
     * `log`. */
    pf_object (*map)(void *context, pf_object reference, bool keep);
    void *context;
    const pf_log *log;
    /* A transient field takes its value in the default of the struct that declares it. */
    bool reset_transients;
    /* Containers take their blocks from here, and advance it, while it lasts. It starts aligned
     * to 8, and to 16 if any element needs that. */
    uint8_t *spare;
    size_t spare_size;
} pfi_copy;

/* Copies field by field into raw memory, which on failure owns nothing. Containers in the copy
 * know their types even where the source's were all zero; one of another type is PF_ERROR_TYPE. */
pf_status pfi_value_copy(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                         bool keep);
/* Spare bytes that are enough for all the containers of a copy of this value: a multiple of 8.
 * Transient fields count as they are, so measure a value whose transients have been reset. */
size_t pfi_value_spare_size(const pfi_type *type, const void *value);

/* How byte copies of values are made whole. Walk the originals first, with no `room`: that only
 * reads them, and finds the `size` that is needed. Then walk the copies, which cannot fail. */
typedef struct pfi_relocation {
    /* The blocks among these bytes have been copied to `to` already. */
    const uint8_t *from;
    size_t span;
    uint8_t *to;
    uint8_t *room; /* takes all other blocks, which their containers then do not own */
    size_t size;
    pfi_heap *heap; /* imports counted strings; with null they are shared */
    PFI_ARRAY(pf_string) imported;
    pf_status status; /* of the first walk */
    bool counted;     /* it has met a counted string */
} pfi_relocation;

/* Null in the first walk. */
PFI_INLINE void *pfi_relocation_take(pfi_relocation *relocation, size_t size) {
    size_t at = relocation->size;
    relocation->size += pfi_align(size, PFI_MAX_ALIGNMENT);
    return relocation->room ? relocation->room + at : NULL;
}

/* Those of 64 evenly spaced values that a mask picks. */
typedef struct pfi_selection {
    uint8_t *first;
    size_t stride;
    uint64_t mask;
} pfi_selection;

void pfi_release_rows(pfi_heap *heap, const pfi_type *type, pfi_selection rows);
void pfi_relocate_rows(pfi_relocation *self, const pfi_type *type, pfi_selection rows);

PFI_INLINE void pfi_relocate(pfi_relocation *self, const pfi_type *type, void *value) {
    pfi_relocate_rows(self, type, (pfi_selection){value, 0, 1});
}

void pfi_relocate_string(pfi_relocation *self, pf_string *string);
/* After both walks, or after the first alone. */
void pfi_relocation_end(pfi_relocation *self);

/* A stencil says how to copy a block of values as bytes: which of its containers' blocks go along,
 * and what to fix afterwards. The copies are those that pfi_value_copy would make in that heap. */
typedef struct pfi_stencil {
    /* Set these before each trace. References move along if they lie less than `span` after
     * `root`, at a distance that has none of the bits `between`. */
    const pfi_heap *heap, *pinned;
    pf_object root;
    uint64_t span, between;

    PFI_ARRAY(struct pfi_stencil_block) blocks;
    PFI_ARRAY(struct pfi_stencil_fix) fixes;
    PFI_ARRAY(uint8_t) image; /* the blocks as they were traced, if that was remembered */
    pf_status status;
} pfi_stencil;

/* Starts anew, and then takes each value of the block that holds anything. Both are false for lack
 * of memory, which sets `status`, and for what only pfi_value_copy can do: a transient field, a
 * key that moves, another heap's string, or a container without its declared type. */
bool pfi_stencil_begin(pfi_stencil *stencil, const void *from, size_t size);
bool pfi_stencil_trace(pfi_stencil *stencil, const pfi_type *type, const void *value, bool keep);
/* After a whole trace: keeps the bytes that it was of, unless they are many. */
pf_status pfi_stencil_remember(pfi_stencil *stencil);
/* Whether it has remembered just these bytes, in just this place. */
bool pfi_stencil_still_fits(const pfi_stencil *stencil, const void *from, size_t size);
/* Gets the memory for exactly `count` copies, which must all be made, and cannot fail. */
pf_status pfi_stencil_reserve(pfi_stencil *stencil, size_t count);
void pfi_stencil_copy(pfi_stencil *stencil, uint8_t *to, pf_object root);

/* Replaces a live value with what the program passed, which may be a view of that same value.
 * Transient fields are copied too. On failure the old value stays. */
pf_status pfi_value_assign(pfi_heap *heap, const pfi_type *type, void *to, pf_value value);

/* Builds a value from an argument in raw memory, which on failure owns nothing. `depth` is the
 * private_depth of the container that the value is meant for, or else 0. */
pf_status pfi_value_make(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value argument,
                         void *to);

/* A value outside any component. It must not move, though the value may be moved out of it. */
typedef struct pfi_temporary {
    void *value;
    const pfi_type *type;
    _Alignas(PFI_MAX_ALIGNMENT) uint8_t room[192];
} pfi_temporary;

/* As pfi_value_make. After a failure there is nothing to drop. */
pf_status pfi_temporary_make(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value value,
                             pfi_temporary *result);
/* Either of these ends it: the first releases the value, the second moves it to raw memory. */
void pfi_temporary_drop(pfi_heap *heap, pfi_temporary *temporary);
void pfi_temporary_move(pfi_heap *heap, pfi_temporary *temporary, void *to);

/* Floats compare by their bits, containers in order, prefabs by any of their names, and transient
 * fields not at all. */
bool pfi_value_equal(const pfi_type *type, const void *a, const void *b);

/* Decides for each pair of references, either of which may be null. */
typedef struct pfi_ref_rule {
    bool (*same)(const void *context, pf_object a, pf_object b);
    const void *context;
} pfi_ref_rule;

/* As pfi_value_equal, for two values whose references are of different worlds. */
bool pfi_value_matches(const pfi_ref_rule *rule, const pfi_type *type, const void *a,
                       const void *b);

/* Calls `visit` for every string, reference and container in the value, transient or not; for a
 * container, after its contents. `part` is a pf_string (PF_KIND_STRING, also for a prefab's
 * name), a pf_object (PF_KIND_REF, also a component_ref's), a pf_list or a pf_map. */
typedef pf_status (*pfi_visitor)(void *context, pf_kind kind, void *part);
pf_status pfi_value_visit(const pfi_type *type, void *value, pfi_visitor visit, void *context);

/* Whether the map has a hash index that depends on references in its keys. */
bool pfi_map_indexes_refs(const pf_map *map);
/* Rebuilds that index in place. */
void pfi_map_reindex(pf_map *map);

static inline bool pfi_argument_is_number(pf_value argument) {
    return argument.kind == PF_VALUE_INT || argument.kind == PF_VALUE_UINT ||
           argument.kind == PF_VALUE_FLOAT;
}

/* A number or an enum, as PF_VALUE_INT, PF_VALUE_UINT or PF_VALUE_FLOAT. */
pf_value pfi_number_read(const pfi_type *type, const void *value);
/* A failure leaves the value alone. `number` is one of those three. A float type rounds, short of
 * overflow, and an integer type takes a whole number in its range. An enum takes any int32_t,
 * named or not. */
pf_status pfi_number_write(const pfi_type *type, void *value, pf_value number);

/* Changing a list. A call that fails changes nothing, and an argument may lie inside the list.
 *
 * An owned block holds 2^private_order elements; any other is full. */

/* Gives the list its declared element type, which the calls that add elements need.
 * PF_ERROR_TYPE if it has another. */
pf_status pfi_list_bind(pf_list *list, const pfi_type *element);
/* That check alone, for a list that is only read. */
pf_status pfi_list_check(const pf_list *list, const pfi_type *element);
/* PF_ERROR_NOT_FOUND unless `index` is below `count`. */
pf_status pfi_list_check_index(size_t index, size_t count);

PFI_INLINE void *pfi_list_at(const pf_list *list, size_t index) {
    return (uint8_t *)list->private_items + index * list->private_type->size;
}

/* New elements are defaults. */
pf_status pfi_list_resize(pfi_heap *heap, pf_list *list, size_t count);
/* `index` is at most the count. `element`, which may be null, takes the new one's address. */
pf_status pfi_list_insert(pfi_heap *heap, pf_list *list, size_t index, pf_value value,
                          void **element);
/* `index` is below the count. */
void pfi_list_remove(pfi_heap *heap, pf_list *list, size_t index);
/* Frees the elements and the block. The list keeps its type. */
void pfi_list_clear(pfi_heap *heap, pf_list *list);

#define PFI_SEGMENT_SIZE 256

/* A key to look for. It borrows what it was made from, and must not move. */
typedef struct pfi_key {
    const void *native; /* the key in its C form; null if it is text */
    pfi_text text;
    bool escaped; /* the text was too long to unescape into `plain` */
    bool literal; /* no other name of a prefab will do */
    pf_any room;  /* holds a converted scalar */
    char plain[PFI_SEGMENT_SIZE];
} pfi_key;

/* `type` is the key's type. `schema` may be null. */
pf_status pfi_key_from_argument(pfi_key *key, const pfi_schema *schema, const pfi_type *type,
                                pf_value argument);
/* From one segment of a path, still escaped. That can name a string, a boolean, a number or an
 * enum value. As an `any` it is a string, unless `map` (which may be null) lacks that string and
 * has the boolean or number that it spells. */
pf_status pfi_key_from_segment(pfi_key *key, const pfi_type *type, const pf_map *map,
                               pfi_text segment);

/* A null ref, component_ref or `any`, which no map takes. */
bool pfi_key_null(const pfi_type *type, const void *native);

/* A segment without its escapes, in `plain` if it has any. False if it does not fit. */
bool pfi_segment_unescape(pfi_text segment, char plain[PFI_SEGMENT_SIZE], pfi_text *result);

/* Searching and changing a map. A call that fails changes nothing, and an argument may lie inside
 * the map. Walk one with pf_map_next. */

/* The heap's schema's descriptor of a map type, if that is the same; else `type` itself. */
const pfi_type *pfi_map_type_newest(const pfi_heap *heap, const pfi_type *type);

/* Gives the map its declared type, which the calls that add entries need.
 * PF_ERROR_TYPE if it has another. */
pf_status pfi_map_bind(pf_map *map, const pfi_type *type);
/* That check alone, for a map that is only read. */
pf_status pfi_map_check(const pf_map *map, const pfi_type *type);

/* Both give the key's value, or null without an error. */
void *pfi_map_find(const pf_map *map, const void *native_key);
void *pfi_map_lookup(const pf_map *map, const pfi_key *key);

/* Gives the key's value, first adding the key with a default value if it is new. A new key is
 * moved out of `native_key`; release that afterwards either way. Build it with
 * pfi_temporary_make, at the map's private_depth. A null key is PF_ERROR_ARGUMENT. */
pf_status pfi_map_ensure(pfi_heap *heap, pf_map *map, void *native_key, void **value);
/* Adds the key or replaces its value. `result`, which may be null, takes the value's address. */
pf_status pfi_map_put(pfi_heap *heap, pf_map *map, const pfi_key *key, pf_value value,
                      void **result);
/* Removes the entry whose value is at that address. It never allocates. */
void pfi_map_remove(pfi_heap *heap, pf_map *map, void *value);
/* Frees the entries and the block. The map keeps its type. */
void pfi_map_clear(pfi_heap *heap, pf_map *map);

/* Changing an `any`. Each call replaces a live value, and one that fails changes nothing.
 *
 * An any's private_depth counts the `any` containers around it, and a container's is that of its
 * elements. So empty one with pfi_any_clear: zeroing it or pfi_value_init would lose the count. */

/* The depth at which to build what replaces this live value. */
PFI_INLINE uint8_t pfi_value_depth(const pfi_type *type, const void *value) {
    return type->kind == PF_KIND_ANY ? ((const pf_any *)value)->private_depth : 0;
}

/* `scalar` is a default, a boolean, a number or a reference. A null reference makes it null, and
 * an unsigned number that an int64_t can hold becomes PF_ANY_INT. */
void pfi_any_set_scalar(pfi_heap *heap, pf_any *any, pf_value scalar);
/* `text` is valid already. */
pf_status pfi_any_set_text(pfi_heap *heap, pf_any *any, pfi_text text);
/* An empty container that knows its type, in private_as; `type` is the `any` descriptor.
 * PF_ERROR_LIMIT beyond PFI_MAX_ANY_DEPTH. */
pf_status pfi_any_set_list(pfi_heap *heap, const pfi_type *type, pf_any *any);
pf_status pfi_any_set_map(pfi_heap *heap, const pfi_type *type, pf_any *any);

/* A shadow keeps copies of values of one type, in rows, to tell later which have changed in any
 * way, transient fields included. It outlives the values, their heaps and their type. */
typedef struct pfi_shadow {
    PFI_ARRAY(struct pfi_strand) strands;
    uint8_t *rows;
    size_t row_count, row_size;
    pfi_heap heap;
} pfi_shadow;

pfi_shadow *pfi_shadow_create(const pf_allocator *allocator, const pfi_type *type);
/* Null is ignored. */
void pfi_shadow_destroy(pfi_shadow *shadow);
/* Whether both read the same parts of a value. */
bool pfi_shadow_alike(const pfi_shadow *a, const pfi_shadow *b);
/* Makes room for `count` rows in all. */
pf_status pfi_shadow_reserve(pfi_shadow *shadow, size_t count);
/* Brings up to 64 rows from `first` up to the values, which lie `stride` bytes apart. It sets a
 * bit of `changed` for each row that it rewrites, also if it then fails. */
pf_status pfi_shadow_update(pfi_shadow *shadow, size_t first, uint32_t count, const void *values,
                            size_t stride, uint64_t *changed);

/* range.c: PF_ERROR_TYPE if a number of the value, or one of that type, is out of the range. */
pf_status pfi_range_check(const pf_range *range, const pfi_type *type, const void *value);
pf_status pfi_range_check_number(const pf_range *range, const pfi_type *type, double number);

#endif
