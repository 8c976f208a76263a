/* Finding the paths that reach an object by a former name, by watching the compiler follow them.
 */
#include "refactor/mentions.h"

/* A segment, by where its path is written. */
typedef struct sighting {
    size_t offset, length;
    pfi_text path; /* up to the segment's end */
    struct sighting *next;
} sighting;

typedef struct tracer {
    refactor_workspace *workspace;
    refactor_mentions *found;
    refactor_file *file;
    pfi_table sightings; /* the first at each place */
} tracer;

static uint64_t hash_of(int line, int column) {
    return pfi_hash_word((uint64_t)(uint32_t)line << 32 | (uint32_t)column);
}

static pf_status see(void *user, pfi_place place, pfi_text path, pfi_text segment) {
    tracer *trace = user;
    pfi_arena *arena = &trace->workspace->arena;
    uint64_t hash = hash_of(place.line, place.column);
    sighting *first = pfi_table_at(&trace->sightings, hash);
    sighting *added = pfi_arena_allocate(arena, 1, sizeof *added);
    if (!added)
        return PF_ERROR_MEMORY;
    size_t offset = (size_t)(segment.data - path.data);
    *added = (sighting){offset, segment.length, {path.data, offset + segment.length}, NULL};
    if (!first)
        return pfi_table_insert(arena->allocator, &trace->sightings, hash, added);
    added->next = first->next;
    first->next = added;
    return PF_OK;
}

/* A path starts its scalar. That of a component_ref may be the first of a pair. */
static pf_status collect(tracer *trace, pfi_yaml *node) {
    pfi_yaml *scalar = node->kind == PFI_YAML_SEQUENCE && node->count == 2 ? node->items[0] : node;
    const sighting *seen = pfi_table_at(&trace->sightings, hash_of(node->line, node->column));
    for (; seen; seen = seen->next)
        if (scalar->text.length >= seen->path.length &&
            memcmp(scalar->text.data, seen->path.data, seen->path.length) == 0)
            PFI_TRY(PFI_PUSH(trace->workspace->arena.allocator, trace->found,
                             (refactor_mention){trace->file,
                                                ROLE_PATH,
                                                scalar,
                                                {scalar->text.data + seen->offset, seen->length},
                                                true,
                                                NULL}));
    for (size_t i = 0; i < (size_t)node->count * (node->kind == PFI_YAML_MAPPING ? 2 : 1); i++)
        PFI_TRY(collect(trace, node->items[i]));
    return PF_OK;
}

static pf_status trace_file(tracer *trace, const pfi_path_observer *observer) {
    refactor_workspace *workspace = trace->workspace;
    pf_prefab *prefab = pfi_catalog_find(workspace->store, trace->file->listed.name);
    if (!prefab || refactor_file_of(workspace, prefab) != trace->file)
        return PF_OK;
    pfi_table_clear(&trace->sightings);
    PFI_TRY(pfi_prefab_observe(prefab, observer));
    if (trace->sightings.count == 0)
        return PF_OK;
    pfi_yaml *root = refactor_root(workspace, trace->file);
    return root ? collect(trace, root) : pfi_failure();
}

pf_status refactor_find_stale_paths(refactor_workspace *workspace, pfi_text former,
                                    pfi_text current, refactor_mentions *found) {
    tracer trace = {.workspace = workspace, .found = found};
    pf_status status = PF_OK;
    for (size_t i = 0; i < workspace->files.count && status == PF_OK; i++) {
        trace.file = workspace->files.items[i];
        if (trace.file->may_mention && trace.file->role != PFI_ROLE_TYPES)
            status = trace_file(&trace, &(pfi_path_observer){former, current, see, &trace});
    }
    pfi_table_free(workspace->arena.allocator, &trace.sightings);
    return status;
}
