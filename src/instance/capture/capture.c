/* Storing a live subtree as a prefab. */
#include "instance/capture/capturer.h"

#include "instance/spawn/spawn.h"

#include <prefab/capture.h>

/* A prefab that is captured over another of its name keeps that one's aliases. */
static pf_status write_head(pfi_capture *capture) {
    pfi_source *source = capture->replaced ? pfi_prefab_source(capture->replaced) : NULL;
    pfi_reader reader = {0};
    msgpack_object document = {0};
    pf_status status = source ? pfi_read(&reader, source->bytes, source->size, &document) : PF_OK;
    const msgpack_object *aliases = status == PF_OK ? pfi_packed_find(&document, "aliases") : NULL;
    pfi_write_prefab_head(&capture->writer, aliases, capture->entry_count);
    pfi_reader_free(&reader);
    pfi_source_release(source);
    return status;
}

/* What the root's own prefab is made from is `nested` again, or else written in full. */
static pf_status find_instances(pfi_capture *capture, pf_object root, bool variant, bool nested) {
    PFI_TRY(pfi_orphan_settle(capture->world, pfi_index(root)));
    PFI_TRY(pfi_subtree_index_make(&capture->subtree, capture->world, &root, 1));
    PFI_TRY(pfi_capture_find_nested(capture, variant, nested));
    if (!pfi_is_instance_of(capture->world, root, capture->replaced))
        return capture->replaced ? pfi_capture_check_outer(capture) : PF_OK;
    PFI_TRY(pfi_instance_map_of(&capture->own, capture->world, root));
    PFI_TRY(pfi_capture_read_parameters(capture));
    return nested ? pfi_capture_keep_nesting(capture) : PF_OK;
}

static pf_status write_subtree(pfi_capture *capture) {
    capture->siblings = pfi_siblings_of_index(&capture->subtree);
    capture->objects = pfi_arena_allocate(&capture->subtree.arena, capture->subtree.objects.count,
                                          sizeof *capture->objects);
    if (!capture->siblings || !capture->objects)
        return PF_ERROR_MEMORY;
    pfi_capture_keep_ids(capture);
    PFI_TRY(pfi_capture_write_entries(capture));
    pfi_writer_clear(&capture->writer);
    capture->log = pfi_world_log(capture->world);
    PFI_TRY(write_head(capture));
    return pfi_capture_write_entries(capture);
}

static pfi_source *make_source(pf_world *world, pf_object root, const char *name, bool variant,
                               bool nested, const pfi_capture_surroundings *surroundings) {
    pfi_capture capture = {
        .world = world, .name = pfi_text_of(name), .surroundings = surroundings};
    pf_prefab *found = pfi_catalog_find(pfi_host_of(world)->store, capture.name);
    capture.replaced = found && pfi_text_equal(found->name, capture.name) ? found : NULL;
    pfi_writer_init(&capture.writer, world->allocator);
    pfi_source *source = NULL;
    if (find_instances(&capture, root, variant, nested) == PF_OK &&
        write_subtree(&capture) == PF_OK)
        source = pfi_source_create(world->allocator, name, capture.writer.bytes.items,
                                   capture.writer.bytes.count, NULL, 0);
    for (size_t i = 0; i < capture.opened.count; i++)
        pf_blueprint_close(capture.opened.items[i]);
    PFI_ARRAY_FREE(world->allocator, &capture.opened);
    pfi_authored_close(&capture.authored);
    pfi_instance_map_free(&capture.own);
    pfi_capture_free_paths(&capture);
    pfi_subtree_index_free(&capture.subtree);
    return source;
}

static pf_status check_arguments(const pf_world *world, pf_object root, const char *name) {
    PFI_TRY(pfi_world_check_exclusive(world));
    PFI_TRY(pfi_world_check(world, root));
    return name ? pfi_prefab_name_check(pfi_text_of(name)) : PFI_FAIL_NULL("the prefab's name");
}

pfi_source *pfi_capture_source(pf_world *world, pf_object root, const char *name, bool variant) {
    if (check_arguments(world, root, name) != PF_OK || pfi_world_check_migrated(world) != PF_OK)
        return NULL;
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_source *source = make_source(world, root, name, variant, true, NULL);
    /* An override needs a path, and an object that is written in full needs none. */
    if (!source && pfi_failure() == PF_ERROR_AMBIGUOUS)
        source = make_source(world, root, name, variant, false, NULL);
    if (source)
        pfi_error_restore(&before);
    return source;
}

pfi_source *pfi_capture_part(pf_world *world, pf_object root,
                             const pfi_capture_surroundings *surroundings) {
    return make_source(world, root, "", true, true, surroundings);
}

/* One call of pf_capture. */
typedef struct storing {
    pf_store *store;
    pfi_text name;
    bool replace;
    pf_object root;
    pfi_plan plan;
    pf_prefab *prefab;
} storing;

/* With `replace`, an alias stands for its prefab. */
static pf_status settle_name(storing *self) {
    pf_prefab *found = pfi_catalog_find(self->store, self->name);
    if (found && self->replace)
        self->name = found->name;
    pfi_source *source = found && !self->replace ? pfi_prefab_source(found) : NULL;
    pf_status status = PF_OK;
    if (source && !(source->captured && pfi_text_equal(found->name, self->name)))
        status = PFI_FAIL(PF_ERROR_EXISTS,
                          "'%.*s' names the prefab in %s; choose another name, or set `replace`",
                          PFI_SHOW(self->name), source->file);
    pfi_source_release(source);
    return status;
}

/* The prefab has compiled, and no load can come between this and the commit. */
static pf_status approve(void *user) {
    storing *self = user;
    if (!self->replace)
        PFI_TRY(settle_name(self));
    self->prefab = pfi_catalog_entry(self->store->catalog, self->name);
    if (!pfi_is_instance_of(self->plan.world, self->root, self->prefab))
        return PF_OK;
    return pfi_capture_plan_adoption(&self->plan, self->root,
                                     self->prefab->state->update.blueprint);
}

pf_prefab *pf_capture(pf_world *world, pf_object root, const char *name,
                      const pf_capture_desc *desc) {
    if (check_arguments(world, root, name) != PF_OK)
        return NULL;
    storing self = {.store = pfi_host_of(world)->store,
                    .name = pfi_text_of(name),
                    .replace = desc && desc->replace,
                    .root = root};
    pfi_source *source =
        settle_name(&self) == PF_OK
            ? pfi_capture_source(world, root, self.name.data, desc && desc->variant)
            : NULL;
    if (!source)
        return NULL;
    source->captured = true;
    self.plan = pfi_plan_begin(world);
    pf_status status =
        pfi_store_put(self.store, self.name, source,
                      &(pfi_task){.compile = true, .approve = approve, .approver = &self});
    pfi_source_release(source);
    (status == PF_OK ? pfi_plan_carry_out : pfi_plan_abandon)(&self.plan);
    return status == PF_OK ? self.prefab : NULL;
}
