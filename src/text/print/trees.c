/* Writing live hierarchies as JSON or as MessagePack. */
#include "text/print/printer.h"

#include "world/world.h"

#include <prefab/hierarchy.h>
#include <prefab/text.h>
#include <stdlib.h>

typedef struct tree_writer {
    pfi_printer printer;
    pf_world *world;
    const pfi_schema *schema;
    bool has_handles;
    PFI_ARRAY(pf_object) objects; /* in pre-order */
    pfi_table positions;          /* its items point into `objects` */
    pfi_arena arena;
    /* Room for the components of any one object. */
    pf_type *ids;
    const pfi_type **types;
} tree_writer;

static bool object_matches(const void *item, const void *object) {
    return ((const pf_object *)item)->id == ((const pf_object *)object)->id;
}

/* The first place where the object is written, or null. */
static const pf_object *find(const tree_writer *self, pf_object object) {
    return pfi_table_find(&self->positions, pfi_hash_word(object.id), object_matches, &object);
}

static pf_status index_trees(tree_writer *self, const pf_object *roots, size_t count) {
    const pf_allocator *allocator = self->arena.allocator;
    for (size_t i = 0; i < count; i++)
        for (pf_object at = roots[i]; at.id; at = pf_next_in_tree(self->world, roots[i], at))
            PFI_TRY(PFI_PUSH(allocator, &self->objects, at));
    PFI_TRY(pfi_table_reserve(allocator, &self->positions, self->objects.count));
    for (size_t i = 0; i < self->objects.count; i++) {
        pf_object *object = &self->objects.items[i];
        if (!find(self, *object))
            PFI_TRY(
                pfi_table_insert(allocator, &self->positions, pfi_hash_word(object->id), object));
    }
    self->ids = pfi_arena_allocate(&self->arena, self->schema->count, sizeof *self->ids);
    self->types = pfi_arena_allocate(&self->arena, self->schema->count, sizeof *self->types);
    return self->ids && self->types ? PF_OK : PF_ERROR_MEMORY;
}

static void write_handle(tree_writer *self, pf_object object) {
    const pfi_tree_output *packed = self->printer.packed;
    if (!self->has_handles)
        return;
    pfi_write_text(packed->writer, pfi_text_of("handle"));
    packed->write_handle(packed->writer, packed->user, object);
}

/* Of a living target outside the trees, JSON says "ref": null, and MessagePack gives the handle.
 */
static void write_reference(void *user, pf_object target, const pf_type *component) {
    tree_writer *self = user;
    pfi_printer *out = &self->printer;
    const pf_object *inside = find(self, target);
    bool has_ref = inside || !out->packed;
    if (!inside && !((has_ref || self->has_handles) && pf_alive(self->world, target))) {
        pfi_print_scalar(out, pf_default());
        return;
    }
    pfi_print_open(out, '{', (size_t)has_ref + (component != NULL) + self->has_handles);
    if (has_ref) {
        pfi_print_key(out, pfi_text_of("ref"), true);
        pfi_print_scalar(out, inside ? pf_int(inside - self->objects.items) : pf_default());
    }
    if (component) {
        const pfi_type *type = pfi_schema_type(self->schema, *component);
        pfi_print_key(out, pfi_text_of("type"), false);
        pfi_print_scalar(out, type ? pf_text(type->name.text.data) : pf_default());
    }
    write_handle(self, target);
    pfi_print_punctuation(out, '}');
}

static int compare_names(const void *first, const void *second) {
    const pfi_type *const *a = first, *const *b = second;
    return strcmp((*a)->name.text.data, (*b)->name.text.data);
}

void pfi_types_sort(const pfi_type **types, size_t count) {
    qsort((void *)types, count, sizeof *types, compare_names);
}

static void write_components(tree_writer *self, pf_object object) {
    pfi_printer *out = &self->printer;
    size_t capacity = self->schema->count, known = 0;
    size_t count = pf_components_of(self->world, object, self->ids, capacity);
    for (size_t i = 0; i < count && i < capacity; i++) {
        self->types[known] = pfi_schema_type(self->schema, self->ids[i]);
        known += self->types[known] != NULL;
    }
    pfi_types_sort(self->types, known);
    pfi_print_open(out, '{', known);
    for (size_t i = 0; i < known; i++) {
        pfi_print_key(out, self->types[i]->name.text, i == 0);
        pfi_print_value(out, self->types[i], pf_get(self->world, object, self->types[i]->id));
    }
    pfi_print_punctuation(out, '}');
}

