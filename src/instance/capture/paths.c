/* The paths in a captured prefab: by inherited ids, else short ones by name, else by new ids. */
#include "instance/capture/capturer.h"

#include <stdio.h>

#define MOST_RELATIVE_SEGMENTS 8

/* How paths can name a blueprint's nodes. */
typedef struct pfi_node_names {
    const pf_blueprint *blueprint;
    const pfi_sibling *siblings;
    const pfi_id **ids; /* by node: the one of the outermost scope, or null */
} pfi_node_names;

typedef struct pfi_path_segment {
    pfi_text text;
    enum {
        PFI_SEGMENT_LITERAL,
        PFI_SEGMENT_NAME,
        PFI_SEGMENT_ID
    } kind;
} pfi_path_segment;

static const pfi_node_names *node_names(pfi_capture *capture, const pf_blueprint *blueprint) {
    uint64_t hash = pfi_hash_word((uintptr_t)blueprint);
    pfi_node_names *names = pfi_table_at(&capture->node_names, hash);
    if (names)
        return names;
    pfi_arena *arena = &capture->subtree.arena;
    names = pfi_arena_allocate(arena, 1, sizeof *names);
    if (!names)
        return NULL;
    *names = (pfi_node_names){blueprint, pfi_siblings_of_layout(arena, blueprint->layout),
                              pfi_outermost_ids(arena, blueprint->layout->node_count,
                                                blueprint->ids, blueprint->id_count)};
    if (!names->siblings || !names->ids)
        return NULL;
    return pfi_table_insert(arena->allocator, &capture->node_names, hash, names) == PF_OK ? names
                                                                                          : NULL;
}

void pfi_capture_keep_ids(pfi_capture *capture) {
    const pfi_subtree_index *subtree = &capture->subtree;
    const pfi_instance_map *base = subtree->objects.items->nested;
    pfi_instance instance;
    if (!pfi_instance_at(capture->world, pfi_index(subtree->objects.items->object), &instance))
        return;
    const pf_blueprint *blueprint = capture->root_blueprint = instance.blueprint;
    for (size_t i = 0; i < blueprint->id_count && blueprint->ids[i].scope == 0; i++) {
        const pfi_id *id = &blueprint->ids[i];
        const pfi_indexed_object *indexed =
            pfi_subtree_index_find(subtree, pfi_instance_object(&instance, id->node));
        /* A variant has its base's ids already. */
        if (indexed && !(base && indexed->nested == base &&
                         pfi_blueprint_id(base->instance.blueprint, 0, id->name) != PFI_NO_NODE))
            pfi_captured(capture, indexed)->id = id->name;
    }
}

static pf_status prepend(pfi_capture *capture, pfi_path_segment segment) {
    return PFI_PUSH(capture->world->allocator, &capture->segments, segment);
}

static pf_status prepend_literal(pfi_capture *capture, const char *text) {
    return prepend(capture, (pfi_path_segment){pfi_text_of(text), PFI_SEGMENT_LITERAL});
}

static pf_status prepend_name(pfi_capture *capture, const pfi_sibling *sibling,
                              const pf_blueprint *blueprint) {
    if (sibling->unique)
        return prepend(capture, (pfi_path_segment){sibling->name, PFI_SEGMENT_NAME});
    return PFI_FAIL(PF_ERROR_AMBIGUOUS,
                    "no path can name the object '%.*s' of prefab '%s'; give it an id there",
                    PFI_SHOW(sibling->name), pf_prefab_name(blueprint->prefab));
}

static pf_status write_segments(pfi_capture *capture) {
    capture->path.count = 0;
    for (size_t i = capture->segments.count; i--;) {
        const pfi_path_segment *segment = &capture->segments.items[i];
        PFI_TRY(
            PFI_RESERVE(capture->world->allocator, &capture->path, 2 * segment->text.length + 2));
        char *end = capture->path.items + capture->path.count;
        if (segment->kind == PFI_SEGMENT_ID)
            *end++ = '$';
        if (segment->kind == PFI_SEGMENT_LITERAL)
            end = (char *)memcpy(end, segment->text.data, segment->text.length) +
                  segment->text.length;
        else
            end += pfi_path_escape(segment->text, end);
        if (i)
            *end++ = '/';
        capture->path.count = (size_t)(end - capture->path.items);
    }
    pfi_write_text(&capture->writer, (pfi_text){capture->path.items, capture->path.count});
    return capture->writer.status;
}

pf_status pfi_capture_write_target(pfi_capture *capture, const pf_blueprint *blueprint,
                                   uint32_t node) {
    const pfi_node_names *names = node_names(capture, blueprint);
    if (!names)
        return PF_ERROR_MEMORY;
    capture->segments.count = 0;
    while (node != 0) {
        const pfi_id *id = names->ids[node];
        PFI_TRY(id ? prepend(capture, (pfi_path_segment){id->name, PFI_SEGMENT_ID})
                   : prepend_name(capture, &names->siblings[node], blueprint));
        node = id ? id->scope : blueprint->layout->nodes[node].parent;
    }
    return write_segments(capture);
}

