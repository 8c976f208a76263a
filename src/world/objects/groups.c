/* Named groups. A membership is in two lists: its group's, and its object's. */
#include "world/objects/edit.h"

#include <prefab/groups.h>

typedef struct pfi_group {
    struct pfi_membership *first, *last;
    size_t count;
    pf_string name;
} pfi_group;

typedef struct pfi_membership {
    pfi_group *group;
    pf_object object;
    uint64_t serial;
    struct pfi_membership *previous, *next, *next_of_object;
} pfi_membership;

static bool group_is_named(const void *group, const void *name) {
    return pfi_text_equal(pfi_string_view(((const pfi_group *)group)->name),
                          *(const pfi_text *)name);
}

static pfi_group *find_group(const pf_world *world, const char *name) {
    pfi_text text = pfi_text_of(name);
    return pfi_table_find(&world->groups, pfi_hash_bytes(text.data, text.length), group_is_named,
                          &text);
}

static pfi_group *create_group(pf_world *world, const char *name) {
    pfi_group *group = pfi_allocate_zeroed(world->allocator, 1, sizeof *group);
    if (!group)
        return NULL;
    if (pfi_string_make(&world->heap, pfi_text_of(name), &group->name) == PF_OK &&
        pfi_table_insert(world->allocator, &world->groups, pfi_string_header_of(group->name)->hash,
                         group) == PF_OK)
        return group;
    pfi_string_release(&group->name);
    pfi_release(world->allocator, group);
    return NULL;
}

/* The link to the object's membership of the group, or else the end of its list. */
static pfi_membership **membership(pfi_extra *extra, const pfi_group *group) {
    pfi_membership **link = &extra->groups;
    while (*link && (*link)->group != group)
        link = &(*link)->next_of_object;
    return link;
}

static pf_status check_group(const pf_world *world, const char *group) {
    PFI_TRY(pfi_world_check_given(world));
    if (!group || !*group || !pfi_text_valid(pfi_text_of(group)))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a group's name must be UTF-8, and not null or empty");
    return PF_OK;
}

static pf_status check_call(const pf_world *world, const char *group, pf_object object) {
    PFI_TRY(pfi_world_check(world, object));
    return check_group(world, group);
}

pf_status pf_group_add(pf_world *world, const char *group, pf_object object) {
    PFI_TRY(pfi_world_check_exclusive(world));
    PFI_TRY(check_call(world, group, object));
    uint32_t index = pfi_index(object);
    PFI_TRY(pfi_reserve_extra(world, index));
    pfi_group *joined = find_group(world, group);
    pfi_membership **link = membership(pfi_reserved_extra(world, index), joined);
    if (*link)
        return PF_OK;
    pfi_membership *member = pfi_allocate(world->allocator, sizeof *member);
    if (member && !joined)
        joined = create_group(world, group);
    if (!member || !joined) {
        pfi_release(world->allocator, member);
        return PF_ERROR_MEMORY;
    }
    *member = (pfi_membership){
        .group = joined, .object = object, .serial = world->joins++, .previous = joined->last};
    *(joined->last ? &joined->last->next : &joined->first) = member;
    *link = joined->last = member;
    joined->count++;
    pfi_chunk *chunk = pfi_chunk_of(world, index);
    chunk->grouped |= pfi_slot_bit(chunk, index);
    return PF_OK;
}

static void leave(pf_world *world, pfi_membership **link) {
    pfi_membership *member = *link;
    pfi_group *group = member->group;
    *link = member->next_of_object;
    *(member->previous ? &member->previous->next : &group->first) = member->next;
    *(member->next ? &member->next->previous : &group->last) = member->previous;
    pfi_world_release(world, member);
    if (--group->count == 0) {
        pfi_table_remove(&world->groups, pfi_string_header_of(group->name)->hash, group);
        pfi_string_release(&group->name);
        pfi_world_release(world, group);
    }
}

void pfi_groups_leave_all(pf_world *world, pfi_extra *extra) {
    while (extra->groups)
        leave(world, &extra->groups);
}

static pfi_membership **find_membership(const pf_world *world, const char *group,
                                        pf_object object) {
    pfi_extra *extra = pfi_extra_of(world, pfi_index(object));
    pfi_membership **link = extra ? membership(extra, find_group(world, group)) : NULL;
    return link && *link ? link : NULL;
}

pf_status pf_group_remove(pf_world *world, const char *group, pf_object object) {
    PFI_TRY(pfi_world_check_exclusive(world));
    PFI_TRY(check_call(world, group, object));
    pfi_membership **link = find_membership(world, group, object);
    if (!link)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the object is not in group '%s'", group);
    leave(world, link);
    return PF_OK;
}

