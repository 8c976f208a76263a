/* Where objects are in the space above all roots: reading many at a time, and moving one. */
#include "service/calls/calls.h"

#include <prefab/hierarchy.h>
#include <prefab/store.h>

#include <math.h>

/* A game answers within its frame, so a call stops once it has done about this much. A unit is
 * about 50 instructions. */
#define WORK_OF_A_CALL 19000
#define WORK_OF_A_PAGE 1
#define WORK_OF_A_LOOK 2
#define WORK_OF_AN_ANCESTOR 10
#define WORK_OF_A_POINT 24
#define WORK_OF_A_PREFAB 30
#define MOST_POINTS (WORK_OF_A_CALL / WORK_OF_A_POINT + PFI_LANES)
#define MOST_PREFABS 256
#define POINT_BYTES 21 /* a multiple of 3, so that each point is whole in base64 */
#define POINT_LETTERS ((size_t)POINT_BYTES / 3 * 4)
#define REMEMBERED 509 /* a prime, since ancestors lie at even strides */

/* What an object hands down to its children. */
typedef struct placing {
    pf_matrix matrix;
    const pf_prefab *prefab; /* of the nearest instance */
    uint32_t index;
} placing;

/* It reads pages, and runs no query, as a query changes which handles later spawns get. */
typedef struct survey {
    const pf_world *world;
    bool only_roots;
    size_t work;
    PFI_ARRAY(uint32_t) way; /* up from an object, to an ancestor that is remembered */
    size_t point_count, prefab_count, last_prefab;
    const pf_prefab *prefabs[MOST_PREFABS];
    placing remembered[REMEMBERED];
    char letters[MOST_POINTS * POINT_LETTERS];
} survey;

/* `above` is null for a root. */
static placing place_below(const pf_world *world, const placing *above, uint32_t index,
                           const pf_transform *local) {
    const pf_blueprint *version = pfi_version_at(world, index);
    placing result = {.prefab = above ? above->prefab : NULL, .index = index};
    if (version)
        result.prefab = version->prefab;
    pfi_matrix_compose(&result.matrix, above ? &above->matrix : NULL, local);
    return result;
}

static pf_status place_parent(survey *self, uint32_t parent, const placing **above) {
    const pf_world *world = self->world;
    for (; parent && self->remembered[parent % REMEMBERED].index != parent;
         parent = pfi_parent(world, parent))
        PFI_TRY(PFI_PUSH(world->allocator, &self->way, parent));
    *above = parent ? &self->remembered[parent % REMEMBERED] : NULL;
    while (self->way.count) {
        uint32_t index = self->way.items[--self->way.count];
        self->remembered[index % REMEMBERED] =
            place_below(world, *above, index, pfi_component(world, index, PF_TRANSFORM));
        *above = &self->remembered[index % REMEMBERED];
        self->work += WORK_OF_AN_ANCESTOR;
    }
    return PF_OK;
}

static uint8_t number_of_prefab(survey *self, const pf_prefab *prefab) {
    size_t number = self->prefabs[self->last_prefab] == prefab ? self->last_prefab : 0;
    while (number < self->prefab_count && self->prefabs[number] != prefab)
        number++;
    if (number == self->prefab_count) {
        self->prefabs[self->prefab_count++] = prefab;
        self->work += WORK_OF_A_PREFAB;
    }
    return (uint8_t)(self->last_prefab = number);
}

static void add_point(survey *self, const placing *placed) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const float *position = placed->matrix.m + 12;
    uint32_t x = pfi_load32(position), y = pfi_load32(position + 1), z = pfi_load32(position + 2);
    uint64_t id = pfi_handle(self->world, placed->index).id;
    /* The point's bytes, three at a time; what is above 24 bits is ignored. */
    const uint32_t groups[POINT_BYTES / 3] = {x >> 8,
                                              x << 16 | y >> 16,
                                              y << 8 | z >> 24,
                                              z,
                                              (uint32_t)(id >> 40),
                                              (uint32_t)(id >> 16),
                                              (uint32_t)id << 8 |
                                                  number_of_prefab(self, placed->prefab)};
    char *out = self->letters + self->point_count++ * POINT_LETTERS;
    for (size_t i = 0; i < PFI_COUNT_OF(groups); i++, out += 4) {
        out[0] = alphabet[groups[i] >> 18 & 63];
        out[1] = alphabet[groups[i] >> 12 & 63];
        out[2] = alphabet[groups[i] >> 6 & 63];
        out[3] = alphabet[groups[i] & 63];
    }
    self->work += WORK_OF_A_POINT;
}

