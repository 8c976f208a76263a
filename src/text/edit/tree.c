/* The tree of an edit: making it from a file, and changing it. */
#include "text/edit/spans.h"

#include <math.h>

#define INTEGER_TAG "!!int "
#define TEXT_TAG "!!str "

static bool is_sound(const pfi_edit *edit) {
    return edit->document.status == PF_OK;
}

static pfi_yaml *new_node(pfi_edit *edit, pfi_yaml like, size_t length) {
    pfi_edit_item *item = pfi_yaml_document_allocate(&edit->document, 1, sizeof *item);
    like.items = length ? (pfi_yaml **)pfi_yaml_document_allocate(&edit->document, length,
                                                                  sizeof(pfi_yaml *))
                        : NULL;
    if (!item || !is_sound(edit))
        return NULL;
    *item = (pfi_edit_item){.yaml = like, .capacity = length};
    return &item->yaml;
}

static pfi_text own_text(pfi_edit *edit, pfi_text text) {
    char *copy = pfi_yaml_document_allocate(&edit->document, text.length + 1, 1);
    if (copy && text.length)
        memcpy(copy, text.data, text.length);
    return (pfi_text){copy, text.length};
}

/* `span` is where the node is written, or null. Without `borrow`, texts are copied too. */
static pfi_yaml *copy_node(pfi_edit *edit, const pfi_yaml *node, pfi_span *span, bool borrow,
                           size_t depth) {
    if (depth > PFI_MAX_YAML_DEPTH && is_sound(edit))
        edit->document.status = PFI_FAIL(
            PF_ERROR_LIMIT, "the YAML nests deeper than the limit of %d", PFI_MAX_YAML_DEPTH);
    pfi_yaml *copy = new_node(edit, *node, pfi_yaml_length(node));
    if (!copy)
        return NULL;
    pfi_edit_item *item = pfi_item_of(copy);
    item->span = span;
    copy->text = borrow ? node->text : own_text(edit, node->text);
    bool mapping = node->kind == PFI_YAML_MAPPING;
    pfi_span *first = span ? span->first : NULL;
    for (pfi_span *key = mapping ? first : NULL; key; key = key->next->next)
        if (pfi_yaml_is_merge_key(key->value)) {
            item->merge = key;
            item->merge_value = copy_node(edit, key->next->value, key->next, borrow, depth + 1);
        }
    pfi_span *inner = first;
    for (size_t i = 0; i < pfi_yaml_length(node) && is_sound(edit); i += 1U + mapping) {
        if (inner && inner == item->merge)
            inner = inner->next->next;
        pfi_span *own = inner && inner->value == node->items[i] ? inner : NULL;
        copy->items[i] = copy_node(edit, node->items[i], own, borrow, depth + 1);
        if (mapping && copy->items[i]) {
            pfi_item_of(copy->items[i])->merged = item->merge && !own;
            copy->items[i + 1] =
                copy_node(edit, node->items[i + 1], own ? own->next : NULL, borrow, depth + 1);
        }
        if (own)
            inner = mapping ? own->next->next : own->next;
    }
    return is_sound(edit) ? copy : NULL;
}

pf_status pfi_edit_open(pfi_edit *edit, const pf_allocator *allocator, pfi_text_file file) {
    *edit = (pfi_edit){.document.arena.allocator = allocator, .file = file, .text = file.content};
    pfi_span *root = NULL;
    edit->document.status = pfi_yaml_transcode(&edit->document.arena, &edit->text);
    edit->json = pfi_yaml_is_json(edit->text);
    if (is_sound(edit))
        edit->document.status = pfi_spans_read(edit, &root);
    if (is_sound(edit))
        edit->root = root ? copy_node(edit, root->value, root, true, 0) : pfi_edit_word(edit, "");
    return edit->document.status;
}

void pfi_edit_close(pfi_edit *edit) {
    pfi_reader_free(&edit->document.reader);
    pfi_arena_free(&edit->document.arena);
}

