/* Trackers. Each object that matched has a record, and the row of that number in each column's
 * shadow. A poll knows the world only by what the query yields. */
#include "world/frame/frame.h"

#include <prefab/changes.h>
#include <prefab/hierarchy.h>

#include <stdlib.h>

/* In a record's state, above a bit for each optional column that it has. They stay until a poll
 * succeeds, so one that fails loses nothing. */
enum {
    UNTOLD_ADDITION = 1 << PF_QUERY_MAX_FILTERS,
    UNTOLD_CHANGE = UNTOLD_ADDITION << 1,
    UNTOLD = UNTOLD_ADDITION | UNTOLD_CHANGE
};

typedef struct record {
    pf_object object; /* null if it is free */
    uint32_t poll;    /* the last that saw it */
    uint32_t state;
} record;

typedef struct column {
    pf_type id;
    uint32_t optional_bit; /* 0 for a required one */
    int position;          /* in this poll's query; -1 while the store lacks the type */
    const pfi_type *type;  /* what the shadow was made for */
    pfi_shadow *shadow;
} column;

typedef PFI_ARRAY(pf_object) object_list;

struct pf_tracker {
    pfi_tether tether;
    pf_allocator allocator; /* a copy, since it may outlive the store */
    pf_query_desc desc;
    column columns[PF_QUERY_MAX_TYPES];
    uint32_t column_count;
    uint32_t poll;

    PFI_ARRAY(record) records;
    size_t used, seen;
    size_t first_free; /* none before it is free */
    /* By an object's index, the record that it last had; which may be another's by now. */
    PFI_ARRAY(uint32_t) numbers;
    object_list removed, added, changed; /* each has room for all the records */
};

/* Null if a load has dropped the type, so that no object has it. */
static const pfi_type *describe(const pf_world *world, pf_type id) {
    static const pfi_type matrix = {.kind = PF_KIND_OPAQUE, .size = sizeof(pf_matrix)};
    if (id == PF_GLOBAL_MATRIX)
        return &matrix;
    const pfi_type *type = pfi_schema_type(world->schema, id);
    return type && type->kind == PF_KIND_STRUCT ? type : NULL;
}

static uint32_t length_of(const pf_type *types, uint32_t capacity) {
    uint32_t count = 0;
    while (count < capacity && types[count] && types[count] != PF_TYPES_END)
        count++;
    return count;
}

