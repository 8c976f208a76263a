/* Instructions: fields that a step sets once their delay has passed.
 *
 * A delay and the steps that add up to it are floats, each off by up to half of FLT_EPSILON. So
 * an instruction is due within a span, and runs as soon as the clock enters that. */
#include "world/runtime/runtime.h"

#include <prefab/fields.h>

#include <float.h>
#include <math.h>

#define LEAST_PURGE 64U

/* One object's instructions, the newest first. It lasts while it has any. */
typedef struct agenda {
    pf_object object;
    size_t count;
    struct pfi_instruction *first;
} agenda;

typedef struct pfi_instruction {
    double earliest, latest;
    pfi_delay held; /* what is left while its object is hidden, and `earliest` is infinite */
    uint64_t serial;
    size_t position; /* in the queue */
    agenda *owner;
    struct pfi_instruction *previous, *next;
    const pfi_type *type;
    _Alignas(PFI_MAX_ALIGNMENT) uint8_t value[]; /* and after it the path */
} instruction;

static char *path_of(instruction *queued) {
    return (char *)queued->value + queued->type->size;
}

static bool sooner(const instruction *a, const instruction *b) {
    return a->earliest != b->earliest ? a->earliest < b->earliest : a->serial < b->serial;
}

static void place(pfi_schedule *schedule, size_t position, instruction *queued) {
    schedule->queue.items[position] = queued;
    queued->position = position;
}

/* Fills the queue's hole at `position`, moving the hole to where the instruction belongs. */
static void settle(pfi_schedule *schedule, size_t position, instruction *queued) {
    instruction **items = schedule->queue.items;
    while (position > 0 && sooner(queued, items[(position - 1) / 2])) {
        place(schedule, position, items[(position - 1) / 2]);
        position = (position - 1) / 2;
    }
    for (size_t child; (child = position * 2 + 1) < schedule->queue.count; position = child) {
        if (child + 1 < schedule->queue.count && sooner(items[child + 1], items[child]))
            child++;
        if (!sooner(items[child], queued))
            break;
        place(schedule, position, items[child]);
    }
    place(schedule, position, queued);
}

/* The queue has room. */
static void enqueue(pfi_schedule *schedule, instruction *queued) {
    settle(schedule, schedule->queue.count++, queued);
}

static void dequeue(pfi_schedule *schedule, const instruction *queued) {
    instruction *last = schedule->queue.items[--schedule->queue.count];
    if (last != queued)
        settle(schedule, queued->position, last);
}

static bool is_for(const void *item, const void *key) {
    return ((const agenda *)item)->object.id == ((const pf_object *)key)->id;
}

static agenda *find_agenda(const pfi_schedule *schedule, pf_object object) {
    return pfi_table_find(&schedule->agendas, pfi_hash_word(object.id), is_for, &object);
}

static agenda *ensure_agenda(const pf_allocator *allocator, pfi_schedule *schedule,
                             pf_object object) {
    agenda *owner = find_agenda(schedule, object);
    if (owner)
        return owner;
    owner = pfi_allocate(allocator, sizeof *owner);
    if (!owner)
        return NULL;
    *owner = (agenda){.object = object};
    if (pfi_table_insert(allocator, &schedule->agendas, pfi_hash_word(object.id), owner) == PF_OK)
        return owner;
    pfi_release(allocator, owner);
    return NULL;
}

instruction *pfi_instruction_create(pf_world *world, const char *path, const pfi_type *type,
                                    void **value) {
    size_t path_size = strlen(path) + 1;
    instruction *loose = pfi_allocate(world->allocator, sizeof *loose + type->size + path_size);
    if (!loose)
        return NULL;
    loose->type = type;
    memcpy(path_of(loose), path, path_size);
    *value = loose->value;
    return loose;
}

void pfi_instruction_free(pf_world *world, instruction *loose) {
    if (!loose)
        return;
    pfi_value_release(&world->heap, loose->type, loose->value);
    pfi_world_release(world, loose);
}