pfi_text pfi_edit_span(const pfi_edit *edit, const pfi_yaml *node) {
    const pfi_span *span = pfi_item_of(node)->span;
    return span ? (pfi_text){edit->text.data + span->start, span->end - span->start}
                : (pfi_text){0};
}

pfi_yaml *pfi_edit_text(pfi_edit *edit, pfi_text text) {
    return new_node(edit, (pfi_yaml){.text = own_text(edit, text)}, 0);
}

pfi_yaml *pfi_edit_word(pfi_edit *edit, const char *word) {
    if (strncmp(word, TEXT_TAG, strlen(TEXT_TAG)) == 0)
        return new_node(edit,
                        (pfi_yaml){.text = own_text(edit, pfi_text_of(word + strlen(TEXT_TAG))),
                                   .tagged_text = true},
                        0);
    if (strcmp(word, "\"\"") == 0)
        return pfi_edit_text(edit, pfi_text_of(""));
    bool tagged = strncmp(word, INTEGER_TAG, strlen(INTEGER_TAG)) == 0;
    pfi_text text = own_text(edit, pfi_text_of(word + (tagged ? strlen(INTEGER_TAG) : 0)));
    return new_node(
        edit,
        (pfi_yaml){
            .text = text, .plain = true, .tagged_integer = tagged, .tagged_not_text = tagged},
        0);
}

pfi_yaml *pfi_edit_collection(pfi_edit *edit, pfi_yaml_kind kind, bool block) {
    return new_node(edit, (pfi_yaml){.kind = kind, .text = {"", 0}, .block = block}, 0);
}

pfi_yaml *pfi_edit_node(pfi_edit *edit, const pfi_yaml_document_node *built) {
    if (!built)
        return NULL;
    if (built->kind == PFI_YAML_SCALAR) {
        bool word =
            built->quoting == PFI_QUOTE_NEVER && pfi_yaml_quoting(built->text) != PFI_QUOTE_NEVER;
        return word ? pfi_edit_word(edit, built->text.data) : pfi_edit_text(edit, built->text);
    }
    if (built->bare && !built->first && !edit->json)
        return pfi_edit_word(edit, "");
    pfi_yaml *node = pfi_edit_collection(edit, built->kind, built->block);
    bool changed = edit->changed;
    for (const pfi_yaml_document_node *at = built->first; at; at = at->next) {
        pfi_yaml *key = NULL;
        if (built->kind == PFI_YAML_MAPPING) {
            key = pfi_edit_node(edit, at);
            at = at->next;
        }
        pfi_edit_insert(edit, node, SIZE_MAX, key, pfi_edit_node(edit, at));
    }
    edit->changed = changed;
    return is_sound(edit) ? node : NULL;
}

pfi_yaml *pfi_edit_copy(pfi_edit *edit, const pfi_yaml *node) {
    return node ? copy_node(edit, node, NULL, false, 0) : NULL;
}

/* The node keeps its place in the text. */
static void overwrite(pfi_edit *edit, pfi_yaml *node, const pfi_yaml *value) {
    if (!node || !value)
        return;
    pfi_edit_item *item = pfi_item_of(node), old = *item;
    *item = *pfi_item_of(value);
    item->span = old.span;
    item->merged = old.merged;
    item->merge = NULL;
    node->line = old.yaml.line;
    node->column = old.yaml.column;
    edit->changed = true;
}

void pfi_edit_set_text(pfi_edit *edit, pfi_yaml *scalar, pfi_text text) {
    if (scalar && (scalar->kind != PFI_YAML_SCALAR || !pfi_text_equal(scalar->text, text)))
        overwrite(edit, scalar, pfi_edit_text(edit, text));
}

