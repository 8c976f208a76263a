/* Changing a written value by what differs between its old and its new one. A file has many ways
 * to say a value, so the parts that are the same keep their spelling, their comments, and the
 * defaults that they leave unsaid. */
#include "io/apply/applier.h"

#include <stdio.h>

/* How many elements in a row can come, go or change, with those after them still recognised. */
#define LONGEST_GAP 16

static const char members[] = "xyzw";

/* Of a vector, an array or a list; SIZE_MAX for another name. */
static size_t index_named(const pfi_type *type, pfi_text name) {
    pfi_integer number;
    const char *member = name.length == 1 && name.data[0] ? strchr(members, name.data[0]) : NULL;
    if (type->kind == PF_KIND_VECTOR && member)
        return (size_t)(member - members);
    return pfi_parse_integer(name, &number) ? (size_t)number.magnitude : SIZE_MAX;
}

static const pfi_type *element_of(const pfi_type *type) {
    return type->kind == PF_KIND_ANY ? type : type->element;
}

/* Null if the value has no such part. */
static pfi_yaml *part_named(const pfi_yaml *value, const pfi_type *type, pfi_text name) {
    if (value->kind == PFI_YAML_SEQUENCE) {
        size_t index = index_named(type, name);
        return index < value->count ? value->items[index] : NULL;
    }
    size_t at = pfi_edit_index(value, name);
    return at == SIZE_MAX ? NULL : pfi_yaml_value(value, at);
}

static pfi_value_change change_of_part(pfi_value_change change, pfi_text name) {
    const pfi_field *field =
        change.type->kind == PF_KIND_STRUCT ? pfi_type_field(change.type, name) : NULL;
    name = field ? field->name.text : name;
    pfi_value_change part = {field ? field->type : element_of(change.type),
                             part_named(change.before, change.type, name),
                             part_named(change.after, change.type, name)};
    return part.type && part.before && part.after ? part : (pfi_value_change){0};
}

static pfi_value_change change_of_element(pfi_value_change change, size_t old, size_t now) {
    return (pfi_value_change){element_of(change.type), change.before->items[old],
                              change.after->items[now]};
}

static bool is_idle(pfi_value_change change) {
    return pfi_yaml_same(change.before, change.after);
}

/* The elements that are still to be paired. */
typedef struct stretch {
    size_t old, old_end, now, now_end;
} stretch;

static bool meets_after(pfi_value_change change, stretch rest, size_t gone, size_t come) {
    size_t old = rest.old + gone, now = rest.now + come;
    if (old >= rest.old_end || now >= rest.now_end)
        return old == rest.old_end && now == rest.now_end;
    return is_idle(change_of_element(change, old, now));
}

/* How many elements of each list come before the nearest pair that is the same. */
static void measure_gap(pfi_value_change change, stretch rest, size_t *gone, size_t *come) {
    for (size_t greater = 0; greater <= LONGEST_GAP; greater++)
        for (size_t lesser = greater + 1; lesser-- > 0;)
            if (meets_after(change, rest, *gone = greater, *come = lesser) ||
                meets_after(change, rest, *gone = lesser, *come = greater))
                return;
    *gone = rest.old < rest.old_end;
    *come = rest.now < rest.now_end;
}

/* `written` has the elements from `first` on, and those before it are the same. */
static void update_list(pfi_edit *edit, pfi_yaml *written, pfi_value_change change, size_t first) {
    stretch rest = {first, change.before->count, first, change.after->count};
    while (rest.old < rest.old_end && meets_after(change, rest, 0, 0)) {
        rest.old++;
        rest.now++;
    }
    while (rest.old_end > rest.old && rest.now_end > rest.now &&
           is_idle(change_of_element(change, rest.old_end - 1, rest.now_end - 1))) {
        rest.old_end--;
        rest.now_end--;
    }
    while ((rest.old < rest.old_end || rest.now < rest.now_end) &&
           edit->document.status == PF_OK) {
        size_t gone = 0, come = 0;
        measure_gap(change, rest, &gone, &come);
        if (gone + come == 0)
            gone = come = 1;
        for (; gone > 0 && come > 0; gone--, come--, rest.old++, rest.now++)
            pfi_written_update(edit, written->items[rest.now - first],
                               change_of_element(change, rest.old, rest.now));
        for (; gone > 0; gone--, rest.old++)
            pfi_edit_remove(edit, written, rest.now - first);
        for (; come > 0; come--, rest.now++)
            pfi_edit_insert(edit, written, rest.now - first, NULL,
                            pfi_edit_copy(edit, change.after->items[rest.now]));
    }
}