pf_status pfi_override_path(pf_world *world, pfi_arena *arena, pfi_level target, pfi_text *path) {
    pfi_capture capture = {.world = world, .subtree.arena.allocator = world->allocator};
    pfi_writer_init(&capture.writer, world->allocator);
    pf_status status = pfi_capture_write_target(&capture, target.blueprint, target.node);
    if (status == PF_OK) {
        *path = pfi_scanned_text(capture.writer.bytes.items);
        path->data = pfi_arena_duplicate(arena, path->data, path->length);
        status = path->data ? PF_OK : PF_ERROR_MEMORY;
    }
    pfi_capture_free_paths(&capture);
    pfi_arena_free(&capture.subtree.arena);
    return status;
}

void pfi_capture_free_paths(pfi_capture *capture) {
    const pf_allocator *allocator = capture->world->allocator;
    pfi_release(allocator, capture->segments.items);
    pfi_release(allocator, capture->path.items);
    pfi_table_free(allocator, &capture->node_names);
    pfi_writer_free(&capture->writer);
}

static const pfi_sibling *sibling_of(const pfi_capture *capture,
                                     const pfi_indexed_object *indexed) {
    return &capture->siblings[pfi_subtree_index_position(&capture->subtree, indexed)];
}

/* Leaves no segments if there is no short path by names. */
static pf_status try_relative(pfi_capture *capture, const pfi_indexed_object *from,
                              const pfi_indexed_object *to) {
    size_t ups = 0;
    while (from != to) {
        bool descends = to->depth >= from->depth;
        if (capture->segments.count + ups == MOST_RELATIVE_SEGMENTS ||
            (descends && !sibling_of(capture, to)->unique)) {
            capture->segments.count = 0;
            return PF_OK;
        }
        if (descends) {
            PFI_TRY(prepend(capture,
                            (pfi_path_segment){sibling_of(capture, to)->name, PFI_SEGMENT_NAME}));
            to = to->parent;
        } else {
            ups++;
            from = from->parent;
        }
    }
    for (; ups; ups--)
        PFI_TRY(prepend_literal(capture, ".."));
    return capture->segments.count ? PF_OK : prepend_literal(capture, ".");
}

static pf_status prepend_own_id(pfi_capture *capture, const pfi_indexed_object *indexed) {
    pfi_text *id = &pfi_captured(capture, indexed)->id;
    while (!id->length) {
        char text[32];
        size_t length = (size_t)snprintf(text, sizeof text, "object-%u", ++capture->made_ids);
        if (capture->root_blueprint &&
            pfi_blueprint_id(capture->root_blueprint, 0, (pfi_text){text, length}) != PFI_NO_NODE)
            continue;
        *id = (pfi_text){pfi_arena_duplicate(&capture->subtree.arena, text, length), length};
        if (!id->data)
            return PF_ERROR_MEMORY;
    }
    return prepend(capture, (pfi_path_segment){*id, PFI_SEGMENT_ID});
}

static pf_status make_absolute(pfi_capture *capture, const pfi_indexed_object *to) {
    while (pfi_is_inherited(to)) {
        const pfi_instance_map *members = to->nested;
        const pfi_node_names *names = node_names(capture, members->instance.blueprint);
        if (!names)
            return PF_ERROR_MEMORY;
        const pfi_id *id = names->ids[to->node];
        PFI_TRY(id ? prepend(capture, (pfi_path_segment){id->name, PFI_SEGMENT_ID})
                   : prepend_name(capture, sibling_of(capture, to), names->blueprint));
        to = id ? pfi_subtree_index_find(&capture->subtree,
                                         pfi_instance_map_object(members, id->scope))
                : to->parent;
        if (id && !to->parent)
            return PF_OK;
    }
    if (to->parent)
        return prepend_own_id(capture, to);
    return prepend_literal(capture, capture->segments.count ? "" : "/");
}

/* Whether the object, or one not far above it, inherits an id. */
static pf_status find_id_nearby(pfi_capture *capture, const pfi_indexed_object *to, bool *found) {
    for (size_t i = 0; i < MOST_RELATIVE_SEGMENTS && !*found && pfi_is_inherited(to); i++) {
        const pfi_node_names *names = node_names(capture, to->nested->instance.blueprint);
        if (!names)
            return PF_ERROR_MEMORY;
        *found = names->ids[to->node] != NULL;
        to = to->parent;
    }
    return PF_OK;
}

/* An id outlasts a rename in the prefab that it is from. Leaves no segments if no path has one. */
static pf_status try_inherited_id(pfi_capture *capture, const pfi_indexed_object *to) {
    bool found = false;
    PFI_TRY(find_id_nearby(capture, to, &found));
    if (!found)
        return PF_OK;
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_status status = make_absolute(capture, to);
    if (status != PF_ERROR_AMBIGUOUS)
        return status;
    capture->segments.count = 0;
    pfi_error_restore(&before);
    return PF_OK;
}

pf_status pfi_capture_write_path(pfi_capture *capture, const pfi_indexed_object *from,
                                 const pfi_indexed_object *to) {
    capture->segments.count = 0;
    if (from != to)
        PFI_TRY(try_inherited_id(capture, to));
    if (!capture->segments.count)
        PFI_TRY(try_relative(capture, from, to));
    if (!capture->segments.count)
        PFI_TRY(make_absolute(capture, to));
    return write_segments(capture);
}
