/* Restoring an object's components field by field, and carrying each value that does not fit. */
#include "instance/restore/restorer.h"

/* One component of one detail. */
typedef struct filling {
    pfi_restorer *restorer;
    pfi_address subject;
    pf_object object;
    pfi_detail detail;
    bool yields;  /* to the values that the save itself has given: it is carried, and so older */
    bool touches; /* its values become the game's own */
    pfi_located component;
} filling;

/* The keys that lead to a value, innermost first; the last is the component's name. */
typedef struct key_path {
    const msgpack_object *key;
    const struct key_path *outer;
} key_path;

static msgpack_object map_of(const msgpack_object_kv *entries, uint32_t count) {
    return (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {count, (msgpack_object_kv *)entries}}};
}

static msgpack_object array_of(const msgpack_object *elements, uint32_t count) {
    return (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {count, (msgpack_object *)elements}}};
}

/* Puts the value into a map for each key of the path. */
static pf_status nest(const filling *self, const key_path *path, msgpack_object *value) {
    for (; path; path = path->outer) {
        msgpack_object_kv *entry = pfi_arena_allocate(&self->restorer->arena, 1, sizeof *entry);
        if (!entry)
            return PF_ERROR_MEMORY;
        *entry = (msgpack_object_kv){*path->key, *value};
        *value = map_of(entry, 1);
    }
    return PF_OK;
}

static pf_status carry(const filling *self, pfi_carried_item item, const key_path *path,
                       msgpack_object value, msgpack_object *dropped) {
    item.component = self->component.value ? self->component.type : NULL;
    PFI_TRY(nest(self, path, &value));
    if (dropped)
        PFI_TRY(nest(self, path, dropped));
    return pfi_carry(self->restorer, self->subject, item, &value, dropped);
}

static pf_status insert(pfi_heap *heap, pfi_located to, const void *one) {
    const pfi_type *element = to.type->element;
    if (to.type->kind == PF_KIND_LIST) {
        PFI_TRY(pfi_list_bind(to.value, element));
        return pfi_list_insert(heap, to.value, pf_list_count(to.value),
                               pf_data(element->id, pfi_list_at(one, 0)), NULL);
    }
    pf_map_entry entry = {0};
    pfi_key key;
    (void)pf_map_next(one, &entry);
    PFI_TRY(pfi_map_bind(to.value, to.type));
    PFI_TRY(pfi_key_from_argument(&key, heap->schema, to.type->key,
                                  pf_data(to.type->key->id, entry.key)));
    return pfi_map_lookup(to.value, &key)
               ? PF_OK
               : pfi_map_put(heap, to.value, &key, pf_data(element->id, entry.value), NULL);
}

/* Whether the list or map can hold the one element of `packed`, which then joins it if `inserts`.
 */
static pf_status try_element(pfi_restorer *restorer, pfi_located container,
                             const msgpack_object *packed, bool inserts, bool *fits) {
    pfi_heap *heap = &restorer->world->heap;
    size_t warnings = restorer->warning_count;
    pfi_temporary one;
    PFI_TRY(pfi_temporary_make(heap, container.type, 0, pf_default(), &one));
    restorer->quiet = true;
    pf_status status = pfi_decode(&restorer->decoder, container.type, one.value, packed);
    restorer->quiet = false;
    restorer->warning_count = warnings;
    *fits = status == PF_OK && (container.type->kind == PF_KIND_LIST ? pf_list_count(one.value)
                                                                     : pf_map_count(one.value));
    if (*fits && inserts)
        status = insert(heap, container, one.value);
    pfi_temporary_drop(heap, &one);
    return status == PF_ERROR_TYPE || status == PF_ERROR_NOT_FOUND ? PF_OK : status;
}

static bool is_container_for(const pfi_type *type, const msgpack_object *packed) {
    return type->kind == PF_KIND_LIST
               ? packed->type == MSGPACK_OBJECT_ARRAY
               : type->kind == PF_KIND_MAP && packed->type == MSGPACK_OBJECT_MAP;
}