void pfi_written_add_members(pfi_edit *edit, pfi_yaml *mapping, pfi_text path,
                             pfi_value_change change) {
    for (size_t i = 0; i < change.after->count; i++) {
        char *key = pfi_yaml_document_allocate(&edit->document, path.length + sizeof ".x", 1);
        if (!key || is_idle(change_of_element(change, i, i)))
            continue;
        snprintf(key, path.length + sizeof ".x", "%.*s%s%c", (int)path.length, path.data,
                 path.length ? "." : "", members[i]);
        pfi_edit_set(edit, mapping, pfi_text_of(key), pfi_edit_copy(edit, change.after->items[i]));
    }
}

/* Gives false if a key may be another spelling of one that would be added. */
static bool update_mapping(pfi_edit *edit, pfi_yaml *written, pfi_value_change change) {
    bool is_struct = change.type->kind == PF_KIND_STRUCT;
    for (size_t i = written->count; i-- > 0;) {
        pfi_text key = pfi_yaml_key(written, i)->text;
        pfi_value_change part = change_of_part(change, key);
        if (part.type)
            pfi_written_update(edit, pfi_yaml_value(written, i), part);
        else if (is_struct)
            pfi_written_update_part(edit, pfi_yaml_value(written, i), change, key);
        else if (pfi_edit_index(change.before, key) == SIZE_MAX)
            return false;
        else
            pfi_edit_remove(edit, written, i);
        if (part.type)
            pfi_edit_replace(edit, part.before, pfi_edit_copy(edit, part.after));
    }
    for (size_t i = 0; i < change.after->count; i++) {
        pfi_yaml *key = pfi_yaml_key(change.after, i);
        pfi_value_change part = change_of_part(change, key->text);
        if (part.type && is_idle(part))
            continue;
        /* A key such as `items.append` would go on to change the whole value. */
        for (size_t at = 0; is_struct && at < written->count; at++)
            if (!change_of_part(change, pfi_yaml_key(written, at)->text).type)
                return false;
        pfi_edit_insert(edit, written, SIZE_MAX, pfi_edit_copy(edit, key),
                        pfi_edit_copy(edit, pfi_yaml_value(change.after, i)));
    }
    return true;
}

static bool update_collection(pfi_edit *edit, pfi_yaml *written, pfi_value_change change) {
    pf_kind kind = change.type->kind;
    if (change.after->kind == PFI_YAML_SCALAR || change.before->kind != change.after->kind ||
        kind == PF_KIND_COMPONENT_REF)
        return false;
    if (change.after->kind == PFI_YAML_MAPPING)
        return (written->kind == PFI_YAML_MAPPING || pfi_yaml_null(written)) &&
               update_mapping(edit, written, change);
    if (kind == PF_KIND_VECTOR && written->kind == PFI_YAML_MAPPING) {
        pfi_written_add_members(edit, written, pfi_text_of(""), change);
        return true;
    }
    if (kind == PF_KIND_MAP || written->kind != PFI_YAML_SEQUENCE ||
        written->count != change.before->count)
        return false;
    if (kind == PF_KIND_LIST || kind == PF_KIND_ANY)
        update_list(edit, written, change, 0);
    else
        for (size_t i = 0; i < written->count; i++)
            pfi_written_update(edit, written->items[i], change_of_element(change, i, i));
    return true;
}

void pfi_written_update(pfi_edit *edit, pfi_yaml *written, pfi_value_change change) {
    if (edit->document.status != PF_OK || (change.before && is_idle(change)))
        return;
    if (!change.before || !update_collection(edit, written, change))
        pfi_edit_replace(edit, written, pfi_edit_copy(edit, change.after));
}

/* An appended list stays one, if the value still starts with what comes before that. */
static bool update_appended(pfi_edit *edit, pfi_yaml *written, pfi_value_change change) {
    if (written->kind != PFI_YAML_SEQUENCE || written->count > change.before->count)
        return false;
    size_t first = change.before->count - written->count;
    for (size_t i = 0; i < first; i++)
        if (i >= change.after->count || !is_idle(change_of_element(change, i, i)))
            return false;
    update_list(edit, written, change, first);
    return true;
}

void pfi_written_update_part(pfi_edit *edit, pfi_yaml *written, pfi_value_change change,
                             pfi_text path) {
    char *name = pfi_yaml_document_allocate(&edit->document, path.length + 1, 1);
    bool appends = false;
    while (name && change.type && path.length > 0) {
        pfi_text segment;
        pfi_key_edit kind = pfi_path_split(&path, '.', &segment)
                                ? PFI_KEY_ASSIGN
                                : pfi_key_edit_named(change.type->kind, segment);
        appends = kind == PFI_KEY_APPEND;
        if (kind == PFI_KEY_ASSIGN)
            change = change_of_part(change, (pfi_text){name, pfi_path_unescape(segment, name)});
        else if (!appends)
            return;
    }
    if (!name || !change.type || (appends && !update_appended(edit, written, change)))
        return;
    if (!appends)
        pfi_written_update(edit, written, change);
    pfi_edit_replace(edit, change.before, pfi_edit_copy(edit, change.after));
}
