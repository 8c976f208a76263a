/* What runs on a world's objects: its life, steps, and setting fields now or later. */
#ifndef PFI_RUNTIME_H
#define PFI_RUNTIME_H

#include "world/objects/objects.h"

pf_status pfi_world_init(pf_world *world, pfi_registry *registry, const pf_world_desc *desc);
/* Destroys what is left, and frees all but `world` itself. */
void pfi_world_free(pf_world *world);
/* The world is idle. */
void pfi_world_trim(pf_world *world);
/* The part of that which has no effect on later handles. */
void pfi_world_trim_bookkeeping(pf_world *world);

/* The first part of a field path, for what gets, sets and schedules by one. */
typedef struct pfi_field_start {
    pfi_heap *heap;
    pfi_located component;
    pfi_text rest; /* the path after the component's name */
} pfi_field_start;

/* Checks its arguments, and finds the component that the path starts with. */
pf_status pfi_field_start_find(pf_world *world, pf_object object, const char *path,
                               pfi_field_start *start);
/* Puts the path before the last error's message, unless `status` is PF_OK. Gives `status`. */
pf_status pfi_field_blame(pf_status status, const char *path);

/* A field that lies at one place in every component of a type, for the calls of bulk.h. */
typedef struct pfi_bulk_field {
    const pfi_type *component, *type;
    const pfi_type *element; /* the type itself, or what its vectors and arrays are made of */
    size_t offset;
} pfi_bulk_field;

pf_status pfi_bulk_field_find(pf_world *world, const char *path, pfi_bulk_field *field);

/* A scheduled instruction is due somewhere between these, in seconds from now. */
typedef struct pfi_delay {
    double earliest, latest;
} pfi_delay;

/* An instruction as a save sees it, which borrows from the world. */
typedef struct pfi_scheduled {
    uint64_t serial; /* rises with each one that is given */
    pf_object object;
    pfi_delay delay;
    const char *path;
    const pfi_type *type;
    const void *value;
    struct pfi_instruction *at;
} pfi_scheduled;

typedef PFI_ARRAY(pfi_scheduled) pfi_scheduled_list;

/* Steps `each`, which starts all zero, through an object's, from the last that was given. */
bool pfi_schedule_next(const pf_world *world, pf_object object, pfi_scheduled *each);
/* The objects that have any, dead or alive and in any order, and then null. Start from 0. */
pf_object pfi_schedule_next_owner(const pf_world *world, size_t *position);
/* Appends an object's, in any order. */
pf_status pfi_schedule_list(const pf_world *world, pf_object object, pfi_scheduled_list *list);
/* As pf_schedule, without its checks. Takes the value on success. */
pf_status pfi_schedule_put(pf_world *world, pf_object object, pfi_delay delay, const char *path,
                           pfi_temporary *value);
/* One that is in no queue, with raw memory for its value. */
struct pfi_instruction *pfi_instruction_create(pf_world *world, const char *path,
                                               const pfi_type *type, void **value);
/* For one that has a value, and is in no queue. Null is ignored. */
void pfi_instruction_free(pf_world *world, struct pfi_instruction *loose);
/* Takes `old` out of the queue, and puts `new` in its turn unless that is null. */
void pfi_schedule_replace(pf_world *world, struct pfi_instruction *old,
                          struct pfi_instruction *new);
/* Moves the clock, and runs what has come due. */
void pfi_schedule_advance(pf_world *world, float seconds);
void pfi_schedule_free(pf_world *world);
/* The steps of a mirror. */
pf_status pfi_schedule_prepare_copy(pf_world *to, const pf_world *from, pfi_relocation *values);
void pfi_schedule_clear(pf_world *world);
void pfi_schedule_copy(pf_world *to, const pf_world *from, pfi_relocation *values);

#endif
