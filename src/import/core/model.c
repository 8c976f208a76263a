/* Building values and prefabs, and leaving out the prefabs that could not be used. */
#include "import/core/core.h"

/* A map with fewer keys is searched without the index. */
#define FEW_KEYS 16

import_value *import_new(import *run, import_kind kind) {
    import_value *value = import_allocate(run, 1, sizeof *value);
    value->kind = kind;
    return value;
}

import_value *import_null(import *run) {
    return import_new(run, IMPORT_NULL);
}

import_value *import_bool(import *run, bool boolean) {
    import_value *value = import_new(run, IMPORT_BOOL);
    value->integer = boolean;
    return value;
}

import_value *import_int(import *run, int64_t integer) {
    import_value *value = import_new(run, IMPORT_INT);
    value->integer = integer;
    value->number = (double)integer;
    return value;
}

import_value *import_integer(import *run, pfi_integer integer) {
    import_value *value =
        import_int(run, (int64_t)(integer.negative ? 0 - integer.magnitude : integer.magnitude));
    if (!integer.negative && integer.magnitude > INT64_MAX)
        value->kind = IMPORT_UINT;
    return value;
}

import_value *import_float(import *run, double number) {
    import_value *value = import_new(run, IMPORT_FLOAT);
    value->number = number;
    return value;
}

import_value *import_text_as(import *run, import_kind kind, pfi_text text) {
    import_value *value = import_new(run, kind);
    value->text = import_copy(run, text);
    return value;
}

import_value *import_text(import *run, pfi_text text) {
    return import_text_as(run, IMPORT_TEXT, text);
}

import_value *import_vector(import *run, const double *numbers, size_t count) {
    import_value *vector = import_new(run, IMPORT_VECTOR);
    for (size_t i = 0; i < count; i++)
        IMPORT_PUSH(run, vector, import_float(run, numbers[i]));
    return vector;
}

import_value *import_dropped(import *run, const char *what_and_why) {
    import_left_out(run, what_and_why, 1);
    return import_null(run);
}

/* A field cannot have an empty name. */
static pfi_text field_name(import *run, pfi_text name) {
    return name.length ? import_copy(run, name) : pfi_text_of("(unnamed)");
}

/* One more than the key's place among the map's items; zero until that is known. */
static size_t *indexed_place(import *run, const import_value *map, const import_value *key) {
    if (key->kind == IMPORT_TEXT)
        return import_intern(run, &map->text, key->text, sizeof(size_t));
    return import_intern(run, &map->integer, IMPORT_NUMBER_KEY((uint64_t)key->integer),
                         sizeof(size_t));
}

static bool same_key(const import_value *a, const import_value *b) {
    return a->kind == b->kind && a->integer == b->integer && pfi_text_equal(a->text, b->text);
}

/* Where the key is, or else the map's count, where the caller must then put it. */
static size_t place_key(import *run, const import_value *map, const import_value *key) {
    size_t at = 0;
    if (map->count / 2 < FEW_KEYS) {
        while (at < map->count && !same_key(map->items[at], key))
            at += 2;
        return at;
    }
    for (; map->count / 2 == FEW_KEYS && at < map->count; at += 2)
        *indexed_place(run, map, map->items[at]) = at + 1;
    size_t *place = indexed_place(run, map, key);
    if (*place == 0)
        *place = map->count + 1;
    return *place - 1;
}

import_value **import_member(import *run, import_value *map, import_value *key) {
    size_t at = place_key(run, map, key);
    if (at == map->count) {
        IMPORT_PUSH(run, map, key);
        IMPORT_PUSH(run, map, NULL);
    }
    return &map->items[at + 1];
}

import_value **import_part(import *run, import_value *container, import_step step) {
    import_kind kind = step.name.data ? IMPORT_RECORD : IMPORT_LIST;
    if (container->kind == IMPORT_NULL)
        container->kind = kind;
    if (container->kind != kind)
        return NULL;
    while (kind == IMPORT_LIST && container->count <= step.index)
        IMPORT_PUSH(run, container, import_null(run));
    import_value **part = kind == IMPORT_LIST
                              ? &container->items[step.index]
                              : import_member(run, container, import_text(run, step.name));
    if (!*part)
        *part = import_null(run);
    return part;
}

void import_put(import *run, import_value *map, import_value *key, import_value *item) {
    if (map->kind == IMPORT_RECORD && key->text.length == 0)
        key = import_text(run, field_name(run, key->text));
    import_value **member = import_member(run, map, key);
    if (*member)
        import_warn(run, (pfi_place){.file = run->current},
                    "a key%s%.*s%s is repeated, and its last value is used",
                    key->text.length ? ", '" : "", PFI_SHOW(key->text),
                    key->text.length ? "'," : "");
    *member = item;
}

void import_put_field(import *run, import_value *map, pfi_text name, import_value *item) {
    import_put(run, map, import_text(run, name), item);
}

void import_put_text(import *run, import_value *map, const char *name, pfi_text text) {
    import_put_field(run, map, pfi_text_of(name), import_text(run, text));
}

import_prefab *import_add_prefab(import *run, const import_file *file, pfi_text suffix) {
    import_prefab *prefab = import_allocate(run, 1, sizeof *prefab);
    prefab->file = file;
    prefab->name = file->name;
    if (suffix.length)
        prefab->name = import_claim_name(
            run, file, import_print(run, "%s/%s", file->name.data, import_copy(run, suffix).data));
    else if (import_find(run, &run->prefabs, file->name))
        prefab->name = import_claim_name(run, file, file->name);
    *import_slot(run, &run->prefabs, prefab->name) = prefab;
    IMPORT_PUSH(run, &run->prefabs, prefab);
    return prefab;
}

