/* Listing the instances of a prefab, by the page. */
#include "instance/diff/diff.h"

#include <prefab/instances.h>

/* Blueprints are few beside their pages, so the latest answers are kept. */
#define REMEMBERED 64U

typedef struct search {
    const pf_prefab *prefab;
    bool variants;
    const pf_blueprint *asked[REMEMBERED];
    bool nests[REMEMBERED];
} search;

static const pf_blueprint *base_of(const pf_blueprint *version) {
    return version->heritage ? version->heritage->from : NULL;
}

static bool is_wanted(const search *self, const pf_blueprint *version) {
    while (version && version->prefab != self->prefab)
        version = self->variants ? base_of(version) : NULL;
    return version != NULL;
}

static bool nests_wanted(search *self, const pf_blueprint *blueprint) {
    size_t at = pfi_hash_word((uintptr_t)blueprint) % REMEMBERED;
    if (self->asked[at] != blueprint) {
        self->asked[at] = blueprint;
        self->nests[at] = false;
        for (size_t i = 0; !self->nests[at] && i < blueprint->nested_roots.count; i++)
            self->nests[at] =
                is_wanted(self, pfi_nested_version(blueprint, blueprint->nested_roots.items[i]));
    }
    return self->nests[at];
}

/* The lanes of a page that its layout makes wanted roots. */
static uint64_t slot_lanes(search *self, const pfi_chunk *chunk, uint32_t first) {
    const pf_blueprint *blueprint = chunk->pool->blueprint;
    if (!blueprint)
        return 0;
    if (first == chunk->first && is_wanted(self, blueprint))
        return UINT64_MAX;
    if (chunk->shift)
        return is_wanted(self, pfi_nested_version(blueprint, pfi_node_of(chunk, first)))
                   ? UINT64_MAX
                   : 0;
    return blueprint->nested_roots.count && nests_wanted(self, blueprint) ? UINT64_MAX : 0;
}

/* Those that a binding may make so. */
static uint64_t bound_lanes(const pfi_overlay *overlay, uint64_t edited) {
    uint64_t lanes = 0;
    for (edited = overlay && overlay->extras ? edited : 0; edited; edited &= edited - 1) {
        uint32_t lane = pfi_lowest_bit(edited);
        if (overlay->extras[lane].binding || (overlay->owners && overlay->owners[lane].holder))
            lanes |= pfi_bit(lane);
    }
    return lanes;
}

size_t pf_world_instances(const pf_world *world, const pf_prefab *prefab, pf_object *roots,
                          size_t capacity, const pf_instances_desc *desc) {
    if (pfi_world_check_given(world) != PF_OK || !pfi_given(prefab, "the prefab"))
        return 0;
    search self = {.prefab = prefab, .variants = desc && desc->variants};
    size_t count = 0;
    for (uint32_t number = 1; number < world->page_count; number++) {
        const pfi_page *page = &world->pages[number];
        const pfi_chunk *chunk = page->chunk;
        if (!chunk->live)
            continue;
        uint32_t first = number * PFI_LANES;
        uint64_t shown = (chunk->shift ? chunk->live : UINT64_MAX) & ~(page->dead | page->hidden),
                 edited = chunk->shift || !chunk->edited ? chunk->edited : UINT64_MAX;
        for (uint64_t lanes =
                 shown & (slot_lanes(&self, chunk, first) | bound_lanes(page->overlay, edited));
             lanes; lanes &= lanes - 1) {
            uint32_t index = first + pfi_lowest_bit(lanes);
            if (!is_wanted(&self, pfi_version_at(world, index)))
                continue;
            if (roots && count < capacity)
                roots[count] = pfi_handle(world, index);
            count++;
        }
    }
    return count;
}

bool pf_prefab_is_variant_of(pf_prefab *prefab, const pf_prefab *base) {
    pf_blueprint *blueprint = pfi_given(base, "the base") ? pf_blueprint_open(prefab) : NULL;
    bool found =
        blueprint && is_wanted(&(search){.prefab = base, .variants = true}, base_of(blueprint));
    pf_blueprint_close(blueprint);
    return found;
}
