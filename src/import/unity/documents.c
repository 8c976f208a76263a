/* Cutting a Unity file into its documents, whose headers are not YAML, and reading their nodes. */
#include "import/unity/unity.h"

#include <stdio.h>

#define HEADER "--- !u!"
#define SCRIPT_HEADER HEADER "114 "
#define ESCAPE_LENGTH 6 /* of \uXXXX */

bool unity_fail(import *run, unity_prefab *prefab, pfi_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    prefab->error = import_copy(run, import_vprint(run, format, arguments));
    va_end(arguments);
    prefab->error_place = place;
    prefab->state = UNITY_FAILED;
    return false;
}

unity_document *unity_document_of(import *run, const unity_prefab *prefab, uint64_t id) {
    return import_find(run, &prefab->documents, IMPORT_NUMBER_KEY(id));
}

pfi_place unity_place(const unity_document *document, const pfi_yaml *node) {
    return (pfi_place){document->prefab->file->path, document->line + (node ? node->line : 0),
                       node ? node->column : 1};
}

const pfi_yaml *unity_get(const pfi_yaml *mapping, const char *key) {
    return mapping ? pfi_yaml_find(mapping, key) : NULL;
}

pfi_text unity_text(const pfi_yaml *node) {
    return node ? node->text : pfi_text_of("");
}

pfi_text unity_text_at(const pfi_yaml *mapping, const char *key) {
    return unity_text(unity_get(mapping, key));
}

static bool parse_id(pfi_text text, uint64_t *id) {
    pfi_integer integer;
    if (!pfi_parse_integer(text, &integer))
        return false;
    *id = integer.negative ? 0 - integer.magnitude : integer.magnitude;
    return true;
}

int64_t unity_integer(const pfi_yaml *node, int64_t otherwise) {
    uint64_t bits;
    return parse_id(unity_text(node), &bits) ? (int64_t)bits : otherwise;
}

unity_pointer unity_pointer_of(const pfi_yaml *node) {
    return (unity_pointer){(uint64_t)unity_integer(unity_get(node, "fileID"), 0),
                           unity_text_at(node, "guid")};
}

uint64_t unity_id_at(const pfi_yaml *mapping, const char *key) {
    return unity_pointer_of(unity_get(mapping, key)).id;
}

unity_pointer unity_pointer_under(const unity_document *document, const char *key,
                                  const char *former) {
    const pfi_yaml *node = unity_get(document->body, key);
    return unity_pointer_of(node ? node : unity_get(document->body, former));
}

unity_instance *unity_instance_of_stripped(import *run, const unity_document *stripped) {
    const unity_document *owner = unity_document_of(
        run, stripped->prefab,
        unity_pointer_under(stripped, "m_PrefabInstance", "m_PrefabInternal").id);
    return owner ? owner->instance : NULL;
}

uint64_t unity_source_id_of(const unity_document *stripped) {
    return unity_pointer_under(stripped, "m_CorrespondingSourceObject", "m_PrefabParentObject").id;
}

/* What follows HEADER: "4 &123 stripped". */
static bool parse_header(pfi_text line, unity_document *document) {
    while (line.length > 0 && strchr(" \r", line.data[line.length - 1]))
        line.length--;
    uint64_t class_id;
    if (!parse_id(import_take(&line, ' '), &class_id) || !import_skip(&line, "&") ||
        !parse_id(import_take(&line, ' '), &document->id))
        return false;
    document->stripped = import_skip(&line, "stripped");
    return line.length == 0;
}

/* The code of a \uXXXX at the start of the text, or -1. */
static long escaped_unit(pfi_text text) {
    char digits[] = "0x0000";
    pfi_integer unit;
    if (text.length < ESCAPE_LENGTH || !import_skip(&text, "\\u"))
        return -1;
    memcpy(digits + 2, text.data, 4);
    return pfi_parse_integer((pfi_text){digits, 6}, &unit) ? (long)unit.magnitude : -1;
}

