/* Writing the components of a prefab's entries over its finished tree. */
#include "store/compile.h"

#include "codec/value_codec.h"
#include "store/catalog.h"

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8

typedef struct reading {
    pfi_compilation *compilation;
    pfi_decoder decoder;
    pfi_sketch_node *holder;
    size_t suggestions;
} reading;

static pfi_place locate(void *context, const char *text) {
    const reading *state = context;
    return pfi_source_locate(state->compilation->source, text);
}

/* A reference to keep is resolved too: a path that leads nowhere is a mistake in any field. */
static pf_status read_ref(void *context, const msgpack_object *packed, bool keep,
                          pf_object *result) {
    const reading *state = context;
    (void)keep;
    if (packed->type != MSGPACK_OBJECT_STR)
        return PFI_FAIL(PF_ERROR_TYPE, "a reference must be a path, not %s",
                        pfi_packed_kind_name(packed));
    pfi_text path = pfi_packed_text(packed);
    pfi_sketch_node *target = NULL;
    pf_status status = pfi_sketch_find(&state->compilation->sketch, state->holder, path, &target);
    if (status != PF_OK && path.length > 0)
        pfi_error_place(locate(context, path.data));
    *result = pfi_sketch_reference(target);
    return status;
}

static void saw_prefab(void *context, pfi_text name) {
    reading *state = context;
    pf_store *store = state->compilation->prefab->store;
    if (name.length == 0 || !store->registry.log.write || pfi_catalog_find(store, name))
        return;
    pfi_nearest nearest = {.wanted = name};
    if (state->suggestions++ < MAX_SUGGESTIONS)
        pfi_catalog_suggest(store, &nearest);
    pfi_warn(&store->registry.log, PF_ERROR_NOT_FOUND, locate(context, name.data),
             "unknown prefab '%.*s'%s", PFI_SHOW(name), pfi_nearest_hint(&nearest));
}

static pf_status read_component(reading *state, const msgpack_object_kv *pair) {
    pfi_compilation *compilation = state->compilation;
    const pfi_type *type =
        pfi_schema_component_named(compilation->schema, pfi_packed_text(&pair->key));
    if (!type)
        return pf_last_error()->status;
    void *value = NULL;
    PFI_TRY(pfi_sketch_component_of(&compilation->sketch, state->holder, type, &value));
    if (pair->val.type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    return pfi_decode(&state->decoder, type, value, &pair->val);
}

pf_status pfi_compile_values(pfi_compilation *compilation) {
    reading state = {.compilation = compilation};
    state.decoder = (pfi_decoder){
        .heap = &compilation->sketch.heap,
        .read_ref = read_ref,
        .saw_prefab = saw_prefab,
        .locate = locate,
        .context = &state,
        .log = &compilation->prefab->store->registry.log,
    };
    for (size_t position = 0; position < compilation->entries.count; position++) {
        const msgpack_object *components =
            compilation->entries.items[position].values[PFI_ENTRY_COMPONENTS];
        state.holder = compilation->subjects[position];
        for (uint32_t i = 0; components && i < components->via.map.size; i++) {
            const msgpack_object_kv *pair = &components->via.map.ptr[i];
            pf_status status = read_component(&state, pair);
            if (status != PF_OK) {
                pfi_error_place(locate(&state, pair->key.via.str.ptr));
                return status;
            }
        }
    }
    return PF_OK;
}