/* All of an object up to its children. */
static void open_object(tree_writer *self, pf_object object) {
    pfi_printer *out = &self->printer;
    pfi_print_open(out, '{', self->has_handles ? 5 : 4);
    write_handle(self, object);
    pfi_print_key(out, pfi_text_of("name"), true);
    pfi_print_scalar(out, pf_text(pf_name(self->world, object)));
    pfi_print_key(out, pfi_text_of("active"), false);
    pfi_print_scalar(out, pf_bool(pf_active(self->world, object)));
    pfi_print_key(out, pfi_text_of("components"), false);
    write_components(self, object);
    pfi_print_key(out, pfi_text_of("children"), false);
    pfi_print_open(out, '[', out->packed ? pf_child_count(self->world, object) : 0);
}

/* Closes a childless object and the ancestors that end with it, and gives the next to open. */
static pf_object close_objects(tree_writer *self, pf_object root, pf_object object) {
    for (; object.id != 0; object = pf_parent(self->world, object)) {
        pfi_print_punctuation(&self->printer, ']');
        pfi_print_punctuation(&self->printer, '}');
        if (object.id == root.id)
            break;
        pf_object sibling = pf_next_sibling(self->world, object);
        if (sibling.id != 0) {
            pfi_print_punctuation(&self->printer, ',');
            return sibling;
        }
    }
    return (pf_object){0};
}

static tree_writer start_writer(pfi_printer printer, pf_world *world) {
    const pfi_heap *heap = world ? pfi_world_heap(world) : NULL;
    printer.print_reference = write_reference;
    return (tree_writer){.printer = printer,
                         .world = world,
                         .schema = heap ? heap->schema : NULL,
                         .has_handles = printer.packed && printer.packed->write_handle,
                         .arena.allocator = heap ? heap->allocator : NULL};
}

/* All that can fail but the sink comes before the first byte. */
static pf_status write_trees(pfi_printer printer, pf_world *world, const pf_object *roots,
                             size_t count) {
    tree_writer self = start_writer(printer, world);
    pfi_printer *out = &self.printer;
    out->user = &self;
    pf_status status = index_trees(&self, roots, count);
    for (size_t i = 0; status == PF_OK && i < count && !pfi_print_stopped(out); i++) {
        if (!out->packed)
            pfi_print(out, i > 0 ? ",\n" : "[\n");
        for (pf_object object = roots[i]; object.id != 0 && !pfi_print_stopped(out);) {
            open_object(&self, object);
            pf_object child = pf_first_child(world, object);
            object = child.id != 0 ? child : close_objects(&self, roots[i], object);
        }
    }
    pfi_table_free(self.arena.allocator, &self.positions);
    PFI_ARRAY_FREE(self.arena.allocator, &self.objects);
    pfi_arena_free(&self.arena);
    if (status != PF_OK || out->packed)
        return status;
    pfi_print(out, count > 0 ? "\n]\n" : "[]\n");
    return pfi_print_finish(out);
}

pf_status pf_write_json(pf_world *world, const pf_object *roots, size_t count, pf_sink sink) {
    PFI_TRY(pfi_print_check(world, roots, count, sink));
    char buffer[PFI_PRINT_BUFFER_SIZE];
    return write_trees((pfi_printer){PFI_PRINT_JSON, sink, .buffer = buffer}, world, roots, count);
}

pf_status pfi_pack_tree(const pfi_tree_output *output, pf_world *world, pf_object root) {
    return write_trees((pfi_printer){PFI_PRINT_PACKED, .packed = output}, world, &root, 1);
}

void pfi_pack_tree_value(const pfi_tree_output *output, pf_world *world, const pfi_type *type,
                         const void *value) {
    tree_writer self = start_writer((pfi_printer){PFI_PRINT_PACKED, .packed = output}, world);
    self.printer.user = &self;
    pfi_print_value(&self.printer, type, value);
}
