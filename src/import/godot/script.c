/* Reading the variables that a GDScript exports, and those of their defaults that are literals. */
#include "import/godot/godot.h"

#define MAX_ANCESTORS 64

static void skip_blanks(pfi_text *text) {
    while (import_skip(text, " ") || import_skip(text, "\t") || import_skip(text, "\r"))
        continue;
}

static pfi_text take_word(pfi_text *text) {
    skip_blanks(text);
    pfi_text word = {text->data, 0};
    while (word.length < text->length && godot_in_name(text->data[word.length]))
        word.length++;
    *text = (pfi_text){text->data + word.length, text->length - word.length};
    skip_blanks(text);
    return word;
}

/* Takes a string, a comment or else one character off a text that is not empty. */
static void skip_token(pfi_text *text) {
    static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
    const char *close = NULL;
    for (size_t i = 0; !close && i < PFI_COUNT_OF(quotes); i++)
        close = import_skip(text, quotes[i]) ? quotes[i] : NULL;
    size_t step = 1;
    if (!close && text->data[0] == '#') {
        const char *end = memchr(text->data, '\n', text->length);
        step = end ? (size_t)(end - text->data) : text->length;
    }
    while (text->length > 0 && !(close && import_skip(text, close))) {
        if (text->data[0] == '\\' && text->length > 1)
            step = 2;
        *text = (pfi_text){text->data + step, text->length - step};
        if (!close)
            return;
        step = 1;
    }
}

/* Takes all before the first of `ends` that is in no string, comment or bracket. */
static pfi_text take_until(pfi_text *text, const char *ends) {
    const char *start = text->data;
    for (size_t depth = 0; text->data && text->length > 0; skip_token(text)) {
        char letter = text->data[0];
        if (depth == 0 && letter && strchr(ends, letter))
            break;
        depth += letter == '(' || letter == '[' || letter == '{';
        depth -= depth > 0 && (letter == ')' || letter == ']' || letter == '}');
    }
    return (pfi_text){start, (size_t)(text->data - start)};
}

static void skip_arguments(pfi_text *text) {
    if (import_skip(text, "(")) {
        take_until(text, ")");
        import_skip(text, ")");
    }
    skip_blanks(text);
}

/* Also gives a colour its alpha. */
static bool is_literal(import *run, import_value *value) {
    static const struct {
        const char *name;
        size_t count;
    } calls[] = {{"Vector2", 2}, {"Vector2i", 2}, {"Vector3", 3},   {"Vector3i", 3},
                 {"Vector4", 4}, {"Vector4i", 4}, {"Color", 4},     {"Rect2", 4},
                 {"Rect2i", 4},  {"Quat", 4},     {"Quaternion", 4}};
    if (godot_is_call(value, "Color") && value->count == 3)
        IMPORT_PUSH(run, value, import_float(run, 1));
    if (value->kind >= IMPORT_LIST && value->text.data) {
        double numbers[4];
        for (size_t i = 0; i < PFI_COUNT_OF(calls); i++)
            if (godot_is_call(value, calls[i].name))
                return godot_numbers(value, numbers, calls[i].count);
        return false;
    }
    for (size_t i = 0; i < value->count; i++)
        if (!is_literal(run, value->items[i]))
            return false;
    return true;
}

/* Null unless the whole expression is a literal. It is first put in a scene's spelling. */
static import_value *read_literal(import *run, pfi_text text) {
    char *spelled = import_allocate(run, text.length + 1, 1), *end = spelled;
    while (text.length > 0) {
        const char *token = text.data;
        skip_token(&text);
        size_t length = (size_t)(text.data - token);
        if (*token == '#' || (*token == '_' && end > spelled && end[-1] >= '0' && end[-1] <= '9'))
            continue;
        memcpy(end, token, length);
        if (*token == '\'' && !memchr(token, '"', length))
            end[0] = end[length - 1] = '"';
        end += length;
    }
    text = (pfi_text){spelled, (size_t)(end - spelled)};
    import_value *value = godot_parse_value(run, &text);
    pfi_text after = take_word(&text);
    bool ends = after.length ? pfi_text_is(after, "setget") : text.length == 0;
    return value && ends && is_literal(run, value) ? value : NULL;
}

/* What a typed variable holds if it is given nothing. */
static import_value *zero_of(import *run, pfi_text type) {
    static const char *const zeros[][2] = {{"bool", "false"},
                                           {"int", "0"},
                                           {"float", "0.0"},
                                           {"String", "''"},
                                           {"Array", "[]"},
                                           {"Dictionary", "{}"},
                                           {"Vector2", "Vector2(0, 0)"},
                                           {"Vector3", "Vector3(0, 0, 0)"}};
    for (size_t i = 0; i < PFI_COUNT_OF(zeros); i++)
        if (pfi_text_is(type, zeros[i][0]))
            return read_literal(run, pfi_text_of(zeros[i][1]));
    return NULL;
}

static void add_export(import *run, godot_script *script, godot_property variable) {
    godot_property *known = import_intern(run, script, variable.name, sizeof variable);
    if (!known->name.data)
        IMPORT_PUSH(run, &script->exports, known);
    *known = variable;
}

