/* What a project's C# scripts declare of their fields, which its other files do not say.
 *
 * Only declarations are read. A name that could mean two types tells nothing. */
#include "import/unity/unity.h"

#include <ctype.h>

#define MAX_NESTING 32 /* of classes in classes, and of bases */

/* A class, a struct or an enum. Its address owns its members in the index, by name. */
typedef struct unity_class {
    const char *file;
    pfi_text base;
    bool is_enum, partial;
    struct unity_class *namesake;
} unity_class;

typedef struct member {
    pfi_text name, type; /* a former name leads to the present one, and has no type */
    const char *file;
    bool is_list;
} member;

typedef struct scanner {
    import *run;
    const char *file;
    pfi_text rest, token;
} scanner;

/* What has been read of one declaration. */
typedef struct declaration {
    pfi_text type, name;
    PFI_ARRAY(pfi_text) former;
    bool is_list, partial, is_static;
} declaration;

/* Owns the project's classes in the index, by name. */
static const char classes;

static bool is_letter(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static void drop(pfi_text *text, size_t count) {
    count = count < text->length ? count : text->length;
    *text = (pfi_text){text->data + count, text->length - count};
}

static bool skip_blank(pfi_text *rest) {
    if (rest->length == 0 || (unsigned char)rest->data[0] > ' ')
        return import_skip(rest, "\xEF\xBB\xBF") || import_skip(rest, "\xC2\xA0");
    drop(rest, 1);
    return true;
}

static void skip_blanks(pfi_text *rest) {
    while (rest->length > 0) {
        if (import_skip(rest, "//") || import_skip(rest, "#"))
            while (rest->length > 0 && !strchr("\r\n", rest->data[0]))
                drop(rest, 1);
        else if (import_skip(rest, "/*"))
            while (rest->length > 0 && !import_skip(rest, "*/"))
                drop(rest, 1);
        else if (!skip_blank(rest))
            return;
    }
}

/* A word, a literal with its quotes, or one sign. False at the end. */
static bool advance(scanner *scan) {
    pfi_text *rest = &scan->rest;
    skip_blanks(rest);
    bool verbatim = import_skip(rest, "@$") || import_skip(rest, "@");
    const char *start = rest->data;
    char first = (char)(rest->length > 0 ? *start : 0);
    drop(rest, 1);
    while (is_letter(first) && rest->length > 0 && is_letter(rest->data[0]) &&
           !skip_blank(&(pfi_text){rest->data, rest->length}))
        drop(rest, 1);
    for (bool open = first == '"' || first == '\''; open && rest->length > 0;) {
        char byte = rest->data[0];
        if (verbatim && import_skip(rest, "\"\""))
            continue;
        drop(rest, byte == '\\' && !verbatim ? 2 : 1);
        open = byte != first && (verbatim || byte != '\n');
    }
    scan->token = (pfi_text){start, (size_t)(rest->data - start)};
    return scan->token.length > 0;
}

static bool at(const scanner *scan, const char *signs) {
    return scan->token.length == 1 && strchr(signs, scan->token.data[0]);
}

static bool at_word(const scanner *scan) {
    return scan->token.length > 0 && is_letter(scan->token.data[0]);
}

/* From an opening bracket to its partner. Gives the number of tokens between them. */
static size_t skip_brackets(scanner *scan, declaration *attributed) {
    size_t count = 0;
    bool renames = false;
    for (size_t depth = 1; advance(scan); count++) {
        depth += at(scan, "([{");
        if (at(scan, ")]}") && --depth == 0)
            break;
        if (attributed && renames && scan->token.length > 2 && scan->token.data[0] == '"')
            IMPORT_PUSH(scan->run, &attributed->former,
                        (pfi_text){scan->token.data + 1, scan->token.length - 2});
        if (!at(scan, "("))
            renames = IMPORT_IS_AMONG(scan->token, "FormerlySerializedAs",
                                      "FormerlySerializedAsAttribute");
    }
    return count;
}

static void add_member(scanner *scan, unity_class *owner, declaration *found, pfi_text name) {
    import *run = scan->run;
    if (!owner || found->is_static || !found->type.data)
        return;
    name = import_copy(run, name);
    *(member *)import_intern(run, owner, name, sizeof(member)) =
        (member){name, import_copy(run, found->type), scan->file, found->is_list};
    for (; found->former.count > 0; found->former.count--) {
        member *former = import_intern(run, owner, found->former.items[found->former.count - 1],
                                       sizeof *former);
        if (!former->name.data)
            former->name = name;
    }
}

static unity_class *add_class(scanner *scan, pfi_text name, bool partial) {
    void **first = import_slot(scan->run, &classes, name);
    for (unity_class *other = *first; partial && other; other = other->namesake)
        if (other->partial)
            return other;
    unity_class *added = import_allocate(scan->run, 1, sizeof *added);
    *added = (unity_class){.file = scan->file, .partial = partial, .namesake = *first};
    return *first = added;
}

static void read_members(scanner *scan, unity_class *owner, int depth);

static void read_class(scanner *scan, bool partial, int depth) {
    bool is_enum = pfi_text_is(scan->token, "enum"), in_base = false;
    advance(scan);
    unity_class *added = add_class(scan, scan->token, partial);
    added->is_enum = is_enum;
    for (bool ended = added->base.data != NULL; advance(scan) && !at(scan, "{;");) {
        ended |= pfi_text_is(scan->token, "where") || (in_base && at(scan, "<,"));
        if (in_base && !ended && at_word(scan))
            added->base = import_copy(scan->run, scan->token);
        in_base |= at(scan, ":");
    }
    if (at(scan, "{") && (is_enum || depth == MAX_NESTING))
        skip_brackets(scan, NULL);
    else if (at(scan, "{"))
        read_members(scan, added, depth + 1);
}

/* After a generic type's name. Only a List is looked into. */
static void read_arguments(scanner *scan, declaration *found) {
    bool is_list = pfi_text_is(found->name, "List");
    for (size_t depth = 1; depth > 0 && advance(scan) && !at(scan, ";{");) {
        if (is_list && depth == 1 && at_word(scan))
            found->name = scan->token;
        depth += at(scan, "<");
        depth -= at(scan, ">");
    }
    found->is_list |= is_list;
}

/* From a field's name, or a property's body, to the end of the declaration. */
static void read_declarators(scanner *scan, unity_class *owner, declaration *found) {
    size_t arguments = 0;
    while (!at(scan, ";")) {
        if (at(scan, "([{"))
            skip_brackets(scan, NULL);
        arguments += at(scan, "<");
        arguments -= arguments > 0 && at(scan, ">");
        bool another = arguments == 0 && at(scan, ",");
        if (!advance(scan))
            return;
        if (another && at_word(scan))
            add_member(scan, owner, found, scan->token);
    }
}

/* Takes one token of a declaration; false if that ends it. */
static bool read_token(scanner *scan, unity_class *owner, declaration *found, int depth) {
    if (IMPORT_IS_AMONG(scan->token, "class", "struct", "enum", "interface")) {
        read_class(scan, found->partial, depth);
        return false;
    }
    if (at_word(scan)) {
        found->partial |= pfi_text_is(scan->token, "partial");
        found->is_static |= IMPORT_IS_AMONG(scan->token, "static", "const", "operator");
        found->type = found->name;
        found->name = scan->token;
    } else if (at(scan, "[")) {
        bool attribute = !found->name.data; /* or else an array, or a fixed buffer */
        skip_brackets(scan, attribute ? found : NULL);
        found->is_list |= !attribute;
    } else if (at(scan, "<")) {
        read_arguments(scan, found);
    } else if (at(scan, "(")) {
        skip_brackets(scan, NULL);
        /* A method's constraints and body come next, and declare nothing. */
        while (advance(scan) && !at(scan, "{;="))
            if (at(scan, "("))
                skip_brackets(scan, NULL);
        if (at(scan, "{"))
            skip_brackets(scan, NULL);
        else
            read_declarators(scan, NULL, found);
        return false;
    } else if (at(scan, "{") && owner) {
        add_member(scan, owner, found,
                   import_print(scan->run, "<%.*s>k__BackingField", PFI_SHOW(found->name)));
        skip_brackets(scan, NULL);
        return false;
    } else if (at(scan, "=,;")) {
        bool computed = at(scan, "=") && import_skip(&scan->rest, ">");
        add_member(scan, computed ? NULL : owner, found, found->name);
        read_declarators(scan, owner, found);
        return false;
    }
    return !at(scan, "{}"); /* of a namespace */
}

static void read_members(scanner *scan, unity_class *owner, int depth) {
    declaration found = {0};
    while (advance(scan) && !(owner && at(scan, "}")))
        if (!read_token(scan, owner, &found, depth))
            found = (declaration){0};
}

void unity_read_script(import *run, const char *path) {
    pfi_arena arena = {.allocator = &import_heap};
    scanner scan = {.run = run, .file = path};
    if (pfi_is_file(path) && pfi_read_file(&arena, path, INT32_MAX, &scan.rest) == PF_OK &&
        scan.rest.length > 0)
        read_members(&scan, NULL, 0);
    pfi_arena_free(&arena);
}

/* The one in this file, or else the only one. */
static const unity_class *class_named(const import *run, pfi_text name, const char *file) {
    const unity_class *first = name.data ? import_find(run, &classes, name) : NULL,
                      *in_file = NULL;
    for (const unity_class *other = first; other; other = other->namesake) {
        if (other->file == file && in_file)
            return NULL;
        in_file = other->file == file ? other : in_file;
    }
    return in_file ? in_file : first && !first->namesake ? first : NULL;
}

static unity_declared built_in(pfi_text name) {
    static const struct {
        const char *name;
        uint8_t width;
        bool is_signed;
    } integers[] = {{"bool", 1, false},   {"byte", 1, false},  {"sbyte", 1, true},
                    {"char", 2, false},   {"short", 2, true},  {"ushort", 2, false},
                    {"int", 4, true},     {"uint", 4, false},  {"long", 8, true},
                    {"ulong", 8, false},  {"Byte", 1, false},  {"Int16", 2, true},
                    {"UInt16", 2, false}, {"Int32", 4, true},  {"UInt32", 4, false},
                    {"Int64", 8, true},   {"UInt64", 8, false}};
    for (size_t i = 0; i < PFI_COUNT_OF(integers); i++)
        if (pfi_text_is(name, integers[i].name))
            return (unity_declared){
                .known = true, .width = integers[i].width, .is_signed = integers[i].is_signed};
    bool is_text = IMPORT_IS_AMONG(name, "string", "String");
    return (unity_declared){.known = is_text || IMPORT_IS_AMONG(name, "float", "double"),
                            .is_text = is_text};
}

static unity_declared type_of(const import *run, const member *field) {
    unity_declared type = built_in(field->type);
    const unity_class *named = type.known ? NULL : class_named(run, field->type, field->file);
    if (named && named->is_enum)
        type = built_in(named->base.data ? named->base : pfi_text_of("int"));
    else
        type.record = named;
    type.is_list = field->is_list;
    type.known |= !field->is_list;
    return type;
}

unity_declared unity_script_type(import *run, const char *path, pfi_text name) {
    return (unity_declared){.record = path ? class_named(run, name, path) : NULL};
}

/* Those of the engine and of its own packages. */
static unity_declared usual_type(unity_declared owner, pfi_text name) {
    if (IMPORT_IS_AMONG(name, "m_VertexStreams", "m_TrailVertexStreams"))
        return (unity_declared){.known = true, .is_list = true, .width = 1};
    if (pfi_text_is(name, "m_ActiveFontFeatures"))
        return (unity_declared){.known = true, .is_list = true, .width = 4};
    bool is_text =
        IMPORT_IS_AMONG(name, "m_Name", "m_TagString", "m_Text", "m_text", "m_StringArgument",
                        "m_MethodName", "m_GUID", "m_AssetGUID", "_typelessdata", "m_IndexBuffer");
    bool is_number = IMPORT_IS_AMONG(name, "m_Bits", "rgba", "m_IntArgument", "m_FloatArgument",
                                     "GlobalObjectIdHash");
    return (unity_declared){.known = is_text || is_number || owner.of_engine,
                            .is_text = is_text,
                            .of_engine = owner.of_engine};
}

unity_declared unity_member_type(import *run, unity_declared owner, pfi_text *name) {
    if (!name->data) {
        owner.is_list = false;
        return owner;
    }
    const unity_class *record = owner.is_list ? NULL : owner.record;
    for (int level = 0; record && level < MAX_NESTING; level++) {
        const member *field = import_find(run, record, *name);
        if (field) {
            *name = field->name;
            return type_of(run, import_find(run, record, field->name));
        }
        record = class_named(run, record->base, record->file);
    }
    return usual_type(owner, *name);
}
