/* Restoring a save, all or nothing: its steps, its result, and its create hooks. */
#include "instance/restore/restorer.h"

#include "instance/spawn/spawn.h"

#include <prefab/fields.h>

typedef struct result {
    pf_restored restored;
    pfi_arena arena; /* holds this too */
} result;

/* A create hook to run. An edited instance's objects are not parents first in its slot, so only an
 * unedited one is born whole, which type 0 stands for. */
typedef struct birth {
    pf_object object;
    pf_type type;
} birth;

typedef PFI_ARRAY(birth) birth_list;

static pf_status describe(const pfi_restorer *self, pfi_arena *arena, pf_restored *restored) {
    size_t count = 0;
    for (const pfi_record *record = self->records; record < self->records_end; record++)
        count += pfi_record_is_missing(record);
    pf_object *roots = pfi_arena_allocate(arena, self->roots.count, sizeof *roots);
    pf_skipped *skipped = pfi_arena_allocate(arena, count, sizeof *skipped);
    if (!roots || !skipped)
        return PF_ERROR_MEMORY;
    *restored = (pf_restored){roots, self->roots.count, skipped, count, self->warning_count};
    for (size_t i = 0; i < self->roots.count; i++)
        roots[i] = self->roots.items[i];
    for (const pfi_record *record = self->records; record < self->records_end; record++) {
        if (!pfi_record_is_missing(record))
            continue;
        pfi_text prefab = record->origin->name, name = pfi_record_name(record);
        skipped->prefab = pfi_arena_duplicate(arena, prefab.data, prefab.length);
        skipped->name = pfi_arena_duplicate(arena, name.data, name.length);
        if (!skipped->prefab || !skipped->name)
            return PF_ERROR_MEMORY;
        skipped++;
    }
    return PF_OK;
}

static pf_restored *make_result(const pfi_restorer *self) {
    pfi_arena arena = {.allocator = &pfi_host_of(self->world)->store->holding_allocator};
    result *made = pfi_arena_allocate(&arena, 1, sizeof *made);
    if (!made || describe(self, &arena, &made->restored) != PF_OK) {
        pfi_arena_free(&arena);
        return NULL;
    }
    made->arena = arena;
    return &made->restored;
}

void pf_restored_free(pf_restored *restored) {
    if (!restored)
        return;
    pfi_arena arena = ((result *)restored)->arena;
    pfi_arena_free(&arena);
}

static pf_status plan_births(pf_world *world, uint32_t root, birth_list *births) {
    for (uint32_t index = root; index;) {
        const pfi_chunk *chunk = pfi_chunk_of(world, index);
        pf_object object = pfi_handle(world, index);
        if (pfi_is_plain_root(chunk, index)) {
            PFI_TRY(PFI_PUSH(world->allocator, births, (birth){object, 0}));
            index = pfi_after_subtree(world, root, index);
            continue;
        }
        size_t first = births->count;
        for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
            if (pfi_hooks_of(world, walk.type->id)->kinds & PFI_HOOK_CREATE)
                PFI_TRY(PFI_PUSH(world->allocator, births, (birth){object, walk.type->id}));
        for (size_t i = first; i < births->count; i++)
            if (!pfi_overlay_make_column(world, index,
                                         world->schema->types[births->items[i].type]))
                return pfi_failure();
        index = pfi_next_in_tree(world, root, index);
    }
    return PF_OK;
}

/* The word, and the bit in it, that say that the hook has yet to run. */
static uint64_t *unborn_mark(const pf_world *world, birth due, uint64_t *bit) {
    uint32_t index = pfi_index(due.object);
    pfi_chunk *chunk = pfi_chunk_of(world, index);
    *bit = due.type ? pfi_bit(index) : pfi_slot_bit(chunk, index);
    return due.type ? &pfi_column_of(pfi_overlay_of(world, index), due.type)->unborn
                    : &chunk->unborn;
}

static void give_birth(pf_world *world, const birth_list *births) {
    uint64_t bit;
    for (size_t i = 0; i < births->count; i++) {
        uint64_t *mark = unborn_mark(world, births->items[i], &bit);
        *mark |= bit;
    }
    for (size_t i = 0; i < births->count; i++) {
        birth due = births->items[i];
        if (!due.type) {
            pfi_run_create_hooks(world, due.object);
        } else if (pfi_live_chunk(world, due.object)) {
            uint64_t *mark = unborn_mark(world, due, &bit);
            if (!(*mark & bit))
                continue;
            *mark &= ~bit;
            pfi_run_create_hook(world, pfi_index(due.object), due.type);
        }
    }
}

