/* What the strategies are held against: a memory copy, and msgpack-c on its own. */
#include "bench/subjects/subjects.h"

#include <msgpack.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define PAGE_SIZE 4096
#define PLACES 32
#define TRIES_A_PLACE 20
#define MOST_BYTES_TO_PLACE (2U << 20)

typedef struct buffers {
    char *block, *from, *to;
    size_t size;
} buffers;

static bool floor_supports(const bench_workload *workload, bench_case which) {
    (void)workload;
    return which == BENCH_BATCH || which >= BENCH_TAKE;
}

static bool floor_run(bench_trial *trial) {
    const buffers *state = trial->state;
    memcpy(state->to, state->from, state->size);
    return true;
}

static uint64_t best_time(bench_trial *trial) {
    uint64_t best = UINT64_MAX;
    for (int i = 0; i < TRIES_A_PLACE; i++) {
        uint64_t start = uv_hrtime();
        floor_run(trial);
        uint64_t time = uv_hrtime() - start;
        best = time < best ? time : best;
    }
    return best;
}

/* Both buffers start on a page, where memcpy is at its best. When they just fit a cache, its speed
 * also varies threefold with the physical pages that they get; so that no ratio profits from a
 * slow floor, it takes the fastest of several places. */
static bool floor_open(bench_trial *trial) {
    buffers *state = trial->state = bench_allocate(1, sizeof *state);
    if (!state)
        return false;
    state->size = trial->workload->instances * trial->workload->bytes_each;
    size_t span = (state->size / PAGE_SIZE + 1) * PAGE_SIZE;
    size_t places = span <= MOST_BYTES_TO_PLACE ? PLACES : 1;
    state->block = bench_allocate((places + 1) * span + PAGE_SIZE, 1);
    if (!state->block)
        return false;
    char *first = state->block + (PAGE_SIZE - (uintptr_t)state->block % PAGE_SIZE);
    memset(first, 1, (places + 1) * span);
    buffers best = *state;
    uint64_t least = UINT64_MAX;
    for (size_t place = 0; place < places; place++) {
        state->from = first + place * span;
        state->to = state->from + span;
        uint64_t time = places > 1 ? best_time(trial) : 0;
        if (time < least) {
            least = time;
            best = *state;
        }
    }
    *state = best;
    return true;
}

static void floor_close(bench_trial *trial) {
    buffers *state = trial->state;
    if (state)
        free(state->block);
    free(state);
}

const bench_subject bench_floor = {.name = "floor",
                                   .supports = floor_supports,
                                   .open = floor_open,
                                   .run = floor_run,
                                   .close = floor_close};

typedef struct bare {
    msgpack_sbuffer buffer;
    msgpack_zone *zone;
    pf_transform transform;
    pf_motion motion;
    pf_vec4 color;
} bare;

static bool bare_supports(const bench_workload *workload, bench_case which) {
    return workload->kind == BENCH_BULLET && which == BENCH_BATCH;
}

static bool bare_open(bench_trial *trial) {
    bare *state = trial->state = bench_allocate(1, sizeof *state);
    if (!state)
        return false;
    state->transform = (pf_transform){{0, 2, 3}, {0, 0, 0, 1}, {1, 1, 1}};
    state->motion = (pf_motion){.velocity = {1, 0, 0}, .drag = 0.4F};
    state->color = (pf_vec4){1, 1, 1, 1};
    state->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    return state->zone || pf_fail(PF_ERROR_MEMORY, NULL) == PF_OK;
}

static inline void pack_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static inline void pack_vector(msgpack_packer *packer, const char *name, const void *vector,
                               size_t count) {
    float items[4];
    memcpy(items, vector, count * sizeof(float));
    pack_text(packer, name);
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++)
        msgpack_pack_float(packer, items[i]);
}

static void pack_bullet(bare *state) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, &state->buffer, msgpack_sbuffer_write);
    msgpack_pack_map(&packer, 3);
    pack_text(&packer, "Transform");
    msgpack_pack_map(&packer, 3);
    pack_vector(&packer, "position", &state->transform.position, 3);
    pack_vector(&packer, "rotation", &state->transform.rotation, 4);
    pack_vector(&packer, "scale", &state->transform.scale, 3);
    pack_text(&packer, "Motion");
    msgpack_pack_map(&packer, 3);
    pack_vector(&packer, "velocity", &state->motion.velocity, 3);
    pack_vector(&packer, "acceleration", &state->motion.acceleration, 3);
    pack_text(&packer, "drag");
    msgpack_pack_float(&packer, state->motion.drag);
    pack_text(&packer, "Sprite");
    msgpack_pack_map(&packer, 3);
    pack_text(&packer, "texture");
    pack_text(&packer, "bullet.png");
    pack_vector(&packer, "color", &state->color, 4);
    pack_text(&packer, "layer");
    msgpack_pack_int32(&packer, 1);
}

static bool bare_run(bench_trial *trial) {
    bare *state = trial->state;
    for (size_t i = 0; i < trial->workload->instances; i++) {
        msgpack_sbuffer_clear(&state->buffer);
        msgpack_zone_clear(state->zone);
        pack_bullet(state);
        msgpack_object unpacked;
        if (msgpack_unpack(state->buffer.data, state->buffer.size, NULL, state->zone, &unpacked) !=
            MSGPACK_UNPACK_SUCCESS)
            return pf_fail(PF_ERROR_FORMAT, "msgpack-c could not unpack a bullet") == PF_OK;
    }
    return true;
}

static void bare_close(bench_trial *trial) {
    bare *state = trial->state;
    if (state) {
        msgpack_sbuffer_destroy(&state->buffer);
        msgpack_zone_free(state->zone);
    }
    free(state);
}

const bench_subject bench_bare_msgpack = {.name = "msgpack-c",
                                          .supports = bare_supports,
                                          .open = bare_open,
                                          .run = bare_run,
                                          .close = bare_close};
