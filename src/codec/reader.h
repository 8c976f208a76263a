/* Unpacking MessagePack with msgpack-c, guarded against its limits and against damaged bytes. */
#ifndef PFI_READER_H
#define PFI_READER_H

#include "base/base.h"

#include <msgpack.h>

#define PFI_MAX_PACKED_DEPTH 256

/* Owns what it has unpacked, whose strings point into the input. All zero is ready for use.
 * Its memory is malloc's, since msgpack-c takes no allocator. */
typedef struct pfi_reader {
    msgpack_zone zone;
    bool has_zone;
} pfi_reader;

/* Unpacks exactly one object, of any depth up to the limit. It first scans, without allocating,
 * for depth, declared sizes, completeness, valid text and trailing bytes. */
pf_status pfi_read(pfi_reader *reader, const void *bytes, size_t size, msgpack_object *result);
/* Drops all that was unpacked, and keeps some memory for the next. */
void pfi_reader_clear(pfi_reader *reader);
void pfi_reader_free(pfi_reader *reader);

/* `object` is a string. */
static inline pfi_text pfi_packed_text(const msgpack_object *object) {
    return (pfi_text){object->via.str.ptr, object->via.str.size};
}

/* The value under a string key; null if there is none, or if `map` is no map. */
const msgpack_object *pfi_packed_find(const msgpack_object *map, const char *key);
/* "a string", "a map" and so on, for messages. */
const char *pfi_packed_kind_name(const msgpack_object *object);

#endif
