/* Writing live hierarchies as JSON or as MessagePack. */
#include "text/print/printer.h"

#include "instance/instance.h"
#include "world/world.h"

#include <prefab/hierarchy.h>
#include <prefab/text.h>
#include <stdlib.h>

typedef struct tree_writer {
    pfi_printer printer;
    pf_world *world;
    const pfi_schema *schema;
    bool has_handles;
    pfi_subtree_index index;
    /* Room for the components of any one object. */
    pf_type *ids;
    const pfi_type **types;
} tree_writer;

static pf_status index_trees(tree_writer *self, const pf_object *roots, size_t count) {
    PFI_TRY(pfi_subtree_index_make(&self->index, self->world, roots, count));
    size_t most = self->schema->count;
    self->ids = pfi_arena_allocate(&self->index.arena, most, sizeof *self->ids);
    self->types = pfi_arena_allocate(&self->index.arena, most, sizeof *self->types);
    return self->ids && self->types ? PF_OK : PF_ERROR_MEMORY;
}

static void write_handle(tree_writer *self, pf_object object) {
    const pfi_tree_output *packed = self->printer.packed;
    if (!self->has_handles)
        return;
    pfi_write_word(packed->writer, "handle");
    packed->write_handle(packed->writer, packed->user, object);
}

/* Of a living target outside the trees, JSON says "ref": null, and MessagePack gives the handle.
 */
static void write_reference(void *user, pf_object target, const pf_type *component) {
    tree_writer *self = user;
    pfi_printer *out = &self->printer;
    const pfi_indexed_object *inside = pfi_subtree_index_find(&self->index, target);
    bool has_ref = inside || !out->packed;
    if (!inside && !((has_ref || self->has_handles) && pf_alive(self->world, target))) {
        pfi_print_scalar(out, pf_default());
        return;
    }
    pfi_print_open(out, '{', (size_t)has_ref + (component != NULL) + self->has_handles);
    if (has_ref) {
        pfi_print_key(out, pfi_text_of("ref"), true);
        pfi_print_scalar(out, inside ? pf_uint(pfi_subtree_index_position(&self->index, inside))
                                     : pf_default());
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
static void open_object(tree_writer *self, const pfi_indexed_object *indexed) {
    pf_object object = indexed->object;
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
    pfi_print_open(out, '[', indexed->child_count);
}

/* The objects come in pre-order, so their depths tell which of them end before the next. */
static void write_objects(tree_writer *self) {
    pfi_printer *out = &self->printer;
    const pfi_indexed_object *objects = self->index.objects.items;
    for (size_t i = 0, count = self->index.objects.count; i < count && !pfi_print_stopped(out);
         i++) {
        if (!out->packed && !objects[i].parent)
            pfi_print(out, i > 0 ? ",\n" : "[\n");
        else if (objects[i].position > 0)
            pfi_print_punctuation(out, ',');
        open_object(self, &objects[i]);
        size_t next_depth = i + 1 < count ? objects[i + 1].depth : 0;
        for (size_t depth = next_depth; !out->packed && depth <= objects[i].depth; depth++)
            pfi_print(out, "]}");
    }
}

static void start_writer(tree_writer *self, pf_world *world) {
    self->printer.print_reference = write_reference;
    self->printer.user = self;
    self->world = world;
    self->schema = world ? pfi_world_heap(world)->schema : NULL;
    self->has_handles = self->printer.packed && self->printer.packed->write_handle;
}

/* All that can fail but the sink comes before the first byte. */
static pf_status write_trees(tree_writer *self, pf_world *world, const pf_object *roots,
                             size_t count) {
    start_writer(self, world);
    pf_status status = index_trees(self, roots, count);
    if (status == PF_OK)
        write_objects(self);
    pfi_subtree_index_free(&self->index);
    return status;
}

pf_status pf_write_json(pf_world *world, const pf_object *roots, size_t count, pf_sink sink) {
    PFI_TRY(pfi_print_check(world, roots, count, sink));
    char buffer[PFI_PRINT_BUFFER_SIZE];
    tree_writer self = {.printer = {PFI_PRINT_JSON, sink, .buffer = buffer}};
    PFI_TRY(write_trees(&self, world, roots, count));
    pfi_print(&self.printer, count > 0 ? "\n]\n" : "[]\n");
    return pfi_print_finish(&self.printer);
}

pf_status pfi_pack_tree(const pfi_tree_output *output, pf_world *world, pf_object root) {
    tree_writer self = {.printer = {PFI_PRINT_PACKED, .packed = output}};
    return write_trees(&self, world, &root, 1);
}

void pfi_pack_tree_value(const pfi_tree_output *output, pf_world *world, const pfi_type *type,
                         const void *value) {
    tree_writer self = {.printer = {PFI_PRINT_PACKED, .packed = output}};
    start_writer(&self, world);
    pfi_print_value(&self.printer, type, value);
}
