/* Storing a live subtree as a prefab. */
#include "instance/capture.h"

#include "codec/reader.h"
#include "instance/host.h"
#include "store/catalog.h"
#include "store/change.h"
#include "store/contents.h"
#include "world/node.h"

#include <prefab/capture.h>

/* A walk over the prefabs that the captured one would be made from. */
typedef struct ancestry {
    const pfi_capture *capture;
    PFI_ARRAY(pf_prefab *) found;
    pfi_table seen;
    pf_status status;
} ancestry;

static bool is_same(const void *a, const void *b) {
    return a == b;
}

static pf_status add_ancestor(ancestry *walk, const char *written, pf_prefab *prefab) {
    const pfi_capture *capture = walk->capture;
    if (pfi_text_is(capture->name, written) ||
        (prefab && pfi_text_equal(capture->name, prefab->name)))
        return PFI_FAIL(PF_ERROR_CYCLE,
                        "prefab '%.*s' would be made from itself; choose another name",
                        PFI_SHOW(capture->name));
    if (!prefab || pfi_table_find(&walk->seen, pfi_hash_word(prefab->number), is_same, prefab))
        return PF_OK;
    PFI_TRY(pfi_table_insert(capture->world->allocator, &walk->seen, pfi_hash_word(prefab->number),
                             prefab));
    return PFI_PUSH(capture->world->allocator, &walk->found, prefab);
}

static void visit_dependency(void *user, const pf_dependency *dependency) {
    ancestry *walk = user;
    if (walk->status == PF_OK && dependency->kind != PF_DEPENDENCY_FIELD)
        walk->status = add_ancestor(walk, dependency->name, dependency->prefab);
}

static pf_status find_households(pfi_capture *capture, bool variant, ancestry *walk) {
    pf_store *store = pfi_host_of(capture->world)->store;
    for (size_t i = variant ? 0 : 1; i < capture->census.residents.count; i++) {
        pfi_resident *resident = &capture->census.residents.items[i];
        pfi_instance instance;
        pf_prefab *prefab = pfi_instance_at(capture->world, pfi_index(resident->object), &instance)
                                ? instance.blueprint->prefab
                                : NULL;
        /* An instance of a prefab that has gone is written out in full. */
        if (prefab && pfi_catalog_find(store, prefab->name) == prefab) {
            PFI_TRY(add_ancestor(walk, prefab->name.data, prefab));
            PFI_TRY(pfi_census_add_household(&capture->census, resident, instance));
        } else if (i == 0) {
            return PFI_FAIL(PF_ERROR_ARGUMENT,
                            "a variant needs the root of an instance whose prefab is loaded");
        }
    }
    for (size_t i = 0; walk->status == PF_OK && i < walk->found.count; i++)
        PFI_TRY(pf_prefab_dependencies(walk->found.items[i], visit_dependency, walk));
    return walk->status;
}

/* A prefab that is captured over another of its name keeps that one's aliases. */
static pf_status write_head(pfi_capture *capture) {
    pf_prefab *replaced = pfi_catalog_find(pfi_host_of(capture->world)->store, capture->name);
    pfi_source *source = replaced && pfi_text_equal(replaced->name, capture->name)
                             ? pfi_prefab_source(replaced)
                             : NULL;
    pfi_reader reader = {0};
    msgpack_object document = {0};
    pf_status status = source ? pfi_read(&reader, source->bytes, source->size, &document) : PF_OK;
    const msgpack_object *aliases = status == PF_OK ? pfi_packed_find(&document, "aliases") : NULL;
    msgpack_pack_map(&capture->writer.packer, aliases ? 2 : 1);
    if (aliases) {
        pfi_write_text(&capture->writer, pfi_text_of("aliases"));
        msgpack_pack_object(&capture->writer.packer, *aliases);
    }
    pfi_write_text(&capture->writer, pfi_text_of("nodes"));
    msgpack_pack_array(&capture->writer.packer, capture->entry_count);
    pfi_reader_free(&reader);
    if (source)
        pfi_source_release(source);
    return status;
}

static pf_status capture_subtree(pfi_capture *capture, pf_object root, bool variant,
                                 ancestry *walk) {
    pf_world *world = capture->world;
    PFI_TRY(pfi_census_take(&capture->census, world, &root, 1));
    PFI_TRY(find_households(capture, variant, walk));
    pfi_arena *arena = &capture->census.arena;
    size_t count = capture->census.residents.count;
    capture->siblings = pfi_arena_allocate(arena, count, sizeof *capture->siblings);
    capture->ids = pfi_arena_allocate(arena, count, sizeof *capture->ids);
    capture->entries = pfi_arena_allocate(arena, count, sizeof *capture->entries);
    capture->befores = pfi_arena_allocate(arena, count, sizeof(const pfi_resident *));
    if (!capture->siblings || !capture->ids || !capture->entries || !capture->befores)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_capture_name_residents(capture));
    PFI_TRY(pfi_capture_write_entries(capture));
    pfi_writer_clear(&capture->writer);
    capture->log = &world->registry->log;
    PFI_TRY(write_head(capture));
    return pfi_capture_write_entries(capture);
}

pfi_source *pfi_capture_source(pf_world *world, pf_object root, const char *name, bool variant) {
    if (pfi_world_check(world, root) != PF_OK ||
        (name ? pfi_prefab_name_check(pfi_text_of(name)) : PFI_FAIL_NULL("the prefab's name")) !=
            PF_OK)
        return NULL;
    pfi_world_sync(world);
    pfi_capture capture = {.world = world, .name = pfi_text_of(name)};
    ancestry walk = {.capture = &capture};
    pfi_writer_init(&capture.writer, world->allocator);
    pfi_source *source = NULL;
    if (capture_subtree(&capture, root, variant, &walk) == PF_OK)
        source = pfi_source_create(world->allocator, name, capture.writer.bytes.items,
                                   capture.writer.bytes.count, NULL, 0);
    pfi_release(world->allocator, walk.found.items);
    pfi_table_free(world->allocator, &walk.seen);
    pfi_release(world->allocator, capture.segments.items);
    pfi_release(world->allocator, capture.path.items);
    pfi_table_free(world->allocator, &capture.node_names);
    pfi_writer_free(&capture.writer);
    pfi_census_free(&capture.census);
    return source;
}

pf_prefab *pf_capture(pf_world *world, pf_object root, const char *name,
                      const pf_capture_desc *desc) {
    pfi_source *source = pfi_capture_source(world, root, name, desc && desc->variant);
    if (!source)
        return NULL;
    pf_store *store = pfi_host_of(world)->store;
    source->captured = true;
    pf_status status = pfi_store_put(store, pfi_text_of(name), source, NULL);
    pfi_source_release(source);
    return status == PF_OK ? pf_store_find_prefab(store, name) : NULL;
}
