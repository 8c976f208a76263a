/* The current schema of a store, and how a staged one takes its place. */
#include "types/schema/builder.h"

typedef struct pfi_registry_state {
    pfi_lock *writer;
    const void *_Atomic writing_thread; /* its last error, which stands for it; or null */
    /* Brief. It guards the holds, and a writer's changes to `current` and `history`. */
    pfi_lock *lock;
    pfi_schema *builtin, *current;
    pfi_history history;
    pfi_aliases *aliases;

    /* These are the writer's alone. */
    pfi_registration *registrations; /* the newest */
    pfi_declared *declared;
    pfi_schema *staged;
    pfi_declared *staged_declared; /* null if that keeps `declared` */
} registry_state;

static void release_declared(pfi_declared *declared) {
    if (declared)
        declared->release(declared);
}

pf_status pfi_registry_init(pfi_registry *registry, pf_allocator given, pf_log log) {
    const pf_allocator *allocator = &registry->allocator;
    registry->allocator = pfi_allocator_or_default(given);
    registry->log = log;
    atomic_init(&registry->epoch, 1);
    registry_state *state = registry->state = pfi_allocate_zeroed(allocator, 1, sizeof *state);
    if (!state)
        return PF_ERROR_MEMORY;
    state->aliases = pfi_aliases_create(allocator);
    state->writer = state->aliases ? pfi_lock_create(allocator) : NULL;
    state->lock = state->writer ? pfi_lock_create(allocator) : NULL;
    state->builtin = state->lock ? pfi_schema_create_builtin(allocator, state->aliases) : NULL;
    if (!state->builtin || pfi_history_record(&state->history, NULL, state->builtin) != PF_OK) {
        pfi_registry_free(registry);
        return PF_ERROR_MEMORY;
    }
    state->current = pfi_schema_retain(state->builtin);
    return PF_OK;
}

void pfi_registry_free(pfi_registry *registry) {
    registry_state *state = registry->state;
    if (!state)
        return;
    const pf_allocator *allocator = &registry->allocator;
    pfi_registry_abandon(registry);
    pfi_schema_release(state->current);
    pfi_schema_release(state->builtin);
    pfi_history_free(allocator, &state->history);
    while (state->registrations) {
        pfi_registration *newest = state->registrations;
        state->registrations = newest->older;
        pfi_registration_free(newest);
    }
    release_declared(state->declared);
    pfi_aliases_destroy(state->aliases);
    pfi_lock_destroy(allocator, state->lock);
    pfi_lock_destroy(allocator, state->writer);
    pfi_release(allocator, state);
    registry->state = NULL;
}

pfi_schema *pfi_registry_current(pfi_registry *registry) {
    registry_state *state = registry->state;
    pfi_lock_enter(state->lock);
    pfi_schema *schema = pfi_schema_retain(state->current);
    pfi_lock_leave(state->lock);
    return schema;
}

/* A built-in type has no count, since it never changes. */
static void count_holds(const pfi_type *type, int change) {
    if (type->id >= PFI_BUILTIN_COUNT)
        ((pfi_descriptor *)type)->holds += (size_t)change;
}

pf_status pfi_registry_hold(pfi_registry *registry, const pfi_type *type) {
    registry_state *state = registry->state;
    pfi_lock_enter(state->lock);
    const pfi_type *now = pfi_schema_type(state->current, type->id);
    pf_status status = now && now->registered && !type->registered
                           ? pfi_history_check_layout(&state->history, type, state->current)
                           : PF_OK;
    if (status == PF_OK)
        count_holds(type, 1);
    pfi_lock_leave(state->lock);
    return status;
}

void pfi_registry_let_go(pfi_registry *registry, const pfi_type *type) {
    pfi_lock_enter(registry->state->lock);
    count_holds(type, -1);
    pfi_lock_leave(registry->state->lock);
}

void pfi_registry_move_hold(pfi_registry *registry, const pfi_type *from, const pfi_type *to) {
    pfi_lock_enter(registry->state->lock);
    count_holds(from, -1);
    count_holds(to, 1);
    pfi_lock_leave(registry->state->lock);
}

bool pfi_registry_fits(pfi_registry *registry, const pfi_type *type, const pfi_schema *schema) {
    if (type == pfi_schema_type(schema, type->id))
        return true;
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_lock_enter(registry->state->lock);
    bool fits = pfi_history_check_layout(&registry->state->history, type, schema) == PF_OK;
    pfi_lock_leave(registry->state->lock);
    pfi_error_restore(&before);
    return fits;
}