/* Unity escapes an emoji as two surrogates, which YAML does not allow, and may escape a NUL, which
 * a store's text cannot hold. `lost` counts what becomes U+FFFD. */
static pfi_text repair_escapes(import *run, pfi_text text, size_t *lost) {
    char *repaired = pfi_arena_allocate(&run->arena, 3, text.length + 1);
    size_t length = 0;
    while (text.length > 0) {
        long unit = escaped_unit(text), second = -1;
        size_t used = unit >= 0 ? ESCAPE_LENGTH : text.length > 1 && text.data[0] == '\\' ? 2 : 1;
        if (unit >= 0xD800 && unit < 0xDC00)
            second = escaped_unit((pfi_text){text.data + used, text.length - used});
        if (second >= 0xDC00 && second < 0xE000) {
            unsigned code = (unsigned)(0x10000 + (unit - 0xD800) * 0x400 + second - 0xDC00);
            length += (size_t)snprintf(repaired + length, 11, "\\U%08X", code);
            used += ESCAPE_LENGTH;
        } else if (unit == 0 || (unit >= 0xD800 && unit < 0xE000) ||
                   (used == 2 && text.data[1] == '0')) {
            memcpy(repaired + length, "\\uFFFD", ESCAPE_LENGTH);
            length += ESCAPE_LENGTH;
            ++*lost;
        } else {
            memcpy(repaired + length, text.data, used);
            length += used;
        }
        text = (pfi_text){text.data + used, text.length - used};
    }
    return (pfi_text){repaired, length};
}

static const pfi_yaml *parse_yaml(import *run, const unity_prefab *prefab, pfi_text text,
                                  pfi_faults *faults) {
    *faults = (pfi_faults){0};
    return pfi_yaml_parse(&run->arena, (pfi_text_file){prefab->file->path, text}, faults);
}

static pfi_place fault_place(const unity_document *document) {
    const pf_error *fault = pf_last_error();
    return (pfi_place){document->prefab->file->path, document->line + fault->line, fault->column};
}

static bool parse_body(import *run, unity_document *document, pfi_text text) {
    unity_prefab *prefab = document->prefab;
    pfi_place place = unity_place(document, NULL);
    pfi_faults faults;
    size_t lost = 0;
    const pfi_yaml *root = parse_yaml(run, prefab, text, &faults);
    if (!root)
        root = parse_yaml(run, prefab, repair_escapes(run, text, &lost), &faults);
    if (!root)
        return unity_fail(run, prefab, fault_place(document), "%s", pf_last_error()->message);
    if (root->weight / 2 > text.length)
        return unity_fail(run, prefab, place,
                          "YAML aliases, which Unity does not write, expand this too far");
    if (lost > 0)
        import_warn(run, place, "%zu escapes of no character become U+FFFD", lost);
    if (pfi_faults_finish(&faults) != PF_OK) {
        import_warn(run, fault_place(document), "%s (counting from line %d)",
                    pf_last_error()->message, document->line + 1);
        import_left_out(run, "repeated keys and tags: YAML does not allow them", faults.count);
    }
    if (root->kind != PFI_YAML_MAPPING || root->count != 1 ||
        pfi_yaml_value(root, 0)->kind != PFI_YAML_MAPPING)
        return unity_fail(run, prefab, place,
                          "expected a class name with its properties after this header");
    document->class_name = pfi_yaml_key(root, 0)->text;
    document->body = pfi_yaml_value(root, 0);
    return true;
}