void pfi_edit_insert(pfi_edit *edit, pfi_yaml *collection, size_t index, pfi_yaml *key,
                     pfi_yaml *value) {
    if (!collection || !value || !is_sound(edit))
        return;
    pfi_yaml_kind kind = key ? PFI_YAML_MAPPING : PFI_YAML_SEQUENCE;
    if (pfi_yaml_null(collection))
        overwrite(edit, collection, pfi_edit_collection(edit, kind, false));
    if (is_sound(edit) && collection->kind != kind)
        edit->document.status = PFI_FAIL_AT(
            PF_ERROR_FORMAT, ((pfi_place){edit->file.name, collection->line, collection->column}),
            "expected %s", key ? "a mapping" : "a list");
    pfi_edit_item *item = pfi_item_of(collection);
    size_t width = key ? 2 : 1, length = pfi_yaml_length(collection);
    if (length + width > item->capacity) {
        pfi_yaml **items = (pfi_yaml **)pfi_yaml_document_allocate(
            &edit->document, 2 * (length + width), sizeof(pfi_yaml *));
        if (!items)
            return;
        if (length)
            memcpy((void *)items, (const void *)collection->items, length * sizeof(pfi_yaml *));
        collection->items = items;
        item->capacity = 2 * (length + width);
    }
    if (!is_sound(edit))
        return;
    size_t at = index < collection->count ? index * width : length;
    memmove((void *)(collection->items + at + width), (const void *)(collection->items + at),
            (length - at) * sizeof(pfi_yaml *));
    collection->items[at] = key;
    collection->items[at + width - 1] = value;
    collection->count++;
    edit->changed = true;
}

void pfi_edit_remove(pfi_edit *edit, pfi_yaml *collection, size_t index) {
    if (!collection || index >= collection->count || !is_sound(edit))
        return;
    size_t width = collection->kind == PFI_YAML_MAPPING ? 2 : 1;
    pfi_yaml **at = collection->items + index * width;
    collection->count--;
    memmove((void *)at, (const void *)(at + width),
            (collection->count - index) * width * sizeof(pfi_yaml *));
    edit->changed = true;
}

void pfi_edit_make_list(pfi_edit *edit, pfi_yaml *node) {
    if (!node || node->kind != PFI_YAML_SCALAR)
        return;
    pfi_yaml *list = pfi_edit_collection(edit, PFI_YAML_SEQUENCE, false);
    if (!pfi_yaml_null(node))
        pfi_edit_insert(edit, list, 0, NULL, pfi_edit_copy(edit, node));
    overwrite(edit, node, list);
}

size_t pfi_edit_index(const pfi_yaml *mapping, pfi_text key) {
    for (size_t i = 0; mapping && mapping->kind == PFI_YAML_MAPPING && i < mapping->count; i++)
        if (pfi_yaml_key(mapping, i)->kind == PFI_YAML_SCALAR &&
            pfi_text_equal(pfi_yaml_key(mapping, i)->text, key))
            return i;
    return SIZE_MAX;
}

size_t pfi_edit_element_index(const pfi_yaml *list, pfi_text text) {
    for (size_t i = 0; list && list->kind == PFI_YAML_SEQUENCE && i < list->count; i++)
        if (pfi_text_equal(list->items[i]->text, text))
            return i;
    return SIZE_MAX;
}

/* Looks first at `hint`, so that mappings in one order compare in linear time. */
static size_t find_key(const pfi_yaml *mapping, const pfi_yaml *key, size_t hint) {
    for (size_t n = 0; n < mapping->count; n++)
        if (pfi_yaml_same(pfi_yaml_key(mapping, (hint + n) % mapping->count), key))
            return (hint + n) % mapping->count;
    return SIZE_MAX;
}

