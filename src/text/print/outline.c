/* Writing objects as an indented outline. */
#include "text/print/printer.h"

#include "clone/clone.h"
#include "instance/instance.h"
#include "store/store.h"
#include "world/world.h"

#include <prefab/blueprint.h>
#include <prefab/outline.h>
#include <prefab/spawn.h>
#include <stdlib.h>

/* Indentation and paths stop growing here, or a deep chain's outline would be quadratic. */
#define MAX_LEVELS 32

typedef struct outline {
    pf_world *world;
    const pfi_heap *heap;
    pfi_printer printer;
    pfi_subtree_index index;
    const pfi_sibling *siblings;
    const pfi_indexed_object *row; /* the object that is being written */
    PFI_ARRAY(pf_type) types;

    /* In a prefab's outline: where that object's values came from. */
    const pf_blueprint *blueprint;
    PFI_ARRAY(pf_override) overrides;
    PFI_ARRAY(const pf_override *) sorted;
    size_t taken;
} outline;

static void put(outline *out, const char *text) {
    pfi_print(&out->printer, text);
}

static void put_count(outline *out, const char *before, uint64_t count, const char *after) {
    put(out, before);
    pfi_print_scalar(&out->printer, pf_uint(count));
    put(out, after);
}

static void put_label(outline *out, const pfi_indexed_object *row, const char *special) {
    const pfi_sibling *sibling = &out->siblings[pfi_subtree_index_position(&out->index, row)];
    pfi_print_escaped(&out->printer, sibling->name, special);
    if (row->parent && !sibling->unique)
        put_count(out, "[", row->position, "]");
}

/* The last `count` segments of the way down to `row`; at most MAX_LEVELS. */
static void put_descent(outline *out, const pfi_indexed_object *row, size_t count) {
    if (count > 1) {
        put_descent(out, row->parent, count - 1);
        put(out, "/");
    }
    if (count > 0)
        put_label(out, row, "/:.$=\\");
}