pf_status pfi_registry_enter(pfi_registry *registry) {
    if (registry->state->writing_thread == pf_last_error())
        return PFI_FAIL(PF_ERROR_BUSY,
                        "this cannot be done from a callback of a change to the store");
    pfi_lock_enter(registry->state->writer);
    registry->state->writing_thread = pf_last_error();
    return PF_OK;
}

void pfi_registry_abandon(pfi_registry *registry) {
    registry_state *state = registry->state;
    pfi_schema_release(state->staged);
    release_declared(state->staged_declared);
    state->staged = NULL;
    state->staged_declared = NULL;
    pfi_aliases_settle(state->aliases, false);
}

void pfi_registry_leave(pfi_registry *registry) {
    pfi_registry_abandon(registry);
    registry->reloading = false;
    registry->contradictions = 0;
    registry->state->writing_thread = NULL;
    pfi_lock_leave(registry->state->writer);
}

pf_status pfi_registry_commit(pfi_registry *registry, bool migrates) {
    registry_state *state = registry->state;
    pfi_schema *old = state->current;
    pf_status status = PF_OK;
    pfi_lock_enter(state->lock);
    if (state->staged && state->staged != old) {
        status = pfi_history_check_held(&state->history, old, state->staged, migrates);
        if (status == PF_OK)
            status = pfi_history_record(&state->history, old, state->staged);
        if (status == PF_OK) {
            state->current = state->staged;
            state->staged = old;
        }
    }
    if (status == PF_OK) {
        pfi_aliases_settle(state->aliases, true);
        atomic_fetch_add(&registry->epoch, 1);
    }
    pfi_lock_leave(state->lock);
    PFI_TRY(status);

    if (state->staged_declared) {
        release_declared(state->declared);
        state->declared = state->staged_declared;
        state->staged_declared = NULL;
    }
    pfi_registry_abandon(registry);
    return PF_OK;
}

/* A build that adds nothing yet to the current schema. */
static pfi_build build_on_current(registry_state *state, pfi_faults *faults) {
    return (pfi_build){.history = &state->history,
                       .current = state->current,
                       .base = state->current,
                       .faults = faults};
}

static pfi_build build_anew(registry_state *state, const pfi_declared *declared,
                            pfi_faults *faults) {
    pfi_build build = build_on_current(state, faults);
    build.base = state->builtin;
    build.registrations = state->registrations;
    build.declared = declared;
    return build;
}

/* The program has the layout of its structs, and of all that is in them, in its code. */
static void refuse_if_contradicted(pfi_registry *registry, pfi_faults *faults) {
    registry_state *state = registry->state;
    pfi_lock_enter(state->lock);
    pf_status status =
        pfi_history_check_held(&state->history, state->current, state->staged, true);
    pfi_lock_leave(state->lock);
    if (status == PF_OK)
        return;
    registry->contradictions++;
    pfi_faults_report(faults);
    pfi_registry_abandon(registry);
}

pfi_schema *pfi_registry_stage(pfi_registry *registry, pfi_declared *declared,
                               pfi_faults *faults) {
    registry_state *state = registry->state;
    pfi_registry_abandon(registry);
    pfi_build build = build_anew(state, declared, faults);
    build.staging = registry;
    registry->contradictions = 0;
    state->staged = pfi_build_schema(&build);
    if (state->staged && registry->reloading)
        refuse_if_contradicted(registry, faults);
    if (!state->staged) {
        release_declared(declared);
        return NULL;
    }
    state->staged_declared = declared;
    if (pfi_schemas_equal(state->staged, state->current)) {
        pfi_schema_release(state->staged);
        state->staged = pfi_schema_retain(state->current);
    }
    return state->staged;
}

pf_status pfi_aliases_stage(pfi_registry *registry, pfi_text name, const pfi_text *prefab) {
    return pfi_aliases_put(registry->state->aliases, name, prefab);
}

const pfi_registration *pfi_registry_registrations(const pfi_registry *registry) {
    return registry->state->registrations;
}

const pfi_declared *pfi_registry_declared(const pfi_registry *registry) {
    return registry->state->declared;
}

const pfi_declared *pfi_registry_newest_declared(const pfi_registry *registry) {
    const registry_state *state = registry->state;
    return state->staged_declared ? state->staged_declared : state->declared;
}

pfi_schema *pfi_registry_stage_current(pfi_registry *registry) {
    pfi_registry_abandon(registry);
    registry->state->staged = pfi_schema_retain(registry->state->current);
    return registry->state->staged;
}