bool pf_group_has(const pf_world *world, const char *group, pf_object object) {
    return check_call(world, group, object) == PF_OK && find_membership(world, group, object);
}

size_t pf_group_members(const pf_world *world, const char *group, pf_object *members,
                        size_t capacity) {
    const pfi_group *found = check_group(world, group) == PF_OK ? find_group(world, group) : NULL;
    if (!found)
        return 0;
    size_t count = 0;
    for (const pfi_membership *member = found->first;
         member && (world->spawnings || (members && count < capacity)); member = member->next) {
        if (members && count < capacity && !pfi_is_hidden(world, pfi_index(member->object)))
            members[count] = member->object;
        count += !pfi_is_hidden(world, pfi_index(member->object));
    }
    return world->spawnings ? count : found->count;
}

pf_status pfi_groups_list(const pf_world *world, pf_object object, pfi_joins *joins) {
    const pfi_extra *extra = pfi_extra_of(world, pfi_index(object));
    for (const pfi_membership *member = extra ? extra->groups : NULL; member;
         member = member->next_of_object)
        PFI_TRY(PFI_PUSH(world->allocator, joins,
                         (pfi_join){member->serial, object, member->group->name.private_text}));
    return PF_OK;
}

bool pfi_groups_next(const pf_world *world, uint32_t index, pfi_member_of *each) {
    const pfi_extra *extra = pfi_extra_of(world, index);
    const pfi_membership *member = each->at ? each->at->next_of_object
                                   : extra  ? extra->groups
                                            : NULL;
    if (!member)
        return false;
    const pfi_membership *previous = member->previous;
    while (previous && pfi_is_hidden(world, pfi_index(previous->object)))
        previous = previous->previous;
    *each = (pfi_member_of){pfi_string_view(member->group->name),
                            previous ? previous->object : (pf_object){0}, member};
    return true;
}

size_t pf_groups_of(const pf_world *world, pf_object object, const char **groups,
                    size_t capacity) {
    const pfi_extra *extra =
        pfi_world_check(world, object) == PF_OK ? pfi_extra_of(world, pfi_index(object)) : NULL;
    size_t count = 0;
    for (const pfi_membership *member = extra ? extra->groups : NULL; member;
         member = member->next_of_object, count++)
        if (groups && count < capacity)
            groups[count] = member->group->name.private_text;
    return count;
}

pf_status pfi_groups_prepare_copy(pf_world *to, const pf_world *from, pfi_relocation *values) {
    for (size_t i = 0; from->groups.count && i < from->groups.capacity; i++) {
        pfi_group *group = from->groups.entries[i].item;
        if (!group)
            continue;
        (void)pfi_relocation_take(values, sizeof *group + group->count * sizeof(pfi_membership));
        pfi_relocate_string(values, &group->name);
    }
    return pfi_table_hold(to->allocator, &to->groups, from->groups.count);
}

void pfi_groups_clear(pf_world *world) {
    for (size_t i = 0; world->groups.count && i < world->groups.capacity; i++) {
        pfi_group *group = world->groups.entries[i].item;
        if (!group)
            continue;
        for (pfi_membership *member = group->first, *next; member; member = next) {
            next = member->next;
            pfi_world_release(world, member);
        }
        pfi_string_release(&group->name);
        pfi_world_release(world, group);
    }
    pfi_table_clear(&world->groups);
}

static pfi_group *copy_group(pf_world *to, const pfi_group *source, pfi_relocation *values) {
    pfi_group *group =
        pfi_relocation_take(values, sizeof *group + source->count * sizeof(pfi_membership));
    pfi_membership *member = (void *)(group + 1);
    *group = (pfi_group){member, member + source->count - 1, source->count, source->name};
    pfi_relocate_string(values, &group->name);
    for (const pfi_membership *model = source->first; model; model = model->next, member++) {
        pfi_membership **link = &pfi_reserved_extra(to, pfi_index(model->object))->groups;
        while (*link && (*link)->serial < model->serial)
            link = &(*link)->next_of_object;
        *member = (pfi_membership){group,
                                   model->object,
                                   model->serial,
                                   model->previous ? member - 1 : NULL,
                                   model->next ? member + 1 : NULL,
                                   *link};
        *link = member;
    }
    return group;
}

void pfi_groups_copy(pf_world *to, const pf_world *from, pfi_relocation *values) {
    for (size_t i = 0; from->groups.count && i < from->groups.capacity; i++) {
        pfi_table_entry entry = from->groups.entries[i];
        if (entry.item)
            pfi_table_put(&to->groups, entry.hash, copy_group(to, entry.item, values));
    }
    to->joins = from->joins;
}