/* Leaves in `*packed` the elements that the container cannot hold. */
static pf_status sift(pfi_restorer *restorer, pfi_located container, bool inserts,
                      msgpack_object *packed, uint32_t *left) {
    bool is_list = container.type->kind == PF_KIND_LIST;
    uint32_t count = is_list ? packed->via.array.size : packed->via.map.size;
    msgpack_object *elements =
        pfi_arena_allocate(&restorer->arena, is_list ? count : 0, sizeof *elements);
    msgpack_object_kv *entries =
        pfi_arena_allocate(&restorer->arena, is_list ? 0 : count, sizeof *entries);
    if (!elements || !entries)
        return PF_ERROR_MEMORY;
    *left = 0;
    for (uint32_t i = 0; i < count; i++) {
        msgpack_object one =
            is_list ? array_of(&packed->via.array.ptr[i], 1) : map_of(&packed->via.map.ptr[i], 1);
        bool fits;
        PFI_TRY(try_element(restorer, container, &one, inserts, &fits));
        if (!fits && is_list)
            elements[(*left)++] = *one.via.array.ptr;
        else if (!fits && one.via.map.ptr->key.type != MSGPACK_OBJECT_NIL)
            entries[(*left)++] = *one.via.map.ptr;
    }
    *packed = is_list ? array_of(elements, *left) : map_of(entries, *left);
    return PF_OK;
}

static uint32_t offset_of(const filling *self, pfi_located field) {
    return (uint32_t)((uint8_t *)field.value - (uint8_t *)self->component.value);
}

static pf_status insert_elements(const filling *self, pfi_located field, const key_path *path,
                                 msgpack_object packed) {
    uint32_t left = 1;
    if (is_container_for(field.type, &packed))
        PFI_TRY(sift(self->restorer, field, true, &packed, &left));
    if (!left)
        return PF_OK;
    PFI_RESTORE_WARN(
        self->restorer, PF_ERROR_TYPE,
        "the saved object '%.*s': elements of its %s are left out, as they do not fit",
        PFI_SHOW(self->restorer->holder), self->component.type->name.text.data);
    return carry(self, (pfi_carried_item){.detail = PFI_DETAIL_INSERT}, path, packed, NULL);
}

static pf_status carry_misfit(const filling *self, pfi_located field, const key_path *path,
                              msgpack_object packed) {
    pfi_carried_item item = {
        .detail = PFI_DETAIL_REPLACE, .field = field.type, .offset = offset_of(self, field)};
    msgpack_object dropped = packed;
    uint32_t left = 0;
    if (is_container_for(field.type, &packed))
        PFI_TRY(sift(self->restorer, field, false, &dropped, &left));
    PFI_TRY(pfi_fingerprint(self->restorer->world, field.type, field.value, &item.fingerprint));
    return carry(self, item, path, packed, left ? &dropped : NULL);
}

static pf_status decode(const filling *self, pfi_located at, msgpack_object packed) {
    pf_status status = pfi_decode(&self->restorer->decoder, at.type, at.value, &packed);
    if (status != PF_OK)
        pfi_error_context("the saved object '%.*s'", PFI_SHOW(self->restorer->holder));
    return status;
}

static pf_status fill_struct(const filling *self, pfi_located at, const key_path *outer,
                             const msgpack_object *packed);

static pf_status fill_field(const filling *self, pfi_located owner, const key_path *outer,
                            const msgpack_object_kv *entry) {
    pfi_restorer *restorer = self->restorer;
    const pfi_field *known = entry->key.type == MSGPACK_OBJECT_STR
                                 ? pfi_type_field(owner.type, pfi_packed_text(&entry->key))
                                 : NULL;
    key_path path = {&entry->key, outer};
    if (!known || pfi_field_absent(owner.type, known) || (known->flags & PF_FIELD_TRANSIENT) ||
        (known->type->kind == PF_KIND_STRUCT && entry->val.type != MSGPACK_OBJECT_MAP)) {
        PFI_TRY(decode(self, owner, map_of(entry, 1))); /* for its warning */
        pfi_detail detail = self->detail == PFI_DETAIL_INSERT ? self->detail : PFI_DETAIL_CHANGE;
        return carry(self, (pfi_carried_item){.detail = detail}, &path, entry->val, NULL);
    }
    pfi_located field = {known->type, (uint8_t *)owner.value + known->offset,
                         owner.flags | known->flags};
    if (field.type->kind == PF_KIND_STRUCT)
        return fill_struct(self, field, &path, &entry->val);
    if (self->yields && pfi_is_touched(restorer->world, self->object, self->component.type->id,
                                       offset_of(self, field)))
        return PF_OK;
    size_t warnings = restorer->warning_count;
    if (self->detail == PFI_DETAIL_INSERT)
        PFI_TRY(insert_elements(self, field, &path, entry->val));
    else if (!pfi_decode_usual(field.type, field.value, &entry->val))
        PFI_TRY(decode(self, owner, map_of(entry, 1)));
    if (self->touches)
        pfi_touch_part(restorer->world, self->object, self->component, field, field.value);
    return restorer->warning_count == warnings || self->detail == PFI_DETAIL_INSERT
               ? PF_OK
               : carry_misfit(self, field, &path, entry->val);
}

