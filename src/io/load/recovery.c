/* Keeping what is good of a folder that has faults, so that it can be checked further. */
#include "io/load/recovery.h"

#include "codec/codec.h"
#include "store/store.h"

/* The file's faults have been reported, so it is read in silence, for as far as it is YAML. */
static pf_status read_aliases(pfi_arena *arena, pfi_text_file file, pfi_text **aliases,
                              size_t *count) {
    pfi_faults unheard = {0};
    const pfi_yaml *root = file.content.length > 0 ? pfi_yaml_parse(arena, file, &unheard) : NULL;
    const pfi_yaml *node = root ? pfi_yaml_find(root, "aliases") : NULL;
    if (!node || unheard.out_of_memory)
        return unheard.out_of_memory ? PF_ERROR_MEMORY : PF_OK;
    bool many = node->kind == PFI_YAML_SEQUENCE;
    size_t written = many ? node->count : 1;
    *aliases = pfi_arena_allocate(arena, written, sizeof **aliases);
    if (!*aliases)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < written; i++) {
        pfi_text alias = (many ? node->items[i] : node)->text;
        if (alias.length > 0)
            (*aliases)[(*count)++] = alias;
    }
    return PF_OK;
}

/* A document that left out the components of lost types need not be whole. */
static pf_status check_whole(const pfi_source *source) {
    pfi_reader reader = {0};
    msgpack_object root;
    pf_status status = pfi_read(&reader, source->bytes, source->size, &root);
    pfi_reader_free(&reader);
    return status;
}

static pf_status add(pfi_change *change, pfi_arena *arena, const pfi_listed_file *listed,
                     pfi_text content, pfi_source *source) {
    pfi_text *aliases = NULL;
    size_t count = 0;
    PFI_TRY(read_aliases(arena, (pfi_text_file){listed->path, content}, &aliases, &count));
    pf_status status = pfi_change_add_prefab(change, listed->name, source, aliases, count);
    if (status != PF_OK && status != PF_ERROR_MEMORY)
        status = pfi_change_add_prefab(change, listed->name, source, NULL, 0);
    return status;
}

void pfi_salvage_prefab(pfi_change *change, const pfi_text_options *options,
                        const pfi_listed_file *listed, pfi_text content, pfi_source *source,
                        pfi_faults *faults) {
    pf_status status = source ? check_whole(source) : PF_ERROR_FORMAT;
    pfi_source *stand_in = NULL;
    if (status != PF_OK && status != PF_ERROR_MEMORY) {
        source = stand_in = pfi_source_create(options->allocator, listed->path, "", 0, NULL, 0);
        status = stand_in ? PF_OK : PF_ERROR_MEMORY;
    }
    pfi_arena arena = {.allocator = options->allocator};
    if (status == PF_OK)
        status = add(change, &arena, listed, content, source);
    if (status == PF_ERROR_MEMORY)
        pfi_faults_report(faults);
    pfi_arena_free(&arena);
    pfi_source_release(stand_in);
}

void pfi_salvage_commit(pfi_salvage *salvage, pfi_change *change, const pfi_text_options *options,
                        pfi_faults *faults) {
    salvage->types_lost = options->built_ins_only;
    if (faults->out_of_memory) {
        pfi_change_abandon(change);
    } else if (salvage->types_lost && !pfi_change_set_types(change, NULL, 0)) {
        pfi_faults_report(faults);
        pfi_change_abandon(change);
    } else if (pfi_change_commit(change) == PF_OK) {
        salvage->layers++;
    } else {
        pfi_faults_report(faults);
    }
}

bool pfi_salvage_stands_in(const pf_prefab *prefab) {
    return prefab->state->source && prefab->state->source->size == 0;
}