static pf_status survey_page(survey *self, uint32_t number) {
    const pf_world *world = self->world;
    const pfi_page *page = &world->pages[number];
    uint32_t first = number * PFI_LANES;
    self->work += WORK_OF_A_PAGE;
    if (!page->chunk->live || (self->only_roots && pfi_place_of(page->chunk, first) &&
                               !(page->overlay && page->overlay->moved)))
        return PF_OK;
    for (uint64_t lanes =
             pfi_live_lanes(page) & ~page->hidden & pfi_lanes_with(page, number, PF_TRANSFORM);
         lanes; lanes &= lanes - 1) {
        uint32_t index = first + pfi_lowest_bit(lanes), parent = pfi_parent(world, index);
        const placing *above = NULL;
        self->work += WORK_OF_A_LOOK;
        if ((parent && self->only_roots) || pfi_is_dormant(world, index))
            continue;
        PFI_TRY(place_parent(self, parent, &above));
        placing placed =
            place_below(world, above, index, pfi_component(world, index, PF_TRANSFORM));
        add_point(self, &placed);
    }
    return PF_OK;
}

static pf_status method_positions(pfi_call *call) {
    pfi_served_world *served = NULL;
    uint64_t page = 0;
    PFI_TRY(pfi_take_scan(call, &served, &page));
    survey *self = pfi_arena_allocate(&call->arena, 1, sizeof *self);
    if (!self)
        return PF_ERROR_MEMORY;
    const pf_world *world = self->world = served->world;
    pf_status status = pfi_option_flag(call, "roots", &self->only_roots);
    while (status == PF_OK && page < world->page_count && self->work < WORK_OF_A_CALL &&
           self->prefab_count + PFI_LANES <= MOST_PREFABS)
        status = survey_page(self, (uint32_t)page++);
    PFI_ARRAY_FREE(world->allocator, &self->way);
    PFI_TRY(status);

    pfi_writer *out = call->result;
    char prefix[PFI_DASH_AT + 2] = {PFI_HANDLE_LETTER, [PFI_DASH_AT] = '-'};
    memcpy(prefix + 1, served->identity, PFI_DIGITS);
    msgpack_pack_map(&out->packer, 4);
    pfi_write_word(out, "points");
    pfi_write_text(out, (pfi_text){self->letters, self->point_count * POINT_LETTERS});
    pfi_write_text_entry(out, "prefix", prefix);
    pfi_write_word(out, "prefabs");
    msgpack_pack_array(&out->packer, self->prefab_count);
    for (size_t i = 0; i < self->prefab_count; i++)
        pfi_write_word(out, self->prefabs[i] ? pf_prefab_name(self->prefabs[i]) : "");
    pfi_write_cursor(out, served, page < world->page_count, page);
    return PF_OK;
}

/* How far the object is from the position, along each axis that is not nil. */
static pf_status take_offset(const pfi_call *call, double offset[3]) {
    const msgpack_object *given = call->arguments[1];
    float now[16];
    if (given->type != MSGPACK_OBJECT_ARRAY || given->via.array.size != 3)
        return pfi_fail_kind("the position", "an array of three numbers", given);
    PFI_TRY(pf_global_matrix(call->target.served->world, call->target.object, now));
    for (size_t axis = 0; axis < 3; axis++) {
        double wanted = now[12 + axis];
        if (given->via.array.ptr[axis].type != MSGPACK_OBJECT_NIL)
            PFI_TRY(pfi_take_number(&given->via.array.ptr[axis], "the position", &wanted));
        offset[axis] = wanted - now[12 + axis];
        if (!isfinite(offset[axis]))
            return PFI_FAIL(PF_ERROR_ARGUMENT, "the old and the new position must be finite");
    }
    return PF_OK;
}

/* It sets the field as `set` does, with the same hooks and marks. */
static pf_status method_set_global_position(pfi_call *call) {
    static const char key[] = "Transform.position";
    pf_world *world = call->target.served->world;
    const pfi_type *type = pfi_schema_type(world->schema, PF_TRANSFORM);
    const pf_transform *transform = pfi_world_require(world, call->target.object, type);
    double offset[3] = {0};
    if (!transform)
        return pfi_failure();
    PFI_TRY(take_offset(call, offset));
    PFI_TRY(pfi_offset_below(world, pfi_parent(world, pfi_index(call->target.object)), offset));
    const float before[3] = {transform->position.x, transform->position.y, transform->position.z};
    msgpack_object after[3];
    msgpack_pack_array(&call->result->packer, 3);
    for (size_t axis = 0; axis < 3; axis++) {
        msgpack_pack_float(&call->result->packer, before[axis]);
        after[axis] =
            (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = before[axis] + offset[axis]}};
    }
    PFI_TRY(pfi_reply_check(call, 0, 0));
    msgpack_object_kv pair = {{MSGPACK_OBJECT_STR, {.str = {sizeof key - 1, key}}},
                              {MSGPACK_OBJECT_ARRAY, {.array = {3, after}}}};
    return pfi_assign_all(call, call->target, &(msgpack_object_map){1, &pair});
}

const pfi_method pfi_position_methods[] = {
    {PFI_METHOD(positions, "options", 0, 0), .options = {"world", "cursor", "roots"}},
    {PFI_METHOD(set_global_position, "handle, position", 2, 2),
     .flags = PFI_METHOD_ON_OBJECT | PFI_METHOD_ADDS},
    {.run = NULL},
};
