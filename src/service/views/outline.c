/* The methods that give a world as the rows of a tree, of which some branches are open.
 *
 * One pass counts the rows, and notes where each span of siblings starts. Then only the rows that
 * were asked for are looked at. */
#include "service/calls/calls.h"

#include <prefab/store.h>

#define DEFAULT_ROWS 100
#define MOST_ROWS 1000
#define LONG_SPAN 256

/* The children of an open object, or the roots. */
typedef struct family {
    struct family *outer;
    uint32_t parent;
    size_t depth, count;
} family;

/* Siblings in consecutive rows, up to the next span's. */
typedef struct span {
    const family *family;
    uint32_t first;
    size_t row, position;
} span;

/* An object that is open, or else an anchor. Its index is 0 if it is gone. */
typedef struct stop {
    uint32_t index;
    bool open;
    size_t old_row;
} stop;

typedef struct outline {
    pfi_call *call;
    pfi_served_world *served;
    const pf_world *world;
    /* By page, a bit for each lane. A span ends after a stop. */
    uint64_t *open, *stops;
    PFI_ARRAY(span) spans;
    pfi_table anchors; /* stops, by index */
    const stop *anchor;
    int64_t shift; /* of that one's row */
    size_t count;
} outline;

static void write_link(pfi_call *call, const pfi_served_world *served, const char *key,
                       uint32_t index) {
    pfi_write_word(call->result, key);
    if (index)
        pfi_write_handle(call->result, served, pfi_handle(served->world, index));
    else
        msgpack_pack_nil(&call->result->packer);
}

/* The caller adds `more` entries. */
static void write_row(pfi_call *call, const pfi_served_world *served, uint32_t index,
                      size_t more) {
    const pf_world *world = served->world;
    const pf_blueprint *version = pfi_version_at(world, index);
    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 8 + more);
    write_link(call, served, "handle", index);
    pfi_write_text_entry(out, "name", pfi_object_name(world, index).data);
    pfi_write_word(out, "prefab");
    if (version && version->prefab)
        pfi_write_word(out, pf_prefab_name(version->prefab));
    else
        msgpack_pack_nil(&out->packer);
    pfi_write_flag_entry(out, "active", pfi_is_active(world, index));
    pfi_write_flag_entry(out, "dormant", pfi_is_dormant(world, index));
    pfi_write_flag_entry(out, "has_children", pfi_first_child(world, index) != 0);
    write_link(call, served, "parent", pfi_parent(world, index));
    write_link(call, served, "next", pfi_next_sibling(world, index));
}

/* The index is 0 for an object that is gone. */
static pf_status take_index(pfi_call *call, const msgpack_object *packed, const char *what,
                            pfi_served_world **served, uint32_t *index) {
    pf_object object;
    PFI_TRY(pfi_take_identifier(call, packed, PFI_HANDLE_LETTER, what, served, &object.id));
    *index = pf_alive((*served)->world, object) ? pfi_index(object) : 0;
    return PF_OK;
}

static pf_status method_rows(pfi_call *call) {
    size_t count;
    const msgpack_object *handles = pfi_one_or_many(call->arguments[0], &count);
    pfi_served_world *served = NULL;
    msgpack_pack_array(&call->result->packer, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        PFI_TRY(take_index(call, &handles[i], "the object", &served, &index));
        if (index)
            write_row(call, served, index, 0);
        else
            msgpack_pack_nil(&call->result->packer);
        PFI_TRY(pfi_reply_check(call, 0, 0));
    }
    return PF_OK;
}

static bool is_marked(const uint64_t *marks, uint32_t index) {
    return marks[index / PFI_LANES] & pfi_bit(index);
}

/* As pfi_next_root goes, but for a whole page at once. */
static uint64_t root_lanes(const pf_world *world, uint32_t number) {
    const pfi_page *page = &world->pages[number];
    const pfi_chunk *chunk = page->chunk;
    uint64_t moved = page->overlay ? page->overlay->moved : 0;
    /* A layout's root counts as moved only while it has a parent. */
    uint64_t tops = chunk->first != number * PFI_LANES ? 0 : chunk->shift ? UINT64_MAX : 1;
    uint64_t roots = tops & ~moved;
    for (moved &= ~tops; moved; moved &= moved - 1)
        if (!page->overlay->links[pfi_lowest_bit(moved)].parent)
            roots |= moved & (0 - moved);
    return roots ? roots & pfi_live_lanes(page) & ~page->hidden : 0;
}

