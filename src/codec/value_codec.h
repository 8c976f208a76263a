/* Values to and from MessagePack, by descriptor.
 *
 *   bool, integers, f32, f64    themselves; any number that fits is read
 *                               (an f32 that is NaN or subnormal is a double: codec/single.h)
 *   vector, array, list         an array
 *   enum                        its name, or its number if it has none
 *   string, prefab              a string
 *   ref                         nil, or whatever the caller's callback makes of it; in a save,
 *                               inside an extension, as in an `any`
 *   component_ref               nil, or [ref, type name]
 *   struct                      a map by field name, without transient fields; when read, a key
 *                               may be a field path, or end in .append, .resize or .remove;
 *                               within one process, the key nil has a binary for each gap
 *   map                         a map
 *   any                         itself; a ref is extension PFI_EXTENSION_REF, whose body is the
 *                               MessagePack of that ref
 *   pointer                     an integer, and only within one process */
#ifndef PFI_VALUE_CODEC_H
#define PFI_VALUE_CODEC_H

#include "codec/reader.h"
#include "codec/writer.h"
#include "types/types.h"

#define PFI_EXTENSION_REF 1

typedef struct pfi_encoder {
    pfi_writer *writer;
    const pfi_schema *schema;
    /* Writes one object for a reference that is not null. */
    pf_status (*write_ref)(void *context, pfi_writer *writer, pf_object reference, bool keep);
    void *context;
    bool in_process; /* keep pointers, and a null component_ref's type */
    /* A save declares no types, so a reference must not look like a number or a string. */
    bool in_save;
} pfi_encoder;

pf_status pfi_encode(const pfi_encoder *encoder, const pfi_type *type, const void *value);

typedef struct pfi_decoder {
    pfi_heap *heap;
    /* Reads a reference that is not nil; it may give null. Without it, all references are null. */
    pf_status (*read_ref)(void *context, const msgpack_object *packed, bool keep,
                          pf_object *result);
    /* Optional: hears each value of a `prefab` field, as it lies in the input. */
    void (*saw_prefab)(void *context, pfi_text name);
    /* Optional: the place of a string of the input, for errors and warnings. */
    pfi_place (*locate)(void *context, const char *text);
    void *context;
    /* Hears of what is passed over: an unknown or transient field, a field path whose element is
     * gone, a map entry whose key is null, a stored pointer, a component_ref to a lost type. */
    const pf_log *log;
    bool in_process;
    /* No key is a field path. Inside a struct, a value that does not fit is passed over too: a
     * field or an array's element stays as it is, and a list's or a map's is dropped. */
    bool in_save;
} pfi_decoder;

/* Reads over a live value: a struct merges by field, and anything else is replaced. In a struct,
 * whole values apply first, then resizes and removals, then paths, then appends. On failure the
 * value is valid but partly changed.
 *
 * Nil leaves a struct alone, and empties a string, list or map. A vector or array keeps the
 * elements that the data lacks, and takes surplus ones only if they are defaults. */
pf_status pfi_decode(const pfi_decoder *decoder, const pfi_type *type, void *value,
                     const msgpack_object *packed);

#endif
