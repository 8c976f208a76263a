/* Saving groups, as a sequence of joins that gives both each group's members and each object's
 * groups their order again. */
#include "instance/save.h"

#include <prefab/groups.h>

typedef struct group {
    const char *name; /* the world has one address for it */
    pf_object *members;
    size_t count, joined;
} group;

/* The groups that one object has yet to join. */
typedef struct waiting {
    const char **names;
    size_t count;
} waiting;

/* Consecutive joins of one group. */
typedef struct run {
    const group *group;
    size_t first, end;
} run;

typedef struct sorter {
    pfi_saver *saver;
    waiting *objects; /* by resident */
    pfi_table groups;
    PFI_ARRAY(group *) ready; /* those whose next member may be free to join */
    PFI_ARRAY(run) runs;
} sorter;

static bool has_name(const void *item, const void *name) {
    return ((const group *)item)->name == name;
}

static group *find_group(const sorter *self, const char *name) {
    return pfi_table_find(&self->groups, pfi_hash_word((uintptr_t)name), has_name, name);
}

static pf_status add_group(sorter *self, const char *name) {
    const pf_world *world = self->saver->world;
    pfi_census *census = &self->saver->census;
    size_t count = pf_group_members(world, name, NULL, 0);
    group *added = pfi_arena_allocate(&census->arena, 1, sizeof *added);
    pf_object *members = pfi_arena_allocate(&census->arena, count, sizeof *members);
    if (!added || !members)
        return PF_ERROR_MEMORY;
    *added = (group){.name = name, .members = members};
    pf_group_members(world, name, members, count);
    for (size_t i = 0; i < count; i++)
        if (pfi_census_find(census, members[i]))
            members[added->count++] = members[i];
    PFI_TRY(PFI_PUSH(world->allocator, &self->ready, added));
    return pfi_table_insert(world->allocator, &self->groups, pfi_hash_word((uintptr_t)name),
                            added);
}

static pf_status gather(sorter *self) {
    const pf_world *world = self->saver->world;
    pfi_census *census = &self->saver->census;
    self->objects = pfi_arena_allocate(&census->arena, census->residents.count, sizeof(waiting));
    if (!self->objects)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < census->residents.count; i++) {
        pf_object object = census->residents.items[i].object;
        size_t count = pf_groups_of(world, object, NULL, 0);
        if (!count)
            continue;
        const char **names =
            (const char **)pfi_arena_allocate(&census->arena, count, sizeof *names);
        if (!names)
            return PF_ERROR_MEMORY;
        self->objects[i] = (waiting){names, pf_groups_of(world, object, names, count)};
        for (size_t j = 0; j < count; j++)
            if (!find_group(self, names[j]))
                PFI_TRY(add_group(self, names[j]));
    }
    return PF_OK;
}

/* Lets members join until one has another group to join first. */
static pf_status advance(sorter *self, group *current) {
    const pfi_census *census = &self->saver->census;
    const pf_allocator *allocator = census->world->allocator;
    size_t first = current->joined;
    for (; current->joined < current->count; current->joined++) {
        const pfi_resident *member = pfi_census_find(census, current->members[current->joined]);
        waiting *next = &self->objects[pfi_census_position(census, member)];
        if (*next->names != current->name)
            break;
        next->names++;
        if (--next->count)
            PFI_TRY(PFI_PUSH(allocator, &self->ready, find_group(self, *next->names)));
    }
    return current->joined == first
               ? PF_OK
               : PFI_PUSH(allocator, &self->runs, (run){current, first, current->joined});
}

static pf_status write_runs(sorter *self) {
    pfi_writer *writer = self->saver->section;
    if (self->saver->world->groups.count)
        PFI_TRY(gather(self));
    while (self->ready.count)
        PFI_TRY(advance(self, self->ready.items[--self->ready.count]));
    msgpack_pack_array(&writer->packer, self->runs.count);
    for (size_t i = 0; i < self->runs.count; i++) {
        const run *joins = &self->runs.items[i];
        msgpack_pack_array(&writer->packer, 1 + joins->end - joins->first);
        pfi_write_text(writer, pfi_text_of(joins->group->name));
        for (size_t j = joins->first; j < joins->end; j++)
            PFI_TRY(pfi_save_reference(self->saver, writer, joins->group->members[j], false));
    }
    return PF_OK;
}

pf_status pfi_save_groups(pfi_saver *self) {
    const pf_allocator *allocator = self->world->allocator;
    sorter joins = {.saver = self};
    pf_status status = write_runs(&joins);
    pfi_table_free(allocator, &joins.groups);
    PFI_ARRAY_FREE(allocator, &joins.ready);
    PFI_ARRAY_FREE(allocator, &joins.runs);
    return status;
}
