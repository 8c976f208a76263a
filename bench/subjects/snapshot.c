/* The library as a subject of the snapshot suite, through the public API. */
#include "bench/subjects/subjects.h"

#include "bench/subjects/worlds.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

typedef struct archive {
    char *bytes;
    size_t size, capacity;
} archive;

typedef struct session {
    const bench_world *kind;
    bench_trial played; /* its state is the kind's */
    pf_world *world, *other;
    pf_snapshot *snapshot;
    uint64_t checksum;
    archive save;
    pf_restored *restored;
    uv_thread_t saver;
    bool saving, saver_failed;
} session;

static bool require(bool condition, const char *otherwise) {
    return condition || pf_fail(PF_ERROR_CALLBACK, otherwise) == PF_OK;
}

static bool advance(session *self) {
    return self->kind->advance(&self->played);
}

static bool take(session *self) {
    return pf_snapshot_take(self->snapshot) == PF_OK;
}

static bool roll_back(session *self) {
    return pf_snapshot_restore(self->snapshot) == PF_OK;
}

static bool sum(session *self) {
    self->checksum = pf_world_checksum(self->world);
    return true;
}

static bool has_changed(session *self) {
    return require(pf_world_checksum(self->world) != self->checksum,
                   "a frame has left the checksum as it was");
}

static bool open_rollback(session *self) {
    return advance(self) && take(self) && sum(self);
}

static void rewind_handles(session *self) {
    self->kind->rewind(&self->played);
}

/* The harness also holds what it reads to what the peers have after the same frame. */
static bool check_rolled_back(session *self) {
    return require(pf_world_checksum(self->world) == self->checksum,
                   "a rollback has given another world") &&
           self->kind->check(&self->played);
}

static bool check_take(session *self) {
    if (!sum(self) || !advance(self) || !has_changed(self) || !roll_back(self))
        return false;
    rewind_handles(self);
    return check_rolled_back(self);
}

static bool check_rollback(session *self) {
    rewind_handles(self);
    return check_rolled_back(self) && advance(self) && has_changed(self) && roll_back(self);
}

static bool clone_world(session *self) {
    self->other = pf_world_clone(self->world, NULL);
    return self->other != NULL;
}

static void drop_other(session *self) {
    pf_restored_free(self->restored);
    pf_world_destroy(self->other);
    self->restored = NULL;
    self->other = NULL;
}

static bool check_clone(session *self) {
    return sum(self) && advance(self) && has_changed(self) &&
           require(pf_world_checksum(self->other) == self->checksum,
                   "a clone has another checksum than its original had");
}

static bool check_sum(session *self) {
    uint64_t timed = self->checksum;
    return clone_world(self) && check_clone(self) &&
           require(timed == self->checksum, "one world has two checksums");
}

static bool append(void *user, const void *bytes, size_t size) {
    archive *save = user;
    if (size > save->capacity - save->size) {
        char *grown = realloc(save->bytes, 2 * (save->size + size));
        if (!grown)
            return false;
        save->bytes = grown;
        save->capacity = 2 * (save->size + size);
    }
    memcpy(save->bytes + save->size, bytes, size);
    save->size += size;
    return true;
}

static bool save_world(pf_world *world, archive *save) {
    save->size = 0;
    return pf_world_save(world, (pf_sink){append, save}, NULL) == PF_OK;
}

static bool save(session *self) {
    return save_world(self->world, &self->save);
}

static bool advance_and_save(session *self) {
    return advance(self) && save(self);
}

static bool create_other(session *self) {
    self->other = pf_world_create(pf_world_store(self->world), NULL);
    return self->other != NULL;
}

static bool restore(session *self) {
    self->restored = pf_world_restore(self->other, self->save.bytes, self->save.size, NULL);
    return self->restored != NULL;
}

static bool digest_trees(pf_world *world, const pf_object *roots, size_t count, uint64_t *digest) {
    return pf_write_json(world, roots, count, (pf_sink){bench_add_to_digest, digest}) == PF_OK;
}

