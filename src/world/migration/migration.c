/* A migration builds all that is new beside the old, and exchanges the two. Exchanging again
 * undoes that, and either way the side that is left over is freed. */
#include "world/migration/migration.h"

/* What an exchanged value owns. */
typedef enum ownership {
    NOTHING,
    LAYOUT,
    BLUEPRINT,
    BINDING,
    SCHEMA,
    HOLDS,
    TOUCHES
} ownership;

typedef struct pfi_exchange {
    void *place;
    size_t size;
    ownership owns;
    union {
        pfi_layout *layout;
        pf_blueprint *blueprint;
        pfi_binding *binding;
        pfi_schema *schema;
        pfi_held_types held;
        pfi_touches touches;
    } as;
} exchange;

/* One type in one page. A column moves when its page gets another, so it is found by its id. */
typedef struct pfi_migrated_column {
    uint32_t first; /* the page's first index */
    pfi_column other;
    uint64_t lanes;
    void *old_values[PFI_LANES];
} migrated_column;

typedef struct pfi_migrated_instruction {
    struct pfi_instruction *old, *new; /* a null one drops it */
    const char *path;
    bool warns;
} migrated_instruction;

/* The caller fills in the value, which is all zero. */
static exchange *add_exchange(pfi_migration *self, void *place, size_t size, ownership owns) {
    exchange *added = pfi_arena_allocate(&self->arena, 1, sizeof *added);
    if (!added || PFI_PUSH(self->world->allocator, &self->exchanges, added) != PF_OK)
        return NULL;
    added->place = place;
    added->size = size;
    added->owns = owns;
    return added;
}

/* For a value that owns nothing, or that has been retained only once this has succeeded. */
static pf_status put(pfi_migration *self, void *place, const void *value, size_t size,
                     ownership owns) {
    exchange *added = add_exchange(self, place, size, owns);
    if (added)
        memcpy(&added->as, value, size);
    return added ? PF_OK : PF_ERROR_MEMORY;
}

static void swap(exchange *self) {
    exchange old = *self;
    memcpy(&self->as, self->place, self->size);
    memcpy(self->place, &old.as, self->size);
}

static bool is_changed(const pfi_migration *self, pf_type type) {
    return type < self->id_count && self->changed[type];
}

static bool has_changed_type(const pfi_migration *self, const pfi_layout *layout) {
    for (size_t i = 0; i < layout->types.count; i++)
        if (is_changed(self, layout->types.items[i]->id))
            return true;
    return false;
}

/* Null if it can no longer be a component. */
static const pfi_type *new_type(const pfi_migration *self, pf_type id) {
    const pfi_type *type = pfi_schema_type(self->to, id);
    return type && type->kind == PF_KIND_STRUCT ? type : NULL;
}

static pf_status prepare_types(pfi_migration *self) {
    pf_world *world = self->world;
    self->changed = pfi_arena_allocate(&self->arena, world->held.count, sizeof(bool));
    exchange *holds = add_exchange(self, &world->held, sizeof world->held, HOLDS);
    if (!self->changed || !holds)
        return PF_ERROR_MEMORY;
    self->id_count = world->held.count;
    PFI_TRY(PFI_RESERVE(world->allocator, &holds->as.held, self->id_count));
    for (pf_type id = 0; id < self->id_count; id++) {
        const pfi_type *old = world->held.items[id], *type = old ? new_type(self, id) : NULL;
        self->changed[id] = old && !pfi_registry_fits(world->registry, old, self->to);
        if (type)
            PFI_TRY(pfi_registry_hold(world->registry, type));
        holds->as.held.items[holds->as.held.count++] = type;
    }
    PFI_TRY(put(self, (void *)&world->schema, (void *)&self->to, sizeof(void *), SCHEMA));
    pfi_schema_retain(self->to);
    PFI_TRY(put(self, &world->epoch, &(uint64_t){0}, sizeof world->epoch, NOTHING));
    return put(self, &world->behind, &(bool){false}, sizeof(bool), NOTHING);
}

