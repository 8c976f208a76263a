/* Making objects by hand, and their names and activity. */
#include "world/objects/edit.h"

bool pf_alive(const pf_world *world, pf_object object) {
    return world && pfi_live_chunk(world, object);
}

static pf_status check_name(pfi_text name) {
    return pfi_text_valid(name) ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "the name is not UTF-8");
}

void pfi_install_name(pf_world *world, uint32_t index, pf_string name) {
    pfi_extra *extra = pfi_reserved_extra(world, index);
    pfi_string_release(&extra->name);
    extra->name = name;
    pfi_overlay_of(world, index)->renamed |= pfi_bit(index);
    pfi_mark_edited(world, index);
}

pf_status pfi_put_name(pf_world *world, uint32_t index, pfi_text name) {
    pf_string string;
    PFI_TRY(pfi_reserve_extra(world, index));
    PFI_TRY(pfi_string_make(&world->heap, name, &string));
    pfi_install_name(world, index, string);
    return PF_OK;
}

const char *pf_name(const pf_world *world, pf_object object) {
    return pfi_world_check(world, object) == PF_OK ? pfi_object_name(world, pfi_index(object)).data
                                                   : NULL;
}

pf_status pf_rename(pf_world *world, pf_object object, const char *name) {
    PFI_TRY(pfi_world_check_editable(world, object));
    PFI_TRY(check_name(pfi_text_of(name)));
    bool was_touched = pfi_is_touched(world, object, PFI_NAME_COMPONENT, 0);
    PFI_TRY(pfi_touch(world, object, PFI_NAME_COMPONENT, 0));
    pf_status status = pfi_put_name(world, pfi_index(object), pfi_text_of(name));
    if (status != PF_OK && !was_touched)
        pfi_untouch(world, object, PFI_NAME_COMPONENT, 0);
    return status;
}

pf_status pfi_attach_new(pf_world *world, uint32_t index, uint32_t parent) {
    PFI_TRY(pfi_link_last(world, index, parent));
    pfi_refresh_activity(world, index);
    return PF_OK;
}

static PFI_NOINLINE pf_status make_bare_pool(pf_world *world) {
    pfi_structure structure = {.allocator = world->allocator};
    PFI_TRY(pfi_structure_add_node(&structure, PFI_NO_NODE, pfi_text_of(""), true));
    world->bare = pfi_pool_of_structure(world, &structure, NULL);
    pfi_structure_free(&structure);
    return world->bare ? PF_OK : PF_ERROR_MEMORY;
}

pf_object pf_create(pf_world *world, const char *name, pf_object parent) {
    pfi_text text = pfi_text_of(name);
    pf_status status =
        parent.id ? pfi_world_check_editable(world, parent) : pfi_world_check_thawed(world);
    if (status != PF_OK || (text.length && check_name(text) != PF_OK) ||
        (!world->bare && make_bare_pool(world) != PF_OK) ||
        pfi_pool_reserve(world, world->bare, 1) != PF_OK)
        return (pf_object){0};
    uint8_t *data;
    pf_object object = pfi_pool_take_one(world, world->bare, &data);
    uint32_t index = pfi_index(object);
    if ((text.length && pfi_put_name(world, index, text) != PF_OK) ||
        (parent.id && pfi_attach_new(world, index, pfi_index(parent)) != PF_OK)) {
        pfi_discard(world, index);
        return (pf_object){0};
    }
    return object;
}

/* The objects whose activity follows that of `root`: those with no inactive object in between. */
static uint32_t next_follower(const pf_world *world, uint32_t root, uint32_t index) {
    index = pfi_next_in_tree(world, root, index);
    while (index && !pfi_is_active(world, index))
        index = pfi_after_subtree(world, root, index);
    return index;
}

bool pfi_refresh_activity(pf_world *world, uint32_t root) {
    uint32_t parent = pfi_parent(world, root);
    bool dormant = !pfi_is_active(world, root) || (parent && pfi_is_dormant(world, parent));
    if (dormant == pfi_is_dormant(world, root))
        return false;
    for (uint32_t index = root; index; index = next_follower(world, root, index)) {
        pfi_page_of(world, index)->flipped_dormant ^= pfi_bit(index);
        pfi_mark_edited(world, index);
    }
    return true;
}

void pfi_announce_activity(pf_world *world, uint32_t root) {
    if (!(world->hook_kinds & PFI_HOOK_ACTIVE))
        return;
    bool active = !pfi_is_dormant(world, root);
    for (uint32_t index = root; index; index = next_follower(world, root, index))
        pfi_run_active_hooks(world, index, active);
}

void pfi_put_active(pf_world *world, uint32_t index, bool active) {
    if (pfi_is_active(world, index) == active)
        return;
    pfi_page_of(world, index)->flipped_active ^= pfi_bit(index);
    pfi_mark_edited(world, index);
}

pf_status pf_set_active(pf_world *world, pf_object object, bool active) {
    PFI_TRY(pfi_world_check_editable(world, object));
    pfi_world_sync(world);
    if (active != pfi_is_active(world, pfi_index(object)))
        pfi_touch_activity(world, object, true);
    pfi_put_active(world, pfi_index(object), active);
    if (pfi_refresh_activity(world, pfi_index(object)))
        pfi_announce_activity(world, pfi_index(object));
    return PF_OK;
}

bool pf_active(const pf_world *world, pf_object object) {
    return pfi_world_check(world, object) == PF_OK && pfi_is_active(world, pfi_index(object));
}

bool pf_active_in_hierarchy(const pf_world *world, pf_object object) {
    return pfi_world_check(world, object) == PF_OK && !pfi_is_dormant(world, pfi_index(object));
}

void pfi_place_hidden(pf_world *world, uint32_t root, uint32_t parent) {
    pfi_link(world, root, parent, 0);
    if (parent && pfi_refresh_activity(world, root))
        pfi_announce_activity(world, root);
}