/* Gives the id that `name` has afterwards. */
static pf_status build_and_commit(pfi_registry *registry, const pfi_build *build, pfi_text name,
                                  pf_type *id) {
    registry_state *state = registry->state;
    state->staged = pfi_build_schema(build);
    if (!state->staged)
        return pfi_faults_finish(build->faults);
    PFI_TRY(pfi_registry_commit(registry, false));
    *id = pfi_schema_find(state->current, name)->id;
    return PF_OK;
}

static bool members_equal(const pfi_schema *schema, const pfi_member *a, const pfi_member *b) {
    return pfi_name_equal(&a->name, &b->name) && a->value == b->value && a->flags == b->flags &&
           a->offset == b->offset && a->size == b->size && pfi_range_equal(&a->range, &b->range) &&
           pfi_text_equal(a->default_text, b->default_text) &&
           (a->type.data && b->type.data
                ? pfi_schema_find(schema, a->type) == pfi_schema_find(schema, b->type)
                : a->type.data == b->type.data);
}

/* Only plain fields count: the rest of the two structs may be anything. */
static pf_status compare_defaults(const pf_allocator *allocator, const pfi_type *type,
                                  const void *a, const void *b, bool *equal) {
    *equal = a == b;
    if (!a || !b)
        return PF_OK;
    uint8_t *plain = pfi_allocate_zeroed(allocator, 2, type->size);
    if (!plain)
        return PF_ERROR_MEMORY;
    pfi_copy_plain_fields(type, plain, a);
    pfi_copy_plain_fields(type, plain + type->size, b);
    *equal = memcmp(plain, plain + type->size, type->size) == 0;
    pfi_release(allocator, plain);
    return PF_OK;
}

/* `type` is registered already, and has `name`, which is one of the definition's. */
static pf_status register_again(pfi_registry *registry, const pfi_type *type, pfi_text name,
                                const pfi_definition *again, pf_type *id) {
    registry_state *state = registry->state;
    const pfi_definition *first =
        &state->history.identities.items[type->id].registration->definition;
    bool equal = pfi_name_equal(&first->name, &again->name) && first->is_enum == again->is_enum &&
                 first->size == again->size && first->member_count == again->member_count &&
                 (first->alignment == again->alignment || type->alignment == again->alignment);
    for (size_t i = 0; equal && i < first->member_count; i++)
        equal = members_equal(state->current, &first->members[i], &again->members[i]);
    if (equal)
        PFI_TRY(compare_defaults(&registry->allocator, type, first->defaults, again->defaults,
                                 &equal));
    if (!equal)
        return PFI_FAIL(PF_ERROR_EXISTS, "a different type is registered already as '%.*s'",
                        PFI_SHOW(name));
    *id = type->id;
    return PF_OK;
}

/* The registration has an id afterwards if the registry keeps it. */
static pf_status add_registration(pfi_registry *registry, pfi_registration *registration,
                                  pf_type *id) {
    registry_state *state = registry->state;
    const pfi_name *name = &registration->definition.name;
    bool declared = false;
    for (size_t i = 0; i <= name->former_count; i++) {
        const pfi_type *type = pfi_schema_named(state->current, pfi_name_at(name, i));
        if (type && type->registered)
            return register_again(registry, type, pfi_name_at(name, i), &registration->definition,
                                  id);
        declared = declared || type;
    }

    pfi_faults faults = {0};
    pfi_build build = build_on_current(state, &faults);
    if (declared) {
        /* Other types may contain the one that it binds to. */
        build = build_anew(state, state->declared, &faults);
        registration->older = state->registrations;
    }
    build.registrations = registration;
    PFI_TRY(build_and_commit(registry, &build, name->text, id));
    registration->id = *id;
    state->history.identities.items[*id].registration = registration;
    registration->older = state->registrations;
    state->registrations = registration;
    return PF_OK;
}

pf_status pfi_registry_register(pfi_registry *registry, pfi_registration *registration,
                                pf_type *id) {
    pf_status entered = pfi_registry_enter(registry),
              status = entered == PF_OK ? add_registration(registry, registration, id) : entered;
    if (!registration->id)
        pfi_registration_free(registration);
    if (entered == PF_OK)
        pfi_registry_leave(registry);
    return status;
}

pf_status pfi_registry_add_expression(pfi_registry *registry, pfi_text expression, pf_type *id) {
    PFI_TRY(pfi_expression_check(expression));
    PFI_TRY(pfi_registry_enter(registry));
    pfi_faults faults = {0};
    pfi_build build = build_on_current(registry->state, &faults);
    build.expression = expression;
    pf_status status = build_and_commit(registry, &build, expression, id);
    pfi_registry_leave(registry);
    return status;
}