static pf_status fill_struct(const filling *self, pfi_located at, const key_path *outer,
                             const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_MAP)
        return decode(self, at, *packed);
    for (uint32_t i = 0; i < packed->via.map.size; i++)
        PFI_TRY(fill_field(self, at, outer, &packed->via.map.ptr[i]));
    return PF_OK;
}

/* Leaves the component without a value, after a warning, if there is none to edit. */
static pf_status find_component(filling *self, const msgpack_object *name) {
    pfi_restorer *restorer = self->restorer;
    pf_world *world = restorer->world;
    if (name->type != MSGPACK_OBJECT_STR)
        return PFI_FAIL_DAMAGED("a component's name is no string");
    const pfi_type *type = pfi_schema_find(world->schema, pfi_packed_text(name));
    self->component = (pfi_located){.type = type};
    if (!type || type->kind != PF_KIND_STRUCT) {
        PFI_RESTORE_WARN(restorer, PF_ERROR_NOT_FOUND,
                         "there is no component type '%.*s', so that of '%.*s' is left out",
                         PFI_SHOW(pfi_packed_text(name)), PFI_SHOW(restorer->holder));
        return PF_OK;
    }
    void *value = pfi_component(world, pfi_index(self->object), type->id);
    if (!value && self->detail == PFI_DETAIL_ADD) {
        value = pfi_component_add(world, pfi_index(self->object), type, NULL);
        if (!value)
            return pfi_failure();
    } else if (!value) {
        PFI_RESTORE_WARN(restorer, PF_ERROR_NOT_FOUND,
                         "'%.*s' no longer has %s, so its saved %s is ignored",
                         PFI_SHOW(restorer->holder), type->name.text.data,
                         self->detail == PFI_DETAIL_REMOVE ? "removal" : "change");
    }
    self->component.value = value;
    return PF_OK;
}

static pf_status remove_component(filling *self, const msgpack_object *name) {
    pf_world *world = self->restorer->world;
    PFI_TRY(find_component(self, name));
    if (!self->component.value)
        return carry(self, (pfi_carried_item){.detail = self->detail}, NULL, array_of(name, 1),
                     NULL);
    pfi_column *column =
        pfi_overlay_make_column(world, pfi_index(self->object), self->component.type);
    if (!column)
        return pfi_failure();
    pfi_component_drop(world, pfi_index(self->object), column, self->component.value);
    return PF_OK;
}

static pf_status fill_component(filling *self, const msgpack_object_kv *entry) {
    key_path path = {&entry->key, NULL};
    PFI_TRY(find_component(self, &entry->key));
    if (!self->component.value)
        return carry(self, (pfi_carried_item){.detail = self->detail}, &path, entry->val, NULL);
    if (self->touches)
        PFI_TRY(pfi_touches_reserve(self->restorer->world, self->object, self->component.type));
    if (self->touches && self->detail == PFI_DETAIL_ADD)
        PFI_TRY(
            pfi_touch(self->restorer->world, self->object, self->component.type->id, PFI_ADDED));
    return fill_struct(self, self->component, &path, &entry->val);
}

pf_status pfi_restore_components(pfi_restorer *self, const pfi_item *item, pf_object object) {
    const pfi_record *record = item->subject.record;
    const msgpack_object *packed = item->value;
    pfi_detail detail = item->detail;
    filling fill = {
        .restorer = self,
        .subject = item->subject,
        .object = object,
        .detail = detail,
        .yields = item->is_carried && detail <= PFI_DETAIL_CHANGE,
        .touches = (record->root && !record->alone) || self->sections[PFI_SAVE_CARRIED].size,
    };
    if (detail == PFI_DETAIL_REMOVE)
        for (uint32_t i = 0; i < packed->via.array.size; i++)
            PFI_TRY(remove_component(&fill, &packed->via.array.ptr[i]));
    else
        for (uint32_t i = 0; i < packed->via.map.size; i++)
            PFI_TRY(fill_component(&fill, &packed->via.map.ptr[i]));
    return PF_OK;
}
