/* Following a recipe: refusing what is too large, then compiling from the inside out. */
#include "store/catalog/notes.h"
#include "store/compile/compilation.h"

/* Null if the unit's problems are for its own check to tell. */
static const pf_log *log_of(const pfi_recipe *recipe, const pfi_unit *unit) {
    return recipe->checking && unit != recipe->root ? NULL : &recipe->library->store->registry.log;
}

static pf_status report_cycles(const pfi_recipe *recipe, const pfi_unit *unit,
                               pfi_type_faults *faults) {
    for (size_t i = 0; i < unit->needs.count; i++) {
        const pfi_need *need = unit->needs.items[i];
        if (!need->cycle)
            continue;
        faults->log = recipe->checking && !need->leads_cycle ? NULL : log_of(recipe, unit);
        pfi_place place = pfi_source_locate(unit->edition.source, need->name.data);
        PFI_TRY(pfi_type_faults_note(
            faults, PFI_FAIL_AT(PF_ERROR_CYCLE, place, "a prefab contains itself, in the cycle %s",
                                need->cycle)));
    }
    return PF_OK;
}

static bool exceeds_limits(const pfi_recipe *recipe, const pfi_unit *unit) {
    return unit->objects > recipe->object_limit || unit->depth > PFI_MAX_NESTING;
}

/* Where in the root's file a limit is first passed. */
static pfi_place place_of_excess(const pfi_recipe *recipe, bool too_deep) {
    const pfi_source *source = recipe->root->edition.source;
    uint64_t objects = 0;
    for (size_t i = 0; i < recipe->root_entries.count; i++) {
        const pfi_entry *entry = &recipe->root_entries.items[i];
        const msgpack_object *name = entry->values[PFI_ENTRY_PREFAB];
        const pfi_unit *inner =
            name ? pfi_unit_need(recipe->root, pfi_packed_text(name))->unit : NULL;
        objects += inner ? inner->objects : pfi_entry_is_plain(entry);
        if (too_deep ? inner && inner->depth >= PFI_MAX_NESTING : objects > recipe->object_limit)
            return pfi_entry_place(source, entry, name ? PFI_ENTRY_PREFAB : PFI_ENTRY_NAME);
    }
    return pfi_source_locate(source, NULL);
}

static pf_status refuse_excess(pfi_recipe *recipe, pfi_type_faults *faults) {
    const pfi_unit *root = recipe->root;
    if (recipe->has_cycle) {
        for (size_t i = 0; i < recipe->order.count; i++)
            PFI_TRY(report_cycles(recipe, recipe->order.items[i], faults));
        return PF_OK;
    }
    if (!recipe->root_entries.items)
        PFI_TRY(pfi_entries_read(root->edition.source, &recipe->root_entries));
    faults->log = log_of(recipe, root);
    for (size_t i = 0; recipe->checking && !recipe->cut_short && i < root->needs.count; i++)
        if (root->needs.items[i]->unit && exceeds_limits(recipe, root->needs.items[i]->unit))
            faults->log = NULL;

    bool too_deep = root->depth > PFI_MAX_NESTING;
    pfi_place place = place_of_excess(recipe, too_deep);
    if (too_deep)
        pfi_error_set(PF_ERROR_LIMIT, place,
                      "prefab '%.*s' has variants and nested prefabs deeper than the limit of %u",
                      PFI_SHOW(root->prefab->name), PFI_MAX_NESTING);
    else
        pfi_error_set(PF_ERROR_LIMIT, place,
                      "prefab '%.*s' has too many objects: the limit for one prefab is %llu",
                      PFI_SHOW(root->prefab->name), (unsigned long long)recipe->object_limit);
    return pfi_type_faults_note(faults, PF_ERROR_LIMIT);
}

/* The unit's needs were read from these notes, so they are in the same order. */
static bool still_right(const pfi_recipe *recipe, const pfi_unit *unit) {
    const pf_blueprint *blueprint = unit->edition.blueprint;
    if (!blueprint || blueprint->schema != recipe->library->schema)
        return false;
    for (size_t i = 0; i < unit->needs.count; i++) {
        const pfi_ingredient *used = &pfi_notes_of(blueprint)->ingredients.items[i];
        const pfi_unit *inner = unit->needs.items[i]->unit;
        if (!inner || !inner->edition.current || inner->prefab != used->prefab ||
            pfi_notes_of(inner->edition.blueprint)->version != used->version)
            return false;
    }
    return true;
}