bool pfi_yaml_same(const pfi_yaml *a, const pfi_yaml *b) {
    if (a->kind != b->kind || a->count != b->count)
        return false;
    if (a->kind == PFI_YAML_SCALAR)
        return pfi_text_equal(a->text, b->text) &&
               ((a->plain == b->plain && a->tagged_float == b->tagged_float) ||
                pfi_yaml_resolve(a) == pfi_yaml_resolve(b));
    for (size_t i = 0, at = 0; i < a->count; i++, at++) {
        if (a->kind == PFI_YAML_SEQUENCE) {
            if (!pfi_yaml_same(a->items[i], b->items[i]))
                return false;
            continue;
        }
        at = find_key(b, pfi_yaml_key(a, i), at);
        if (at == SIZE_MAX || !pfi_yaml_same(pfi_yaml_value(a, i), pfi_yaml_value(b, at)))
            return false;
    }
    return true;
}

/* As "1.0" and "0x1" are to "1". A float is not kept for an integer that it only comes near. */
static bool is_same_number(const pfi_yaml *old, const pfi_yaml *value) {
    pfi_integer a, b;
    double x, y;
    pfi_yaml_type was = pfi_yaml_resolve(old), is = pfi_yaml_resolve(value);
    if (was == PFI_YAML_INTEGER && is == PFI_YAML_INTEGER)
        return pfi_parse_integer(old->text, &a) && pfi_parse_integer(value->text, &b) &&
               a.magnitude == b.magnitude && a.negative == b.negative &&
               old->tagged_integer == value->tagged_integer;
    return was == PFI_YAML_FLOAT && is >= PFI_YAML_INTEGER && pfi_parse_double(old->text, &x) &&
           pfi_parse_double(value->text, &y) && x == y && !signbit(x) == !signbit(y) &&
           (is == PFI_YAML_FLOAT || fabs(x) < 0x1p53);
}

static void replace_pairs(pfi_edit *edit, pfi_yaml *node, const pfi_yaml *value) {
    for (size_t i = node->count; i-- > 0;)
        if (find_key(value, pfi_yaml_key(node, i), i) == SIZE_MAX)
            pfi_edit_remove(edit, node, i);
    for (size_t i = 0, next = 0; i < value->count; i++) {
        size_t at = find_key(node, pfi_yaml_key(value, i), next);
        if (at == SIZE_MAX)
            pfi_edit_insert(edit, node, at = next, pfi_yaml_key(value, i),
                            pfi_yaml_value(value, i));
        else
            pfi_edit_replace(edit, pfi_yaml_value(node, at), pfi_yaml_value(value, i));
        next = at + 1;
    }
}

/* Elements come or go just before those that both lists end with. */
static void replace_elements(pfi_edit *edit, pfi_yaml *node, const pfi_yaml *value) {
    size_t old = node->count, new = value->count;
    for (; old > 0 && new > 0 && pfi_yaml_same(node->items[old - 1], value->items[new - 1]); old--)
        new --;
    for (size_t i = 0; i < new; i++)
        if (i < old)
            pfi_edit_replace(edit, node->items[i], value->items[i]);
        else
            pfi_edit_insert(edit, node, i, NULL, value->items[i]);
    for (; old > new; old--)
        pfi_edit_remove(edit, node, old - 1);
}

void pfi_edit_replace(pfi_edit *edit, pfi_yaml *node, pfi_yaml *value) {
    if (!node || !value || !is_sound(edit))
        return;
    if (node->kind == value->kind && node->kind != PFI_YAML_SCALAR)
        (node->kind == PFI_YAML_MAPPING ? replace_pairs : replace_elements)(edit, node, value);
    else if (!pfi_yaml_same(node, value) && !is_same_number(node, value))
        overwrite(edit, node, value);
}

pfi_yaml *pfi_edit_set(pfi_edit *edit, pfi_yaml *mapping, pfi_text key, pfi_yaml *value) {
    size_t at = pfi_edit_index(mapping, key);
    if (at != SIZE_MAX) {
        pfi_edit_replace(edit, pfi_yaml_value(mapping, at), value);
        return pfi_yaml_value(mapping, at);
    }
    pfi_edit_insert(edit, mapping, SIZE_MAX, pfi_edit_text(edit, key), value);
    return mapping && is_sound(edit) ? value : NULL;
}
