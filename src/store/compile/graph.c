/* Making a recipe: following bases and nested prefabs, and counting what they come to. */
#include "store/compile/compile.h"

#include "store/catalog/notes.h"

/* Beyond the limit, so that a long cycle is still told as one. */
#define MAX_TRAIL ((size_t)4 * PFI_MAX_NESTING)

static bool need_named(const void *need, const void *name) {
    return pfi_text_equal(((const pfi_need *)need)->name, *(const pfi_text *)name);
}

pfi_need *pfi_unit_need(const pfi_unit *unit, pfi_text name) {
    return pfi_table_find(&unit->needs_by_name, pfi_name_hash(name), need_named, &name);
}

static pf_status add_need(pfi_recipe *recipe, pfi_unit *unit, pfi_text name, size_t uses) {
    const pf_allocator *allocator = recipe->arena.allocator;
    pfi_need *need = pfi_unit_need(unit, name);
    if (!need) {
        need = pfi_arena_allocate(&recipe->arena, 1, sizeof *need);
        if (!need)
            return PF_ERROR_MEMORY;
        need->name = name;
        PFI_TRY(PFI_PUSH(allocator, &unit->needs, need));
        PFI_TRY(pfi_table_insert(allocator, &unit->needs_by_name, pfi_name_hash(name), need));
    }
    need->uses += uses;
    return PF_OK;
}

static pf_status read_notes(pfi_recipe *recipe, pfi_unit *unit) {
    const pfi_notes *notes = pfi_notes_of(unit->edition.blueprint);
    if (unit->edition.current) {
        unit->objects = notes->objects;
        unit->depth = notes->depth;
        return PF_OK;
    }
    unit->objects = unit->own_objects = notes->own_objects;
    for (size_t i = 0; i < notes->ingredients.count; i++) {
        const pfi_ingredient *ingredient = &notes->ingredients.items[i];
        pfi_text name = {unit->edition.source->bytes + ingredient->name_offset,
                         ingredient->name_length};
        PFI_TRY(add_need(recipe, unit, name, ingredient->uses));
    }
    return PF_OK;
}

static pf_status read_needs(pfi_recipe *recipe, pfi_unit *unit, pfi_entries *entries) {
    PFI_TRY(pfi_entries_read(unit->edition.source, entries));
    for (size_t i = 0; i < entries->count; i++) {
        const msgpack_object *name = entries->items[i].values[PFI_ENTRY_PREFAB];
        unit->own_objects += pfi_entry_is_plain(&entries->items[i]);
        if (name)
            PFI_TRY(add_need(recipe, unit, pfi_packed_text(name), 1));
    }
    unit->objects = unit->own_objects;
    return PF_OK;
}

