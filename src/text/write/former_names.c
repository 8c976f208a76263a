/* Carrying a replaced file's `aliases` and `renamed_from` into the new one. They are put into its
 * text, so that its comments and layout stay. */
#include "text/write/writer.h"

#include "text/escape/escape.h"

#include <stdlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Names that go into `list`, or under a new key of `entry` if that is null. */
typedef struct addition {
    const pfi_yaml *entry, *list;
    const char *key;
    const pfi_yaml **names;
    size_t count;
} addition;

typedef struct entry_pair {
    const pfi_yaml *old, *new;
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
    const pfi_yaml *entry;
} label;

typedef struct carrier {
    pfi_arena *arena;
    PFI_ARRAY(entry_pair) pairs;
    PFI_ARRAY(addition) additions;
    pfi_table labels;
    bool json; /* the new text is JSON, and has to stay that */
    pfi_text text;
    size_t at, copied; /* in the text */
    int32_t line, column;
    pfi_writer out;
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

static const pfi_yaml *look_up(const carrier *self, scope within, const pfi_yaml *word) {
    const label *found = word ? pfi_table_find(&self->labels, hash_label(within, word),
                                               is_same_label, &(label){within, word->text, NULL})
                              : NULL;
    return found ? found->entry : NULL;
}

/* The first entry to take a word keeps it. */
static pf_status enter(carrier *self, scope within, const pfi_yaml *word, const pfi_yaml *entry) {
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

static const pfi_yaml *item_of(const pfi_yaml *list, size_t index) {
    return list->kind == PFI_YAML_SEQUENCE ? list->items[index] : list;
}

/* An empty list in the new file drops the old names on purpose. */
static pf_status note_missing(carrier *self, entry_pair pair, const char *key) {
    const pfi_yaml *old = pfi_yaml_find(pair.old, key), *new = pfi_yaml_find(pair.new, key);
    if (count_of(old) == 0 || (new &&count_of(new) == 0))
        return PF_OK;
    addition missing = {pair.new, new, key, NULL, 0};
    missing.names =
        (const pfi_yaml **)pfi_arena_allocate(self->arena, count_of(old), sizeof *missing.names);
    if (!missing.names)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count_of(new); i++)
        PFI_TRY(enter(self, (scope){new, LISTED}, item_of(new, i), pair.new));
    for (size_t i = 0; i < count_of(old); i++)
        if (!look_up(self, (scope){new, LISTED}, item_of(old, i)))
            missing.names[missing.count++] = item_of(old, i);
    return missing.count ? PFI_PUSH(self->arena->allocator, &self->additions, missing) : PF_OK;
}

/* Each entry of the new file is paired once, however many YAML aliases lead to it. */
static pf_status add_pair(carrier *self, const pfi_yaml *old, const pfi_yaml *new) {
    if (!new || new->kind != PFI_YAML_MAPPING || look_up(self, (scope){new, PAIRED}, new))
        return PF_OK;
    PFI_TRY(enter(self, (scope){new, PAIRED}, new, new));
    return PFI_PUSH(self->arena->allocator, &self->pairs, (entry_pair){old, new});
}

/* By id, then by name, and then by a name that the new file calls a former one. */
static pf_status pair_children(carrier *self, const pfi_yaml *old, const pfi_yaml *new) {
    if (count_of(old) == 0 || count_of(new) == 0)
        return PF_OK;
    scope ids = {new, IDS}, names = {new, NAMES};
    for (size_t i = 0; i < count_of(new); i++) {
        const pfi_yaml *child = item_of(new, i);
        PFI_TRY(enter(self, ids, pfi_yaml_find(child, "id"), child));
        PFI_TRY(enter(self, names, pfi_yaml_find(child, "name"), child));
    }
    for (size_t i = 0; i < count_of(new); i++) {
        const pfi_yaml *former = pfi_yaml_find(item_of(new, i), "renamed_from");
        for (size_t n = 0; n < count_of(former); n++)
            PFI_TRY(enter(self, names, item_of(former, n), item_of(new, i)));
    }
    for (size_t i = 0; i < count_of(old); i++) {
        const pfi_yaml *child = item_of(old, i);
        const pfi_yaml *match = look_up(self, ids, pfi_yaml_find(child, "id"));
        PFI_TRY(add_pair(self, child,
                         match ? match : look_up(self, names, pfi_yaml_find(child, "name"))));
    }
    return PF_OK;
}

static pf_status pair_overrides(carrier *self, const pfi_yaml *old, const pfi_yaml *new) {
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

static pf_status find_additions(carrier *self, entry_pair roots) {
    PFI_TRY(note_missing(self, roots, "aliases"));
    PFI_TRY(PFI_PUSH(self->arena->allocator, &self->pairs, roots));
    for (size_t i = 0; i < self->pairs.count; i++) {
        entry_pair pair = self->pairs.items[i];
        PFI_TRY(note_missing(self, pair, "renamed_from"));
        PFI_TRY(pair_children(self, pfi_yaml_find(pair.old, "children"),
                              pfi_yaml_find(pair.new, "children")));
        PFI_TRY(pair_overrides(self, pfi_yaml_find(pair.old, "overrides"),
                               pfi_yaml_find(pair.new, "overrides")));
    }
    return PF_OK;
}

static const pfi_yaml *place_of(const addition *added) {
    return added->list ? added->list : added->entry;
}

static int compare_places(const void *first, const void *second) {
    const pfi_yaml *a = place_of(first), *b = place_of(second);
    return a->line != b->line ? a->line - b->line : a->column - b->column;
}

/* Counts lines and columns as the parser does, and gives the byte that is there. */
static char move_to(carrier *self, const pfi_yaml *node) {
    const char *text = self->text.data;
    while (self->at < self->text.length &&
           (self->line < node->line || self->column < node->column)) {
        uint32_t code = pfi_next_character(self->text, &self->at);
        if (code == '\r' && self->at < self->text.length && text[self->at] == '\n')
            continue;
        bool breaks = code == '\n' || code == '\r' ||
                      (!self->json && (code == 0x85 || (code | 1) == 0x2029));
        self->line += breaks;
        self->column = breaks ? 1 : self->column + 1;
    }
    return self->at < self->text.length ? text[self->at] : (char)'\0';
}

static bool take_bytes(void *out, const void *bytes, size_t size) {
    pfi_write_raw(out, bytes, size);
    return true;
}

static void put(carrier *self, const char *word) {
    pfi_write_raw(&self->out, word, strlen(word));
}

static void copy_to(carrier *self, size_t end) {
    if (end > self->copied)
        pfi_write_raw(&self->out, self->text.data + self->copied, end - self->copied);
    self->copied = end > self->copied ? end : self->copied;
}

static void put_name(carrier *self, const pfi_yaml *name) {
    pfi_escape_json(name->text, (pf_sink){take_bytes, &self->out});
}

static void put_names(carrier *self, const addition *added) {
    for (size_t i = 0; i < added->count; i++) {
        put(self, i ? ", " : "");
        put_name(self, added->names[i]);
    }
}

static void put_line_break(carrier *self) {
    put(self, "\n");
    for (int32_t column = 1; column < self->column; column++)
        put(self, " ");
}

/* False unless the scalar is written as it reads, with or without quotes. */
static bool widen_scalar(carrier *self, const addition *added, bool quoted) {
    pfi_text name = added->list->text;
    size_t end = self->at + name.length + (quoted ? 2 : 0);
    if (end > self->text.length ||
        memcmp(self->text.data + self->at + quoted, name.data, name.length) != 0)
        return false;
    put(self, "[");
    put_names(self, added);
    put(self, ", ");
    put_name(self, added->list);
    put(self, "]");
    self->copied = end;
    return true;
}

/* False where an anchor, a tag or the like is in the way. */
static bool insert(carrier *self, const addition *added) {
    const pfi_yaml *place = place_of(added);
    char first = move_to(self, place);
    bool flow = first == '[' || first == '{';
    copy_to(self, self->at + flow);
    if (first == '&' || first == '!' ||
        (place->kind == PFI_YAML_SEQUENCE && !flow && first != '-'))
        return false;
    if (!added->list) {
        if (!first) {
            self->column = 1;
            put_line_break(self);
        }
        bool quoted = self->json && place->count > 0;
        put(self, quoted ? "\"" : "");
        put(self, added->key);
        put(self, quoted ? "\": [" : ": [");
        put_names(self, added);
        put(self, flow ? "], " : "]");
        if (!flow)
            put_line_break(self);
    } else if (place->kind == PFI_YAML_SCALAR) {
        return widen_scalar(self, added, first == '"' || first == '\'');
    } else if (flow) {
        put_names(self, added);
        put(self, ", ");
    } else {
        for (size_t i = 0; i < added->count; i++) {
            put(self, "- ");
            put_name(self, added->names[i]);
            put_line_break(self);
        }
    }
    return true;
}

static pf_status rewrite(carrier *self, pfi_text *content) {
    self->json = pfi_yaml_is_json(*content);
    qsort(self->additions.items, self->additions.count, sizeof(addition), compare_places);
    if (content->length >= 3 && memcmp(content->data, BYTE_ORDER_MARK, 3) == 0)
        self->at = 3;
    for (size_t i = 0; i < self->additions.count; i++) {
        const addition *added = &self->additions.items[i];
        if (!insert(self, added))
            return PFI_FAIL(PF_ERROR_ARGUMENT,
                            "line %d would lose the former name '%.*s': list it in `%s`, or give "
                            "an empty list to drop it",
                            (int)self->line, PFI_SHOW(added->names[0]->text), added->key);
    }
    copy_to(self, content->length);
    PFI_TRY(self->out.status);
    content->length = self->out.bytes.count;
    content->data = pfi_arena_duplicate(self->arena, self->out.bytes.items, content->length);
    return content->data ? PF_OK : PF_ERROR_MEMORY;
}

/* Text that does not parse has no names to give, or is refused by its load. */
static pf_status parse(pfi_arena *arena, pfi_text text, const pfi_yaml **root) {
    pfi_faults unheard = {0};
    *root = pfi_yaml_parse(arena, (pfi_text_file){"", text}, &unheard);
    return unheard.out_of_memory ? PF_ERROR_MEMORY : PF_OK;
}

pf_status pfi_carry_former_names(pfi_arena *arena, pfi_text old, pfi_text *content) {
    static const pfi_yaml at_the_end = {.kind = PFI_YAML_MAPPING, .line = INT32_MAX};
    entry_pair roots = {0};
    PFI_TRY(parse(arena, old, &roots.old));
    PFI_TRY(parse(arena, *content, &roots.new));
    if (roots.new &&pfi_yaml_empty(roots.new))
        roots.new = &at_the_end;
    if (!roots.old || !roots.new || roots.new->kind != PFI_YAML_MAPPING)
        return PF_OK;
    carrier self = {.arena = arena, .text = *content, .line = 1, .column = 1};
    pfi_writer_init(&self.out, arena->allocator);
    pf_status status = find_additions(&self, roots);
    if (status == PF_OK && self.additions.count > 0)
        status = rewrite(&self, content);
    pfi_writer_free(&self.out);
    pfi_table_free(arena->allocator, &self.labels);
    PFI_ARRAY_FREE(arena->allocator, &self.pairs);
    PFI_ARRAY_FREE(arena->allocator, &self.additions);
    return status;
}
