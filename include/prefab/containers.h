/* Reading and changing strings, lists, maps and `any` values.
 *
 * A list or map inside a component knows its types. One of the program's own starts all zero, is
 * given its types by pf_list_init or pf_map_init, and keeps its memory until it is cleared, as a
 * string of its own does until it is emptied. These calls take any world of the same store that
 * is on the same thread, so such a value may outlive its first world. With another store's world,
 * a container of declared or registered types is PF_ERROR_ARGUMENT.
 * A pointer to an element lasts until its container next grows, shrinks or is assigned.
 * None of these calls runs a changed hook. */
#ifndef PF_CONTAINERS_H
#define PF_CONTAINERS_H

#include <prefab/values.h>

PF_BEGIN_DECLARATIONS

/* Never null; valid until the string is changed, its component removed or its world merged. */
PF_API const char *pf_string_text(pf_string string);
PF_API size_t pf_string_length(pf_string string);
/* `text` is UTF-8; null or "" empties the string. */
PF_API pf_status pf_string_set(pf_world *world, pf_string *string, const char *text);

PF_API pf_status pf_list_init(pf_world *world, pf_list *list, pf_type element);
PF_API size_t pf_list_count(const pf_list *list);
/* The elements as a C array. Null if there are none, or (an error) if they are not `element`. */
PF_API void *pf_list_items(const pf_list *list, pf_type element);
/* Here and below, an index past the end is PF_ERROR_NOT_FOUND. */
PF_API void *pf_list_at(const pf_list *list, size_t index);
/* These two return the new element, so that a struct or a container can be filled in place. */
PF_API void *pf_list_append(pf_world *world, pf_list *list, pf_value value);
PF_API void *pf_list_insert(pf_world *world, pf_list *list, size_t index, pf_value value);
PF_API pf_status pf_list_set(pf_world *world, pf_list *list, size_t index, pf_value value);
PF_API pf_status pf_list_remove(pf_world *world, pf_list *list, size_t index);
/* New elements are defaults. */
PF_API pf_status pf_list_resize(pf_world *world, pf_list *list, size_t count);
PF_API void pf_list_clear(pf_world *world, pf_list *list);

/* `type` is a map type of the store, as from pf_store_find_type(store, "map<string, i32>"). */
PF_API pf_status pf_map_init(pf_world *world, pf_map *map, pf_type type);
PF_API size_t pf_map_count(const pf_map *map);
/* The key's value, or null. */
PF_API void *pf_map_get(const pf_map *map, pf_value key);
/* Adds the key at the end or replaces its value, and returns the value. No key may be null. */
PF_API void *pf_map_put(pf_world *world, pf_map *map, pf_value key, pf_value value);
/* PF_ERROR_NOT_FOUND if the map lacks the key. */
PF_API pf_status pf_map_remove(pf_world *world, pf_map *map, pf_value key);
PF_API void pf_map_clear(pf_world *world, pf_map *map);

typedef struct pf_map_entry {
    const void *key;
    void *value;
    size_t private_position;
    uint32_t private_left, private_ahead_count;
    uint64_t private_ahead[7];
} pf_map_entry;

/* Steps `entry`, which starts all zero, in insertion order. Between steps, any entry may be
 * removed or added; one that is added may or may not be visited. */
PF_API bool pf_map_next(const pf_map *map, pf_map_entry *entry);

typedef enum pf_any_kind {
    PF_ANY_NULL,
    PF_ANY_BOOL,
    PF_ANY_INT,
    PF_ANY_UINT, /* only above INT64_MAX */
    PF_ANY_FLOAT,
    PF_ANY_STRING,
    PF_ANY_REF,
    PF_ANY_LIST,
    PF_ANY_MAP
} pf_any_kind;

PF_API pf_any_kind pf_any_kind_of(const pf_any *any);
/* A scalar as a value of its own kind, null as pf_default(), a container as PF_VALUE_DATA. Text
 * and data are borrowed from `any`. */
PF_API pf_value pf_any_get(const pf_any *any);
PF_API pf_status pf_any_set(pf_world *world, pf_any *any, pf_value value);
/* The container, whose elements, keys and values are pf_any; null for any other kind. */
PF_API pf_list *pf_any_list(const pf_any *any);
PF_API pf_map *pf_any_map(const pf_any *any);
/* Replace the value with an empty container, and return that. */
PF_API pf_list *pf_any_set_list(pf_world *world, pf_any *any);
PF_API pf_map *pf_any_set_map(pf_world *world, pf_any *any);

PF_END_DECLARATIONS

#endif
