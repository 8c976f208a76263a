/* Writing objects as an indented outline. */
#include "store/store.h"
#include "text/outline_index.h"
#include "text/outline_origins.h"
#include "text/print/printer.h"
#include "world/world.h"

#include <prefab/outline.h>
#include <prefab/spawn.h>

/* Indentation and paths stop growing here, or a deep chain's outline would be quadratic. */
#define MAX_LEVELS 32

typedef struct outline {
    pf_world *world;
    const pfi_heap *heap;
    pfi_printer printer;
    pfi_outline_index index;
    const pfi_outline_row *row;  /* the object that is being written */
    pfi_outline_origins origins; /* with no blueprint, there are none */
    PFI_ARRAY(pf_type) types;
} outline;

static void put(outline *out, const char *text) {
    pfi_print(&out->printer, text);
}

static void put_count(outline *out, const char *before, uint64_t count, const char *after) {
    put(out, before);
    pfi_print_scalar(&out->printer, pf_uint(count));
    put(out, after);
}

static void put_label(outline *out, const pfi_outline_row *row, const char *special) {
    pfi_print_escaped(&out->printer, row->name, special);
    if (row->parent && (row->name_shared || row->name.length == 0))
        put_count(out, "[", row->position, "]");
}

/* The last `count` segments of the way down to `row`; at most MAX_LEVELS. */
static void put_descent(outline *out, const pfi_outline_row *row, size_t count) {
    if (count > 1) {
        put_descent(out, row->parent, count - 1);
        put(out, "/");
    }
    if (count > 0)
        put_label(out, row, "/:.$=\\");
}

/* Relative, unless that climbs more than once and the way from the root is shorter. */
static void put_path(outline *out, const pfi_outline_row *target) {
    const pfi_outline_row *from = out->row;
    const pfi_outline_row *to = target;
    size_t up = 0;
    size_t down = 0;
    while (from != to && up + down < MAX_LEVELS) {
        if (from->depth >= to->depth) {
            from = from->parent;
            up++;
        } else {
            to = to->parent;
            down++;
        }
    }
    if (from != to || (up > 1 && target->depth < up + down)) {
        put(out, target->depth > MAX_LEVELS ? ".../" : "/");
        put_descent(out, target, target->depth > MAX_LEVELS ? MAX_LEVELS : target->depth);
    } else if (up + down == 0) {
        put(out, ".");
    } else {
        for (; up > 0; up--)
            put(out, up > 1 || down > 0 ? "../" : "..");
        put_descent(out, target, down);
    }
}

static void put_reference(void *user, pf_object object, const pf_type *component) {
    outline *out = user;
    if (!pf_alive(out->world, object)) {
        put(out, "null");
        return;
    }
    const pfi_outline_row *target = pfi_outline_index_find(&out->index, object);
    if (target) {
        put_path(out, target);
    } else {
        put(out, "<outside ");
        pfi_print_scalar(&out->printer, pf_text(pf_name(out->world, object)));
        put(out, ">");
    }
    const pfi_type *type = component ? pfi_schema_type(out->heap->schema, *component) : NULL;
    if (type) {
        put(out, ":");
        pfi_print_name(&out->printer, type->name.text);
    }
}

static void put_indent(outline *out, size_t levels) {
    for (size_t level = 0; level < levels; level++)
        put(out, "  ");
}

static void put_subject(outline *out, const pf_override *override) {
    const pfi_type *type = pfi_schema_type(out->heap->schema, override->component);
    if (override->kind == PF_OVERRIDE_FIELD)
        pfi_print_escaped(&out->printer, pfi_text_of(override->field), "");
    else if (type)
        pfi_print_name(&out->printer, type->name.text);
    else if (override->kind != PF_OVERRIDE_OBJECT_ADDED)
        put(out, override->kind == PF_OVERRIDE_NAME ? "name" : "active");
}

static const char *verb_of(const pf_override *override) {
    return override->kind == PF_OVERRIDE_COMPONENT_ADDED     ? " added by "
           : override->kind == PF_OVERRIDE_COMPONENT_REMOVED ? " removed by "
           : override->kind == PF_OVERRIDE_OBJECT_ADDED      ? "added by "
                                                             : " from ";
}

/* Changes of one sort by one prefab share a line. */
static void put_overrides(outline *out, pf_type component, size_t levels) {
    const pf_override *next = pfi_outline_origins_take(&out->origins, component);
    while (next) {
        const pf_override *first = next;
        put_indent(out, levels);
        for (; next && next->prefab == first->prefab && !strcmp(verb_of(next), verb_of(first));
             next = pfi_outline_origins_take(&out->origins, component)) {
            put(out, next == first ? "# " : ", ");
            put_subject(out, next);
        }
        put(out, verb_of(first));
        /* A pack holds many prefabs, so its name alone says too little. */
        if (!strstr(first->file, ".prefab.")) {
            pfi_print_escaped(&out->printer, first->prefab->name, "");
            put(out, " in ");
        }
        pfi_print_escaped(&out->printer, pfi_text_of(first->file), "");
        put(out, "\n");
    }
}

