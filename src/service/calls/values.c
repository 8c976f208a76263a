/* Setting fields to a client's values, and following the paths in its keys and references. */
#include "service/calls/calls.h"

#include "text/text.h"

#include <prefab/hierarchy.h>

/* A short path can pass a million siblings many times over. */
#define MAX_VISITS 10000000

/* A name is looked for among the children; an id or the root, among the ancestors. */
static size_t visits_of(const pf_world *world, pf_object at, pfi_text segment) {
    if (pfi_text_is(segment, ".") || pfi_text_is(segment, ".."))
        return 1;
    if (segment.length > 0 && segment.data[0] != '$')
        return 1 + pf_child_count(world, at);
    size_t depth = 0;
    for (; at.id; at = pf_parent(world, at))
        depth++;
    return depth;
}

pf_status pfi_follow_path(pfi_call *call, pfi_target *target, const char *path) {
    const pf_world *world = target->served->world;
    pfi_arena arena = {.allocator = call->service->allocator};
    pfi_text rest = pfi_text_of(path), segment;
    pf_status status = PF_OK;
    for (pf_object at = target->object; at.id && status == PF_OK;) {
        bool more = pfi_path_split(&rest, '/', &segment);
        call->visits += visits_of(world, at, segment);
        if (call->visits > MAX_VISITS)
            status = PFI_FAIL(PF_ERROR_LIMIT,
                              "the paths of one request pass the limit of %d objects to look at",
                              MAX_VISITS);
        if (!more)
            break;
        const char *step =
            segment.length ? pfi_arena_duplicate(&arena, segment.data, segment.length) : "/";
        if (step)
            at = pf_find(world, at, step);
        else
            status = PF_ERROR_MEMORY;
    }
    pfi_arena_free(&arena);
    PFI_TRY(status);
    target->object = pf_find(world, target->object, path);
    return target->object.id ? PF_OK : pfi_failure();
}

pf_status pfi_follow_key(pfi_call *call, pfi_arena *arena, pfi_target *target, pfi_text key,
                         pfi_field_start *start) {
    char *text = pfi_arena_duplicate(arena, key.data, key.length);
    if (!text)
        return PF_ERROR_MEMORY;
    const char *field = text;
    pfi_text path;
    if (pfi_path_split(&key, ':', &path)) {
        text[path.length] = '\0';
        field += path.length + 1;
        PFI_TRY(pfi_follow_path(call, target, text));
    }
    return pfi_field_start_find(target->served->world, target->object, field, start);
}

static pf_status read_reference(void *context, const msgpack_object *packed, bool keep,
                                pf_object *result) {
    pfi_value_holder *holder = context;
    (void)keep;
    const msgpack_object *handle =
        pfi_is_handle(packed) ? packed : pfi_packed_find(packed, "handle");
    pfi_target target = {.served = holder->target.served};
    if (handle) {
        PFI_TRY(pfi_take_target(holder->call, handle, "the target", &target));
    } else if (packed->type == MSGPACK_OBJECT_STR && packed->via.str.size > 0) {
        const char *path =
            pfi_arena_duplicate(holder->arena, packed->via.str.ptr, packed->via.str.size);
        if (!path)
            return PF_ERROR_MEMORY;
        target = holder->target;
        PFI_TRY(pfi_follow_path(holder->call, &target, path));
    } else if (packed->type != MSGPACK_OBJECT_NIL && packed->type != MSGPACK_OBJECT_STR) {
        return pfi_fail_expected("a handle, a map with a handle, a path or nil", packed);
    }
    *result = target.object;
    return PF_OK;
}

