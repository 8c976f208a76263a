/* What a mirror tells hooks, and the values that it leaves as they are. */
#include "world/mirror/steps.h"

#include <stdlib.h>

enum {
    VANISHES = 1,
    APPEARS = 2,
    CHANGES = 4,
    FLIPS = 8,  /* between active and not */
    STAYS = 16, /* it is of an excluded type, and lies in its slot */
    KEEPS_RESOURCES = 32,
    HEARD = VANISHES | APPEARS | CHANGES | FLIPS
};

/* What happens to one component. */
typedef struct pfi_event_record {
    uint32_t index, depth;
    const pfi_type *type;
    uint32_t what;
    size_t aside; /* where its value is meanwhile */
} record;

/* Copies the parts that may stand for a resource: pointers, and transient fields that own no
 * memory. It tells whether there are any, and with null for both values does no more. */
static bool copy_resources(const pfi_type *type, uint8_t *to, const uint8_t *from, size_t at,
                           bool transient) {
    bool any = type->kind == PF_KIND_POINTER || (transient && !(type->holds & PFI_HOLDS_MEMORY));
    if (any && to)
        memcpy(to + at, from + at, type->size);
    if (any)
        return true;
    for (size_t i = 0; type->kind == PF_KIND_ARRAY && i < type->count && (!i || (any && to)); i++)
        any = copy_resources(type->element, to, from, at + i * type->element->size, transient);
    for (uint32_t i = 0; i < type->field_count; i++)
        any |= copy_resources(type->fields[i].type, to, from, at + type->fields[i].offset,
                              transient || (type->fields[i].flags & PF_FIELD_TRANSIENT));
    return any;
}

static pf_status note_borrowing(void *borrows, pf_kind kind, void *part) {
    const pf_string *string = part;
    const pf_list *list = part;
    const pf_map *map = part;
    *(bool *)borrows |=
        (kind == PF_KIND_STRING && string->private_text && !pfi_string_counted(*string)) ||
        (kind == PF_KIND_LIST && list->private_items && !list->private_owned) ||
        (kind == PF_KIND_MAP && map->private_entries && !map->private_owned);
    return PF_OK;
}

/* A value that stays can have nothing in its slot, its blueprint or the region. */
static pf_status make_independent(pf_world *world, const pfi_type *type, void *value) {
    bool borrows = false;
    (void)pfi_value_visit(type, value, note_borrowing, &borrows);
    return borrows ? pfi_value_assign(&world->heap, type, value, pf_data(type->id, value)) : PF_OK;
}

static pf_status note(pf_world *to, uint32_t index, const pfi_type *type, uint32_t what) {
    pfi_spares *spares = &to->spares;
    size_t size = what & (STAYS | KEEPS_RESOURCES) ? type->size : 0;
    PFI_TRY(PFI_RESERVE(to->allocator, &spares->aside, size));
    PFI_TRY(PFI_PUSH(to->allocator, &spares->events,
                     (record){index, 0, type, what, spares->aside.count}));
    spares->aside.count += size;
    return PF_OK;
}

/* For an object that is alive in both worlds. */
static pf_status note_lasting(const pfi_mirror *mirror, uint32_t index, const pfi_type *type,
                              bool has_resources) {
    pf_world *to = mirror->to;
    const pfi_listeners *listeners = pfi_hooks_of(to, type->id);
    void *now = pfi_component(to, index, type->id);
    const void *then = listeners->excluded ? now : pfi_component(mirror->from, index, type->id);
    uint32_t what = !now == !then ? 0 : now ? VANISHES : APPEARS;
    if (listeners->excluded) {
        if (now && (type->holds & PFI_HOLDS_MEMORY))
            PFI_TRY(make_independent(to, type, now));
        what |= pfi_own_cell(pfi_chunk_of(to, index), index, type->id) ? STAYS : 0;
    } else if (now && then) {
        what |= has_resources ? KEEPS_RESOURCES : 0;
        if ((listeners->kinds & PFI_HOOK_CHANGED) && !pfi_value_equal(type, now, then))
            what |= CHANGES;
    }
    if (now && then && (listeners->kinds & PFI_HOOK_ACTIVE) &&
        pfi_is_dormant(to, index) != pfi_is_dormant(mirror->from, index))
        what |= FLIPS;
    return what ? note(to, index, type, what) : PF_OK;
}

static bool has_resources(const pf_world *world, const pfi_type *type) {
    return (pfi_hooks_of(world, type->id)->kinds & (PFI_HOOK_CREATE | PFI_HOOK_DESTROY)) &&
           copy_resources(type, NULL, NULL, 0, false);
}

static uint64_t lanes_having(const pfi_page *page, uint32_t number, pf_type type) {
    return page->chunk->live ? pfi_live_lanes(page) & pfi_lanes_with(page, number, type) : 0;
}

static pf_status note_page(const pfi_mirror *mirror, uint32_t number, const pfi_type *type) {
    pf_world *to = mirror->to;
    const pfi_listeners *listeners = pfi_hooks_of(to, type->id);
    uint64_t now = lanes_having(&to->pages[number], number, type->id);
    uint64_t then = lanes_having(pfi_source_page(mirror, number), number, type->id);
    uint64_t lasting = pfi_lasting_lanes(mirror, number), alike = lasting & now & then;
    bool resources = has_resources(to, type);
    bool each = resources || listeners->excluded ||
                (listeners->kinds & (PFI_HOOK_CHANGED | PFI_HOOK_ACTIVE));
    /* Where an excluded component is removed in both, its bytes need no care. */
    for (uint64_t lanes = (now | then) & (each ? UINT64_MAX : ~alike); lanes; lanes &= lanes - 1) {
        uint32_t index = number * PFI_LANES + pfi_lowest_bit(lanes);
        if (lasting & pfi_bit(index)) {
            PFI_TRY(note_lasting(mirror, index, type, resources));
            continue;
        }
        if (listeners->kinds && (now & pfi_bit(index)))
            PFI_TRY(note(to, index, type, VANISHES));
        if (listeners->kinds && (then & pfi_bit(index)))
            PFI_TRY(note(to, index, type, APPEARS));
    }
    return PF_OK;
}

