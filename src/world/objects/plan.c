/* Planning edits, and carrying them out or abandoning them. */
#include "world/objects/edit.h"

typedef enum step_kind {
    STEP_CREATE,
    STEP_DESTROY,
    STEP_MOVE,
    STEP_RENAME,
    STEP_ACTIVATE,
    STEP_BIND,
    STEP_SET,
    STEP_ANNOUNCE,
    STEP_ADD,
    STEP_REMOVE
} step_kind;

typedef struct pfi_step {
    step_kind kind;
    pf_type component;
    pf_object object;
    const pfi_type *type;
    void *value; /* of `type`, and the step's own until it is carried out */
    union {
        pf_object parent;
        pf_string name;
        bool active;
        pfi_binding *binding;
        void *field;
    } as;
    bool told; /* another step runs the changed hooks of the same component */
} pfi_step;

pfi_plan pfi_plan_begin(pf_world *world) {
    pfi_world_sync(world);
    world->frozen++;
    return (pfi_plan){.world = world, .arena = {.allocator = world->allocator}};
}

pf_status pfi_plan_check_thawed(const pfi_plan *plan) {
    plan->world->frozen--;
    pf_status status = pfi_world_check_thawed(plan->world);
    plan->world->frozen++;
    return status == PF_OK && plan->world->endings ? pfi_world_check_idle(plan->world) : status;
}

/* First in each function below, so that recording a step that owns something cannot fail. */
static pf_status make_room(pfi_plan *plan) {
    return PFI_RESERVE(plan->world->allocator, &plan->steps, 1);
}

static pf_status record(pfi_plan *plan, pfi_step step) {
    return PFI_PUSH(plan->world->allocator, &plan->steps, step);
}

pf_status pfi_plan_create(pfi_plan *plan, pf_object *object) {
    PFI_TRY(make_room(plan));
    plan->world->frozen--;
    *object = pf_create(plan->world, NULL, (pf_object){0});
    plan->world->frozen++;
    return object->id ? record(plan, (pfi_step){.kind = STEP_CREATE, .object = *object})
                      : pfi_failure();
}

pf_status pfi_plan_destroy(pfi_plan *plan, pf_object object) {
    return record(plan, (pfi_step){.kind = STEP_DESTROY, .object = object});
}

pf_status pfi_plan_move(pfi_plan *plan, pf_object object, pf_object parent) {
    PFI_TRY(pfi_link_reserve(plan->world, pfi_index(object), pfi_index(parent), 0));
    return record(plan, (pfi_step){.kind = STEP_MOVE, .object = object, .as.parent = parent});
}

pf_status pfi_plan_rename(pfi_plan *plan, pf_object object, pfi_text name) {
    pfi_step step = {.kind = STEP_RENAME, .object = object};
    PFI_TRY(make_room(plan));
    PFI_TRY(pfi_reserve_extra(plan->world, pfi_index(object)));
    PFI_TRY(pfi_string_make(&plan->world->heap, name, &step.as.name));
    return record(plan, step);
}

pf_status pfi_plan_activate(pfi_plan *plan, pf_object object, bool active) {
    return record(plan, (pfi_step){.kind = STEP_ACTIVATE, .object = object, .as.active = active});
}

pf_status pfi_plan_bind(pfi_plan *plan, pf_object root, pfi_binding *binding) {
    if (pfi_bind_reserve(plan->world, binding) == PF_OK &&
        record(plan, (pfi_step){.kind = STEP_BIND, .object = root, .as.binding = binding}) ==
            PF_OK)
        return PF_OK;
    pfi_binding_free(plan->world, binding);
    return PF_ERROR_MEMORY;
}

pf_status pfi_plan_set(pfi_plan *plan, pf_object object, pf_type component, const pfi_type *type,
                       void *field, pfi_copy *copy, const void *from) {
    PFI_TRY(make_room(plan));
    void *value = pfi_arena_allocate(&plan->arena, 1, type->size);
    if (!value)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_value_copy(copy, type, value, from, false));
    size_t count = plan->steps.count;
    const pfi_step last = count ? plan->steps.items[count - 1] : (pfi_step){0};
    bool told =
        (last.kind == STEP_SET && last.object.id == object.id && last.component == component) ||
        (component < plan->announced_count && plan->announced[component]);
    return record(plan,
                  (pfi_step){STEP_SET, component, object, type, value, {.field = field}, told});
}

pf_status pfi_plan_announce(pfi_plan *plan, pf_object object, pf_type component) {
    return record(plan,
                  (pfi_step){.kind = STEP_ANNOUNCE, .component = component, .object = object});
}

static pfi_column *column_of(const pf_world *world, const pfi_step *step) {
    return pfi_column_of(pfi_overlay_of(world, pfi_index(step->object)), step->component);
}