/* A damaged source has no needs; compiling it will tell why. */
static pf_status read_source(pfi_recipe *recipe, pfi_unit *unit) {
    pfi_entries inner = {0};
    pfi_entries *entries = unit == recipe->root ? &recipe->root_entries : &inner;
    pf_status status = read_needs(recipe, unit, entries);
    if (status != PF_OK || entries == &inner)
        pfi_entries_free(unit->edition.source, entries);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

static bool unit_of_prefab(const void *unit, const void *prefab) {
    return ((const pfi_unit *)unit)->prefab == prefab;
}

/* Puts a new unit on the trail; or gives null, if the prefab is not loaded. */
static pf_status enter_unit(pfi_recipe *recipe, pf_prefab *prefab, pfi_unit **entered) {
    const pf_allocator *allocator = recipe->arena.allocator;
    pfi_unit *unit = pfi_arena_allocate(&recipe->arena, 1, sizeof *unit);
    if (!unit)
        return PF_ERROR_MEMORY;
    PFI_TRY(PFI_PUSH(allocator, &recipe->units, unit));
    unit->prefab = prefab;
    unit->edition = recipe->library->read(recipe->library, prefab);
    if (!unit->edition.source)
        return PF_OK;
    PFI_TRY(pfi_table_insert(allocator, &recipe->units_by_prefab, pfi_hash_word(prefab->number),
                             unit));
    PFI_TRY(PFI_PUSH(allocator, &recipe->trail, unit));
    unit->level = recipe->trail.count;
    *entered = unit;
    if (unit == recipe->root && recipe->checking) {
        pf_blueprint_close(unit->edition.blueprint);
        unit->edition = (pfi_edition){.source = unit->edition.source};
    }
    return unit->edition.blueprint ? read_notes(recipe, unit) : read_source(recipe, unit);
}

static void append(char text[PFI_MESSAGE_SIZE], size_t *length, pfi_text more) {
    more = pfi_text_cut(more, PFI_MESSAGE_SIZE - *length);
    memcpy(text + *length, more.data, more.length);
    *length += more.length;
}

/* The trail has come back to `first`. The fault lies with the need that it left by. */
static pf_status note_cycle(pfi_recipe *recipe, const pfi_unit *first) {
    pfi_need *need = first->needs.items[first->needs_followed - 1];
    recipe->has_cycle = true;
    if (need->cycle)
        return PF_OK;
    char text[PFI_MESSAGE_SIZE];
    size_t length = 0;
    need->leads_cycle = true;
    for (size_t i = first->level - 1; i < recipe->trail.count; i++) {
        pfi_text name = recipe->trail.items[i]->prefab->name;
        need->leads_cycle &= strcmp(first->prefab->name.data, name.data) <= 0;
        append(text, &length, name);
        append(text, &length, pfi_text_of(" -> "));
    }
    append(text, &length, first->prefab->name);
    need->cycle = pfi_arena_duplicate(&recipe->arena, text, length);
    return need->cycle ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status follow_need(pfi_recipe *recipe, pfi_need *need) {
    pf_prefab *prefab = recipe->library->find(recipe->library, need->name);
    if (!prefab)
        return PF_OK;
    need->unit = pfi_table_find(&recipe->units_by_prefab, pfi_hash_word(prefab->number),
                                unit_of_prefab, prefab);
    if (need->unit)
        return need->unit->level > 0 ? note_cycle(recipe, need->unit) : PF_OK;
    if (recipe->trail.count < MAX_TRAIL)
        return enter_unit(recipe, prefab, &need->unit);
    recipe->cut_short = true;
    return PF_OK;
}

static pf_status leave_unit(pfi_recipe *recipe, pfi_unit *unit) {
    for (size_t i = 0; i < unit->needs.count; i++) {
        const pfi_need *need = unit->needs.items[i];
        if (!need->unit || need->unit->level > 0)
            continue;
        if (unit->objects <= recipe->object_limit)
            unit->objects += need->uses * need->unit->objects;
        if (unit->depth <= need->unit->depth)
            unit->depth = need->unit->depth + 1;
    }
    if (unit->objects > recipe->object_limit)
        unit->objects = recipe->object_limit + 1;
    unit->level = 0;
    recipe->trail.count--;
    return PFI_PUSH(recipe->arena.allocator, &recipe->order, unit);
}

pf_status pfi_recipe_make(pfi_recipe *recipe, const pfi_library *library, pf_prefab *prefab,
                          bool checking) {
    size_t limit = library->store->limits.prefab_objects;
    *recipe = (pfi_recipe){
        .library = library,
        .checking = checking,
        .object_limit = limit < INT32_MAX ? limit : INT32_MAX,
        .arena = {.allocator = &library->store->registry.allocator},
    };
    PFI_TRY(enter_unit(recipe, prefab, &recipe->root));
    if (!recipe->root)
        return pfi_fail_unloaded(prefab);
    while (recipe->trail.count > 0) {
        pfi_unit *unit = recipe->trail.items[recipe->trail.count - 1];
        if (unit->needs_followed < unit->needs.count)
            PFI_TRY(follow_need(recipe, unit->needs.items[unit->needs_followed++]));
        else
            PFI_TRY(leave_unit(recipe, unit));
    }
    return PF_OK;
}

void pfi_recipe_free(pfi_recipe *recipe) {
    const pf_allocator *allocator = recipe->arena.allocator;
    if (recipe->root)
        pfi_entries_free(recipe->root->edition.source, &recipe->root_entries);
    for (size_t i = 0; i < recipe->units.count; i++) {
        pfi_unit *unit = recipe->units.items[i];
        pf_blueprint_close(unit->edition.blueprint);
        pfi_source_release(unit->edition.source);
        PFI_ARRAY_FREE(allocator, &unit->needs);
        pfi_table_free(allocator, &unit->needs_by_name);
    }
    PFI_ARRAY_FREE(allocator, &recipe->units);
    PFI_ARRAY_FREE(allocator, &recipe->trail);
    PFI_ARRAY_FREE(allocator, &recipe->order);
    pfi_table_free(allocator, &recipe->units_by_prefab);
    pfi_arena_free(&recipe->arena);
}
