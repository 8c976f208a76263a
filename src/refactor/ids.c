/* Giving objects ids that are made from their names.
 *
 * A variant shares its ids with its bases. So an id is free in a prefab only if no base and no
 * variant of it has that one. */
#include "refactor/verify.h"

#define MAX_STEM_LENGTH 40

/* An id in one prefab. */
typedef struct claim {
    const pf_prefab *prefab;
    pfi_text id;
    bool own, below; /* the prefab has it; a variant does */
    size_t tried;    /* of the ids that have this stem */
} claim;

typedef struct giver {
    refactor_workspace *workspace;
    refactor_baseline baseline;
    const pf_prefab **bases; /* by a prefab's number */
    pfi_table claims;
} giver;

static uint64_t hash_of(const claim *key) {
    return pfi_hash_word(pfi_name_hash(key->id) + key->prefab->number);
}

static bool claim_matches(const void *item, const void *key) {
    const claim *a = item, *b = key;
    return a->prefab == b->prefab && pfi_text_equal(a->id, b->id);
}

static claim *find_claim(const giver *give, const pf_prefab *prefab, pfi_text id) {
    claim key = {.prefab = prefab, .id = id};
    return pfi_table_find(&give->claims, hash_of(&key), claim_matches, &key);
}

/* Null after a failure. It borrows the id. */
static claim *claim_of(giver *give, const pf_prefab *prefab, pfi_text id) {
    pfi_arena *arena = &give->workspace->arena;
    claim *found = find_claim(give, prefab, id);
    if (found || !(found = pfi_arena_allocate(arena, 1, sizeof *found)))
        return found;
    *found = (claim){.prefab = prefab, .id = id};
    return pfi_table_insert(arena->allocator, &give->claims, hash_of(found), found) == PF_OK
               ? found
               : NULL;
}

static pf_status take(giver *give, const pf_prefab *prefab, pfi_text id) {
    for (const pf_prefab *at = prefab; at; at = give->bases[at->number]) {
        claim *taken = claim_of(give, at, id);
        if (!taken)
            return PF_ERROR_MEMORY;
        *(at == prefab ? &taken->own : &taken->below) = true;
    }
    return PF_OK;
}

static bool is_free(const giver *give, const pf_prefab *prefab, pfi_text id) {
    for (const pf_prefab *at = prefab; at; at = give->bases[at->number]) {
        const claim *taken = find_claim(give, at, id);
        if (taken && (taken->own || (at == prefab && taken->below)))
            return false;
    }
    return true;
}

/* "Left Wing" gives "left_wing". */
static size_t write_stem(pfi_text name, char *stem) {
    size_t length = 0;
    for (size_t at = 0; at < name.length && length < MAX_STEM_LENGTH; at++) {
        char small = (char)(name.data[at] | 0x20);
        if (small >= 'a' && small <= 'z')
            stem[length++] = small;
        else if (name.data[at] >= '0' && name.data[at] <= '9')
            stem[length++] = name.data[at];
        else if (length > 0 && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    length -= length > 0 && stem[length - 1] == '_';
    return length > 0 ? length : (size_t)snprintf(stem, MAX_STEM_LENGTH, "object");
}

static pf_status give_id(giver *give, const pf_prefab *prefab, refactor_file *file,
                         pfi_yaml *node) {
    const pfi_yaml *name = pfi_yaml_find(node, "name"), *inner = pfi_yaml_find(node, "prefab");
    char *text = pfi_arena_allocate(&give->workspace->arena, MAX_STEM_LENGTH + PFI_NUMBER_SIZE, 1);
    if (!text)
        return PF_ERROR_MEMORY;
    size_t length = write_stem(name    ? name->text
                               : inner ? pfi_path_last_part(inner->text)
                                       : pfi_text_of(""),
                               text);
    pfi_text id = {text, length};
    claim *stem = claim_of(give, prefab, id);
    if (!stem)
        return PF_ERROR_MEMORY;
    while (!is_free(give, prefab, id))
        id.length =
            length + (size_t)snprintf(text + length, PFI_NUMBER_SIZE, "_%zu", ++stem->tried + 1);
    PFI_TRY(take(give, prefab, id));
    return refactor_put_text(file, node, "id", id);
}

/* A "$id" that finds nothing today must not come to find a new one. */
static pf_status take_sought_ids(giver *give, const pf_prefab *prefab, pfi_text path) {
    pfi_text first;
    pfi_path_split(&path, '/', &first);
    return prefab && first.length > 1 && first.data[0] == '$'
               ? take(give, prefab, (pfi_text){first.data + 1, first.length - 1})
               : PF_OK;
}

/* The file has those of objects that are left out too. */
static pf_status take_written_ids(giver *give, const pf_prefab *prefab, refactor_file *file,
                                  const pfi_written_entry *entry) {
    const pfi_yaml *id = pfi_yaml_find(entry->node, "id");
    (void)file;
    if (entry->target)
        return take_sought_ids(give, refactor_entry_prefab(give->workspace, entry->outer),
                               entry->target->text);
    return id ? take(give, prefab, id->text) : PF_OK;
}

static pf_status give_missing_id(giver *give, const pf_prefab *prefab, refactor_file *file,
                                 const pfi_written_entry *entry) {
    if (!entry->outer || entry->target || pfi_yaml_find(entry->node, "id"))
        return PF_OK;
    return give_id(give, prefab, file, entry->node);
}

static pf_status for_each_entry(giver *give, const pf_prefab *prefab,
                                pf_status (*step)(giver *, const pf_prefab *, refactor_file *,
                                                  const pfi_written_entry *)) {
    refactor_file *file = refactor_file_of(give->workspace, prefab);
    pfi_written_entry *entries = NULL;
    size_t count = 0;
    if (file)
        PFI_TRY(refactor_list_entries(give->workspace, file, &entries, &count));
    for (size_t i = 0; i < count; i++)
        PFI_TRY(step(give, prefab, file, &entries[i]));
    return PF_OK;
}

static pf_status give_all(giver *give) {
    refactor_workspace *workspace = give->workspace;
    PFI_TRY(refactor_load(workspace, &(pfi_text){"", 0}));
    PFI_TRY(refactor_baseline_take(workspace, &give->baseline));
    pf_blueprint *const *blueprints = give->baseline.blueprints;
    size_t count = give->baseline.count;
    give->bases = (const pf_prefab **)pfi_arena_allocate(
        &workspace->arena, workspace->store->catalog->prefabs.count, sizeof(void *));
    if (!give->bases)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        give->bases[blueprints[i]->prefab->number] = pfi_provenance_lineage(blueprints[i], 0).base;
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < blueprints[i]->id_count && blueprints[i]->ids[at].scope == 0;
             at++)
            PFI_TRY(take(give, blueprints[i]->prefab, blueprints[i]->ids[at].name));
        PFI_TRY(for_each_entry(give, blueprints[i]->prefab, take_written_ids));
    }
    for (size_t i = 0; i < count; i++)
        PFI_TRY(for_each_entry(give, blueprints[i]->prefab, give_missing_id));
    return refactor_conclude(workspace, &give->baseline);
}

pf_status refactor_add_ids(refactor_workspace *workspace) {
    giver give = {.workspace = workspace};
    pf_status status = give_all(&give);
    refactor_baseline_free(&give.baseline);
    pfi_table_free(workspace->arena.allocator, &give.claims);
    return status;
}