/* The value is made where the component will be, which nothing looks at until then. */
pf_status pfi_plan_add(pfi_plan *plan, pf_object object, const pfi_type *type, pfi_copy *copy,
                       const void *from) {
    PFI_TRY(make_room(plan));
    pfi_column *column = pfi_overlay_make_column(plan->world, pfi_index(object), type);
    void *cell = pfi_cell_make(plan->world, pfi_index(object), column, type, copy, from);
    return cell ? record(plan, (pfi_step){STEP_ADD, type->id, object, type, .value = cell})
                : pfi_failure();
}

pf_status pfi_plan_remove(pfi_plan *plan, pf_object object, const pfi_type *type) {
    if (!pfi_overlay_make_column(plan->world, pfi_index(object), type))
        return pfi_failure();
    return record(plan, (pfi_step){.kind = STEP_REMOVE, .component = type->id, .object = object});
}

static void end(pfi_plan *plan) {
    pfi_arena_free(&plan->arena);
    PFI_ARRAY_FREE(plan->world->allocator, &plan->steps);
}

void pfi_plan_abandon(pfi_plan *plan) {
    pf_world *world = plan->world;
    world->frozen--;
    while (plan->steps.count) {
        pfi_step *step = &plan->steps.items[--plan->steps.count];
        if (step->value)
            pfi_value_release(&world->heap, step->type, step->value);
        if (step->kind == STEP_ADD)
            pfi_cell_abandon(world, pfi_index(step->object), column_of(world, step), step->value);
        else if (step->kind == STEP_RENAME)
            pfi_string_release(&step->as.name);
        else if (step->kind == STEP_BIND)
            pfi_binding_free(world, step->as.binding);
        else if (step->kind == STEP_CREATE)
            pfi_discard(world, pfi_index(step->object));
    }
    end(plan);
}

static void change_contents(pf_world *world, const pfi_step *step) {
    uint32_t index = pfi_index(step->object);
    if (step->kind == STEP_SET) {
        pfi_value_release(&world->heap, step->type, step->as.field);
        memcpy(step->as.field, step->value, step->type->size);
    } else if (step->kind == STEP_ADD) {
        pfi_column *column = column_of(world, step);
        pfi_cell_install(world, index, column);
        column->unborn |= pfi_bit(index);
    } else if (step->kind == STEP_RENAME) {
        pfi_install_name(world, index, step->as.name);
    } else if (step->kind == STEP_BIND) {
        pfi_bind(world, step->as.binding);
    }
}

static void change_place(pf_world *world, const pfi_step *step) {
    uint32_t index = pfi_index(step->object);
    if (step->kind == STEP_ACTIVATE) {
        pfi_put_active(world, index, step->as.active);
    } else if (step->kind == STEP_MOVE) {
        uint32_t parent = pfi_index(step->as.parent);
        if (parent == pfi_parent(world, index) || !pfi_is_inside(world, parent, index))
            pfi_link(world, index, parent, 0);
        if (pfi_is_hidden(world, index) && !pfi_is_hidden(world, pfi_parent(world, index)))
            pfi_set_hidden(world, index, false);
    } else {
        return;
    }
    if (pfi_refresh_activity(world, index))
        pfi_announce_activity(world, index);
}

static void take_away(pf_world *world, const pfi_step *step) {
    uint32_t index = pfi_index(step->object);
    if (step->kind == STEP_DESTROY) {
        pfi_destroy(world, index, world->cause);
    } else if (step->kind == STEP_REMOVE) {
        void *component = pfi_component(world, index, step->component);
        if (component)
            pfi_component_remove(world, index, step->component, component);
    }
}

/* The fields of one component are planned together, and it hears of them once. */
static void tell_changed(pf_world *world, const pfi_step *step) {
    if ((step->kind == STEP_SET && !step->told) || step->kind == STEP_ANNOUNCE)
        pfi_world_changed(world, step->object, step->component);
}

static void tell_created(pf_world *world, const pfi_step *step) {
    uint32_t index = pfi_index(step->object);
    pfi_column *column = step->kind == STEP_ADD ? column_of(world, step) : NULL;
    if (column && (column->unborn & pfi_bit(index))) {
        column->unborn &= ~pfi_bit(index);
        pfi_run_create_hook(world, index, step->component);
    }
}

void pfi_plan_carry_out(pfi_plan *plan) {
    static void (*const passes[])(pf_world *, const pfi_step *) = {
        change_contents, change_place, take_away, tell_changed, tell_created};
    plan->world->frozen--;
    plan->world->cause = plan->cause;
    for (size_t pass = 0; pass < PFI_COUNT_OF(passes); pass++)
        for (size_t i = 0; i < plan->steps.count; i++)
            if (pfi_live_chunk(plan->world, plan->steps.items[i].object))
                passes[pass](plan->world, &plan->steps.items[i]);
    plan->world->cause = PF_CAUSE_EDIT;
    end(plan);
}