static void leave_agenda(pf_world *world, const instruction *queued) {
    agenda *owner = queued->owner;
    *(queued->previous ? &queued->previous->next : &owner->first) = queued->next;
    if (queued->next)
        queued->next->previous = queued->previous;
    if (--owner->count == 0) {
        pfi_table_remove(&world->schedule.agendas, pfi_hash_word(owner->object.id), owner);
        pfi_world_release(world, owner);
    }
}

/* Frees an instruction that the queue no longer holds. */
static void discard(pf_world *world, instruction *queued) {
    leave_agenda(world, queued);
    pfi_instruction_free(world, queued);
}

void pfi_schedule_replace(pf_world *world, instruction *old, instruction *new) {
    if (!new) {
        dequeue(&world->schedule, old);
        leave_agenda(world, old);
        return;
    }
    memcpy(new, old, offsetof(instruction, type));
    place(&world->schedule, new->position, new);
    *(new->previous ? &new->previous->next : &new->owner->first) = new;
    if (new->next)
        new->next->previous = new;
}

/* Destroying an object does not look here, so this runs whenever the queue has doubled. */
static void purge(pf_world *world, pfi_schedule *schedule) {
    size_t count = schedule->queue.count;
    schedule->queue.count = 0;
    for (size_t i = 0; i < count; i++) {
        instruction *queued = schedule->queue.items[i];
        if (pf_alive(world, queued->owner->object))
            enqueue(schedule, queued);
        else
            discard(world, queued);
    }
    schedule->purge_at = schedule->queue.count * 2 + LEAST_PURGE;
}

pf_status pfi_schedule_put(pf_world *world, pf_object object, pfi_delay delay, const char *path,
                           pfi_temporary *value) {
    pfi_schedule *schedule = &world->schedule;
    PFI_TRY(PFI_RESERVE(world->allocator, &schedule->queue, 1));
    void *room = NULL;
    instruction *queued = pfi_instruction_create(world, path, value->type, &room);
    agenda *owner = queued ? ensure_agenda(world->allocator, schedule, object) : NULL;
    if (!owner) {
        pfi_release(world->allocator, queued);
        return PF_ERROR_MEMORY;
    }
    *queued = (instruction){.earliest = pfi_is_hidden(world, pfi_index(object))
                                            ? INFINITY
                                            : schedule->now + delay.earliest,
                            .held = delay,
                            .latest = schedule->now + delay.latest,
                            .serial = schedule->issued++,
                            .owner = owner,
                            .next = owner->first,
                            .type = value->type};
    pfi_temporary_move(&world->heap, value, room);
    if (owner->first)
        owner->first->previous = queued;
    owner->first = queued;
    owner->count++;
    enqueue(schedule, queued);
    if (schedule->queue.count >= schedule->purge_at)
        purge(world, schedule);
    return PF_OK;
}

bool pfi_schedule_next(const pf_world *world, pf_object object, pfi_scheduled *each) {
    const pfi_schedule *schedule = &world->schedule;
    const agenda *owner = each->at ? NULL : find_agenda(schedule, object);
    instruction *queued = each->at ? each->at->next : owner ? owner->first : NULL;
    if (!queued)
        return false;
    pfi_delay delay = {queued->earliest - schedule->now, queued->latest - schedule->now};
    *each = (pfi_scheduled){
        queued->serial,  object,       isinf(queued->earliest) ? queued->held : delay,
        path_of(queued), queued->type, queued->value,
        queued};
    return true;
}

pf_object pfi_schedule_next_owner(const pf_world *world, size_t *position) {
    const pfi_table *agendas = &world->schedule.agendas;
    while (*position < agendas->capacity) {
        const agenda *owner = agendas->entries[(*position)++].item;
        if (owner)
            return owner->object;
    }
    return (pf_object){0};
}

