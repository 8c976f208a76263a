/* Packing imported prefabs in their stored form. */
#include "import/output/internal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* A component_ref in an `any` takes one more level. */
#define DEEPEST (PFI_MAX_ANY_DEPTH - 2)

static void write_word(import *run, const char *word) {
    pfi_write_word(&run->writer, word);
}

static void pack_any_ref(import *run, pfi_text path) {
    pfi_writer body;
    pfi_writer_init(&body, &import_heap);
    pfi_write_text(&body, path);
    msgpack_pack_ext(&run->writer.packer, body.bytes.count, PFI_EXTENSION_REF);
    pfi_write_raw(&run->writer, body.bytes.items, body.bytes.count);
    pfi_writer_free(&body);
}

static void pack_component_ref(import *run, const import_value *value, bool typed) {
    if (typed) {
        msgpack_pack_array(&run->writer.packer, 2);
        pfi_write_text(&run->writer, value->text);
    } else {
        msgpack_pack_map(&run->writer.packer, 2);
        write_word(run, "object");
        pack_any_ref(run, value->text);
        write_word(run, "type");
    }
    pfi_write_text(&run->writer, import_type_named(run, value->component)->name);
}

static const pfi_type *field_type(const pfi_type *type, pfi_text name) {
    const pfi_field *field = pfi_type_field(type, name);
    return field ? field->type : NULL;
}

static void pack_value(import *run, const import_value *value, const pfi_type *type, int depth);

static void pack_container(import *run, const import_value *value, const pfi_type *type,
                           int depth) {
    bool keyed = value->kind == IMPORT_RECORD || value->kind == IMPORT_DICTIONARY;
    if (depth >= DEEPEST) {
        import_left_out(run, "values that nest deeper than a store allows: they are null", 1);
        msgpack_pack_nil(&run->writer.packer);
        return;
    }
    if (keyed)
        msgpack_pack_map(&run->writer.packer, value->count / 2);
    else
        msgpack_pack_array(&run->writer.packer, value->count);
    for (size_t i = 0; i < value->count; i++) {
        const pfi_type *inner = type ? type->element : NULL;
        if (keyed && type && i % 2 == 0)
            inner = type->key;
        else if (keyed && type && type->kind == PF_KIND_STRUCT)
            inner = field_type(type, value->items[i - 1]->text);
        pack_value(run, value->items[i], inner, depth + 1);
    }
}

static bool will_exist(const import *run, pfi_text name) {
    const import_prefab *prefab = import_find(run, &run->prefabs, name);
    const import_former *former = import_former_named(run->output, name);
    return (prefab && prefab->sound) || (former && !former->gone);
}