/* Each stops rising where it is past any limit. */
#define BEYOND_LIMITS ((uint64_t)1 << 56)

static uint64_t add_times(uint64_t sum, uint64_t count, uint64_t each) {
    return each > 0 && count > (BEYOND_LIMITS - sum) / each ? BEYOND_LIMITS : sum + count * each;
}

/* From the root inwards, so that the first heavy unit shows what all would come to. */
static void count_copies(const pfi_recipe *recipe) {
    recipe->root->compiles = 1;
    for (size_t at = recipe->order.count; at-- > 0;) {
        pfi_unit *unit = recipe->order.items[at];
        unit->copies = add_times(unit->copies, 1, unit->compiles);
        for (size_t i = 0; i < unit->needs.count; i++) {
            const pfi_need *need = unit->needs.items[i];
            if (!need->unit)
                continue;
            need->unit->compiles = add_times(need->unit->compiles, 1, unit->compiles);
            need->unit->copies = add_times(need->unit->copies, need->uses, unit->copies);
        }
    }
}

static void inherit_weight(pfi_unit *unit) {
    uint64_t inner_work = 0;
    for (size_t i = 0; i < unit->needs.count; i++) {
        const pfi_need *need = unit->needs.items[i];
        if (!need->unit || !need->unit->edition.current)
            continue;
        unit->weight = add_times(unit->weight, need->uses, need->unit->weight);
        inner_work = add_times(inner_work, 1, need->unit->work);
    }
    unit->work = add_times(inner_work, 1, unit->weight);
}

/* Afterwards the unit's edition is current, unless it has a fault or needs one that has. */
static pf_status run_unit(pfi_recipe *recipe, pfi_unit *unit, pfi_type_faults *faults) {
    pfi_edition *edition = &unit->edition;
    bool was_current = edition->current;
    if (was_current || still_right(recipe, unit)) {
        const pfi_notes *notes = pfi_notes_of(edition->blueprint);
        unit->own_weight = notes->own_weight;
        unit->weight = notes->weight;
        unit->work = notes->work;
    } else {
        pf_blueprint_close(edition->blueprint);
        edition->blueprint = NULL;
        PFI_TRY(report_cycles(recipe, unit, faults));
        faults->log = log_of(recipe, unit);
        inherit_weight(unit);
        if (unit->work > pfi_weight_limit(unit->prefab->store))
            return pfi_type_faults_note(
                faults,
                pfi_fail_too_heavy(unit->prefab, pfi_source_locate(edition->source, NULL)));
        PFI_TRY(pfi_compile(recipe, unit, faults, &edition->blueprint));
        recipe->spent += unit->weight;
    }
    edition->current = edition->blueprint != NULL;
    if (edition->current && !was_current && (unit != recipe->root || !recipe->checking))
        recipe->library->keep(recipe->library, unit->prefab, edition);
    return PF_OK;
}

/* Each unit adds its share to the root's work, which is refused as soon as that is too much. */
static pf_status run_units(pfi_recipe *recipe, pfi_type_faults *faults) {
    const pfi_unit *root = recipe->root;
    uint64_t work = 0;
    count_copies(recipe);
    for (size_t i = 0; i < recipe->order.count; i++) {
        pfi_unit *unit = recipe->order.items[i];
        PFI_TRY(run_unit(recipe, unit, faults));
        /* One that was current has not been followed to its needs, so it stands for them. */
        work = add_times(work, unit->copies, unit->needs.count ? unit->own_weight : unit->weight);
        if (unit->needs.count == 0)
            work = add_times(work, unit->compiles, unit->work - unit->weight);
        if (unit == root || work <= pfi_weight_limit(root->prefab->store))
            continue;
        if (faults->count > 0)
            return PF_OK;
        faults->log = log_of(recipe, root);
        return pfi_type_faults_note(
            faults,
            pfi_fail_too_heavy(root->prefab, pfi_source_locate(root->edition.source, NULL)));
    }
    return PF_OK;
}

pf_status pfi_recipe_run(pfi_recipe *recipe, pf_blueprint **blueprint) {
    pfi_type_faults faults = {0};
    PFI_TRY((exceeds_limits(recipe, recipe->root) ? refuse_excess : run_units)(recipe, &faults));
    PFI_TRY(pfi_type_faults_result(&faults));
    *blueprint = pfi_blueprint_retain(recipe->root->edition.blueprint);
    return PF_OK;
}
