/* Splitting and escaping paths, and following an object path through a tree. */
#include "base/base.h"

static bool is_special(char byte) {
    return byte == '/' || byte == ':' || byte == '.' || byte == '$' || byte == '=' || byte == '\\';
}

static bool escape_at(pfi_text text, size_t at) {
    return text.data[at] == '\\' && at + 1 < text.length && is_special(text.data[at + 1]);
}

bool pfi_path_split(pfi_text *rest, char separator, pfi_text *head) {
    pfi_text whole = *rest;
    for (size_t at = 0; at < whole.length; at++) {
        if (escape_at(whole, at)) {
            at++;
        } else if (whole.data[at] == separator) {
            *head = (pfi_text){whole.data, at};
            *rest = (pfi_text){whole.data + at + 1, whole.length - at - 1};
            return true;
        }
    }
    *head = whole;
    *rest = (pfi_text){whole.length ? whole.data + whole.length : whole.data, 0};
    return false;
}

bool pfi_path_matches(pfi_text escaped, pfi_text plain) {
    size_t length = 0;
    for (size_t at = 0; at < escaped.length; at++, length++) {
        at += escape_at(escaped, at);
        if (length == plain.length || escaped.data[at] != plain.data[length])
            return false;
    }
    return length == plain.length;
}

size_t pfi_path_unescape(pfi_text escaped, char *plain) {
    size_t length = 0;
    for (size_t at = 0; at < escaped.length; at++) {
        at += escape_at(escaped, at);
        plain[length++] = escaped.data[at];
    }
    return length;
}

size_t pfi_path_escape(pfi_text plain, char *escaped) {
    size_t length = 0;
    for (size_t at = 0; at < plain.length; at++) {
        if (is_special(plain.data[at]))
            escaped[length++] = '\\';
        escaped[length++] = plain.data[at];
    }
    return length;
}

/* All of it first, so that a path is malformed or not whatever the tree holds. */
static pf_status check_syntax(pfi_text path, pfi_text rest) {
    for (size_t at = 0, start = 0; at <= rest.length; at++) {
        if (at < rest.length && rest.data[at] != '/') {
            if (rest.data[at] == '\\' && !escape_at(rest, at++))
                return PFI_FAIL(
                    PF_ERROR_FORMAT,
                    "in the path '%.*s', a backslash must be followed by one of / : . $ = \\",
                    PFI_SHOW(path));
            continue;
        }
        if (at == start)
            return PFI_FAIL(PF_ERROR_FORMAT, "the path '%.*s' has an empty segment",
                            PFI_SHOW(path));
        if (at == start + 1 && rest.data[start] == '$')
            return PFI_FAIL(PF_ERROR_FORMAT, "the path '%.*s' has a '$' with no id after it",
                            PFI_SHOW(path));
        start = at + 1;
    }
    return PF_OK;
}

static size_t count_children(const pfi_tree *tree, uint64_t parent, pfi_text escaped,
                             uint64_t *first) {
    if (tree->by_name)
        return tree->by_name(tree->context, parent, escaped, first);
    size_t count = 0;
    for (uint64_t child = tree->first_child(tree->context, parent); child;
         child = tree->next_sibling(tree->context, child))
        if (pfi_path_matches(escaped, tree->name(tree->context, child)) && count++ == 0)
            *first = child;
    return count;
}

static pf_status step_to_child(const pfi_tree *tree, pfi_text path, pfi_text segment,
                               uint64_t *object) {
    uint64_t parent = *object;
    size_t count = count_children(tree, parent, segment, object);
    if (count == 1)
        return PF_OK;
    if (count > 1)
        return PFI_FAIL(PF_ERROR_AMBIGUOUS,
                        "the path '%.*s' is ambiguous: %zu children are named '%.*s'",
                        PFI_SHOW(path), count, PFI_SHOW(segment));
    pfi_nearest nearest = {.wanted = segment};
    for (uint64_t child = tree->first_child(tree->context, parent); child;
         child = tree->next_sibling(tree->context, child))
        pfi_nearest_offer(&nearest, tree->name(tree->context, child));
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "the path '%.*s' finds no child named '%.*s'%s",
                    PFI_SHOW(path), PFI_SHOW(segment), pfi_nearest_hint(&nearest));
}

static pf_status step(const pfi_tree *tree, pfi_text path, pfi_text segment, uint64_t *object) {
    if (pfi_text_is(segment, "."))
        return PF_OK;
    if (pfi_text_is(segment, "..")) {
        *object = tree->parent(tree->context, *object);
        return *object ? PF_OK
                       : PFI_FAIL(PF_ERROR_NOT_FOUND,
                                  "the path '%.*s' goes above the root, which has no parent",
                                  PFI_SHOW(path));
    }
    if (segment.data[0] != '$')
        return step_to_child(tree, path, segment, object);
    pfi_text id = {segment.data + 1, segment.length - 1};
    *object = tree->by_id(tree->context, *object, id, segment.data == path.data);
    return *object ? PF_OK
                   : PFI_FAIL(PF_ERROR_NOT_FOUND, "the path '%.*s' finds no object with id '%.*s'",
                              PFI_SHOW(path), PFI_SHOW(id));
}

pf_status pfi_path_walk(const pfi_tree *tree, uint64_t from, pfi_text path, uint64_t *found) {
    if (path.length == 0)
        return PFI_FAIL(PF_ERROR_FORMAT, "the path is empty; '.' means the object itself");
    pfi_text rest = path;
    if (path.data[0] == '/') {
        rest = (pfi_text){path.data + 1, path.length - 1};
        from = tree->root(tree->context, from);
    }
    if (rest.length > 0)
        PFI_TRY(check_syntax(path, rest));
    while (rest.length > 0) {
        pfi_text segment;
        pfi_path_split(&rest, '/', &segment);
        PFI_TRY(step(tree, path, segment, &from));
    }
    *found = from;
    return PF_OK;
}

pfi_text pfi_path_last_part(pfi_text name) {
    size_t start = name.length;
    while (start > 0 && name.data[start - 1] != '/')
        start--;
    return (pfi_text){name.data + start, name.length - start};
}