static pf_status fill_column(pfi_migration *self, migrated_column *column, const pfi_type *type) {
    pfi_column *new = &column->other;
    const pf_allocator *allocator = self->world->allocator;
    if (!(new->data = pfi_allocate(allocator, pfi_column_size(new))))
        return PF_ERROR_MEMORY;
    for (uint64_t lanes = column->lanes; lanes; lanes &= lanes - 1) {
        uint32_t lane = pfi_lowest_bit(lanes);
        void *large = pfi_column_packed(new) ? NULL : pfi_allocate(allocator, new->size);
        if (!pfi_column_packed(new) && !(*pfi_column_pointer(new, lane) = large))
            return PF_ERROR_MEMORY;
        pf_status status = pfi_convert(&self->conversion, type, pfi_column_cell(new, lane),
                                       self->from->types[type->id], column->old_values[lane]);
        if (status != PF_OK) {
            pfi_release(allocator, large);
            return status;
        }
        new->added |= pfi_bit(lane);
    }
    return PF_OK;
}

static pf_status prepare_column(pfi_migration *self, uint32_t number, pf_type id) {
    pf_world *world = self->world;
    const pfi_page *page = &world->pages[number];
    uint64_t lanes =
        page->chunk->live ? pfi_live_lanes(page) & pfi_lanes_with(page, number, id) : 0;
    if (!lanes && !pfi_column_of(page->overlay, id))
        return PF_OK;
    const pfi_type *old_type = self->from->types[id], *type = new_type(self, id);
    const pfi_column *old = pfi_overlay_make_column(world, number * PFI_LANES, old_type);
    migrated_column *column = old ? pfi_arena_allocate(&self->arena, 1, sizeof *column) : NULL;
    if (!column || PFI_PUSH(world->allocator, &self->columns, column) != PF_OK)
        return pfi_failure();
    column->first = number * PFI_LANES;
    column->other = pfi_empty_column(type ? type : old_type);
    column->lanes = lanes;
    self->conversion.owner = old_type;
    self->conversion.field = NULL;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = pfi_lowest_bit(lanes);
        column->old_values[lane] = pfi_component(world, column->first + lane, id);
        if (!type)
            PFI_TRY(
                pfi_conversion_note(&self->conversion, "is no longer declared, and is dropped"));
    }
    return type && column->lanes ? fill_column(self, column, type) : PF_OK;
}

/* The migration keeps the result. */
static pf_blueprint *converted(pfi_migration *self, pf_blueprint *old) {
    uint64_t hash = pfi_hash_word((uintptr_t)old);
    pf_blueprint *new = pfi_table_at(&self->blueprints, hash);
    if (new || pfi_table_reserve(self->world->allocator, &self->blueprints, 1) != PF_OK)
        return new;
    new = pfi_blueprint_convert(old, self->from, self->to);
    if (new)
        pfi_table_put(&self->blueprints, hash, new);
    return new;
}

static pf_status prepare_binding(pfi_migration *self, const pfi_instance *instance) {
    uint32_t root = pfi_index(instance->root);
    PFI_TRY(pfi_reserve_extra(self->world, root));
    /* Its slot will no longer tell of its nested instances. */
    if (!instance->binding && instance->blueprint->nested_roots.count)
        PFI_TRY(pfi_bind_slot(self->world, instance));
    pf_blueprint *blueprint = converted(self, instance->blueprint);
    void *place = (void *)&pfi_reserved_extra(self->world, root)->binding;
    exchange *added = blueprint ? add_exchange(self, place, sizeof(void *), BINDING) : NULL;
    if (!added || !(added->as.binding = pfi_binding_create(self->world, blueprint)))
        return PF_ERROR_MEMORY;
    for (uint32_t node = 0; node < blueprint->layout->node_count; node++)
        added->as.binding->objects[node] = pfi_instance_object(instance, node);
    return PF_OK;
}

static pf_status adopt_string(void *heap, pf_kind kind, void *part) {
    pf_string *string = part, adopted;
    if (kind != PF_KIND_STRING || !string->private_text || pfi_string_counted(*string))
        return PF_OK;
    PFI_TRY(pfi_string_import(heap, *string, &adopted));
    *string = adopted;
    return PF_OK;
}

pf_status pfi_adopt_strings(pf_world *world, uint32_t index) {
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
        if (walk.type->holds & PFI_HOLDS_MEMORY)
            PFI_TRY(pfi_value_visit(walk.type, walk.value, adopt_string, &world->heap));
    return PF_OK;
}

