/* The methods that read one object's values exactly, and long ones a page at a time. */
#include "service/calls/calls.h"

#include "text/text.h"

#include <prefab/containers.h>
#include <prefab/hierarchy.h>

#define PAGE_SIZE 16
/* After that many values in a reply, a container's elements come only on request. */
#define MOST_VALUES 128
#define MOST_TEXT_BYTES 1024

typedef struct reader {
    pfi_call *call;
    pfi_writer *out;
    bool whole;
    const msgpack_object *pages; /* or null */
    pfi_writer place;            /* of the value in hand, as a key of `pages` */
    size_t values;
} reader;

typedef struct page {
    size_t first, end;
} page;

static void write_value(reader *self, const pfi_type *type, const void *value);

static size_t enter(reader *self, const char *name, size_t position) {
    char digits[PFI_NUMBER_SIZE];
    size_t length = self->place.bytes.count;
    if (!self->pages)
        return length;
    if (!name)
        snprintf(digits, sizeof digits, "%zu", position);
    pfi_write_raw(&self->place, ".", length > 0);
    pfi_write_raw(&self->place, name ? name : digits, strlen(name ? name : digits));
    return length;
}

/* With no name, it is the element at that position. */
static void write_member(reader *self, const char *name, size_t position, const pfi_type *type,
                         const void *value) {
    size_t length = enter(self, name, position);
    write_value(self, type, value);
    self->place.bytes.count = length;
}

static const msgpack_object *requested_page(const reader *self) {
    pfi_text place = {self->place.bytes.items, self->place.bytes.count};
    for (uint32_t i = 0; self->pages && i < self->pages->via.map.size; i++)
        if (pfi_text_equal(pfi_packed_text(&self->pages->via.map.ptr[i].key), place))
            return &self->pages->via.map.ptr[i].val;
    return NULL;
}

/* Writes all that comes before the elements, and tells which those are. */
static page open_page(reader *self, size_t count) {
    const msgpack_object *requested = requested_page(self);
    size_t size = self->whole ? count : requested || self->values < MOST_VALUES ? PAGE_SIZE : 0;
    page shown = {0, count};
    if (count > size) {
        size_t last = (count - 1) / PAGE_SIZE * PAGE_SIZE;
        if (requested)
            shown.first = requested->via.u64 < count ? (size_t)requested->via.u64 : last;
        shown.end = shown.first + size < count ? shown.first + size : count;
        msgpack_pack_map(&self->out->packer, 3);
        pfi_write_number_entry(self->out, "$count", count);
        pfi_write_number_entry(self->out, "$first", shown.first);
        pfi_write_word(self->out, "$items");
    }
    msgpack_pack_array(&self->out->packer, shown.end - shown.first);
    return shown;
}

static void write_elements(reader *self, const pfi_type *element, const uint8_t *items,
                           size_t count) {
    page shown = open_page(self, count);
    for (size_t i = shown.first; i < shown.end; i++)
        write_member(self, NULL, i, element, items + i * element->size);
}

/* A struct copy can leave a container of any type in a field, and then only its own is safe. */
static void write_list(reader *self, const pfi_type *element, const pf_list *list) {
    size_t count = pf_list_count(list);
    bool fits = count == 0 || pfi_type_same(list->private_type, element);
    write_elements(self, fits ? element : list->private_type, list->private_items, count);
}

/* No client could give such a key back. */
static bool is_left_out(const reader *self, const pfi_type *type, const pf_map_entry *entry) {
    return self->whole && type->key->kind == PF_KIND_REF &&
           !pf_alive(self->call->target.served->world, *(const pf_object *)entry->key);
}

static void write_map(reader *self, const pfi_type *type, const pf_map *map) {
    size_t count = pf_map_count(map), position = 0;
    if (count > 0 && !pfi_map_type_same(map->private_type, type))
        type = map->private_type;
    for (pf_map_entry entry = {0}; self->whole && pf_map_next(map, &entry);)
        count -= is_left_out(self, type, &entry);
    page shown = open_page(self, count);
    for (pf_map_entry entry = {0}; position < shown.end && pf_map_next(map, &entry);) {
        if (is_left_out(self, type, &entry) || position++ < shown.first)
            continue;
        bool whole = self->whole;
        msgpack_pack_array(&self->out->packer, 2);
        self->whole = true; /* a key that was cut would name no entry */
        write_value(self, type->key, entry.key);
        self->whole = whole;
        write_member(self, NULL, position - 1, type->element, entry.value);
    }
}

static void write_struct(reader *self, const pfi_type *type, const uint8_t *value) {
    pfi_growing_map map = pfi_write_map_begin(self->out);
    for (size_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (pfi_type_lacks_text(field->type))
            continue;
        map.count++;
        pfi_write_text(self->out, field->name.text);
        write_member(self, field->name.text.data, 0, field->type, value + field->offset);
    }
    pfi_write_map_end(self->out, map);
}

static void write_reference(reader *self, pf_object target, const pf_type *component) {
    const pfi_served_world *served = self->call->target.served;
    const pfi_type *type = component ? pfi_schema_type(served->world->schema, *component) : NULL;
    if (!pf_alive(served->world, target)) {
        msgpack_pack_nil(&self->out->packer);
        return;
    }
    msgpack_pack_map(&self->out->packer, type ? 3 : 2);
    pfi_write_word(self->out, "handle");
    pfi_write_handle(self->out, served, target);
    pfi_write_text_entry(self->out, "name", pf_name(served->world, target));
    if (type)
        pfi_write_text_entry(self->out, "type", type->name.text.data);
}