/* What follows `var`. */
static void read_variable(import *run, godot_script *script, pfi_text rest) {
    godot_property variable = {.name = take_word(&rest)};
    pfi_text type = import_skip(&rest, ":") ? take_word(&rest) : (pfi_text){0};
    take_until(&rest, "=:");
    variable.value =
        import_skip(&rest, "=") ? read_literal(run, take_until(&rest, ":;")) : zero_of(run, type);
    if (variable.value && variable.value->kind == IMPORT_INT && pfi_text_is(type, "float"))
        variable.value->kind = IMPORT_FLOAT;
    if (variable.value && variable.value->kind == IMPORT_FLOAT && pfi_text_is(type, "int"))
        variable.value = godot_fit(run, &(import_field){.type = PF_I64}, variable.value);
    if (variable.value && variable.value->kind == IMPORT_TEXT && pfi_text_is(type, "NodePath"))
        variable.value->kind = IMPORT_REF;
    if (variable.name.length > 0)
        add_export(run, script, variable);
}

/* Takes the next statement that is not indented, less its annotations. */
static pfi_text take_statement(pfi_text *source, bool *exported) {
    pfi_text line = take_until(source, "\n");
    import_skip(source, "\n");
    if (line.length == 0 || line.data[0] == ' ' || line.data[0] == '\t')
        return (pfi_text){line.data, 0};
    for (;;) {
        pfi_text rest = line;
        bool annotation = import_skip(&rest, "@");
        pfi_text word = take_word(&rest);
        if (!annotation && !IMPORT_IS_AMONG(word, "export", "onready", "tool"))
            return line;
        *exported |= import_skip(&word, "export") &&
                     !IMPORT_IS_AMONG(word, "_group", "_subgroup", "_category", "_tool_button");
        skip_arguments(&rest);
        line = rest;
    }
}

static const char *find_class(const godot_scene *scene, pfi_text name) {
    import *run = scene->run;
    godot_project *project = scene->project;
    const import_paths *files = godot_project_files(run, project);
    for (size_t i = 0; !project->has_classes && i < files->count; i++) {
        if (!import_ends_with(pfi_text_of(files->items[i]), ".gd"))
            continue;
        for (pfi_text source = godot_read_quietly(run, files->items[i]); source.length > 0;) {
            pfi_text line = take_statement(&source, &(bool){false}), word = take_word(&line);
            if (pfi_text_is(word, "extends") && take_word(&line).length > 0)
                word = take_word(&line);
            if (pfi_text_is(word, "class_name"))
                *import_slot(run, &project->has_classes, take_word(&line)) =
                    (void *)files->items[i];
        }
    }
    project->has_classes = true;
    return import_find(run, &project->has_classes, name);
}

static const godot_script *load(const godot_scene *scene, const char *path, size_t depth);

/* What follows `extends`. */
static void read_base(const godot_scene *scene, godot_script *script, const char *from,
                      pfi_text rest, size_t depth) {
    import *run = scene->run;
    pfi_text name = take_word(&rest);
    if (name.length > 0 && godot_class_named(scene, name)->fields.count > 0)
        return;
    import_value *path = name.length ? NULL : read_literal(run, rest);
    const char *file = NULL;
    if (path && path->kind == IMPORT_TEXT)
        file = godot_find_file(run, scene->project, from, &path->text, (pfi_text){0});
    else if (name.length > 0 && !import_skip(&rest, "."))
        file = find_class(scene, name);
    const godot_script *base = load(scene, file, depth + 1);
    script->partial = base->partial;
    for (size_t i = 0; base != script && i < base->exports.count; i++)
        add_export(run, script, *base->exports.items[i]);
}

static void read_source(const godot_scene *scene, godot_script *script, const char *from,
                        pfi_text source, size_t depth) {
    for (bool exported = false; source.length > 0;) {
        pfi_text line = take_statement(&source, &exported), word = take_word(&line);
        if (pfi_text_is(word, "class_name") && take_word(&line).length > 0)
            word = take_word(&line);
        if (pfi_text_is(word, "extends"))
            read_base(scene, script, from, line, depth);
        if (pfi_text_is(word, "var") && exported)
            read_variable(scene->run, script, line);
        exported &= word.length == 0;
    }
}

static const godot_script *load(const godot_scene *scene, const char *path, size_t depth) {
    static const godot_script unread = {.partial = true};
    import *run = scene->run;
    if (!path || depth == MAX_ANCESTORS || !import_ends_with(pfi_text_of(path), ".gd"))
        return &unread;
    void **known = import_slot(run, &scene->project->scripts, import_identity(run, path));
    if (*known)
        return *known;
    godot_script *script = *known = import_allocate(run, 1, sizeof *script);
    pfi_text source = godot_read_quietly(run, path);
    script->partial = !source.data;
    read_source(scene, script, path, source, depth);
    return script;
}

const godot_script *godot_script_of(const godot_scene *scene, godot_resource *resource) {
    if (resource->script)
        return resource->script;
    pfi_text source = godot_find_text(resource->section->properties, "script/source");
    if (!source.data)
        return resource->script = load(scene, resource->found, 0);
    godot_script *script = import_allocate(scene->run, 1, sizeof *script);
    read_source(scene, script, scene->file->path, source, 0);
    return resource->script = script;
}