/* Flags and links were set in no order, so each object is looked at after its parent. */
static void settle_activity(pf_world *world, uint32_t root) {
    for (uint32_t index = root; index;) {
        uint32_t parent = pfi_parent(world, index);
        if (pfi_is_dormant(world, index) !=
            (!pfi_is_active(world, index) || (parent && pfi_is_dormant(world, parent)))) {
            pfi_page_of(world, index)->flipped_dormant ^= pfi_bit(index);
            pfi_mark_edited(world, index);
        }
        index = pfi_is_plain_root(pfi_chunk_of(world, index), index)
                    ? pfi_after_subtree(world, root, index)
                    : pfi_next_in_tree(world, root, index);
    }
}

/* All that can fail once the objects are made. */
static pf_status prepare(pfi_restorer *self, birth_list *births) {
    pf_world *world = self->world;
    uint32_t parent = pfi_index(self->desc->parent);
    PFI_TRY(pfi_restore_link(self));
    PFI_TRY(pfi_carry_objects(self));
    PFI_TRY(pfi_restore_contents(self));
    for (size_t i = 0; i < self->roots.count; i++) {
        uint32_t root = pfi_index(self->roots.items[i]);
        if (parent)
            PFI_TRY(pfi_link_reserve(world, root, parent, 0));
        if (world->hook_kinds & PFI_HOOK_CREATE)
            PFI_TRY(plan_births(world, root, births));
    }
    return PF_OK;
}

static void undo(const pfi_restorer *self) {
    pfi_saved_error error;
    pfi_error_save(&error);
    for (size_t i = 0; i < self->scheduled.count; i++)
        (void)pf_unschedule(self->world, self->scheduled.items[i]);
    for (const pfi_record *record = self->records; record != self->records_end; record++)
        if (!record->in_place && pfi_live_chunk(self->world, record->object))
            pfi_discard(self->world, pfi_index(record->object));
    pfi_error_restore(&error);
}

static pf_restored *restore(pfi_restorer *self, const void *bytes, size_t size,
                            birth_list *births) {
    pf_world *world = self->world;
    pf_restored *restored = NULL;
    bool was_empty = pf_world_count(world) == 0;
    pfi_pools_tidy(world);
    if (pfi_restore_read(self, bytes, size) == PF_OK && pfi_restore_make(self) == PF_OK) {
        pfi_world_take_schema(world);
        world->frozen++;
        restored = prepare(self, births) == PF_OK ? make_result(self) : NULL;
        world->frozen--;
    }
    if (!restored) {
        undo(self);
        return NULL;
    }
    for (size_t i = 0; i < self->roots.count; i++) {
        uint32_t root = pfi_index(self->roots.items[i]);
        if (self->desc->parent.id)
            pfi_link(world, root, pfi_index(self->desc->parent), 0);
        settle_activity(world, root);
    }
    pfi_carried_renew(world, &pfi_host_of(world)->carried, self->carried, was_empty);
    self->carried = NULL;
    world->cause = PF_CAUSE_RESTORE;
    give_birth(world, births);
    world->cause = PF_CAUSE_EDIT;
    return restored;
}

static pf_status check_call(const pf_world *world, const void *bytes, size_t size,
                            const pf_restore_desc *desc) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (!bytes && size)
        return PFI_FAIL_NULL("bytes");
    pf_status status = desc->parent.id ? pfi_world_check_editable(world, desc->parent) : PF_OK;
    if (status != PF_OK)
        pfi_error_context("the parent");
    return status;
}

pf_restored *pf_world_restore(pf_world *world, const void *bytes, size_t size,
                              const pf_restore_desc *desc) {
    static const pf_restore_desc default_desc;
    desc = desc ? desc : &default_desc;
    if (check_call(world, bytes, size, desc) != PF_OK)
        return NULL;
    /* Tries again only if another thread's load changed a type in the meantime. */
    for (;;) {
        pfi_restorer self = {
            .world = world, .desc = desc, .arena = {.allocator = world->allocator}};
        birth_list births = {0};
        pf_restored *restored = restore(&self, bytes, size, &births);
        PFI_ARRAY_FREE(world->allocator, &births);
        PFI_ARRAY_FREE(world->allocator, &self.roots);
        PFI_ARRAY_FREE(world->allocator, &self.scheduled);
        pfi_carried_free(self.carried);
        pfi_reader_free(&self.reader);
        pfi_arena_free(&self.arena);
        if (restored || pfi_failure() != PF_ERROR_BUSY)
            return restored;
    }
}