static bool cut_text(reader *self, size_t length) {
    if (self->whole || length <= MOST_TEXT_BYTES || requested_page(self))
        return false;
    msgpack_pack_map(&self->out->packer, 1);
    pfi_write_number_entry(self->out, "$bytes", length);
    return true;
}

static void write_any(reader *self, const pfi_type *type, const pf_any *any) {
    static const char *const tags[PF_ANY_MAP + 1] = {
        [PF_ANY_FLOAT] = "$float", [PF_ANY_REF] = "$ref", [PF_ANY_MAP] = "$map"};
    pf_any_kind kind = pf_any_kind_of(any);
    if (tags[kind]) {
        msgpack_pack_map(&self->out->packer, 1);
        pfi_write_word(self->out, tags[kind]);
    }
    if (kind == PF_ANY_LIST)
        write_list(self, type, pf_any_list(any));
    else if (kind == PF_ANY_MAP)
        write_map(self, type->element, pf_any_map(any));
    else if (kind == PF_ANY_REF)
        write_reference(self, pf_any_get(any).as.object, NULL);
    else if (kind != PF_ANY_STRING || !cut_text(self, strlen(pf_any_get(any).as.text)))
        pfi_write_value(self->call, NULL, type, any);
}

static void write_value(reader *self, const pfi_type *type, const void *value) {
    const pf_component_ref *component = value;
    /* Past the limit nothing more is written, and the call then fails. */
    if (self->out->bytes.count - self->call->start > self->call->service->limits.reply_size)
        return;
    self->values += type->kind == PF_KIND_VECTOR ? type->count : 1;
    if (type->kind == PF_KIND_STRUCT)
        write_struct(self, type, value);
    else if (type->kind == PF_KIND_ARRAY)
        write_elements(self, type->element, value, type->count);
    else if (type->kind == PF_KIND_LIST)
        write_list(self, type->element, value);
    else if (type->kind == PF_KIND_MAP)
        write_map(self, type, value);
    else if (type->kind == PF_KIND_ANY)
        write_any(self, type, value);
    else if (type->kind == PF_KIND_REF)
        write_reference(self, *(const pf_object *)value, NULL);
    else if (type->kind == PF_KIND_COMPONENT_REF)
        write_reference(self, component->object, &component->type);
    else if (type->kind != PF_KIND_STRING ||
             !cut_text(self, pf_string_length(*(const pf_string *)value)))
        pfi_write_value(self->call, NULL, type, value);
}

static pf_status check_pages(const msgpack_object *pages) {
    if (pages && pages->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("pages", "a map", pages);
    if (pages && pages->via.map.size > MOST_VALUES)
        return PFI_FAIL(PF_ERROR_LIMIT, "the limit is %d pages", MOST_VALUES);
    for (uint32_t i = 0; pages && i < pages->via.map.size; i++) {
        pfi_text place;
        PFI_TRY(pfi_take_key(&pages->via.map.ptr[i].key, &place));
        if (pages->via.map.ptr[i].val.type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return pfi_fail_kind("a page", "a position", &pages->via.map.ptr[i].val);
    }
    return PF_OK;
}

static pf_status method_details(pfi_call *call) {
    pf_world *world = call->target.served->world;
    pf_object object = call->target.object;
    reader self = {.call = call, .out = call->result, .pages = pfi_option(call, "pages")};
    PFI_TRY(check_pages(self.pages));
    const pfi_schema *schema = pfi_world_heap(world)->schema;
    pfi_writer_init(&self.place, call->service->allocator);
    msgpack_pack_map(&self.out->packer, 3);
    pfi_write_text_entry(self.out, "name", pf_name(world, object));
    pfi_write_flag_entry(self.out, "active", pf_active(world, object));
    pfi_write_word(self.out, "components");
    pfi_growing_map map = pfi_write_map_begin(self.out);
    for (pfi_components each = pfi_components_of(world, pfi_index(object));
         pfi_components_next(&each); map.count++) {
        const pfi_type *type = schema->types[each.type->id];
        pfi_write_text(self.out, type->name.text);
        write_member(&self, type->name.text.data, 0, type, each.value);
    }
    pfi_write_map_end(self.out, map);
    pf_status status = self.place.status;
    pfi_writer_free(&self.place);
    return status;
}

static pf_status method_get_exact(pfi_call *call) {
    pfi_text key = {0};
    pfi_field_start start;
    PFI_TRY(pfi_take_key(call->arguments[1], &key));
    PFI_TRY(pfi_follow_key(call, &call->arena, &call->target, key, &start));
    while (start.rest.length > 0)
        PFI_TRY(pfi_struct_key_step(&start.component, &start.rest));
    write_value(&(reader){.call = call, .out = call->result, .whole = true}, start.component.type,
                start.component.value);
    return PF_OK;
}

const pfi_method pfi_detail_methods[] = {
    {PFI_METHOD(details, "handle, options", 1, 1), .flags = PFI_METHOD_ON_OBJECT,
     .options = {"pages"}},
    {PFI_METHOD(get_exact, "handle, key", 2, 2), .flags = PFI_METHOD_ON_OBJECT},
    {.run = NULL},
};