static pf_status read_component_reference(pfi_value_holder *holder, pf_component_ref *value,
                                          const msgpack_object *packed) {
    const msgpack_object *named = pfi_packed_find(packed, "type");
    msgpack_object target = *packed;
    pfi_text name = {0}, path;
    value->object.id = 0;
    value->type = 0;
    if (packed->type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    if (named) {
        PFI_TRY(pfi_take_key(named, &name));
    } else if (packed->type == MSGPACK_OBJECT_STR) {
        name = pfi_packed_text(packed);
        if (!pfi_path_split(&name, ':', &path) || path.length == 0)
            name.length = 0;
        target.via.str.size = (uint32_t)path.length;
    }
    if (name.length == 0)
        return pfi_fail_expected("a map with a handle and a type, or \"TARGET:Type\"", packed);
    const pfi_type *type =
        pfi_schema_component_named(pfi_world_heap(holder->target.served->world)->schema, name);
    if (!type)
        return pfi_failure();
    value->type = type->id;
    return read_reference(holder, &target, false, &value->object);
}

/* What to read as a reference, if the map is one. */
static const msgpack_object *reference_in(const msgpack_object *map) {
    const msgpack_object *handle = pfi_packed_find(map, "handle");
    uint32_t size = map->via.map.size;
    if (handle && pfi_is_handle(handle) && size == (pfi_packed_find(map, "ref") ? 2U : 1U))
        return handle;
    return size == 1 ? pfi_packed_find(map, "$ref") : NULL;
}

/* What has that tag, in a value of the exact form. */
static const msgpack_object *tagged(const msgpack_object *packed, const char *tag) {
    return packed->type == MSGPACK_OBJECT_MAP && packed->via.map.size == 1
               ? pfi_packed_find(packed, tag)
               : NULL;
}

static pf_status read_tagged(pfi_value_holder *holder, const pfi_type *type, pf_any *any,
                             const msgpack_object *packed) {
    pfi_decoder decoder = pfi_value_decoder(holder);
    double number = 0;
    if (tagged(packed, "$map")) {
        PFI_TRY(pfi_any_set_map(decoder.heap, type, any));
        return pfi_decode(&decoder, type->element, pf_any_map(any), tagged(packed, "$map"));
    }
    PFI_TRY(pfi_decode(&decoder, pfi_schema_type(decoder.heap->schema, PF_F64), &number,
                       tagged(packed, "$float")));
    pfi_any_set_scalar(decoder.heap, any, pf_float(number));
    return PF_OK;
}

/* The forms that a value has in a tree and not in stored data. */
static pf_status read_form(void *context, const pfi_type *type, void *value,
                           const msgpack_object *packed, bool *taken) {
    pfi_value_holder *holder = context;
    bool any = type->kind == PF_KIND_ANY;
    if (pfi_type_lacks_text(type))
        return PFI_FAIL(PF_ERROR_TYPE, "a pointer cannot be set by a client");
    if (any && packed->type == MSGPACK_OBJECT_EXT)
        return pfi_fail_expected("any", packed);
    if (type->kind == PF_KIND_COMPONENT_REF)
        return read_component_reference(holder, value, packed);
    if (any && (tagged(packed, "$map") || tagged(packed, "$float")))
        return read_tagged(holder, type, value, packed);
    double number;
    if (type->kind == PF_KIND_FLOAT && packed->type == MSGPACK_OBJECT_STR &&
        pfi_parse_double(pfi_packed_text(packed), &number) && !isfinite(number))
        return pfi_number_write(type, value, pf_float(number));
    const msgpack_object *reference =
        any && packed->type == MSGPACK_OBJECT_MAP ? reference_in(packed) : NULL;
    *taken = reference != NULL;
    if (reference) {
        pf_object target = {0};
        PFI_TRY(read_reference(holder, reference, false, &target));
        pfi_any_set_scalar(pfi_world_heap(holder->target.served->world), value, pf_ref(target));
    }
    return PF_OK;
}

pfi_decoder pfi_value_decoder(pfi_value_holder *holder) {
    return (pfi_decoder){.heap = pfi_world_heap(holder->target.served->world),
                         .read_ref = read_reference,
                         .context = holder,
                         .strict = true,
                         .budget = &holder->call->budget,
                         .read_form = read_form};
}

/* Each field is changed in a copy, and the copies then move in. This is a field with its copy; or,
 * with no copy, a component whose changed hook is due. */
typedef struct staged {
    pf_object object;
    pfi_located component, live;
    void *copy;
    struct staged *next;
} staged;

typedef struct stage {
    pfi_target root;
    pfi_value_holder holder;
    pfi_located component; /* that the present key names */
    pfi_decoder decoder;
    pfi_arena arena;
    pfi_table table;
    staged *first, **end;
} stage;

static bool is_same_place(const void *item, const void *key) {
    const staged *a = item, *b = key;
    return a->object.id == b->object.id && a->live.value == b->live.value &&
           a->live.type->id == b->live.type->id;
}

static pf_status note(stage *self, pfi_located live, staged **entry) {
    staged wanted = {.object = self->holder.target.object, .live = live};
    uint64_t hash = pfi_hash_word((uintptr_t)live.value ^ pfi_hash_word(wanted.object.id));
    *entry = pfi_table_find(&self->table, hash, is_same_place, &wanted);
    if (*entry)
        return PF_OK;
    *entry = pfi_arena_allocate(&self->arena, 1, sizeof **entry);
    if (!*entry)
        return PF_ERROR_MEMORY;
    **entry = wanted;
    *self->end = *entry;
    self->end = &(*entry)->next;
    return pfi_table_insert(self->arena.allocator, &self->table, hash, *entry);
}

typedef pf_status stager(stage *self, pfi_text key, const msgpack_object *packed);

static pf_status stage_each(stage *self, const msgpack_object_map *map, stager *stage_one) {
    for (uint32_t i = 0; i < map->size; i++) {
        pfi_text key = {0};
        PFI_TRY(pfi_take_key(&map->ptr[i].key, &key));
        pf_status status = stage_one(self, key, &map->ptr[i].val);
        if (status != PF_OK) {
            pfi_error_context("%.*s", PFI_SHOW(key));
            return status;
        }
    }
    return PF_OK;
}

static pf_status stage_field(stage *self, pfi_text path, const msgpack_object *packed) {
    staged *entry;
    pfi_located component = self->component, at = component;
    PFI_TRY(pfi_struct_key_step(&at, &path));
    PFI_TRY(note(self, at, &entry));
    PFI_TRY(pfi_touches_reserve(self->holder.target.served->world, entry->object, component.type));
    entry->component = component;
    if (!entry->copy) {
        PFI_TRY(pfi_decoder_spend(&self->decoder, 1, at.type->size));
        void *copy = pfi_arena_allocate(&self->arena, 1, at.type->size + 1);
        if (!copy)
            return PF_ERROR_MEMORY;
        PFI_TRY(
            pfi_value_make(self->decoder.heap, at.type, 0, pf_data(at.type->id, at.value), copy));
        entry->copy = copy;
    }
    at.value = entry->copy;
    return pfi_decode_at(&self->decoder, at, path, packed);
}

static pf_status stage_key(stage *self, pfi_text key, const msgpack_object *packed) {
    PFI_TRY(pfi_decoder_spend(&self->decoder, 1, key.length));
    pfi_field_start start;
    staged *entry;
    self->holder.target = self->root;
    PFI_TRY(pfi_follow_key(self->holder.call, &self->arena, &self->holder.target, key, &start));
    self->component = start.component;
    PFI_TRY(note(self, start.component, &entry));
    if (start.rest.length > 0)
        return stage_field(self, start.rest, packed);
    if (packed->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_expected("a map of fields", packed);
    return stage_each(self, &packed->via.map, stage_field);
}

static void finish(stage *self, pf_world *world, bool commit) {
    for (const staged *entry = self->first; entry; entry = entry->next) {
        if (!entry->copy)
            continue;
        if (commit)
            pfi_touch_part(world, entry->object, entry->component, entry->live, entry->copy);
        pfi_value_release(self->decoder.heap, entry->live.type,
                          commit ? entry->live.value : entry->copy);
        if (commit)
            memcpy(entry->live.value, entry->copy, entry->live.type->size);
    }
    for (const staged *entry = self->first; commit && entry; entry = entry->next)
        if (!entry->copy)
            pfi_world_changed(world, entry->object, entry->live.type->id);
    pfi_table_free(self->arena.allocator, &self->table);
    pfi_arena_free(&self->arena);
}

pf_status pfi_assign_all(pfi_call *call, pfi_target root, const msgpack_object_map *values) {
    stage self = {.root = root, .arena = {.allocator = call->service->allocator}};
    self.holder = (pfi_value_holder){call, root, &self.arena};
    self.decoder = pfi_value_decoder(&self.holder);
    self.end = &self.first;
    pf_status status = stage_each(&self, values, stage_key);
    finish(&self, root.served->world, status == PF_OK);
    return status;
}
