/* What the files that carry out methods share. */
#ifndef PFI_METHODS_H
#define PFI_METHODS_H

#include "base/base.h"
#include "service/methods/methods.h"
#include "types/types.h"
#include "world/world.h"

/* A handle or a cursor is a letter, its world's identity, a dash and a number. */
#define PFI_DIGITS 16
#define PFI_HANDLE_LENGTH (2 * PFI_DIGITS + 2)
#define PFI_PACKED_HANDLE_SIZE (PFI_HANDLE_LENGTH + 2)
#define PFI_HANDLE_LETTER 'h'
#define PFI_CURSOR_LETTER 'c'

#define PFI_MAX_PLAIN_NAME 100
#define PFI_MAX_ARGUMENTS 3

typedef struct pfi_served_world {
    pf_world *world;
    bool owned;
    char identity[PFI_DIGITS];
    char name[PFI_MAX_PLAIN_NAME + 1];
} pfi_served_world;

struct pfi_service {
    pf_store *store;
    const pf_allocator *allocator;
    pf_server_limits limits;
    char *folder;          /* or null */
    size_t base_length;    /* of the working folder that was put before it */
    uint64_t folder_stamp; /* of its files, when the store last had them all */
    size_t disk_used;
    size_t visits;   /* objects that the paths of the current call have looked at */
    pfi_meter meter; /* of all that requests and merges allocate */
    bool read_only;
    pfi_transport transport;
    PFI_ARRAY(pfi_served_world) worlds; /* "main" first, then as they were created */
    pfi_tether tether;                  /* to the game's world, if it gave one */
    uint64_t next_identity;
    uint64_t announced_epoch; /* 0 if the last news was of a failure */
};

typedef struct pfi_call {
    pfi_service *service;
    pfi_caller *caller;
    /* Those that the method requires are there, and an optional one is null if absent or nil. */
    const msgpack_object *arguments[PFI_MAX_ARGUMENTS];
    const msgpack_object *options; /* a map whose keys the method knows; or null */
    pfi_writer *result;
    size_t start;    /* where the result begins in the writer */
    pfi_arena arena; /* lasts for the call */
} pfi_call;

/* One that writes no result answers nil. */
typedef pf_status pfi_method(pfi_call *call);

/* A live object. */
typedef struct pfi_target {
    pfi_served_world *home;
    pf_object object;
} pfi_target;

static inline void pfi_write_word(pfi_writer *writer, const char *word) {
    pfi_write_text(writer, pfi_text_of(word));
}

/* service.c */

/* Turns a lack of memory that the meter has caused into the limit's error. */
pf_status pfi_service_blame(const pfi_service *service, pf_status status);
/* Fails if the result so far and `count` more items would pass the limit on replies. */
pf_status pfi_reply_check(const pfi_call *call, size_t count, size_t item_size);
/* The same for an array, and makes room, so that writing it after a change cannot fail. */
pf_status pfi_reply_reserve(pfi_call *call, size_t count, size_t item_size);
/* The same for an array of handles, and gives memory for their objects. */
pf_status pfi_reply_handles(pfi_call *call, size_t count, pf_object **objects);

/* announce.c */

/* As pfi_service_announce, from inside a method. */
void pfi_announce(pfi_service *service, const pf_load_event *event);

/* arguments.c: `what` names the value in messages. An absent option leaves `result` alone. */

pf_status pfi_fail_kind(const char *what, const char *wanted, const msgpack_object *found);
/* A copy with a NUL after it, which lasts for the call. */
pf_status pfi_take_text(pfi_call *call, const msgpack_object *packed, const char *what,
                        const char **result);
pf_status pfi_take_number(const msgpack_object *packed, const char *what, double *result);
pf_status pfi_take_count(const msgpack_object *packed, const char *what, size_t *result);
pf_status pfi_take_flag(const msgpack_object *packed, const char *what, bool *result);
/* The component type of that name. */
pf_status pfi_take_component(pfi_call *call, pf_world *world, const msgpack_object *name,
                             const pfi_type **result);
/* An array's elements, or else the value itself. */
const msgpack_object *pfi_one_or_many(const msgpack_object *packed, size_t *count);
/* Null if it is absent or nil. */
const msgpack_object *pfi_option(const pfi_call *call, const char *name);
pf_status pfi_option_flag(const pfi_call *call, const char *name, bool *result);
pf_status pfi_option_count(const pfi_call *call, const char *name, size_t *result);

/* handles.c */

