/* What a method has to read its arguments and write its reply. */
#ifndef PFI_CALLS_H
#define PFI_CALLS_H

#include "codec/codec.h"
#include "io/io.h"
#include "service/state/state.h"

/* An identifier, be it a handle, a cursor or a snapshot's, is a letter, its world's identity, a
 * dash and a number. */
#define PFI_HANDLE_LENGTH (2 * PFI_DIGITS + 2)
#define PFI_DASH_AT (1 + PFI_DIGITS)
#define PFI_PACKED_HANDLE_SIZE (PFI_HANDLE_LENGTH + 2)
#define PFI_HANDLE_LETTER 'h'
#define PFI_CURSOR_LETTER 'c'
#define PFI_SNAPSHOT_LETTER 's'
#define PFI_TRACKER_LETTER 't'

#define PFI_MAX_ARGUMENTS 4

/* A live object. */
typedef struct pfi_target {
    pfi_served_world *served;
    pf_object object;
} pfi_target;

typedef struct pfi_call {
    pfi_service *service;
    pfi_caller *caller;
    /* Those that the method requires are there, and an optional one is null if absent or nil. */
    const msgpack_object *arguments[PFI_MAX_ARGUMENTS];
    const msgpack_object *options; /* a map whose keys the method knows; or null */
    pfi_target target; /* the first argument, for a method that is PFI_METHOD_ON_OBJECT */
    pfi_writer *result;
    size_t start;    /* where the result begins in the writer */
    pfi_arena arena; /* lasts for the call */
    size_t visits;   /* objects that its paths have looked at */
    size_t budget;   /* what its values may yet cost */
} pfi_call;

/* One that writes no result answers nil. */
typedef pf_status pfi_method_function(pfi_call *call);

/* arguments.c: `what` names the value in messages. One that is absent, which is null, leaves the
 * result alone. */

/* A copy with a NUL after it, which lasts for the call. */
pf_status pfi_take_text(pfi_call *call, const msgpack_object *packed, const char *what,
                        const char **result);
pf_status pfi_take_flag(const msgpack_object *packed, const char *what, bool *result);
/* The component type of that name. */
pf_status pfi_take_component(pfi_call *call, pf_world *world, const msgpack_object *name,
                             const pfi_type **result);
/* An array of such names, for one of a query's lists. */
pf_status pfi_take_types(pfi_call *call, pf_world *world, const msgpack_object *names,
                         const char *what, pf_type *types, uint32_t capacity);
/* An array's elements, or else the value itself. */
const msgpack_object *pfi_one_or_many(const msgpack_object *packed, size_t *count);
/* Null if it is absent or nil. */
const msgpack_object *pfi_option(const pfi_call *call, const char *name);
pf_status pfi_option_flag(const pfi_call *call, const char *name, bool *result);
pf_status pfi_option_count(const pfi_call *call, const char *name, size_t *result);
bool pfi_is_handle(const msgpack_object *packed);
/* If `*served` is not null, the identifier must be of that world; otherwise it is set. */
pf_status pfi_take_identifier(const pfi_call *call, const msgpack_object *packed, char letter,
                              const char *what, pfi_served_world **served, uint64_t *number);
/* A handle, with `target->served` as above. */
pf_status pfi_take_target(const pfi_call *call, const msgpack_object *packed, const char *what,
                          pfi_target *target);
pf_status pfi_take_world(pfi_call *call, const msgpack_object *packed, pfi_served_world **served);
/* The options `world` and `cursor`, of a method that goes through a world in parts. */
pf_status pfi_take_scan(pfi_call *call, pfi_served_world **served, uint64_t *position);
/* A world's name is its save's by default, so both must be fit to name a file. */
bool pfi_is_plain_name(const char *name);
pf_status pfi_take_plain_name(pfi_call *call, const msgpack_object *packed, const char *what,
                              const char **name);
/* Where new objects go: the option `parent`, if any, and its world. That is `place->served` if it
 * is not null, or else the option `world`, the parent's, or "main". */
pf_status pfi_take_place(pfi_call *call, pfi_target *place);

/* replies.c */

void pfi_write_identifier(pfi_writer *writer, char letter, const pfi_served_world *served,
                          uint64_t number);
/* The entry "cursor", which is nil unless there is `more`. */
void pfi_write_cursor(pfi_writer *writer, const pfi_served_world *served, bool more,
                      uint64_t position);
/* `served` is a pfi_served_world. */
void pfi_write_handle(pfi_writer *writer, const void *served, pf_object object);
void pfi_write_handles(pfi_writer *writer, const pfi_served_world *served,
                       const pf_object *objects, size_t count);
/* Outside any tree. With a null `served`, as for a default, its references are nil. */
void pfi_write_value(pfi_call *call, const pfi_served_world *served, const pfi_type *type,
                     const void *value);
/* With a null `served`, the tree has no handles. */
pf_status pfi_write_tree(pfi_call *call, pf_world *world, pf_object root,
                         const pfi_served_world *served);