/* Those that vanish, deepest first; then those that are heard afterwards, parents first. */
static int compare_records(const void *a, const void *b) {
    const record *left = a, *right = b;
    if ((left->what & VANISHES) != (right->what & VANISHES))
        return left->what & VANISHES ? -1 : 1;
    int order = left->depth != right->depth        ? (left->depth > right->depth ? 1 : -1)
                : left->index != right->index      ? (left->index > right->index ? 1 : -1)
                : left->type->id > right->type->id ? 1
                                                   : -1;
    return left->what & VANISHES ? -order : order;
}

/* Moves those that hooks hear of to the front, in their order. */
static void sort_records(const pfi_mirror *mirror) {
    record *records = mirror->to->spares.events.items, known[2] = {{0}};
    size_t heard = 0;
    for (size_t i = 0; i < mirror->to->spares.events.count; i++) {
        record each = records[i], *last = &known[each.what & VANISHES];
        if (!(each.what & HEARD))
            continue;
        const pf_world *world = each.what & VANISHES ? mirror->to : mirror->from;
        uint32_t at = each.index;
        for (; at && at != last->index; at = pfi_parent(world, at))
            each.depth++;
        each.depth += at ? last->depth : 0;
        records[i] = records[heard];
        *last = records[heard++] = each;
    }
    if (heard > 1)
        qsort(records, heard, sizeof *records, compare_records);
}

pf_status pfi_events_prepare(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    to->spares.events.count = to->spares.aside.count = 0;
    for (pf_type id = 1; id < to->hooks.count && id < to->holders.count; id++) {
        const pfi_type *type = pfi_schema_type(to->schema, id);
        if (!type || !(to->hooks.items[id].kinds || to->hooks.items[id].excluded))
            continue;
        const pfi_page_set *set = &to->holders.items[id];
        for (size_t i = 0; i < set->count; i++)
            for (uint64_t pages = set->items[i].pages; pages; pages &= pages - 1)
                PFI_TRY(note_page(mirror, set->items[i].number * PFI_LANES + pfi_lowest_bit(pages),
                                  type));
    }
    sort_records(mirror);
    return PF_OK;
}

static void tell(pf_world *world, const record *about) {
    const pfi_listeners *listeners = pfi_hooks_of(world, about->type->id);
    for (size_t i = 0, count = listeners->sets.count; i < count; i++) {
        const pf_hooks *hooks = &listeners->sets.items[about->what & VANISHES ? count - 1 - i : i];
        pf_hook_event event =
            pfi_event(world, hooks, pfi_handle(world, about->index), about->type->id,
                      pfi_component(world, about->index, about->type->id));
        void (*hook)(const pf_hook_event *) = about->what & VANISHES  ? hooks->destroy
                                              : about->what & APPEARS ? hooks->create
                                              : about->what & CHANGES ? hooks->changed
                                                                      : NULL;
        if (hook)
            pfi_run_nested(world, hook, event);
        if ((about->what & FLIPS) && hooks->active_changed)
            hooks->active_changed(&event, !pfi_is_dormant(world, about->index));
    }
}

/* Changed hooks are muted, since some components are past their destroy hook or before their
 * create hook. */
static void tell_all(pf_world *world, uint32_t what) {
    world->frozen++;
    world->muted = true;
    world->cause = PF_CAUSE_SNAPSHOT;
    for (size_t i = 0; i < world->spares.events.count; i++) {
        if (!(world->spares.events.items[i].what & HEARD))
            break;
        if (world->spares.events.items[i].what & what)
            tell(world, &world->spares.events.items[i]);
    }
    world->cause = PF_CAUSE_EDIT;
    world->muted = false;
    world->frozen--;
}

static uint8_t *value_of(const pf_world *world, const record *about) {
    return about->what & STAYS
               ? pfi_own_cell(pfi_chunk_of(world, about->index), about->index, about->type->id)
               : pfi_component(world, about->index, about->type->id);
}

void pfi_events_before(pfi_mirror *mirror) {
    pfi_spares *spares = &mirror->to->spares;
    tell_all(mirror->to, VANISHES);
    for (size_t i = 0; i < spares->events.count; i++) {
        const record *about = &spares->events.items[i];
        if (!(about->what & (STAYS | KEEPS_RESOURCES)) || !about->type->size)
            continue;
        uint8_t *value = value_of(mirror->to, about);
        memcpy(spares->aside.items + about->aside, value, about->type->size);
        if (about->what & STAYS)
            memset(value, 0, about->type->size);
    }
}

void pfi_events_put_back(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    for (size_t i = 0; i < to->spares.events.count; i++) {
        const record *about = &to->spares.events.items[i];
        const pfi_type *type = about->type;
        if ((about->what & STAYS) && type->size) {
            pfi_value_release(&to->heap, type, value_of(to, about));
            memcpy(value_of(to, about), to->spares.aside.items + about->aside, type->size);
        } else if (about->what & KEEPS_RESOURCES) {
            copy_resources(type, value_of(to, about), to->spares.aside.items + about->aside, 0,
                           false);
        } else if ((about->what & APPEARS) && has_resources(to, type)) {
            copy_resources(type, value_of(to, about), to->schema->defaults[type->id], 0, false);
        }
    }
}

void pfi_mirror_announce(pfi_mirror *mirror) {
    tell_all(mirror->to, APPEARS | CHANGES | FLIPS);
}
