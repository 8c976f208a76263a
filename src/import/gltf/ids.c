/* Makes ids for glTF nodes from their names, since an export may number them anew. */
#include "import/gltf/gltf.h"

#include <inttypes.h>

#define STEM_LENGTH 48

/* How often a text was seen within a scope. */
typedef struct tally {
    pfi_text text;
    size_t scope, count;
} tally;

/* A placement's index is the scope of its children's names. These are the other scopes. */
#define ALL_NAMES (GLTF_NONE - 1)
#define ALL_IDS (GLTF_NONE - 2)

typedef struct tallies {
    pfi_table table;
    pfi_arena arena;
} tallies;

static bool tally_matches(const void *item, const void *key) {
    const tally *a = item;
    const tally *b = key;
    return a->scope == b->scope && pfi_text_equal(a->text, b->text);
}

static size_t *count_of(tallies *seen, size_t scope, pfi_text text) {
    tally key = {.text = text, .scope = scope};
    uint64_t hash = pfi_hash_bytes(text.data, text.length) ^ pfi_hash_word(scope);
    tally *found = pfi_table_find(&seen->table, hash, tally_matches, &key);
    if (!found) {
        found = pfi_arena_allocate(&seen->arena, 1, sizeof *found);
        *found = key;
        (void)pfi_table_insert(import_allocator(), &seen->table, hash, found);
    }
    return &found->count;
}

static bool claim(tallies *seen, pfi_text id) {
    return (*count_of(seen, ALL_IDS, id))++ == 0;
}

static uint64_t digest_of(uint64_t digest, pfi_text text) {
    return import_digest(digest, text, 0xFF);
}

/* The start of a name, with '_' for each run of what an id cannot hold. */
static pfi_text stem_of(import *job, pfi_text name) {
    char stem[STEM_LENGTH];
    size_t length = 0;
    for (size_t i = 0; i < name.length && length < STEM_LENGTH; i++) {
        char c = name.data[i];
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
            c == '-' || c == '_')
            stem[length++] = c;
        else if (length > 0 && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    return import_copy(job, length > 0 ? (pfi_text){stem, length} : pfi_text_of("node"));
}

static pfi_text digest_id(import *job, tallies *seen, pfi_text name, uint64_t digest) {
    pfi_text stem = stem_of(job, name);
    for (;; digest = digest_of(digest, stem)) {
        pfi_text id = import_format_text(job, "%.*s-%08" PRIx32, PFI_SHOW(stem),
                                         import_short_digest(digest));
        if (claim(seen, id))
            return id;
    }
}

void gltf_assign_ids(gltf_document *document, const gltf_placements *placed) {
    import *job = document->job;
    tallies seen = {.arena = {.allocator = import_allocator()}};
    claim(&seen, pfi_text_of(GLTF_ROOT_ID));
    for (size_t i = 0; i < placed->count; i++)
        ++*count_of(&seen, ALL_NAMES, placed->items[i].name);

    /* Names that are ids as they stand go first, so that no made-up id takes one. */
    for (size_t i = 0; i < placed->count; i++) {
        pfi_text name = placed->items[i].name;
        pfi_text stem = stem_of(job, name);
        bool fits = pfi_text_equal(stem, name) && *count_of(&seen, ALL_NAMES, name) == 1;
        document->nodes[placed->items[i].node].id =
            fits && claim(&seen, stem) ? stem : (pfi_text){0};
    }
    for (size_t i = 0; i < placed->count; i++) {
        const gltf_placement *one = &placed->items[i];
        if (document->nodes[one->node].id.data)
            continue;
        uint64_t digest = digest_of(IMPORT_DIGEST_START, one->name);
        if (one->name.length == 0 || *count_of(&seen, ALL_NAMES, one->name) > 1) {
            if (one->parent != GLTF_NONE)
                digest = digest_of(digest, document->nodes[placed->items[one->parent].node].id);
            size_t earlier = (*count_of(&seen, one->parent, one->name))++;
            digest = digest_of(digest, import_format_text(job, "%zu", earlier));
        }
        document->nodes[one->node].id = digest_id(job, &seen, one->name, digest);
    }
    pfi_table_free(import_allocator(), &seen.table);
    pfi_arena_free(&seen.arena);
}
