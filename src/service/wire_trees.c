/* Writing trees and values as MessagePack, in the shape that they have in JSON. */
#include "service/methods.h"

#include "base/base.h"
#include "text/text.h"
#include "types/types.h"
#include "world/world.h"

#include <prefab/hierarchy.h>

#include <math.h>

typedef struct tree_writer {
    pfi_call *call;
    pfi_writer *out;
    const pfi_served_world *home;
    pfi_tree_index index;
} tree_writer;

/* Most clients have only doubles, to which an f32 of 0.4 would be 0.4000000059604645. So an f32
 * goes as the double that its shortest decimal form stands for. */
static void write_float(pfi_writer *out, double number, bool narrow) {
    char text[PFI_NUMBER_SIZE];
    double shortest;
    if (!isfinite(number)) {
        pfi_write_word(out, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
    } else if (narrow && fabs(number) < 0x1p24 && number == (double)(int32_t)number) {
        msgpack_pack_float(&out->packer, (float)number);
    } else {
        if (narrow &&
            pfi_parse_double((pfi_text){text, pfi_format_float((float)number, text)}, &shortest) &&
            (float)shortest == (float)number)
            number = shortest;
        msgpack_pack_double(&out->packer, number);
    }
}

static void write_handle(const tree_writer *self, pf_object object) {
    pfi_write_word(self->out, "handle");
    pfi_write_ticket(self->out, PFI_HANDLE_LETTER, self->home, object.id);
}

/* `component` is null for a plain reference. */
static void write_reference(const tree_writer *self, pf_object target, const pf_type *component) {
    size_t position = pfi_tree_position(&self->index, target);
    bool inside = position != PFI_OUTSIDE;
    if (!inside && !(self->home && pf_alive(self->home->world, target))) {
        msgpack_pack_nil(&self->out->packer);
        return;
    }
    msgpack_pack_map(&self->out->packer,
                     (size_t)inside + (component != NULL) + (self->home != NULL));
    if (inside) {
        pfi_write_word(self->out, "ref");
        msgpack_pack_uint64(&self->out->packer, position);
    }
    if (component) {
        const pfi_type *type = pfi_schema_type(self->index.schema, *component);
        pfi_write_word(self->out, "type");
        if (type)
            pfi_write_text(self->out, type->name.text);
        else
            msgpack_pack_nil(&self->out->packer);
    }
    if (self->home)
        write_handle(self, target);
}

static void write_scalar(const tree_writer *self, pf_value value, bool narrow) {
    msgpack_packer *packer = &self->out->packer;
    if (value.kind == PF_VALUE_BOOL)
        (value.as.boolean ? msgpack_pack_true : msgpack_pack_false)(packer);
    else if (value.kind == PF_VALUE_INT)
        msgpack_pack_int64(packer, value.as.integer);
    else if (value.kind == PF_VALUE_UINT)
        msgpack_pack_uint64(packer, value.as.natural);
    else if (value.kind == PF_VALUE_FLOAT)
        write_float(self->out, value.as.number, narrow);
    else if (value.kind == PF_VALUE_TEXT)
        pfi_write_word(self->out, value.as.text);
    else if (value.kind == PF_VALUE_REF)
        write_reference(self, value.as.object, NULL);
    else
        msgpack_pack_nil(packer);
}

/* Past the limit nothing more is written, and the call then fails. */
static bool has_room(const tree_writer *self) {
    return self->out->bytes.count - self->call->start <= self->call->service->limits.reply_size;
}

static void write_value(const tree_writer *self, const pfi_type *type, const void *value);

static void write_list(const tree_writer *self, const pfi_type *declared, const pf_list *list) {
    const pfi_type *element = pfi_tree_element_type(declared, list);
    size_t count = pf_list_count(list);
    msgpack_pack_array(&self->out->packer, count);
    for (size_t i = 0; i < count; i++)
        write_value(self, element, pfi_list_at(list, i));
}

static void write_map(const tree_writer *self, const pfi_type *declared, const pf_map *map) {
    size_t count = pf_map_count(map);
    const pfi_type *type = pfi_tree_map_type(declared, map);
    bool pairs = !pfi_tree_map_is_object(type->key, map);
    (pairs ? msgpack_pack_array : msgpack_pack_map)(&self->out->packer, count);
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry);) {
        if (pairs)
            msgpack_pack_array(&self->out->packer, 2);
        write_value(self, type->key, entry.key);
        write_value(self, type->element, entry.value);
    }
}