void pfi_write_digits(uint64_t number, char digits[PFI_DIGITS]);
void pfi_write_ticket(pfi_writer *writer, char letter, const pfi_served_world *home,
                      uint64_t number);
void pfi_write_handles(pfi_writer *writer, const pfi_served_world *home, const pf_object *objects,
                       size_t count);
bool pfi_is_handle(const msgpack_object *packed);
/* If `*home` is not null, the ticket must be of that world. Otherwise it takes the ticket's. */
pf_status pfi_take_ticket(const pfi_call *call, const msgpack_object *packed, char letter,
                          const char *what, pfi_served_world **home, uint64_t *number);
/* A handle, with `target->home` as above. An absent one, which is null, leaves `target` alone. */
pf_status pfi_take_target(const pfi_call *call, const msgpack_object *packed, const char *what,
                          pfi_target *target);

/* paths.c */

/* Moves `target` along a path, as pf_find does, within the call's limit on work. */
pf_status pfi_follow_path(const pfi_call *call, pfi_target *target, const char *path);

/* methods_worlds.c */

/* With a null `world`, it makes one. */
pf_status pfi_worlds_add(pfi_service *service, const char *name, pf_world *world);
/* An absent name, which is null, leaves `*home` alone. */
pf_status pfi_take_world(pfi_call *call, const msgpack_object *packed, pfi_served_world **home);
/* A world's name is its save's by default, so both must be fit to name a file. */
bool pfi_is_plain_name(const char *name);
pf_status pfi_take_plain_name(pfi_call *call, const msgpack_object *packed, const char *what,
                              const char **name);
/* Where new objects go: the option `parent`, if any, and its world. That is `place->home` if it is
 * not null, or else the option `world`, the parent's, or "main". */
pf_status pfi_take_place(pfi_call *call, pfi_target *place);
/* Holds the world to the server's limit on objects, and gives the limit to put back afterwards. */
size_t pfi_world_restrain(const pfi_service *service, pf_world *world);

/* folder.c */

/* Whether the service has a folder, and may write to it if it is `writing`. */
pf_status pfi_folder_permit(const pfi_service *service, bool writing);
/* Joins the folder and a path below it, of which no part may be a link. */
pf_status pfi_folder_reach(pfi_call *call, const char *below, const char **path);
/* Runs a method that writes, if it may, while no other server does. */
pf_status pfi_folder_write(pfi_call *call, pfi_method *write);
/* What a file counts towards the limit on the disk; 0 if there is none. */
size_t pfi_folder_cost(const char *path);
/* Loads what others have written since the store read the folder. */
pf_status pfi_folder_catch_up(pfi_call *call);

/* former_names.c */

/* Adds to a prefab's text the former names in the text that it replaces. */
pf_status pfi_carry_former_names(pfi_arena *arena, pfi_text old, pfi_text *content);

/* wire_trees.c */

/* Outside any tree. With a null `home`, as for a default, its references are nil. */
void pfi_write_value(pfi_call *call, const pfi_served_world *home, const pfi_type *type,
                     const void *value);
/* With a null `home`, the tree has no handles. */
pf_status pfi_write_tree(pfi_call *call, pf_world *world, pf_object root,
                         const pfi_served_world *home);

/* wire_assignments.c */

/* In bytes: what the values of one request may make, counting each value as some more. */
#define PFI_VALUE_BUDGET ((size_t)256 << 20)

/* Sets "PATH:Type.field" keys, all or nothing, and takes what that cost from `budget`. */
pf_status pfi_assign_all(const pfi_call *call, pfi_target root, const msgpack_object_map *values,
                         size_t *budget);

/* The methods. */

pfi_method pfi_method_instantiate, pfi_method_clone, pfi_method_set, pfi_method_attach,
    pfi_method_destroy;
pfi_method pfi_method_get, pfi_method_global_transform, pfi_method_prefab_of, pfi_method_roots,
    pfi_method_find, pfi_method_query;
pfi_method pfi_method_create, pfi_method_add_component, pfi_method_remove_component,
    pfi_method_rename, pfi_method_set_active;
pfi_method pfi_method_join_group, pfi_method_leave_group, pfi_method_group_members,
    pfi_method_groups_of;
pfi_method pfi_method_step, pfi_method_worlds, pfi_method_create_world, pfi_method_drop_world;
pfi_method pfi_method_saves, pfi_method_save_world, pfi_method_load_world;
pfi_method pfi_method_list, pfi_method_types, pfi_method_get_prefab, pfi_method_stats;
pfi_method pfi_method_put_prefab, pfi_method_capture;

#endif
