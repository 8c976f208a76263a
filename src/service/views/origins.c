/* The method that tells where each value of one of a prefab's objects was written. */
#include "service/calls/calls.h"

#include "store/store.h"
#include "text/text.h"

#include <prefab/hierarchy.h>
#include <stdio.h>

#define MOST_MEMBERS 4 /* of a vector */

/* A value, as one of the prefabs that have a say in it has it. */
typedef struct version {
    pf_origin origin;
    const pf_blueprint *blueprint;
    const void *value;
} version;

typedef struct row {
    const char *key;
    const pfi_type *component, *type; /* no type in the row of the component itself */
    size_t offset;
} row;

typedef struct tracing {
    pfi_call *call;
    pfi_level level;
    pfi_origin_reader reader;
    PFI_ARRAY(version) versions; /* of the value in hand, the one that holds first */
    PFI_ARRAY(row) rows;
} tracing;

static bool same_place(const pf_origin *a, const pf_origin *b) {
    return a->prefab == b->prefab && a->line == b->line && a->column == b->column &&
           (a->kind == PF_ORIGIN_DEFAULT) == (b->kind == PF_ORIGIN_DEFAULT);
}

static pf_status find_origin(tracing *self, const char *key, pf_origin *origin) {
    return pfi_origin_find(&self->reader, self->level, self->level, key, origin);
}

/* Goes inwards for as long as the object has the component. */
static pf_status find_versions(tracing *self, const row *field) {
    self->versions.count = 0;
    for (pfi_level at = self->level; at.blueprint; at = pfi_level_inner(at)) {
        if (!pfi_prototype_component(at.blueprint, at.node, field->component->id))
            break;
        pf_object object = pfi_layout_object(at.blueprint->layout, PFI_PROTOTYPE_ROOT, at.node);
        version found = {.blueprint = at.blueprint,
                         .value = pf_blueprint_field(at.blueprint, object, field->key, NULL)};
        PFI_TRY(pfi_origin_find(&self->reader, self->level, at, field->key, &found.origin));
        size_t count = self->versions.count;
        if (count == 0 || !same_place(&self->versions.items[count - 1].origin, &found.origin))
            PFI_TRY(PFI_PUSH(self->call->service->allocator, &self->versions, found));
        if (found.origin.kind == PF_ORIGIN_DEFAULT)
            return PF_OK;
    }
    const uint8_t *defaults = self->level.blueprint->schema->defaults[field->component->id];
    return PFI_PUSH(
        self->call->service->allocator, &self->versions,
        (version){.blueprint = self->level.blueprint, .value = defaults + field->offset});
}

/* Starts a map that has `more` entries to come. A type's default has no place. */
static void write_origin(pfi_writer *out, const pf_origin *origin, size_t more) {
    msgpack_pack_map(&out->packer, more + (origin->prefab ? 6 : 1));
    pfi_write_text_entry(out, "kind", pf_origin_kind_name(origin->kind));
    if (!origin->prefab)
        return;
    pfi_write_text_entry(out, "prefab", origin->prefab->name.data);
    pfi_write_text_entry(out, "parameter", origin->parameter);
    pfi_write_place(out, (pfi_place){origin->file, origin->line, origin->column});
}

static void write_version(tracing *self, const pfi_type *type, const version *each, size_t more) {
    write_origin(self->call->result, &each->origin, more + 1);
    pfi_write_word(self->call->result, "value");
    pfi_write_blueprint_value(self->call, each->blueprint, type, each->value);
}

static pf_status write_row(tracing *self, const row *field) {
    pfi_writer *out = self->call->result;
    if (!field->type) {
        pf_origin origin;
        PFI_TRY(find_origin(self, field->key, &origin));
        write_origin(out, &origin, 1);
    } else {
        PFI_TRY(find_versions(self, field));
        write_version(self, field->type, self->versions.items, 3);
        pfi_write_text_entry(out, "type", field->type->name.text.data);
        pfi_write_word(out, "replaces");
        msgpack_pack_array(&out->packer, self->versions.count - 1);
        for (size_t i = 1; i < self->versions.count; i++)
            write_version(self, field->type, &self->versions.items[i], 0);
    }
    pfi_write_text_entry(out, "key", field->key);
    return pfi_reply_check(self->call, 0, 0);
}

static pf_status make_part(tracing *self, const row *whole, const char *name, const pfi_type *type,
                           size_t offset, row *part) {
    size_t size = strlen(whole->key) + strlen(name) + sizeof ".";
    char *key = pfi_arena_allocate(&self->call->arena, size, 1);
    if (!key)
        return PF_ERROR_MEMORY;
    snprintf(key, size, "%s.%s", whole->key, name);
    *part = (row){key, whole->component, type, whole->offset + offset};
    return PF_OK;
}