static void write_struct(const tree_writer *self, const pfi_type *type, const uint8_t *value) {
    const pfi_field *end = type->fields + type->field_count;
    size_t count = 0;
    for (const pfi_field *field = type->fields; field != end; field++)
        count += !pfi_type_lacks_text(field->type);
    msgpack_pack_map(&self->out->packer, count);
    for (const pfi_field *field = type->fields; field != end; field++) {
        if (pfi_type_lacks_text(field->type))
            continue;
        pfi_write_text(self->out, field->name.text);
        write_value(self, field->type, value + field->offset);
    }
}

static void write_value(const tree_writer *self, const pfi_type *type, const void *value) {
    const pf_component_ref *component = value;
    const pfi_enum_value *named;
    if (!has_room(self))
        return;
    switch (type->kind) {
    case PFI_KIND_BOOL:
        write_scalar(self, pf_bool(*(const uint8_t *)value != 0), false);
        break;
    case PFI_KIND_INT:
    case PFI_KIND_UINT:
    case PFI_KIND_FLOAT:
        write_scalar(self, pfi_number_read(type, value), type->size == sizeof(float));
        break;
    case PFI_KIND_ENUM:
        named = pfi_type_enum_numbered(type, *(const int32_t *)value);
        write_scalar(self, named ? pf_text(named->name.text.data) : pfi_number_read(type, value),
                     false);
        break;
    case PFI_KIND_POINTER:
    case PFI_KIND_OPAQUE:
        msgpack_pack_nil(&self->out->packer);
        break;
    case PFI_KIND_STRING:
    case PFI_KIND_PREFAB:
        pfi_write_text(self->out, pfi_string_view(*(const pf_string *)value));
        break;
    case PFI_KIND_REF:
        write_reference(self, *(const pf_object *)value, NULL);
        break;
    case PFI_KIND_COMPONENT_REF:
        write_reference(self, component->object, &component->type);
        break;
    case PFI_KIND_VECTOR:
    case PFI_KIND_ARRAY:
        msgpack_pack_array(&self->out->packer, type->count);
        for (size_t i = 0; i < type->count; i++)
            write_value(self, type->element, (const uint8_t *)value + i * type->element->size);
        break;
    case PFI_KIND_STRUCT:
        write_struct(self, type, value);
        break;
    case PFI_KIND_LIST:
        write_list(self, type->element, value);
        break;
    case PFI_KIND_MAP:
        write_map(self, type, value);
        break;
    case PFI_KIND_ANY:
        if (pf_any_list(value))
            write_list(self, type, pf_any_list(value));
        else if (pf_any_map(value))
            write_map(self, type->element, pf_any_map(value));
        else
            write_scalar(self, pf_any_get(value), false);
        break;
    }
}

void pfi_write_value(pfi_call *call, const pfi_served_world *home, const pfi_type *type,
                     const void *value) {
    tree_writer self = {.call = call, .out = call->result, .home = home};
    self.index.schema = home ? pfi_world_heap(home->world)->schema : NULL;
    write_value(&self, type, value);
}

/* Its children come last and are counted in advance, so a tree is its objects in pre-order. */
static void write_object(tree_writer *self, pf_object object) {
    pf_world *world = self->index.world;
    pfi_writer *out = self->out;
    msgpack_pack_map(&out->packer, self->home ? 5 : 4);
    if (self->home)
        write_handle(self, object);
    pfi_write_word(out, "name");
    pfi_write_word(out, pf_name(world, object));
    pfi_write_word(out, "active");
    write_scalar(self, pf_bool(pf_active(world, object)), false);
    pfi_write_word(out, "components");
    size_t count = pfi_tree_components(&self->index, object);
    msgpack_pack_map(&out->packer, count);
    for (size_t i = 0; i < count; i++) {
        const pfi_type *type = self->index.types[i];
        pfi_write_text(out, type->name.text);
        write_struct(self, type, pf_get(world, object, type->id));
    }
    pfi_write_word(out, "children");
    msgpack_pack_array(&out->packer, pf_child_count(world, object));
}

pf_status pfi_write_tree(pfi_call *call, pf_world *world, pf_object root,
                         const pfi_served_world *home) {
    tree_writer self = {.call = call, .out = call->result, .home = home};
    pf_status status = pfi_tree_index_make(&self.index, world, &root, 1);
    for (size_t i = 0; status == PF_OK && i < self.index.objects.count && has_room(&self); i++)
        write_object(&self, self.index.objects.items[i]);
    pfi_tree_index_free(&self.index);
    return status;
}
