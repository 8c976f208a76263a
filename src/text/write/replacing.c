/* Replacing a prefab's file: its former names are carried over, and so can its layout be. */
#include "text/write/writer.h"

#include "text/edit/edit.h"

static const pfi_yaml no_word = {.text = {"", 0}};

typedef struct entry_pair {
    pfi_yaml *old, *new;
} entry_pair;

/* Where a word is looked up: among one node's children or names. */
typedef struct scope {
    const pfi_yaml *node;
    enum {
        IDS,
        NAMES,
        LISTED,
        PAIRED
    } kind;
} scope;

/* An entry of the new file, by a word that it answers to among its siblings. */
typedef struct label {
    scope within;
    pfi_text word;
    pfi_yaml *entry;
} label;

typedef struct carrier {
    pfi_arena *arena;
    PFI_ARRAY(entry_pair) pairs;
    pfi_table labels;
    pfi_edit old, new;
} carrier;

static bool is_same_label(const void *item, const void *key) {
    const label *a = item, *b = key;
    return a->within.node == b->within.node && a->within.kind == b->within.kind &&
           pfi_text_equal(a->word, b->word);
}

static uint64_t hash_label(scope within, const pfi_yaml *word) {
    return pfi_hash_bytes(word->text.data, word->text.length) ^
           pfi_hash_word((uintptr_t)within.node);
}

static pfi_yaml *look_up(const carrier *self, scope within, const pfi_yaml *word) {
    const label *found = word ? pfi_table_find(&self->labels, hash_label(within, word),
                                               is_same_label, &(label){within, word->text, NULL})
                              : NULL;
    return found ? found->entry : NULL;
}

/* The first entry to take a word keeps it. */
static pf_status enter(carrier *self, scope within, const pfi_yaml *word, pfi_yaml *entry) {
    if (!word || look_up(self, within, word))
        return PF_OK;
    label *added = pfi_arena_allocate(self->arena, 1, sizeof *added);
    if (!added)
        return PF_ERROR_MEMORY;
    *added = (label){within, word->text, entry};
    return pfi_table_insert(self->arena->allocator, &self->labels, hash_label(within, word),
                            added);
}

/* A scalar is a list of one. */
static size_t count_of(const pfi_yaml *list) {
    if (!list || list->kind == PFI_YAML_MAPPING)
        return 0;
    return list->kind == PFI_YAML_SEQUENCE ? list->count : !pfi_yaml_null(list);
}

static pfi_yaml *item_of(pfi_yaml *list, size_t index) {
    return list->kind == PFI_YAML_SEQUENCE ? list->items[index] : list;
}

/* An empty list in the new file drops the old names on purpose. */
static pf_status carry_names(carrier *self, entry_pair pair, const char *key) {
    pfi_edit *edit = &self->new;
    pfi_yaml *old = pfi_yaml_find(pair.old, key), *new = pfi_yaml_find(pair.new, key);
    if (count_of(old) == 0 || (new &&count_of(new) == 0))
        return PF_OK;
    if (!new) {
        pfi_edit_insert(edit, pair.new, 0, pfi_edit_text(edit, pfi_text_of(key)),
                        pfi_edit_copy(edit, old));
        return PF_OK;
    }
    for (size_t i = 0; i < count_of(new); i++)
        PFI_TRY(enter(self, (scope){new, LISTED}, item_of(new, i), pair.new));
    for (size_t i = 0, carried = 0; i < count_of(old); i++)
        if (!look_up(self, (scope){new, LISTED}, item_of(old, i))) {
            pfi_edit_make_list(edit, new);
            pfi_edit_insert(edit, new, carried++, NULL,
                            pfi_edit_text(edit, item_of(old, i)->text));
        }
    return PF_OK;
}

static pfi_yaml *old_entry(const carrier *self, const pfi_yaml *new) {
    return look_up(self, (scope){new, PAIRED}, &no_word);
}

/* Each entry of the new file is paired once. */
static pf_status add_pair(carrier *self, pfi_yaml *old, pfi_yaml *new) {
    if (!new || new->kind != PFI_YAML_MAPPING || old->kind != PFI_YAML_MAPPING ||
        old_entry(self, new))
        return PF_OK;
    PFI_TRY(enter(self, (scope){new, PAIRED}, &no_word, old));
    return PFI_PUSH(self->arena->allocator, &self->pairs, (entry_pair){old, new});
}