pf_status pfi_schedule_list(const pf_world *world, pf_object object, pfi_scheduled_list *list) {
    for (pfi_scheduled each = {0}; pfi_schedule_next(world, object, &each);)
        PFI_TRY(PFI_PUSH(world->allocator, list, each));
    return PF_OK;
}

pf_status pf_schedule(pf_world *world, pf_object object, float seconds, const char *path,
                      pf_value value) {
    PFI_TRY(pfi_world_check_exclusive(world));
    pfi_field_start start;
    PFI_TRY(pfi_field_start_find(world, object, path, &start));
    if (!isfinite(seconds) || seconds < 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a delay must be finite and not negative");
    pf_transform room;
    value = pfi_complete_argument(value, &room);
    pfi_temporary made;
    PFI_TRY(pfi_field_blame(
        pfi_field_path_build(start.heap, start.component, start.rest, value, &made), path));
    pfi_delay delay = {seconds * (1.0 - FLT_EPSILON), seconds * (1.0 + FLT_EPSILON)};
    pf_status status = pfi_schedule_put(world, object, delay, path, &made);
    if (status != PF_OK)
        pfi_temporary_drop(start.heap, &made);
    return status;
}

size_t pf_scheduled_count(const pf_world *world, pf_object object) {
    if (pfi_world_check(world, object) != PF_OK)
        return 0;
    const agenda *owner = find_agenda(&world->schedule, object);
    return owner ? owner->count : 0;
}

pf_status pf_unschedule(pf_world *world, pf_object object) {
    PFI_TRY(pfi_world_check_exclusive(world));
    PFI_TRY(pfi_world_check(world, object));
    pfi_schedule *schedule = &world->schedule;
    const agenda *owner = find_agenda(schedule, object);
    for (instruction *queued = owner ? owner->first : NULL, *next; queued; queued = next) {
        next = queued->next;
        dequeue(schedule, queued);
        discard(world, queued);
    }
    return PF_OK;
}

static instruction *next_due(const pfi_schedule *schedule) {
    instruction *first = schedule->queue.count ? schedule->queue.items[0] : NULL;
    return first && first->earliest <= schedule->now ? first : NULL;
}

/* Gives due instructions whose spans overlap the same time, so that the order in which they were
 * given decides between them, and rounding does not. They wait past the queue's end meanwhile. */
static void level_ties(pfi_schedule *schedule) {
    size_t count = schedule->queue.count;
    const instruction *leader = NULL;
    for (instruction *due; (due = next_due(schedule));) {
        dequeue(schedule, due);
        schedule->queue.items[schedule->queue.count] = due;
        if (leader && due->earliest <= leader->latest)
            due->earliest = leader->earliest;
        else
            leader = due;
    }
    while (schedule->queue.count < count)
        enqueue(schedule, schedule->queue.items[schedule->queue.count]);
}

static pf_status assign(pf_world *world, instruction *due, pf_type *component) {
    pfi_field_start start;
    PFI_TRY(pfi_field_start_find(world, due->owner->object, path_of(due), &start));
    const pfi_type *newest = pfi_schema_type(start.heap->schema, due->type->id);
    if (!newest || !pfi_type_same(newest, due->type))
        return PFI_FAIL(PF_ERROR_TYPE, "a load has changed %s", due->type->name.text.data);
    *component = start.component.type->id;
    return pfi_world_assign(world, due->owner->object, start.component, start.rest,
                            pf_data(due->type->id, due->value));
}

/* False if it must wait for memory. Otherwise the instruction is gone before the hook or the log
 * is called, since they may schedule and unschedule. */
static bool run(pf_world *world, pfi_schedule *schedule, instruction *due) {
    pf_object object = due->owner->object;
    pf_type component = 0;
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_status status = pf_alive(world, object) ? assign(world, due, &component) : PF_OK;
    bool waits = status == PF_ERROR_MEMORY;
    if (status != PF_OK)
        pfi_error_context("%s an instruction to set %.200s", waits ? "postponed" : "dropped",
                          path_of(due));
    if (!waits) {
        dequeue(schedule, due);
        discard(world, due);
    }
    if (status != PF_OK) {
        pfi_log_last_error(pfi_world_log(world), PF_SEVERITY_WARNING);
        pfi_error_restore(&before);
    } else if (component) {
        pfi_world_changed(world, object, component);
    }
    return !waits;
}

/* Starts the delays of the objects that have appeared. Each only moves toward the queue's front.
 */
static void start_held(const pf_world *world, pfi_schedule *schedule) {
    schedule->revealed = false;
    for (size_t i = 0; i < schedule->queue.count; i++) {
        instruction *queued = schedule->queue.items[i];
        if (!isinf(queued->earliest) || pfi_is_hidden(world, pfi_index(queued->owner->object)))
            continue;
        queued->earliest = schedule->now + queued->held.earliest;
        queued->latest = schedule->now + queued->held.latest;
        settle(schedule, i, queued);
    }
}

void pfi_schedule_advance(pf_world *world, float seconds) {
    pfi_schedule *schedule = &world->schedule;
    if (schedule->revealed)
        start_held(world, schedule);
    schedule->now += seconds;
    level_ties(schedule);
    /* What a hook schedules sorts after all that is due, and waits for the next step. */
    uint64_t issued = schedule->issued;
    for (instruction *due; (due = next_due(schedule)) && due->serial < issued;)
        if (!run(world, schedule, due))
            break;
}

void pfi_schedule_clear(pf_world *world) {
    for (size_t i = 0; i < world->schedule.queue.count; i++)
        discard(world, world->schedule.queue.items[i]);
    world->schedule.queue.count = 0;
}

void pfi_schedule_free(pf_world *world) {
    pfi_schedule_clear(world);
    PFI_ARRAY_FREE(world->allocator, &world->schedule.queue);
    pfi_table_free(world->allocator, &world->schedule.agendas);
}

static size_t size_of(instruction *queued) {
    return sizeof *queued + queued->type->size + strlen(path_of(queued)) + 1;
}

pf_status pfi_schedule_prepare_copy(pf_world *to, const pf_world *from, pfi_relocation *values) {
    const pfi_schedule *source = &from->schedule;
    for (size_t i = 0; i < source->queue.count; i++) {
        instruction *queued = source->queue.items[i];
        (void)pfi_relocation_take(values, size_of(queued));
        (void)pfi_relocation_take(values, queued->previous ? 0 : sizeof(agenda));
        pfi_relocate(values, queued->type, queued->value);
    }
    PFI_TRY(PFI_HOLD(to->allocator, &to->schedule.queue, source->queue.count));
    return pfi_table_hold(to->allocator, &to->schedule.agendas, source->agendas.count);
}

static void copy_agenda(pfi_schedule *schedule, const agenda *source, pfi_relocation *values) {
    agenda *owner = memcpy(pfi_relocation_take(values, sizeof *owner), source, sizeof *owner);
    pfi_table_put(&schedule->agendas, pfi_hash_word(owner->object.id), owner);
    instruction *previous = NULL;
    for (instruction **link = &owner->first; *link; link = &previous->next) {
        size_t size = size_of(*link);
        instruction *queued = *link = memcpy(pfi_relocation_take(values, size), *link, size);
        queued->owner = owner;
        queued->previous = previous;
        pfi_relocate(values, queued->type, queued->value);
        previous = schedule->queue.items[queued->position] = queued;
    }
}

void pfi_schedule_copy(pf_world *to, const pf_world *from, pfi_relocation *values) {
    pfi_schedule copy = from->schedule;
    copy.queue.items = to->schedule.queue.items;
    copy.queue.capacity = to->schedule.queue.capacity;
    copy.agendas = to->schedule.agendas;
    to->schedule = copy;
    for (size_t i = 0; i < copy.queue.count; i++)
        if (!from->schedule.queue.items[i]->previous)
            copy_agenda(&to->schedule, from->schedule.queue.items[i]->owner, values);
}