static bool split(import *run, unity_prefab *prefab, pfi_text rest) {
    if (rest.length > 0 && memchr(rest.data, 0, rest.length < 64 ? rest.length : 64))
        return unity_fail(run, prefab, (pfi_place){.file = prefab->file->path},
                          "this is a binary Unity file; to save it as text, set Edit > Project "
                          "Settings > Editor > Asset Serialization to Force Text");
    unity_document *open = NULL;
    const char *body = NULL;
    for (int number = 1; rest.length > 0; number++) {
        const char *start = rest.data;
        pfi_text line = import_take(&rest, '\n');
        pfi_place place = {prefab->file->path, number, 1};
        if (import_skip(&line, "<<<<<<< "))
            return unity_fail(run, prefab, place, "the file has an unresolved merge conflict");
        if (!import_skip(&line, HEADER))
            continue;
        if (open && !parse_body(run, open, (pfi_text){body, (size_t)(start - body)}))
            return false;
        unity_document *document = import_allocate(run, 1, sizeof *document);
        *document = (unity_document){.prefab = prefab, .line = number};
        if (!parse_header(line, document))
            return unity_fail(run, prefab, place, "expected a header like '--- !u!1 &123'");
        const unity_document *earlier = unity_document_of(run, prefab, document->id);
        if (earlier)
            return unity_fail(run, prefab, place, "the document on line %d has the same fileID",
                              earlier->line);
        *import_slot(run, &prefab->documents, IMPORT_NUMBER_KEY(document->id)) = document;
        *(open ? &open->next : &prefab->documents) = document;
        prefab->all_documents++;
        open = document;
        body = rest.data;
    }
    if (!open)
        return unity_fail(run, prefab, (pfi_place){prefab->file->path, 1, 1},
                          "this is not a Unity file: no line starts with '" HEADER "'");
    return parse_body(run, open, (pfi_text){body, (size_t)(rest.data - body)});
}

/* Such files can be huge, so the rest is read only after a start that is text. */
static const char *look_into(const char *path, bool scene) {
    char start[9] = "";
    pfi_text rest = {start, pfi_read_start(path, start, sizeof start - 1)};
    uv_stat_t status;
    if (rest.length == 0 && (pfi_ask_about(path, true, &status) < 0 || status.st_size > 0 ||
                             !PFI_HAS_TYPE(status, S_IFREG)))
        return NULL; /* reading it will say why */
    import_skip(&rest, "\xEF\xBB\xBF");
    if (!import_skip(&rest, "%YAML"))
        return "scenes and .asset files: they are binary, or Git LFS has not fetched them";
    pfi_arena arena = {.allocator = &import_heap};
    bool found = scene || pfi_read_file(&arena, path, INT32_MAX, &rest) != PF_OK;
    while (!found && rest.length > 0) {
        pfi_text line = import_take(&rest, '\n');
        unity_document document;
        found = pfi_text_is(pfi_text_cut(line, strlen(SCRIPT_HEADER)), SCRIPT_HEADER) &&
                import_skip(&line, HEADER) && parse_header(line, &document) &&
                document.id == UNITY_MAIN_ASSET;
    }
    pfi_arena_free(&arena);
    return found ? NULL
                 : ".asset files: they are settings, meshes and the like, not ScriptableObjects";
}

const char *unity_why_unread(import *run, const char *path) {
    static const char files;
    pfi_text name = pfi_text_of(path);
    if (import_ends_with(name, ".prefab"))
        return NULL;
    const char **why = (const char **)import_intern(run, &files, name, sizeof *why);
    if (import_mark(run, (const void *)why, (pfi_text){0}))
        *why = look_into(path, import_ends_with(name, ".unity"));
    return *why;
}

bool unity_read(import *run, unity_prefab *prefab) {
    pfi_text path = pfi_text_of(prefab->file->path);
    prefab->kind = import_ends_with(path, ".unity")   ? UNITY_SCENE
                   : import_ends_with(path, ".asset") ? UNITY_SCRIPTABLE_OBJECT
                                                      : UNITY_PREFAB;
    pfi_arena arena = {.allocator = &import_heap};
    pfi_text content;
    bool read =
        import_read(run, prefab->file->path, &arena, &content) && split(run, prefab, content);
    pfi_arena_free(&arena);
    prefab->state = read ? UNITY_WAITING : UNITY_FAILED;
    return read;
}