/* By id, then by name, and then by a name that the new file calls a former one. */
static pf_status pair_children(carrier *self, pfi_yaml *old, pfi_yaml *new) {
    if (count_of(old) == 0 || count_of(new) == 0)
        return PF_OK;
    scope ids = {new, IDS}, names = {new, NAMES};
    for (size_t i = 0; i < count_of(new); i++) {
        pfi_yaml *child = item_of(new, i);
        PFI_TRY(enter(self, ids, pfi_yaml_find(child, "id"), child));
        PFI_TRY(enter(self, names, pfi_yaml_find(child, "name"), child));
    }
    for (size_t i = 0; i < count_of(new); i++) {
        pfi_yaml *former = pfi_yaml_find(item_of(new, i), "renamed_from");
        for (size_t n = 0; n < count_of(former); n++)
            PFI_TRY(enter(self, names, item_of(former, n), item_of(new, i)));
    }
    for (size_t i = 0; i < count_of(old); i++) {
        pfi_yaml *child = item_of(old, i);
        pfi_yaml *match = look_up(self, ids, pfi_yaml_find(child, "id"));
        PFI_TRY(add_pair(self, child,
                         match ? match : look_up(self, names, pfi_yaml_find(child, "name"))));
    }
    return PF_OK;
}

static pf_status pair_overrides(carrier *self, pfi_yaml *old, pfi_yaml *new) {
    if (!old || !new || old->kind != PFI_YAML_MAPPING || new->kind != PFI_YAML_MAPPING)
        return PF_OK;
    scope paths = {new, NAMES};
    for (size_t i = 0; i < new->count; i++)
        PFI_TRY(enter(self, paths, pfi_yaml_key(new, i), pfi_yaml_value(new, i)));
    for (size_t i = 0; i < old->count; i++)
        PFI_TRY(
            add_pair(self, pfi_yaml_value(old, i), look_up(self, paths, pfi_yaml_key(old, i))));
    return PF_OK;
}

static pf_status carry_all(carrier *self, entry_pair roots) {
    PFI_TRY(carry_names(self, roots, "aliases"));
    PFI_TRY(PFI_PUSH(self->arena->allocator, &self->pairs, roots));
    for (size_t i = 0; i < self->pairs.count; i++) {
        entry_pair pair = self->pairs.items[i];
        PFI_TRY(carry_names(self, pair, "renamed_from"));
        PFI_TRY(pair_children(self, pfi_yaml_find(pair.old, "children"),
                              pfi_yaml_find(pair.new, "children")));
        PFI_TRY(pair_overrides(self, pfi_yaml_find(pair.old, "overrides"),
                               pfi_yaml_find(pair.new, "overrides")));
    }
    return PF_OK;
}

/* Gives the old entry the new one's children in their order, each its own where it has one. */
static void align_children(carrier *self, entry_pair pair) {
    pfi_yaml *old = pfi_yaml_find(pair.old, "children");
    const pfi_yaml *new = pfi_yaml_find(pair.new, "children");
    if (!old || !new || old->kind != PFI_YAML_SEQUENCE || new->kind != PFI_YAML_SEQUENCE)
        return;
    for (size_t i = old->count; i-- > 0;)
        pfi_edit_remove(&self->old, old, i);
    for (size_t i = 0; i < new->count; i++) {
        pfi_yaml *child = old_entry(self, new->items[i]);
        pfi_edit_insert(&self->old, old, i, NULL,
                        child ? child : pfi_edit_copy(&self->old, new->items[i]));
    }
}

static pf_status replace(carrier *self, bool in_place, pfi_text *content) {
    if (self->old.root->kind != PFI_YAML_MAPPING ||
        (self->new.root->kind != PFI_YAML_MAPPING && !pfi_yaml_empty(self->new.root)))
        return PF_OK;
    PFI_TRY(carry_all(self, (entry_pair){self->old.root, self->new.root}));
    PFI_TRY(self->new.document.status);
    for (size_t i = 0; in_place && i < self->pairs.count; i++)
        align_children(self, self->pairs.items[i]);
    if (in_place)
        pfi_edit_replace(&self->old, self->old.root, pfi_edit_copy(&self->old, self->new.root));
    pfi_text text;
    PFI_TRY(pfi_edit_finish(in_place ? &self->old : &self->new, &text));
    *content = (pfi_text){pfi_arena_duplicate(self->arena, text.data, text.length), text.length};
    return content->data ? PF_OK : PF_ERROR_MEMORY;
}

pf_status pfi_prefab_text_replace(pfi_arena *arena, pfi_text old, bool in_place,
                                  pfi_text *content) {
    carrier self = {.arena = arena};
    pf_status status = pfi_edit_open(&self.old, arena->allocator, (pfi_text_file){"", old});
    if (status == PF_OK)
        status = pfi_edit_open(&self.new, arena->allocator, (pfi_text_file){"", *content});
    /* Text that does not parse has no names to give, or is refused by its load. */
    if (status == PF_OK)
        status = replace(&self, in_place, content);
    else if (status != PF_ERROR_MEMORY)
        status = PF_OK;
    pfi_edit_close(&self.old);
    pfi_edit_close(&self.new);
    pfi_table_free(arena->allocator, &self.labels);
    PFI_ARRAY_FREE(arena->allocator, &self.pairs);
    return status;
}