import_entry *import_add_entry(import *run, import_prefab *prefab, import_entry *parent) {
    import_entry *entry = import_allocate(run, 1, sizeof *entry);
    *entry = (import_entry){.parent = parent, .index = prefab->entries.count};
    IMPORT_PUSH(run, &prefab->entries, entry);
    return entry;
}

import_entry *import_override(import *run, import_prefab *prefab, import_entry *instance,
                              pfi_text target) {
    void **slot = import_slot(run, &instance->target, target);
    if (!*slot) {
        import_entry *entry = import_add_entry(run, prefab, instance);
        entry->target = import_copy(run, target);
        *slot = entry;
    }
    return *slot;
}

import_type *import_type_named(import *run, pfi_text given) {
    void **slot = import_slot(run, &run->types, given);
    if (!*slot) {
        import_type *type = import_allocate(run, 1, sizeof *type);
        type->name = type->given = import_copy(run, given);
        *slot = type;
        *import_slot(run, &run->types, type->given) = type;
        IMPORT_PUSH(run, &run->types, type);
    }
    return *slot;
}

import_component *import_component_of(import *run, import_entry *entry, pfi_text type) {
    import_type *named = import_type_named(run, type);
    import_component *component =
        import_intern(run, &entry->components, named->given, sizeof *component);
    if (!component->type)
        IMPORT_PUSH(run, &entry->components, component);
    component->type = named;
    return component;
}

void import_set(import *run, import_component *component, pfi_text field, import_value *value) {
    import_step step = {.name = field.data ? field : pfi_text_of("")};
    import_set_path(run, component, (import_setting){.path = &step, .length = 1, .value = value});
}

void import_set_text(import *run, import_entry *entry, const char *type, const char *field,
                     pfi_text text) {
    import_set(run, import_component_of(run, entry, pfi_text_of(type)), pfi_text_of(field),
               import_text(run, text));
}

void import_set_path(import *run, import_component *component, import_setting setting) {
    import_step *path = import_allocate(run, setting.length, sizeof *path);
    pfi_writer *key = &run->writer;
    pfi_writer_clear(key);
    msgpack_pack_int(&key->packer, setting.resizes);
    for (size_t i = 0; i < setting.length; i++) {
        path[i] = setting.path[i];
        if (path[i].name.data) {
            path[i].name = field_name(run, path[i].name);
            pfi_write_text(key, path[i].name);
        } else {
            msgpack_pack_uint64(&key->packer, path[i].index);
        }
    }
    setting.path = path;
    size_t *number = import_intern(run, component, (pfi_text){key->bytes.items, key->bytes.count},
                                   sizeof *number);
    if (*number == 0) {
        IMPORT_PUSH(run, &component->settings, setting);
        *number = component->settings.count;
    }
    component->settings.items[*number - 1] = setting;
}

void import_remove_component(import *run, import_entry *entry, pfi_text type) {
    import_type *named = import_type_named(run, type);
    if (import_mark(run, &entry->removed_components, named->given))
        IMPORT_PUSH(run, &entry->removed_components, named);
}

static void report_unsound(import *run, const import_prefab *prefab) {
    for (size_t i = 0; i < prefab->entries.count; i++) {
        pfi_text name = prefab->entries.items[i]->prefab;
        const import_prefab *inner = name.data ? import_find(run, &run->prefabs, name) : NULL;
        if (name.data && !(inner && inner->sound)) {
            import_error(run, (pfi_place){.file = prefab->file->path},
                         "'%s' is left out: it nests '%.*s', which %s", prefab->name.data,
                         PFI_SHOW(name),
                         inner && !inner->file->failed
                             ? "nests itself, or a prefab that could not be imported"
                             : "could not be imported");
            import_left_out(run, "prefabs that nest one that could not be imported", 1);
            return;
        }
    }
}

bool import_find_sound(import *run) {
    PFI_ARRAY(import_prefab *) sound = {0};
    for (size_t i = 0; i < run->prefabs.count; i++) {
        import_prefab *prefab = run->prefabs.items[i];
        if (prefab->file->failed)
            continue;
        for (size_t n = 0; n < prefab->entries.count; n++) {
            pfi_text name = prefab->entries.items[n]->prefab;
            import_prefab *inner = name.data ? import_find(run, &run->prefabs, name) : NULL;
            prefab->waiting += name.data != NULL;
            if (inner)
                IMPORT_PUSH(run, &inner->users, prefab);
        }
        if (prefab->waiting == 0)
            IMPORT_PUSH(run, &sound, prefab);
    }
    for (size_t i = 0; i < sound.count; i++) {
        import_prefab *prefab = sound.items[i];
        prefab->sound = true;
        for (size_t n = 0; n < prefab->users.count; n++)
            if (--prefab->users.items[n]->waiting == 0)
                IMPORT_PUSH(run, &sound, prefab->users.items[n]);
    }
    for (size_t i = 0; i < run->prefabs.count; i++)
        if (run->prefabs.items[i]->waiting > 0)
            report_unsound(run, run->prefabs.items[i]);
    return sound.count > 0;
}
