/* Values and binary files as MessagePack. */
#ifndef PFI_CODEC_H
#define PFI_CODEC_H

#include "codec/msgpack/msgpack.h"
#include "types/types.h"

/* Values to and from MessagePack, by descriptor.
 *
 *   bool, integers, f32, f64    themselves; any number that fits is read
 *                               (an f32 that is NaN or subnormal is a double)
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
    /* Optional: hears each value of a `prefab` or shared<T> field, as it lies in the input. */
    void (*saw_prefab)(void *context, const pfi_type *type, pfi_text name);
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
    /* For a request, of which nothing is passed over: what would be a warning is an error, nil is
     * no struct, an array is given whole, and an enum takes no new number that lacks a name. It
     * may set transient fields, and give an array as a map of members or a map as [key, value]
     * pairs. A struct's keys apply in order. A strict decoder has the next two as well. */
    bool strict;
    size_t *budget; /* what is left of PFI_VALUE_BUDGET */
    /* Sees each value first, and sets `*taken` to false unless it reads a form of its own. */
    pf_status (*read_form)(void *context, const pfi_type *type, void *value,
                           const msgpack_object *packed, bool *taken);
} pfi_decoder;

/* Reads over a live value: a struct merges by field, and anything else is replaced. In a struct,
 * whole values apply first, then resizes and removals, then paths, then appends. On failure the
 * value is valid but partly changed.
 *
 * Nil leaves a struct alone, and empties a string, list or map. A vector or array keeps the
 * elements that the data lacks, and takes surplus ones only if they are defaults. */
pf_status pfi_decode(const pfi_decoder *decoder, const pfi_type *type, void *value,
                     const msgpack_object *packed);

/* As pfi_decode, with no call, for the forms that most fields come in. If it is false, pfi_decode
 * is to read over the same value. */
PFI_INLINE bool pfi_decode_usual(const pfi_type *type, void *value, const msgpack_object *packed) {
    if (type->id == PF_F32 && packed->type == MSGPACK_OBJECT_FLOAT32) {
        *(float *)value = (float)packed->via.f64;
        return true;
    }
    if (type->id == PF_I32 && packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
        packed->via.u64 <= INT32_MAX) {
        *(int32_t *)value = (int32_t)packed->via.u64;
        return true;
    }
    if (type->kind == PF_KIND_VECTOR && packed->type == MSGPACK_OBJECT_ARRAY &&
        packed->via.array.size == type->count) {
        const msgpack_object *parts = packed->via.array.ptr;
        uint32_t i = 0;
        for (; i < type->count && parts[i].type == MSGPACK_OBJECT_FLOAT32; i++)
            ((float *)value)[i] = (float)parts[i].via.f64;
        if (i == type->count)
            return true;
    }
    return false;
}

/* As pfi_decode, without unpacking, for a stored struct that has only what most have: its own
 * fields in their order, with numbers, flags, enums, strings and vectors. `*end` takes the byte
 * after it. If that is null, the struct has more or has a fault, and pfi_decode is to read it over
 * the same value. This fails only for lack of memory. */
pf_status pfi_decode_plain(const pfi_decoder *decoder, const pfi_type *type, void *value,
                           const char *scanned, const char **end);

/* For a strict decoder: reads what is at `path` below `at`, as that key of a struct would be. */
pf_status pfi_decode_at(const pfi_decoder *decoder, pfi_located at, pfi_text path,
                        const msgpack_object *packed);

/* In bytes: what the values of one request may make, counting each value as some more. */
#define PFI_VALUE_BUDGET ((size_t)256 << 20)

/* Takes the cost of `count` values of a size from a strict decoder's budget. */
pf_status pfi_decoder_spend(const pfi_decoder *decoder, size_t count, size_t size);
/* The same for `count` defaults of a type, with all that they hold. */
pf_status pfi_decoder_spend_on_defaults(const pfi_decoder *decoder, size_t count,
                                        const pfi_type *type);

typedef enum pfi_key_edit {
    PFI_KEY_ASSIGN,
    PFI_KEY_APPEND,
    PFI_KEY_RESIZE,
    PFI_KEY_REMOVE,
    PFI_KEY_SPLICE /* only in a request */
} pfi_key_edit;

/* What a key of a struct, such as "position.x" or "items.append", asks for. */
typedef struct pfi_struct_key {
    pfi_key_edit edit;
    pfi_text path;         /* without the edit */
    const pfi_type *type;  /* at the end of the path */
    bool transient;        /* some field on the way is */
    bool unbuilt;          /* it counts as transient only until the program is rebuilt */
    bool in_map;           /* the last segment may be a key that is yet to be added */
    const pf_range *range; /* of the last field on the way; null if there is none */
} pfi_struct_key;

/* A last segment is an edit only on a container that has it, or on an `any`. So a struct may have
 * a field named "append", and a map a key named "resize". */
pfi_key_edit pfi_key_edit_named(pf_kind container, pfi_text segment);
/* Fails if the path leads nowhere in the type. */
pf_status pfi_struct_key_parse(const pfi_type *type, pfi_text text, pfi_struct_key *key);
/* Moves `at` by the first segment of a key that is not empty, or by all of it if it names a field.
 */
pf_status pfi_struct_key_step(pfi_located *at, pfi_text *key);

/* For CRC-32, as zlib and PNG have it. Eight bytes a step take 8 KiB of tables. They are quick to
 * fill, and no global has to be. */
typedef struct pfi_checksum_tables {
    uint32_t slices[8][256];
} pfi_checksum_tables;

void pfi_checksum_tables_fill(pfi_checksum_tables *tables);
uint32_t pfi_checksum(const pfi_checksum_tables *tables, const void *bytes, size_t size);

/* What binary files share: a MessagePack map that starts with "magic" and "version", and whose
 * "checksum" covers every byte before that key. It is read in place, in the order written. */
typedef struct pfi_container_format {
    const char *noun; /* for messages: "pack" */
    const char *magic;
    uint32_t version;
    uint32_t key_count; /* with those three; an earlier version may have fewer */
} pfi_container_format;

/* Starts a file in an empty writer. */
void pfi_container_write_start(pfi_writer *writer, const pfi_container_format *format);
void pfi_container_write_checksum(pfi_writer *writer, const pfi_checksum_tables *tables);

/* After the first read that finds something else, or the end, every read gives zero. */
typedef struct pfi_cursor {
    const char *bytes;
    size_t size, at;
    uint32_t version, key_count; /* the file's */
    bool failed, cut;            /* `cut` if it failed for lack of bytes */
} pfi_cursor;

uint32_t pfi_cursor_number(pfi_cursor *cursor);
/* The count that the array declares: stop reading its elements once the cursor has failed. */
uint32_t pfi_cursor_array(pfi_cursor *cursor);
/* The text is not validated. */
pfi_text pfi_cursor_text(pfi_cursor *cursor);
pfi_text pfi_cursor_binary(pfi_cursor *cursor);
/* Fails unless this very string comes next. */
void pfi_cursor_expect(pfi_cursor *cursor, const char *text);

/* Each is PF_ERROR_FORMAT for another kind of file, a newer version, or damage. */
pf_status pfi_container_read_start(pfi_cursor *cursor, const pfi_container_format *format);
/* It also reports a cursor that has failed since the start. */
pf_status pfi_container_read_checksum(pfi_cursor *cursor, const pfi_container_format *format,
                                      const pfi_checksum_tables *tables);
/* Says where and how the cursor failed. */
pf_status pfi_container_fail(const pfi_cursor *cursor, const pfi_container_format *format);

#endif