static uint32_t root_after(const pf_world *world, uint32_t index) {
    uint64_t later = ~(pfi_bit(index) | (pfi_bit(index) - 1));
    for (uint32_t number = index / PFI_LANES; number < world->page_count; number++) {
        uint64_t lanes = root_lanes(world, number) & later;
        if (lanes)
            return number * PFI_LANES + pfi_lowest_bit(lanes);
        later = UINT64_MAX;
    }
    return 0;
}

static uint32_t after(const pf_world *world, const family *among, uint32_t index) {
    return among->parent ? pfi_next_sibling(world, index) : root_after(world, index);
}

/* Counts `*index`, and the siblings that follow it in its page as far as a stop. It leaves
 * `*index` at the last of them. */
static size_t pass_page(const outline *self, const family *among, uint32_t *index) {
    uint32_t number = *index / PFI_LANES, first = number * PFI_LANES, lane = *index % PFI_LANES;
    uint64_t stops = self->stops[number];
    size_t count = 1;
    if (!among->parent) {
        uint64_t lanes = root_lanes(self->world, number) >> lane << lane;
        for (; !(stops & lanes & (0 - lanes)) && (lanes & (lanes - 1)); lanes &= lanes - 1)
            count++;
        lane = pfi_lowest_bit(lanes);
    } else if (!stops && pfi_is_moved(self->world, *index)) {
        const pfi_links *links = self->world->pages[number].overlay->links;
        for (uint32_t next; (next = links[lane].next - first) < PFI_LANES; lane = next)
            count++;
    }
    *index = first + lane;
    return count;
}

/* For the row that was counted last. The anchor that was given first wins. */
static void note_stop(outline *self, uint32_t index) {
    const stop *anchor = pfi_table_at(&self->anchors, pfi_hash_word(index));
    if (!anchor || (self->anchor && self->anchor < anchor))
        return;
    self->anchor = anchor;
    self->shift = (int64_t)self->count - 1 - (int64_t)anchor->old_row;
}

static pf_status count_rows(outline *self, family *among) {
    for (uint32_t index = root_after(self->world, 0); index;) {
        span begun = {among, index, self->count, among->count};
        PFI_TRY(PFI_PUSH(self->call->service->allocator, &self->spans, begun));
        uint32_t last;
        do {
            self->count += pass_page(self, among, &index);
            index = after(self->world, among, last = index);
        } while (index && !is_marked(self->stops, last) && self->count - begun.row < LONG_SPAN);
        among->count += self->count - begun.row;
        if (is_marked(self->stops, last))
            note_stop(self, last);
        if (is_marked(self->open, last) && pfi_first_child(self->world, last)) {
            family *inner = pfi_arena_allocate(&self->call->arena, 1, sizeof *inner);
            if (!inner)
                return PF_ERROR_MEMORY;
            *inner = (family){among, last, among->depth + 1, 0};
            among = inner;
            index = pfi_first_child(self->world, last);
        }
        for (; !index && among->outer; among = among->outer)
            index = after(self->world, among->outer, among->parent);
    }
    return PF_OK;
}

static void write_rows(const outline *self, size_t first, size_t end) {
    pfi_writer *out = self->call->result;
    msgpack_pack_array(&out->packer, end - first);
    for (size_t i = 0; i < self->spans.count && self->spans.items[i].row < end; i++) {
        const span *at = &self->spans.items[i];
        size_t span_end = i + 1 < self->spans.count ? at[1].row : self->count;
        uint32_t index = at->first;
        for (size_t row = at->row; span_end > first && row < span_end && row < end; row++) {
            index = row > at->row ? after(self->world, at->family, index) : index;
            if (row < first)
                continue;
            write_row(self->call, self->served, index, 3);
            pfi_write_number_entry(out, "depth", at->family->depth);
            pfi_write_number_entry(out, "position", at->position + row - at->row);
            pfi_write_number_entry(out, "siblings", at->family->count);
        }
    }
}