/* Relative, unless that climbs more than once and the way from the root is shorter. */
static void put_path(outline *out, const pfi_indexed_object *target) {
    const pfi_indexed_object *from = out->row;
    const pfi_indexed_object *to = target;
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
    const pfi_indexed_object *target = pfi_subtree_index_find(&out->index, object);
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

/* A component that was removed has no line of its own. */
static pf_type heading_of(const pf_override *override) {
    return override->kind == PF_OVERRIDE_COMPONENT_REMOVED ? 0 : override->component;
}

static int by_heading(const void *first, const void *second) {
    const pf_override *a = *(const pf_override *const *)first;
    const pf_override *b = *(const pf_override *const *)second;
    if (heading_of(a) != heading_of(b))
        return heading_of(a) < heading_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static pf_status list_overrides(outline *out, pf_object object) {
    out->sorted.count = out->taken = 0;
    size_t count = pf_blueprint_overrides(out->blueprint, object, NULL, 0);
    if (count == 0)
        return PF_OK;
    PFI_TRY(PFI_RESERVE(out->heap->allocator, &out->overrides, count));
    PFI_TRY(PFI_RESERVE(out->heap->allocator, &out->sorted, count));
    pf_blueprint_overrides(out->blueprint, object, out->overrides.items, count);
    for (size_t i = 0; i < count; i++)
        out->sorted.items[out->sorted.count++] = &out->overrides.items[i];
    qsort((void *)out->sorted.items, count, sizeof *out->sorted.items, by_heading);
    return PF_OK;
}

/* The next to list under a component, or for 0 under the object itself; null if there is no more.
 * Ask for components in rising order. */
static const pf_override *take_override(outline *out, pf_type component) {
    while (out->taken < out->sorted.count) {
        const pf_override *next = out->sorted.items[out->taken];
        if (heading_of(next) > component)
            break;
        out->taken++;
        if (heading_of(next) == component)
            return next;
    }
    return NULL;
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
    const pf_override *next = take_override(out, component);
    while (next) {
        const pf_override *first = next;
        put_indent(out, levels);
        for (; next && next->prefab == first->prefab && !strcmp(verb_of(next), verb_of(first));
             next = take_override(out, component)) {
            put(out, next == first ? "# " : ", ");
            put_subject(out, next);
        }
        put(out, verb_of(first));
        /* A pack holds many prefabs, so its name alone says too little. */
        if (!strstr(first->file, ".prefab.") && !strstr(first->file, ".data.")) {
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

static void put_parameters(outline *out) {
    size_t count = 0;
    const pf_parameter *parameters = pf_blueprint_parameters(out->blueprint, &count);
    for (size_t i = 0; i < count; i++) {
        put(out, "  # parameter ");
        pfi_print_escaped(&out->printer, pfi_text_of(parameters[i].name), "");
        put(out, ": ");
        pfi_print_escaped(&out->printer,
                          out->blueprint->schema->types[parameters[i].type]->name.text, "");
        put(out, *parameters[i].description ? ". " : "");
        pfi_print_escaped(&out->printer, pfi_text_of(parameters[i].description), "");
        put(out, "\n");
    }
}

static pf_status put_object(outline *out, size_t position) {
    const pfi_indexed_object *row = out->row = &out->index.objects.items[position];
    size_t levels = row->depth < MAX_LEVELS ? row->depth : MAX_LEVELS;
    const pf_prefab *base = NULL;
    if (out->blueprint) {
        pf_object original = pf_blueprint_object(out->blueprint, position);
        base = pf_blueprint_base(out->blueprint, original);
        PFI_TRY(list_overrides(out, original));
    }
    put_indent(out, levels);
    put(out, row->parent ? "- " : out->siblings[position].name.length == 0 ? "(unnamed)" : "");
    put_label(out, row, "\\");
    if (row->depth > levels)
        put_count(out, " (depth ", row->depth, ")");
    if (base) {
        put(out, row->parent ? " (instance of " : " (variant of ");
        pfi_print_escaped(&out->printer, base->name, "");
        put(out, ")");
    }
    put(out, pf_active(out->world, row->object) ? "\n" : " (inactive)\n");
    if (out->blueprint && position == 0)
        put_parameters(out);
    put_overrides(out, 0, levels + 1);
    return put_components(out, row->object, levels + 1);
}

static pf_status put_tree(outline *out, pf_object root) {
    pf_status status = pfi_subtree_index_make(&out->index, out->world, &root, 1);
    if (status == PF_OK && !(out->siblings = pfi_siblings_of_index(&out->index)))
        status = PF_ERROR_MEMORY;
    for (size_t i = 0; status == PF_OK && i < out->index.objects.count && !out->printer.refused;
         i++)
        status = put_object(out, i);
    pfi_subtree_index_free(&out->index);
    return status;
}

/* With a blueprint, the one root is a fresh instance of it. */
static pf_status write_trees(pf_world *world, const pf_object *roots, size_t count,
                             const pf_blueprint *blueprint, pf_sink sink) {
    char buffer[PFI_PRINT_BUFFER_SIZE];
    outline out = {
        .world = world,
        .heap = pfi_world_heap(world),
        .blueprint = blueprint,
        .printer = {
            .sink = sink, .print_reference = put_reference, .user = &out, .buffer = buffer}};
    pf_status status = PF_OK;
    for (size_t i = 0; i < count && status == PF_OK && !out.printer.refused; i++) {
        put(&out, i > 0 ? "\n" : "");
        status = put_tree(&out, roots[i]);
    }
    PFI_ARRAY_FREE(out.heap->allocator, &out.overrides);
    PFI_ARRAY_FREE(out.heap->allocator, &out.sorted);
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
    pf_status status = world ? pfi_blit_blueprint(world, blueprint, &root) : pfi_failure();
    *done = (status != PF_OK && status != PF_ERROR_BUSY) || atomic_load(&registry->epoch) == epoch;
    if (world && status == PF_OK && *done)
        status = write_trees(world, &root, 1, blueprint, sink);
    pf_world_destroy(world);
    pf_blueprint_close(blueprint);
    return *done ? status : PF_OK;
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