static bool check_restore(session *self) {
    size_t count = pf_world_roots(self->world, NULL, 0);
    pf_object *roots = bench_allocate(count, sizeof *roots);
    uint64_t original = 0, copy = 0;
    bool read =
        roots &&
        digest_trees(self->world, roots, pf_world_roots(self->world, roots, count), &original) &&
        digest_trees(self->other, self->restored->roots, self->restored->root_count, &copy);
    free(roots);
    return read && require(original == copy, "a save has brought back other objects");
}

static bool check_save(session *self) {
    return create_other(self) && restore(self) && check_restore(self);
}

static void save_snapshot(void *user) {
    session *self = user;
    self->saver_failed = pf_snapshot_restore_into(self->snapshot, self->other) != PF_OK ||
                         !save_world(self->other, &self->save);
}

static bool start_autosave(session *self) {
    self->saving =
        require(!self->saver_failed, "an autosave has failed") && take(self) &&
        require(uv_thread_create(&self->saver, save_snapshot, self) == 0, "cannot start a thread");
    return self->saving;
}

static void await_autosave(session *self) {
    if (self->saving)
        uv_thread_join(&self->saver);
    self->saving = false;
}

static bool check_autosave(session *self) {
    archive direct = {0};
    bool played = save_world(self->world, &direct) && advance(self);
    await_autosave(self);
    bool same = played && !self->saver_failed && direct.size == self->save.size &&
                memcmp(direct.bytes, self->save.bytes, direct.size) == 0;
    free(direct.bytes);
    return played && require(same, "an autosave is not the save of its moment");
}

static const struct {
    bool (*open)(session *), (*before)(session *), (*run)(session *), (*check)(session *);
    void (*after)(session *);
} scripts[BENCH_CASE_COUNT] = {
    [BENCH_TAKE] = {NULL, advance, take, check_take, NULL},
    [BENCH_ROLLBACK] = {open_rollback, advance, roll_back, check_rollback, rewind_handles},
    [BENCH_CHECKSUM] = {NULL, advance, sum, check_sum, drop_other},
    [BENCH_CLONE_WORLD] = {NULL, advance, clone_world, check_clone, drop_other},
    [BENCH_SAVE] = {NULL, advance, save, check_save, drop_other},
    [BENCH_RESTORE] = {advance_and_save, create_other, restore, check_restore, drop_other},
    [BENCH_AUTOSAVE] = {clone_world, advance, start_autosave, check_autosave, await_autosave},
};

static bool supports(const bench_workload *workload, bench_case which) {
    (void)workload;
    return scripts[which].run != NULL;
}

static bool open_session(bench_trial *trial) {
    session *self = bench_allocate(1, sizeof *self);
    if (!self)
        return false;
    self->played = *trial;
    trial->state = self;
    self->kind = trial->workload->kind == BENCH_GAME ? &bench_game_world : &bench_custom_world;
    self->world = self->kind->open(&self->played);
    self->snapshot = self->world ? pf_snapshot_create(self->world) : NULL;
    return self->snapshot && (!scripts[trial->which].open || scripts[trial->which].open(self));
}

static bool before(bench_trial *trial) {
    return scripts[trial->which].before(trial->state);
}

static bool run(bench_trial *trial) {
    return scripts[trial->which].run(trial->state);
}

static bool check(bench_trial *trial) {
    session *self = trial->state;
    bool right = scripts[trial->which].check(self);
    trial->digest = self->played.digest;
    trial->readings = self->played.readings;
    trial->reading_count = self->played.reading_count;
    return right;
}

static void after(bench_trial *trial) {
    if (scripts[trial->which].after)
        scripts[trial->which].after(trial->state);
}

static void close_session(bench_trial *trial) {
    session *self = trial->state;
    if (!self)
        return;
    await_autosave(self);
    drop_other(self);
    pf_snapshot_destroy(self->snapshot);
    self->kind->close(&self->played);
    free(self->save.bytes);
    free(self);
}

const bench_subject bench_snapshot = {.name = "compiled",
                                      .supports = supports,
                                      .open = open_session,
                                      .before = before,
                                      .run = run,
                                      .check = check,
                                      .after = after,
                                      .close = close_session};