/* Reads the options that name objects. They tell the world, so this comes before the marks. */
static pf_status take_stops(outline *self, stop **stops, size_t *count) {
    pfi_call *call = self->call;
    const msgpack_object *open = pfi_option(call, "open"), *anchors = pfi_option(call, "anchors");
    if (anchors && anchors->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("anchors", "a map", anchors);
    size_t open_count = 0, anchor_count = anchors ? anchors->via.map.size : 0;
    open = open ? pfi_one_or_many(open, &open_count) : NULL;
    stop *at = *stops = pfi_arena_allocate(&call->arena, anchor_count + open_count, sizeof *at);
    if (!at)
        return PF_ERROR_MEMORY;
    *count = anchor_count + open_count;
    for (size_t i = 0; i < anchor_count; i++, at++) {
        const msgpack_object_kv *anchor = &anchors->via.map.ptr[i];
        PFI_TRY(take_index(call, &anchor->key, "an anchor", &self->served, &at->index));
        PFI_TRY(pfi_take_count(&anchor->val, "an anchor's row", &at->old_row));
    }
    for (size_t i = 0; i < open_count; i++, at++) {
        PFI_TRY(take_index(call, &open[i], "an open object", &self->served, &at->index));
        at->open = true;
    }
    return PF_OK;
}

static pf_status mark_stops(outline *self, stop *stops, size_t count) {
    pfi_arena *arena = &self->call->arena;
    self->open = pfi_arena_allocate(arena, self->world->page_count + 1, sizeof(uint64_t));
    self->stops = pfi_arena_allocate(arena, self->world->page_count + 1, sizeof(uint64_t));
    if (!self->open || !self->stops)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_table_in_arena(arena, count, &self->anchors));
    for (stop *at = stops; at < stops + count; at++) {
        if (!at->open && !is_marked(self->stops, at->index))
            pfi_table_put(&self->anchors, pfi_hash_word(at->index), at);
        self->stops[at->index / PFI_LANES] |= pfi_bit(at->index);
        self->open[at->index / PFI_LANES] |= at->open ? pfi_bit(at->index) : 0;
    }
    return PF_OK;
}

static pf_status write_outline(outline *self) {
    pfi_call *call = self->call;
    size_t first = 0, limit = DEFAULT_ROWS, stop_count = 0;
    stop *stops = NULL;
    family roots = {0};
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &self->served));
    PFI_TRY(pfi_option_count(call, "first", &first));
    PFI_TRY(pfi_option_count(call, "limit", &limit));
    if (limit > MOST_ROWS)
        return PFI_FAIL(PF_ERROR_LIMIT, "an outline gives at most %d rows", MOST_ROWS);
    PFI_TRY(take_stops(self, &stops, &stop_count));
    self->served = self->served ? self->served : call->service->worlds.items;
    self->world = self->served->world;
    PFI_TRY(mark_stops(self, stops, stop_count));
    PFI_TRY(count_rows(self, &roots));

    limit = limit < self->count ? limit : self->count;
    int64_t shifted = (int64_t)first + self->shift;
    first = shifted < 0 ? 0 : (size_t)shifted;
    first = first < self->count - limit ? first : self->count - limit;
    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 4);
    pfi_write_number_entry(out, "count", self->count);
    pfi_write_word(out, "shift");
    msgpack_pack_int64(&out->packer, self->shift);
    pfi_write_number_entry(out, "first", first);
    pfi_write_word(out, "rows");
    write_rows(self, first, first + limit);
    return PF_OK;
}

static pf_status method_outline(pfi_call *call) {
    outline self = {.call = call};
    pf_status status = write_outline(&self);
    PFI_ARRAY_FREE(call->service->allocator, &self.spans);
    return status;
}

static pf_status method_ancestors(pfi_call *call) {
    const pf_world *world = call->target.served->world;
    uint32_t parent = pfi_parent(world, pfi_index(call->target.object));
    size_t count = 0;
    for (uint32_t at = parent; at; at = pfi_parent(world, at))
        count++;
    PFI_TRY(pfi_reply_reserve(call, count, PFI_PACKED_HANDLE_SIZE));
    msgpack_pack_array(&call->result->packer, count);
    for (uint32_t at = parent; at; at = pfi_parent(world, at))
        pfi_write_handle(call->result, call->target.served, pfi_handle(world, at));
    return PF_OK;
}

const pfi_method pfi_outline_methods[] = {
    {PFI_METHOD(outline, "options", 0, 0),
     .options = {"world", "open", "first", "limit", "anchors"}},
    {PFI_METHOD(rows, "handles", 1, 1)},
    {PFI_METHOD(ancestors, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {.run = NULL},
};