/* They are worth rows only if they were written in different places. */
static pf_status list_members(tracing *self, const row *vector) {
    static const char *const names[MOST_MEMBERS] = {"x", "y", "z", "w"};
    const pfi_type *element = vector->type->element;
    row members[MOST_MEMBERS];
    pf_origin origins[MOST_MEMBERS];
    bool differ = false;
    size_t count = 0;
    for (; count < vector->type->count && count < MOST_MEMBERS; count++) {
        PFI_TRY(make_part(self, vector, names[count], element, count * element->size,
                          &members[count]));
        PFI_TRY(find_origin(self, members[count].key, &origins[count]));
        differ |= !same_place(origins, &origins[count]);
    }
    for (size_t i = 0; differ && i < count; i++)
        PFI_TRY(PFI_PUSH(self->call->service->allocator, &self->rows, members[i]));
    return PF_OK;
}

static pf_status list_fields(tracing *self, const row *owner, const pfi_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        pf_kind kind = field->type->kind;
        row part;
        if (kind == PF_KIND_POINTER || kind == PF_KIND_OPAQUE)
            continue;
        PFI_TRY(make_part(self, owner, field->name.text.data, field->type, field->offset, &part));
        PFI_TRY(kind == PF_KIND_STRUCT
                    ? list_fields(self, &part, field->type)
                    : PFI_PUSH(self->call->service->allocator, &self->rows, part));
        if (kind == PF_KIND_VECTOR)
            PFI_TRY(list_members(self, &part));
    }
    return PF_OK;
}

static pf_status list_rows(tracing *self) {
    const pfi_layout *layout = self->level.blueprint->layout;
    const pfi_node *node = &layout->nodes[self->level.node];
    size_t count = node->end_cell - node->first_cell;
    const pfi_type **types = pfi_arena_allocate(&self->call->arena, count, sizeof *types);
    if (!types)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        types[i] = layout->cells[node->first_cell + i].type;
    pfi_types_sort(types, count);
    for (size_t i = 0; i < count; i++) {
        row component = {.key = types[i]->name.text.data, .component = types[i]};
        PFI_TRY(PFI_PUSH(self->call->service->allocator, &self->rows, component));
        PFI_TRY(list_fields(self, &component, types[i]));
    }
    return PF_OK;
}

static pf_status write_origins(tracing *self) {
    static const char *const traits[] = {"", "name", "active"};
    pfi_writer *out = self->call->result;
    PFI_TRY(list_rows(self));
    msgpack_pack_map(&out->packer, 3 + PFI_COUNT_OF(traits));
    pfi_write_text_entry(out, "prefab", self->level.blueprint->prefab->name.data);
    pfi_write_number_entry(out, "position", self->level.node);
    for (size_t i = 0; i < PFI_COUNT_OF(traits); i++) {
        pf_origin origin;
        PFI_TRY(find_origin(self, traits[i], &origin));
        pfi_write_word(out, i ? traits[i] : "object");
        write_origin(out, &origin, 0);
    }
    pfi_write_word(out, "fields");
    msgpack_pack_array(&out->packer, self->rows.count);
    for (size_t i = 0; i < self->rows.count; i++)
        PFI_TRY(write_row(self, &self->rows.items[i]));
    return PF_OK;
}

static pf_status trace(pfi_call *call, pfi_level level) {
    tracing self = {call, level, .reader.allocator = call->service->allocator};
    pf_status status = write_origins(&self);
    pfi_origin_reader_free(&self.reader);
    PFI_ARRAY_FREE(call->service->allocator, &self.versions);
    PFI_ARRAY_FREE(call->service->allocator, &self.rows);
    return status;
}

/* In the nearest instance around it that has it as one of its prefab's objects. */
static pfi_level level_of(pf_world *world, pf_object object) {
    for (pf_object at = object; at.id; at = pf_parent(world, at)) {
        pfi_nested nested;
        if (!pfi_instance_at(world, pfi_index(at), &nested.owner) &&
            !pfi_nested_at(world, pfi_index(at), &nested))
            continue;
        uint32_t node = pfi_instance_node(&nested.owner, object);
        if (node != PFI_NO_NODE)
            return (pfi_level){nested.owner.blueprint, node};
    }
    return (pfi_level){0};
}

static pf_status method_origins(pfi_call *call) {
    if (!call->arguments[1]) {
        pfi_target target = {0};
        PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &target));
        pfi_level level = level_of(target.served->world, target.object);
        return level.blueprint && level.blueprint->provenance ? trace(call, level) : PF_OK;
    }
    size_t position = 0;
    pf_prefab *prefab = NULL;
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
    PFI_TRY(pfi_take_count(call->arguments[1], "the position", &position));
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    pf_status status = blueprint && pf_blueprint_object(blueprint, position).id
                           ? trace(call, (pfi_level){blueprint, (uint32_t)position})
                           : pfi_failure();
    pf_blueprint_close(blueprint);
    return status;
}

const pfi_method pfi_origin_methods[] = {
    {PFI_METHOD(origins, "handle, or name and position", 1, 2)},
    {.run = NULL},
};