static pf_status prepare_page(pfi_migration *self, uint32_t number) {
    pf_world *world = self->world;
    for (pf_type id = 0; id < self->id_count; id++)
        if (self->changed[id])
            PFI_TRY(prepare_column(self, number, id));
    const pfi_page *page = &world->pages[number];
    if (!page->chunk->live)
        return PF_OK;
    bool loses_blueprint =
        page->chunk->pool->blueprint && has_changed_type(self, page->chunk->layout);
    for (uint64_t lanes = pfi_live_lanes(page); lanes; lanes &= lanes - 1) {
        uint32_t index = number * PFI_LANES + pfi_lowest_bit(lanes);
        pfi_instance instance;
        if (loses_blueprint)
            PFI_TRY(pfi_adopt_strings(world, index));
        if (pfi_instance_at(world, index, &instance) &&
            has_changed_type(self, instance.blueprint->layout))
            PFI_TRY(prepare_binding(self, &instance));
    }
    return PF_OK;
}

static pf_status prepare_pool(pfi_migration *self, pfi_pool *pool) {
    exchange *added = add_exchange(self, (void *)&pool->layout, sizeof(void *), LAYOUT);
    if (!added || !(added->as.layout = pfi_layout_without(pool->layout, self->to, self->changed)))
        return PF_ERROR_MEMORY;
    const pfi_layout *layout = added->as.layout;
    uint32_t hooks = pfi_hooks_of_layout(self->world, layout);
    if (!add_exchange(self, (void *)&pool->blueprint, sizeof(void *), BLUEPRINT))
        return PF_ERROR_MEMORY;
    PFI_TRY(put(self, &pool->hooks, &hooks, sizeof hooks, NOTHING));
    PFI_TRY(put(self, &pool->closed, &(bool){true}, sizeof(bool), NOTHING));
    for (pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next) {
        PFI_TRY(put(self, (void *)&chunk->layout, (void *)&layout, sizeof(void *), NOTHING));
        PFI_TRY(put(self, (void *)&chunk->described, (const void *)&layout->pages, sizeof(void *),
                    NOTHING));
        PFI_TRY(put(self, &chunk->edited, &chunk->live, sizeof chunk->edited, NOTHING));
    }
    return PF_OK;
}

