/* The steps of compiling a stored prefab, in their order. */
#include "store/compile.h"

static pf_status run_steps(pfi_compilation *compilation, pf_blueprint **blueprint) {
    PFI_TRY(pfi_entries_read(compilation->source, &compilation->entries));
    compilation->subjects = (pfi_sketch_node **)pfi_arena_allocate(
        &compilation->sketch.arena, compilation->entries.count, sizeof(pfi_sketch_node *));
    if (!compilation->subjects)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_compile_structure(compilation));
    PFI_TRY(pfi_compile_values(compilation));
    return pfi_sketch_flatten(&compilation->sketch, compilation->prefab, compilation->schema,
                              blueprint);
}

pf_blueprint *pfi_compile(pf_prefab *prefab, const pfi_source *source, pfi_schema *schema) {
    const pf_store *store = prefab->store;
    pfi_compilation compilation = {.prefab = prefab, .source = source, .schema = schema};
    pfi_sketch_init(&compilation.sketch, &store->registry.allocator, schema,
                    store->limits.prefab_objects);
    pf_blueprint *blueprint = NULL;
    if (run_steps(&compilation, &blueprint) != PF_OK) {
        pfi_error_place(pfi_source_locate(source, NULL));
        /* One file may hold many prefabs, so without a line it does not say which. */
        if (pf_last_error()->line == 0)
            pfi_error_context("prefab '%.*s'", PFI_SHOW(prefab->name));
    }
    pfi_sketch_free(&compilation.sketch);
    pfi_entries_free(source, &compilation.entries);
    return blueprint;
}