/* A null type is `any`. */
static void pack_value(import *run, const import_value *value, const pfi_type *type, int depth) {
    msgpack_packer *packer = &run->writer.packer;
    if (type && type->kind == PF_KIND_ANY)
        type = NULL;
    if (value->kind == IMPORT_PREFAB && !will_exist(run, value->text))
        value = import_dropped(run, "values that name a prefab that is left out: they are null");
    switch (value->kind) {
    case IMPORT_NULL:
        if (type && type->kind == PF_KIND_LIST)
            msgpack_pack_array(packer, 0);
        else if (type && (type->kind == PF_KIND_MAP || type->kind == PF_KIND_STRUCT))
            msgpack_pack_map(packer, 0);
        else
            msgpack_pack_nil(packer);
        break;
    case IMPORT_BOOL:
        (value->integer ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case IMPORT_INT:
        msgpack_pack_int64(packer, value->integer);
        break;
    case IMPORT_UINT:
        msgpack_pack_uint64(packer, (uint64_t)value->integer);
        break;
    case IMPORT_FLOAT:
        if (type && type->id == PF_F32 && fabs(value->number) <= FLT_MAX)
            msgpack_pack_float(packer, (float)value->number);
        else
            msgpack_pack_double(packer, value->number);
        break;
    case IMPORT_REF:
    case IMPORT_TEXT:
    case IMPORT_PREFAB:
        if (value->kind == IMPORT_REF && !type)
            pack_any_ref(run, value->text);
        else
            pfi_write_text(&run->writer, value->text);
        break;
    case IMPORT_COMPONENT_REF:
        pack_component_ref(run, value, type != NULL);
        break;
    default:
        pack_container(run, value, type, depth);
    }
}

/* Writes one step of a key, and moves `type` along it. */
static char *put_step(char *end, import_step step, const pfi_type **type) {
    const pfi_type *from = *type;
    bool in_struct = from && from->kind == PF_KIND_STRUCT;
    *type = in_struct                           ? field_type(from, step.name)
            : from && from->kind != PF_KIND_ANY ? from->element
                                                : NULL;
    if (!step.name.data && from && from->kind == PF_KIND_VECTOR && step.index < 4)
        return end + snprintf(end, 2, "%c", "xyzw"[step.index]);
    if (!step.name.data)
        return end + snprintf(end, 21, "%zu", step.index);
    /* A backslash keeps a map's key from being taken for an edit. */
    if (!in_struct && pfi_key_edit_named(PF_KIND_ANY, step.name) != PFI_KEY_ASSIGN)
        *end++ = '\\';
    return end + pfi_path_escape(step.name, end);
}

static pfi_text key_of(import *run, const import_setting *setting, const pfi_type **type) {
    const pfi_type *owner = *type;
    if (setting->length == 1 && !setting->resizes) {
        *type = field_type(owner, setting->path[0].name);
        return setting->path[0].name;
    }
    size_t size = sizeof "\\.resize";
    for (size_t i = 0; i < setting->length; i++)
        size += 2 * setting->path[i].name.length + 22;
    char *room = import_allocate(run, size, 1), *start = room + 1, *end = start;
    for (size_t i = 0; i < setting->length; i++) {
        if (i > 0)
            *end++ = '.';
        end = put_step(end, setting->path[i], type);
    }
    if (setting->resizes)
        end = (char *)memcpy(end, ".resize", sizeof ".resize") + strlen(".resize");
    /* A field that is named as the whole path would win, so the path is spelled another way. */
    if (*start != '\\' && pfi_type_field(owner, (pfi_text){start, (size_t)(end - start)}))
        *--start = '\\';
    return (pfi_text){start, (size_t)(end - start)};
}

/* A list must be resized before one inside it, and set before its elements. */
static int compare_settings(const void *first, const void *second) {
    const import_setting *a = *(const import_setting *const *)first;
    const import_setting *b = *(const import_setting *const *)second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return (a > b) - (a < b);
}

/* The number of steps to the first place on the path that is new and lies in an `any`; or 0. */
static size_t untyped_from(const import_setting *setting, const pfi_type *type) {
    size_t steps = 0;
    for (; type && type->kind != PF_KIND_ANY && steps < setting->length; steps++)
        type = type->kind == PF_KIND_STRUCT ? field_type(type, setting->path[steps].name)
                                            : type->element;
    if (!setting->new_from || !type || type->kind != PF_KIND_ANY)
        return 0;
    return steps > setting->new_from ? steps : setting->new_from;
}

/* A path makes no container in an `any`, so the settings of what is new there become one value. */
static void fold(import *run, import_component *folded, const import_setting *setting,
                 size_t steps) {
    import_value **place = import_intern(run, folded, (pfi_text){0}, sizeof(import_value *));
    for (size_t i = 0; i < steps; i++) {
        import_step step = setting->path[i];
        place = import_intern(run, (void *)place,
                              step.name.data ? step.name : IMPORT_NUMBER_KEY(step.index),
                              sizeof(import_value *));
    }
    if (!*place) {
        *place = import_null(run);
        IMPORT_PUSH(run, &folded->settings,
                    (import_setting){.path = setting->path, .length = steps, .value = *place});
    }
    import_value *value = *place;
    for (size_t i = steps; value && i < setting->length; i++) {
        import_value **part = import_part(run, value, setting->path[i]);
        value = part ? *part : NULL;
    }
    size_t length = (size_t)setting->value->integer;
    if (value && !setting->resizes)
        *value = *setting->value;
    else if (value && length == 0)
        *value = (import_value){.kind = IMPORT_LIST};
    else if (!value || !import_part(run, value, (import_step){.index = length - 1}))
        import_left_out(run, "overrides: they contradict another of the same field", 1);
}

static const import_setting **sort_settings(import *run, const import_component *component) {
    size_t count = component->settings.count;
    const import_setting **sorted =
        (const import_setting **)import_allocate(run, count, sizeof(import_setting *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &component->settings.items[i];
    import_sort((void *)sorted, count, sizeof(import_setting *), compare_settings);
    return sorted;
}

static void pack_component(import *run, const import_component *component,
                           const pfi_schema *schema) {
    pfi_text name = component->type->name;
    const pfi_type *owner = pfi_schema_find(schema, name);
    const import_setting **sorted = sort_settings(run, component);
    import_component *folded = import_allocate(run, 1, sizeof *folded);
    for (size_t i = 0; i < component->settings.count; i++) {
        size_t steps = untyped_from(sorted[i], owner);
        if (steps)
            fold(run, folded, sorted[i], steps);
        else
            IMPORT_PUSH(run, &folded->settings, *sorted[i]);
    }
    sorted = sort_settings(run, folded);
    size_t count = folded->settings.count;
    pfi_write_text(&run->writer, name);
    msgpack_pack_map(&run->writer.packer, count);
    for (size_t i = 0; i < count; i++) {
        const pfi_type *type = owner;
        pfi_write_text(&run->writer, key_of(run, sorted[i], &type));
        int depth = sorted[i]->length < DEEPEST ? (int)sorted[i]->length : DEEPEST;
        pack_value(run, sorted[i]->value, type, depth);
    }
}

static void pack_text(import *run, pfi_entry_writer *stored, pfi_entry_key key, pfi_text text) {
    if (text.data)
        pfi_entry_write_text(stored, key, pfi_text_valid(text) ? text : import_copy(run, text));
}

static void pack_entry(import *run, const import_entry *entry, const pfi_schema *schema) {
    msgpack_packer *packer = &run->writer.packer;
    pfi_entry_writer stored = pfi_entry_begin(&run->writer);
    if (entry->parent)
        pfi_entry_write_parent(&stored, entry->parent->index);
    pack_text(run, &stored, PFI_ENTRY_TARGET, entry->target);
    pack_text(run, &stored, PFI_ENTRY_NAME, entry->name);
    pack_text(run, &stored, PFI_ENTRY_ID, entry->id);
    pack_text(run, &stored, PFI_ENTRY_PREFAB, entry->prefab);
    pack_text(run, &stored, PFI_ENTRY_BEFORE, entry->before);
    if (entry->activity != IMPORT_INHERIT)
        pfi_entry_write_flag(&stored, PFI_ENTRY_ACTIVE, entry->activity == IMPORT_ACTIVE);
    if (entry->remove)
        pfi_entry_write_flag(&stored, PFI_ENTRY_REMOVE, true);
    if (entry->removed_components.count) {
        pfi_entry_write_key(&stored, PFI_ENTRY_REMOVE_COMPONENTS);
        msgpack_pack_array(packer, entry->removed_components.count);
        for (size_t i = 0; i < entry->removed_components.count; i++)
            pfi_write_text(&run->writer, entry->removed_components.items[i]->name);
    }
    if (entry->components.count) {
        pfi_entry_write_key(&stored, PFI_ENTRY_COMPONENTS);
        msgpack_pack_map(packer, entry->components.count);
        for (size_t i = 0; i < entry->components.count; i++)
            pack_component(run, entry->components.items[i], schema);
    }
    pfi_entry_end(&stored);
}

void import_pack_default(import *run, const import_value *value) {
    pack_value(run, value, NULL, 0);
}

void import_pack_prefab(import *run, const import_prefab *prefab, const pfi_schema *schema) {
    pfi_writer_clear(&run->writer);
    msgpack_object aliases = import_aliases_of(run->output, prefab);
    pfi_write_prefab_head(&run->writer, aliases.via.array.size ? &aliases : NULL,
                          prefab->entries.count);
    for (size_t i = 0; i < prefab->entries.count; i++)
        pack_entry(run, prefab->entries.items[i], schema);
}