static pf_status put_components(outline *out, pf_object object, size_t levels) {
    size_t count = pf_components_of(out->world, object, NULL, 0);
    PFI_TRY(PFI_RESERVE(out->heap->allocator, &out->types, count));
    pf_components_of(out->world, object, out->types.items, count);
    for (size_t i = 0; i < count; i++) {
        const void *value = pf_get(out->world, object, out->types.items[i]);
        const pfi_type *type = pfi_schema_component(out->heap->schema, out->types.items[i]);
        if (!type)
            return pfi_failure();
        put_indent(out, levels);
        pfi_print_key(&out->printer, type->name.text, true);
        pfi_print_value(&out->printer, type, value);
        put(out, "\n");
        put_overrides(out, type->id, levels + 1);
    }
    return PF_OK;
}

static pf_status put_object(outline *out, const pfi_outline_row *row) {
    size_t levels = row->depth < MAX_LEVELS ? row->depth : MAX_LEVELS;
    out->row = row;
    PFI_TRY(pfi_outline_origins_advance(&out->origins));
    put_indent(out, levels);
    put(out, row->parent ? "- " : row->name.length == 0 ? "(unnamed)" : "");
    put_label(out, row, "\\");
    if (row->depth > levels)
        put_count(out, " (depth ", row->depth, ")");
    if (out->origins.base) {
        put(out, row->parent ? " (instance of " : " (variant of ");
        pfi_print_escaped(&out->printer, out->origins.base->name, "");
        put(out, ")");
    }
    put(out, pf_active(out->world, row->object) ? "\n" : " (inactive)\n");
    put_overrides(out, 0, levels + 1);
    return put_components(out, row->object, levels + 1);
}

static pf_status put_tree(outline *out, pf_object root) {
    pf_status status = pfi_outline_index_build(&out->index, out->world, root);
    for (const pfi_outline_row *row = out->index.root;
         row && status == PF_OK && !out->printer.refused; row = row->next)
        status = put_object(out, row);
    pfi_outline_index_clear(&out->index);
    return status;
}

/* With a blueprint, the one root is a fresh instance of it. */
static pf_status write_trees(pf_world *world, const pf_object *roots, size_t count,
                             const pf_blueprint *blueprint, pf_sink sink) {
    char buffer[PFI_PRINT_BUFFER_SIZE];
    outline out = {
        .world = world,
        .heap = pfi_world_heap(world),
        .printer = {
            .sink = sink, .print_reference = put_reference, .user = &out, .buffer = buffer}};
    out.index.arena.allocator = out.origins.allocator = out.heap->allocator;
    out.origins.blueprint = blueprint;
    pf_status status = PF_OK;
    for (size_t i = 0; i < count && status == PF_OK && !out.printer.refused; i++) {
        put(&out, i > 0 ? "\n" : "");
        status = put_tree(&out, roots[i]);
    }
    pfi_outline_origins_free(&out.origins);
    PFI_ARRAY_FREE(out.heap->allocator, &out.types);
    return status == PF_OK ? pfi_print_finish(&out.printer) : status;
}

pf_status pf_write_outline(pf_world *world, const pf_object *roots, size_t count, pf_sink sink) {
    PFI_TRY(pfi_print_check(world, roots, count, sink));
    return write_trees(world, roots, count, NULL, sink);
}

/* Another thread's load may come between the spawn and the opening, and then nothing is done. */
static pf_status try_prefab(pf_prefab *prefab, pf_sink sink, bool *done) {
    const pfi_registry *registry = &prefab->store->registry;
    uint_fast64_t epoch = atomic_load(&registry->epoch);
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    pf_world *world = blueprint ? pf_world_create(prefab->store, NULL) : NULL;
    pf_object root;
    pf_status status = world ? pf_instantiate_many(world, prefab, 1, &root, NULL) : pfi_failure();
    *done = status != PF_OK || atomic_load(&registry->epoch) == epoch;
    if (world && status == PF_OK && *done)
        status = write_trees(world, &root, 1, blueprint, sink);
    pf_world_destroy(world);
    pf_blueprint_close(blueprint);
    return status;
}

pf_status pf_prefab_write_outline(pf_prefab *prefab, pf_sink sink) {
    if (!prefab)
        return PFI_FAIL_NULL("prefab");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    for (bool done = false; !done;)
        PFI_TRY(try_prefab(prefab, sink, &done));
    return PF_OK;
}