pf_tracker *pf_tracker_create(pf_world *world, const pf_query_desc *desc) {
    pf_query query;
    if (pfi_world_check_exclusive(world) != PF_OK || pf_query_begin(&query, world, desc) != PF_OK)
        return NULL;
    pf_tracker *tracker = pfi_allocate_zeroed(world->allocator, 1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->allocator = *world->allocator;
    tracker->desc = desc ? *desc : (pf_query_desc){.types = PF_NO_TYPES};
    desc = &tracker->desc;
    for (uint32_t i = 0; i < length_of(desc->types, PF_QUERY_MAX_TYPES); i++)
        tracker->columns[tracker->column_count++].id = desc->types[i];
    for (uint32_t i = 0; i < length_of(desc->optional, PF_QUERY_MAX_FILTERS); i++)
        tracker->columns[tracker->column_count++] =
            (column){.id = desc->optional[i], .optional_bit = 1U << i};
    pfi_tether_tie(&tracker->tether, world);
    return tracker;
}

void pf_tracker_destroy(pf_tracker *tracker) {
    if (!tracker ||
        (tracker->tether.world && pfi_world_check_exclusive(tracker->tether.world) != PF_OK))
        return;
    pfi_tether_untie(&tracker->tether);
    for (uint32_t i = 0; i < tracker->column_count; i++)
        pfi_shadow_destroy(tracker->columns[i].shadow);
    pf_allocator allocator = tracker->allocator;
    pfi_release(&allocator, tracker->records.items);
    pfi_release(&allocator, tracker->numbers.items);
    pfi_release(&allocator, tracker->removed.items);
    pfi_release(&allocator, tracker->added.items);
    pfi_release(&allocator, tracker->changed.items);
    pfi_release(&allocator, tracker);
}

/* If a load has laid the type out anew, whatever had the component and has it again has changed.
 */
static pf_status follow_type(pf_tracker *tracker, column *self, const pfi_type *type) {
    if (type == self->type)
        return PF_OK;
    pfi_shadow *shadow = pfi_shadow_create(&tracker->allocator, type);
    if (!shadow)
        return PF_ERROR_MEMORY;
    if (self->shadow && pfi_type_same(type, self->type) &&
        pfi_shadow_alike(shadow, self->shadow)) {
        pfi_shadow_destroy(shadow);
    } else {
        pfi_shadow_destroy(self->shadow);
        self->shadow = shadow;
        for (size_t i = 0; i < tracker->records.count; i++)
            if ((tracker->records.items[i].state & self->optional_bit) == self->optional_bit)
                tracker->records.items[i].state |= UNTOLD_CHANGE;
    }
    self->type = type;
    return PF_OK;
}

/* Leaves out the types that the store has dropped. With a required one, the query yields nothing.
 */
static pf_status begin_query(pf_tracker *tracker, pf_world *world, pf_query *query) {
    pfi_world_sync(world);
    pf_query_desc desc = {.types = PF_NO_TYPES,
                          .include_inactive = tracker->desc.include_inactive};
    int required = 0, optional = 0, without = 0;
    for (column *self = tracker->columns; self < tracker->columns + tracker->column_count;
         self++) {
        const pfi_type *type = describe(world, self->id);
        self->position = type ? required + optional : -1;
        if (!type && !self->optional_bit)
            return PF_OK;
        if (!type)
            continue;
        *(self->optional_bit ? &desc.optional[optional++] : &desc.types[required++]) = self->id;
        PFI_TRY(follow_type(tracker, self, type));
        PFI_TRY(pfi_shadow_reserve(self->shadow, tracker->records.capacity));
        if (self->id == PF_GLOBAL_MATRIX)
            PFI_TRY(pf_world_propagate(world));
    }
    for (uint32_t i = 0; i < length_of(tracker->desc.without, PF_QUERY_MAX_FILTERS); i++)
        if (describe(world, tracker->desc.without[i]))
            desc.without[without++] = tracker->desc.without[i];
    return pf_query_begin(query, world, &desc);
}

static pf_status reserve_list(const pf_tracker *tracker, object_list *list) {
    return PFI_RESERVE(&tracker->allocator, list, tracker->records.capacity - list->count);
}

static pf_status append_record(pf_tracker *tracker) {
    PFI_TRY(PFI_RESERVE(&tracker->allocator, &tracker->records, 1));
    PFI_TRY(reserve_list(tracker, &tracker->removed));
    PFI_TRY(reserve_list(tracker, &tracker->added));
    PFI_TRY(reserve_list(tracker, &tracker->changed));
    for (uint32_t i = 0; i < tracker->column_count; i++)
        if (tracker->columns[i].position >= 0)
            PFI_TRY(pfi_shadow_reserve(tracker->columns[i].shadow, tracker->records.capacity));
    tracker->records.items[tracker->records.count++] = (record){0};
    return PF_OK;
}

/* It takes the first free one, so that the rows of a run tend to get records in a row. */
static pf_status find_or_add_record(pf_tracker *tracker, pf_object object, size_t *number) {
    size_t index = pfi_index(object);
    if (index >= tracker->numbers.count) {
        PFI_TRY(PFI_RESERVE(&tracker->allocator, &tracker->numbers,
                            index + 1 - tracker->numbers.count));
        while (tracker->numbers.count < tracker->numbers.capacity)
            tracker->numbers.items[tracker->numbers.count++] = UINT32_MAX;
    }
    *number = tracker->numbers.items[index];
    if (*number < tracker->records.count && tracker->records.items[*number].object.id == object.id)
        return PF_OK;
    while (tracker->first_free < tracker->records.count &&
           tracker->records.items[tracker->first_free].object.id)
        tracker->first_free++;
    if (tracker->first_free == tracker->records.count)
        PFI_TRY(append_record(tracker));
    *number = tracker->first_free;
    tracker->records.items[*number] = (record){.object = object, .state = UNTOLD_ADDITION};
    tracker->numbers.items[index] = (uint32_t)*number;
    tracker->used++;
    return PF_OK;
}

/* How many of `most` records, which start with the row's, are those of the rows from there on. */
static uint32_t count_in_step(const pf_world *world, const pf_query *query, size_t row,
                              const record *records, uint32_t most) {
    uint32_t index = pfi_query_index(query, row), count = 1;
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    for (; count < most; count++) {
        index = pfi_query_index(query, row + count);
        if (records[count].object.id !=
            ((uint64_t)chunk->generations[pfi_slot_of(chunk, index)] << 32 | index))
            break;
    }
    return count;
}

/* Compares the rows from `*row` whose records follow each other, and steps past them. */
static pf_status compare_rows(pf_tracker *tracker, const pf_query *query, uint32_t present,
                              size_t *row) {
    const pf_world *world = tracker->tether.world;
    size_t first, start = *row;
    PFI_TRY(find_or_add_record(tracker, pfi_handle(world, pfi_query_index(query, start)), &first));
    size_t most = query->count - start;
    if (most > tracker->records.count - first)
        most = tracker->records.count - first;
    record *records = tracker->records.items + first;
    uint32_t count = count_in_step(world, query, start, records, (uint32_t)most);

    uint64_t changed = 0;
    pf_status status = PF_OK;
    for (uint32_t i = 0; i < tracker->column_count && status == PF_OK; i++) {
        const column *self = &tracker->columns[i];
        if ((present & self->optional_bit) != self->optional_bit)
            continue;
        size_t stride = query->stride[self->position];
        status = pfi_shadow_update(self->shadow, first, count,
                                   (const uint8_t *)query->data[self->position] + start * stride,
                                   stride, &changed);
    }
    for (; changed; changed &= changed - 1)
        records[pfi_lowest_bit(changed)].state |= UNTOLD_CHANGE;

    uint32_t poll = tracker->poll;
    for (record *self = records; self < records + count; self++) {
        self->poll = poll;
        if (PFI_LIKELY(self->state == present))
            continue;
        object_list *list = self->state & UNTOLD_ADDITION ? &tracker->added : &tracker->changed;
        list->items[list->count++] = self->object;
        self->state = (self->state & UNTOLD_ADDITION) | UNTOLD_CHANGE | present;
    }
    tracker->seen += count;
    *row += count;
    return status;
}

static pf_status compare_world(pf_tracker *tracker, pf_world *world) {
    pf_query query = {0};
    PFI_TRY(begin_query(tracker, world, &query));
    while (pf_query_next(&query)) {
        uint32_t present = 0;
        for (uint32_t i = 0; i < tracker->column_count; i++)
            if (tracker->columns[i].position >= 0 && query.data[tracker->columns[i].position])
                present |= tracker->columns[i].optional_bit;
        for (size_t row = 0; row < query.count;)
            PFI_TRY(compare_rows(tracker, &query, present, &row));
    }
    return PF_OK;
}

static int compare_indexes(const void *left, const void *right) {
    uint32_t a = pfi_index(*(const pf_object *)left), b = pfi_index(*(const pf_object *)right);
    return (a > b) - (a < b);
}

/* Frees the records that this poll did not see, and counts all news as told. The order of the
 * records depends on earlier polls, so that of the removals is not taken from it. */
static void settle(pf_tracker *tracker) {
    size_t left = tracker->used - tracker->seen + tracker->added.count + tracker->changed.count;
    for (size_t i = 0; left && i < tracker->records.count; i++) {
        record *self = &tracker->records.items[i];
        if (!self->object.id || (self->poll == tracker->poll && !(self->state & UNTOLD)))
            continue;
        left--;
        if (self->poll != tracker->poll) {
            if (!(self->state & UNTOLD_ADDITION))
                tracker->removed.items[tracker->removed.count++] = self->object;
            self->object.id = 0;
            tracker->first_free = i < tracker->first_free ? i : tracker->first_free;
        }
        self->state &= ~(uint32_t)UNTOLD;
    }
    tracker->used = tracker->seen;
    if (tracker->removed.count > 1)
        qsort(tracker->removed.items, tracker->removed.count, sizeof(pf_object), compare_indexes);
}

pf_status pf_tracker_poll(pf_tracker *tracker, pf_changes *changes) {
    if (!changes)
        return PFI_FAIL_NULL("changes");
    *changes = (pf_changes){0};
    if (!tracker)
        return PFI_FAIL_NULL("the tracker");
    pf_world *world = tracker->tether.world;
    if (world)
        PFI_TRY(pfi_world_check_exclusive(world));
    tracker->poll++;
    tracker->seen = tracker->removed.count = tracker->added.count = tracker->changed.count = 0;
    if (world)
        PFI_TRY(compare_world(tracker, world));
    settle(tracker);
    *changes = (pf_changes){tracker->removed.items, tracker->added.items, tracker->changed.items,
                            tracker->removed.count, tracker->added.count, tracker->changed.count};
    return PF_OK;
}