static pf_status prepare_instruction(pfi_migration *self, const pfi_scheduled *given) {
    pf_world *world = self->world;
    const pfi_type *component = NULL, *type = NULL;
    pfi_text rest;
    if (pfi_field_path_component(self->from, pfi_text_of(given->path), &component, &rest) !=
            PF_OK ||
        !is_changed(self, component->id))
        return PF_OK;
    PFI_TRY(PFI_RESERVE(world->allocator, &self->instructions, 1));
    migrated_instruction *step = &self->instructions.items[self->instructions.count++];
    *step = (migrated_instruction){given->at, NULL, given->path,
                                   pfi_live_chunk(world, given->object) != NULL};
    const pfi_type *old_type = pfi_schema_type(self->from, given->type->id);
    if (!step->warns || !old_type || !pfi_type_same(old_type, given->type) ||
        !new_type(self, component->id) ||
        pfi_field_path_type(new_type(self, component->id), rest, &type) != PF_OK)
        return PF_OK;
    void *value = NULL;
    struct pfi_instruction *new = pfi_instruction_create(world, given->path, type, &value);
    if (!new)
        return PF_ERROR_MEMORY;
    self->conversion.owner = component;
    self->conversion.field = NULL;
    pf_status status = pfi_convert(&self->conversion, type, value, old_type, given->value);
    if (status == PF_OK)
        step->new = new;
    else
        pfi_release(world->allocator, new);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

static bool move_mark(const void *migration, pf_type component, uint32_t *offset) {
    const pfi_migration *self = migration;
    if (!is_changed(self, component))
        return true;
    const pfi_type *type = new_type(self, component);
    return type && (*offset == PFI_ADDED ||
                    pfi_convert_offset(type, self->from->types[component], offset));
}

static pf_status prepare(pfi_migration *self) {
    pf_world *world = self->world;
    PFI_TRY(prepare_types(self));
    for (uint32_t number = 1; number < world->page_count; number++)
        PFI_TRY(prepare_page(self, number));
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        if (has_changed_type(self, pool->layout))
            PFI_TRY(prepare_pool(self, pool));
    pf_object owner;
    for (size_t position = 0; (owner = pfi_schedule_next_owner(world, &position)).id;)
        for (pfi_scheduled each = {0}; pfi_schedule_next(world, owner, &each);)
            PFI_TRY(prepare_instruction(self, &each));
    exchange *marks = add_exchange(self, &world->touches, sizeof world->touches, TOUCHES);
    return marks ? pfi_touches_convert(world, move_mark, self, &marks->as.touches)
                 : PF_ERROR_MEMORY;
}

static void exchange_all(pfi_migration *self) {
    pf_world *world = self->world;
    for (size_t i = 0; i < self->exchanges.count; i++)
        swap(self->exchanges.items[i]);
    for (size_t i = 0; i < self->columns.count; i++) {
        migrated_column *each = self->columns.items[i];
        pfi_column *column = pfi_column_of(pfi_overlay_of(world, each->first), each->other.id);
        pfi_column old = *column;
        *column = each->other;
        each->other = old;
    }
    world->heap.schema = world->schema;
    world->edits++;
    self->applied = !self->applied;
}

pf_status pfi_migration_begin(pfi_migration *self, pf_world *world, pfi_schema *schema) {
    *self = (pfi_migration){.world = world,
                            .from = world->schema,
                            .to = schema,
                            .arena.allocator = world->allocator,
                            .conversion.heap = &world->heap};
    PFI_TRY(pfi_orphans_settle(world));
    pfi_saved_error before;
    pfi_error_save(&before);
    world->heap.schema = schema;
    pf_status status = prepare(self);
    world->heap.schema = world->schema;
    PFI_TRY(status);
    pfi_error_restore(&before);
    exchange_all(self);
    return PF_OK;
}

pf_status pfi_migration_convert(pfi_migration *self, pf_blueprint **blueprint) {
    if (!has_changed_type(self, (*blueprint)->layout))
        return PF_OK;
    pf_blueprint *new = converted(self, *blueprint);
    exchange *added =
        new ? add_exchange(self, (void *)blueprint, sizeof(void *), BLUEPRINT) : NULL;
    if (!added)
        return PF_ERROR_MEMORY;
    added->as.blueprint = pfi_blueprint_retain(new);
    swap(added);
    return PF_OK;
}

pf_status pfi_migration_announce(const pfi_migration *self, pfi_plan *plan) {
    plan->announced = self->changed;
    plan->announced_count = self->id_count;
    for (size_t i = 0; i < self->columns.count; i++) {
        const migrated_column *each = self->columns.items[i];
        pf_type id = each->other.id;
        bool heard =
            new_type(self, id) && (pfi_hooks_of(self->world, id)->kinds & PFI_HOOK_CHANGED);
        for (uint64_t lanes = heard ? each->lanes : 0; lanes; lanes &= lanes - 1)
            PFI_TRY(pfi_plan_announce(
                plan, pfi_handle(self->world, each->first + pfi_lowest_bit(lanes)), id));
    }
    return PF_OK;
}

static void free_exchanged(pf_world *world, exchange *self) {
    switch (self->owns) {
    case NOTHING:
        break;
    case LAYOUT:
        pfi_layout_release(self->as.layout);
        break;
    case BLUEPRINT:
        pf_blueprint_close(self->as.blueprint);
        break;
    case BINDING:
        pfi_binding_free(world, self->as.binding);
        break;
    case SCHEMA:
        pfi_schema_release(self->as.schema);
        break;
    case HOLDS:
        for (size_t id = 0; id < self->as.held.count; id++)
            if (self->as.held.items[id])
                pfi_registry_let_go(world->registry, self->as.held.items[id]);
        pfi_release(world->allocator, (void *)self->as.held.items);
        break;
    case TOUCHES:
        pfi_touches_free(world, &self->as.touches);
        break;
    }
}

/* The old values are the ones left over if the migration is applied. */
static void free_column(const pfi_migration *self, const migrated_column *each) {
    pf_world *world = self->world;
    const pfi_column *column = &each->other;
    for (uint64_t lanes = self->applied ? each->lanes : column->added; lanes; lanes &= lanes - 1) {
        uint32_t lane = pfi_lowest_bit(lanes);
        void *value = self->applied ? each->old_values[lane] : pfi_column_cell(column, lane);
        pfi_value_release(&world->heap, column->type, value);
        if (!pfi_column_packed(column) && (column->added & pfi_bit(lane)))
            pfi_release(world->allocator, value);
    }
    pfi_release(world->allocator, column->data);
}

/* Those of a type that is gone, and those that an abandoned plan made. All of them are empty. */
static void drop_foreign_columns(const pfi_migration *self, pfi_overlay *overlay) {
    const pf_world *world = self->world;
    size_t kept = 0;
    for (size_t i = 0; i < overlay->columns.count; i++) {
        const pfi_column *column = &overlay->columns.items[i];
        bool held = column->id < world->held.count && world->held.items[column->id];
        bool planned = !self->applied && is_changed(self, column->id) &&
                       column->type == new_type(self, column->id) &&
                       !(column->added | column->removed);
        if (held && !planned)
            overlay->columns.items[kept++] = *column;
        else
            pfi_release(world->allocator, column->data);
    }
    overlay->columns.count = kept;
}

static void end(pfi_migration *self) {
    pf_world *world = self->world;
    for (size_t i = 0; i < self->columns.count; i++)
        free_column(self, self->columns.items[i]);
    for (size_t number = 0; number < world->page_count; number++)
        if (world->pages[number].overlay)
            drop_foreign_columns(self, world->pages[number].overlay);
    for (size_t i = 0; i < self->exchanges.count; i++)
        free_exchanged(world, self->exchanges.items[i]);
    for (size_t i = 0; i < self->blueprints.capacity; i++)
        pf_blueprint_close(self->blueprints.entries[i].item);
    pfi_table_free(world->allocator, &self->blueprints);
    pfi_release(world->allocator, (void *)self->exchanges.items);
    pfi_release(world->allocator, (void *)self->columns.items);
    pfi_release(world->allocator, self->instructions.items);
    pfi_release(world->allocator, self->conversion.losses.items);
    pfi_arena_free(&self->arena);
}

void pfi_migration_abandon(pfi_migration *self) {
    if (!self->world)
        return;
    if (self->applied)
        exchange_all(self);
    for (size_t i = 0; i < self->instructions.count; i++)
        pfi_instruction_free(self->world, self->instructions.items[i].new);
    end(self);
}

static void destroy_if_gone(const pfi_migration *self, const migrated_column *each) {
    pf_world *world = self->world;
    pf_type id = each->other.id;
    for (uint64_t lanes = new_type(self, id) ? 0 : each->lanes; lanes; lanes &= lanes - 1) {
        uint32_t lane = pfi_lowest_bit(lanes);
        pfi_ending ending = {each->first + lane, id, NULL};
        world->endings = &ending;
        world->cause = PF_CAUSE_RELOAD;
        pfi_run_destroy_hook(world, ending.index, id, each->old_values[lane]);
        world->cause = PF_CAUSE_EDIT;
        world->endings = NULL;
    }
}

static void warn_of_loss(const pf_log *log, const pfi_loss *loss) {
    pfi_warn(log, PF_ERROR_TYPE, (pfi_place){0}, "after a reload, %.*s%s%s %s (%zu live %s)",
             PFI_SHOW(loss->owner->name.text), loss->field ? "." : "",
             loss->field ? loss->field->name.text.data : "", loss->what, loss->count,
             loss->count == 1 ? "value" : "values");
}

void pfi_migration_finish(pfi_migration *self, const pf_log *log) {
    pf_world *world = self->world;
    if (!world)
        return;
    pfi_table_clear(&world->pool_table);
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        pfi_pool_list(world, pool);
    /* A hook or the log may schedule, so neither is called until all are replaced. */
    for (size_t i = 0; i < self->instructions.count; i++) {
        migrated_instruction *step = &self->instructions.items[i];
        pfi_schedule_replace(world, step->old, step->new);
    }
    for (size_t i = 0; i < self->instructions.count; i++) {
        const migrated_instruction *step = &self->instructions.items[i];
        if (step->warns && !step->new)
            pfi_warn(log, PF_ERROR_TYPE, (pfi_place){0},
                     "after a reload, an instruction to set %.200s does not fit, and is dropped",
                     step->path);
        pfi_instruction_free(world, step->old);
    }
    for (size_t i = 0; i < self->columns.count; i++)
        destroy_if_gone(self, self->columns.items[i]);
    for (size_t i = 0; i < self->conversion.losses.count; i++)
        warn_of_loss(log, &self->conversion.losses.items[i]);
    end(self);
}