/* Fails if the result so far and `count` more items would pass the limit on replies. */
pf_status pfi_reply_check(const pfi_call *call, size_t count, size_t item_size);
/* The same for an array, and makes room, so that writing it after a change cannot fail. */
pf_status pfi_reply_reserve(pfi_call *call, size_t count, size_t item_size);
/* The same for an array of handles, and gives memory for their objects. */
pf_status pfi_reply_handles(pfi_call *call, size_t count, pf_object **objects);

/* values.c */

/* Moves `target` along a path, as pf_find does, within the call's limit on work. */
pf_status pfi_follow_path(pfi_call *call, pfi_target *target, const char *path);
/* Finds the component that a "PATH:Type.field" key names, and moves `target` to its object. */
pf_status pfi_follow_key(pfi_call *call, pfi_arena *arena, pfi_target *target, pfi_text key,
                         pfi_field_start *start);
/* Sets "PATH:Type.field" keys, all or nothing. */
pf_status pfi_assign_all(pfi_call *call, pfi_target root, const msgpack_object_map *values);

/* The object whose fields are being read, where the paths of references start. */
typedef struct pfi_value_holder {
    pfi_call *call;
    pfi_target target;
    pfi_arena *arena; /* for those paths */
} pfi_value_holder;

/* A strict decoder of a client's values, on the call's budget. `holder` must outlast it. */
pfi_decoder pfi_value_decoder(pfi_value_holder *holder);

/* folder.c */

/* Whether the service has a folder, and may write to it if it is `writing`. */
pf_status pfi_folder_permit(const pfi_service *service, bool writing);
/* Joins the folder and a path below it, of which no part may be a link. */
pf_status pfi_folder_reach(pfi_call *call, const char *below, const char **path);
/* Runs a method that writes, if it may, while no other server does. */
pf_status pfi_folder_write(pfi_call *call, pfi_method_function *write);
/* What a file counts towards the limit on the disk; 0 if there is none. */
size_t pfi_folder_cost(const char *path);
/* Loads what others have written since the store read the folder. */
pf_status pfi_folder_catch_up(pfi_call *call);
/* As pfi_apply, but only to files of the folder; and tells the worlds and the subscribers. */
pf_status pfi_folder_apply(pfi_call *call, pfi_target root, const pf_difference *difference,
                           pfi_apply_options options);

/* prefabs.c */

pf_status pfi_take_prefab(pfi_call *call, const msgpack_object *packed, pf_prefab **prefab);
/* The options `from` and `limit`, cut to fit so many items. */
pf_status pfi_take_range(const pfi_call *call, size_t total, size_t *from, size_t *count);
/* By name, for the call; or null and an error. */
pf_prefab **pfi_list_prefabs(pfi_call *call, size_t *count);
/* The entries `file`, `line` and `column`. */
void pfi_write_place(pfi_writer *writer, pfi_place place);
void pfi_write_blueprint_value(pfi_call *call, const pf_blueprint *blueprint, const pfi_type *type,
                               const void *value);

typedef struct pfi_use {
    const char *name, *kind;
} pfi_use;

/* Start one as {.call = call}, and free it after a failure too. */
typedef struct pfi_uses {
    pfi_call *call;
    PFI_ARRAY(pfi_use) found;
} pfi_uses;

/* Adds what the prefab's own file names. */
pf_status pfi_uses_list(pfi_uses *uses, pf_prefab *prefab);
/* Adds the other prefabs, and the types' defaults, that name it. It reads about that many bytes of
 * the prefabs from number `*next` on, which is 0 again once it has read the last. */
pf_status pfi_uses_find_users(pfi_uses *uses, const pf_prefab *prefab, size_t bytes, size_t *next);
void pfi_uses_free(pfi_uses *uses);

/* ---- The rows of a table of methods ---- */

#define PFI_MAX_OPTIONS 8

enum {
    PFI_METHOD_ADDS = 1,        /* to what the server holds */
    PFI_METHOD_ON_OBJECT = 2,   /* its first argument is a handle, and becomes the call's target */
    PFI_METHOD_WRITES = 4,      /* to the store's folder, which is locked meanwhile */
    PFI_METHOD_TAKES_VALUE = 8, /* a second argument that is a string may be followed by a value */
    PFI_METHOD_NEEDS_VALUE = 16 /* and must be */
};

typedef struct pfi_method {
    pfi_text name;
    pfi_method_function *run;
    const char *usage;
    uint32_t required, allowed; /* arguments, without the options */
    unsigned flags;
    const char *options[PFI_MAX_OPTIONS + 1];
} pfi_method;

/* Starts a row of a table, for the function method_WORD. The last row has no function. */
#define PFI_METHOD(word, parameters, least, most)                                                 \
    .name = {#word, sizeof #word - 1}, .run = method_##word, .usage = (parameters),               \
    .required = (least), .allowed = (most)

#endif
