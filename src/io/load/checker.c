/* Checking a loaded store's files on a thread, which uses malloc, as the store's allocator need
 * not be safe there. */
#include "io/load/load.h"

#include <prefab/check.h>
#include <stdlib.h>
#include <uv.h>

/* Between two looks at the files, while no load has told of a change. */
#define REST_NANOSECONDS 1000000000U

typedef struct findings {
    pfi_arena texts;
    PFI_ARRAY(pfi_problem) problems;
    pf_check_counts counts;
    uint64_t fingerprint; /* of all that was checked */
    bool exists;
} findings;

struct pfi_checker {
    pf_store *store;
    pf_allocator allocator;
    uv_thread_t thread;
    bool running;
    atomic_bool finished, cancelled;
    uint64_t started_stamp, checked_stamp, rest_until;
    findings last;

    /* The thread's, while it runs. */
    findings next;
    PFI_ARRAY(const char *) paths;
    PFI_ARRAY(const pfi_definition *) registered; /* the newest first */
};

/* A check ends soon once it has no memory, which is how one is cancelled. */
static void *allocate(void *user, size_t size) {
    pfi_checker *self = user;
    return atomic_load(&self->cancelled) ? NULL : malloc(size);
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

static void free_findings(pfi_checker *self, findings *all) {
    pfi_arena_free(&all->texts);
    PFI_ARRAY_FREE(&self->allocator, &all->problems);
    *all = (findings){.texts.allocator = &self->allocator};
}

static const char *keep(pfi_checker *self, pfi_text text) {
    return pfi_arena_duplicate(&self->next.texts, text.data, text.length);
}

static pfi_text prefab_in(const pfi_checker *self, const char *file) {
    for (size_t i = 0; i < self->paths.count; i++) {
        size_t length = strlen(self->paths.items[i]);
        if (strncmp(file, self->paths.items[i], length) != 0 ||
            (file[length] != '/' && file[length - 1] != '/'))
            continue;
        pfi_text name = pfi_text_of(file + length + strspn(file + length, "/"));
        if (pfi_folder_role(&name) == PFI_ROLE_PREFAB)
            return name;
    }
    return pfi_text_of("");
}

static void hear(void *user, pf_severity severity, const pf_error *error) {
    pfi_checker *self = user;
    pfi_problem problem = {severity, *error, keep(self, prefab_in(self, error->file))};
    problem.error.file = keep(self, pfi_text_of(error->file));
    problem.error.message = keep(self, pfi_text_of(error->message));
    if (problem.prefab && problem.error.file && problem.error.message)
        (void)PFI_PUSH(&self->allocator, &self->next.problems, problem);
}

/* One that holds a type which only the files declare cannot come before them, and is checked as
 * they declare it. */
static pf_status register_types(void *user, pf_store *scratch) {
    const pfi_checker *self = user;
    for (size_t i = self->registered.count; i-- > 0;) {
        pfi_arena arena = {.allocator = &scratch->registry.allocator};
        pfi_registration *copy = pfi_arena_allocate(&arena, 1, sizeof *copy);
        if (!copy)
            return PF_ERROR_MEMORY;
        *copy = (pfi_registration){.definition = *self->registered.items[i], .arena = arena};
        if (pfi_registry_register(&scratch->registry, copy, &(pf_type){0}) == PF_ERROR_MEMORY)
            return PF_ERROR_MEMORY;
    }
    return PF_OK;
}

/* As it was spelled, so that files read as they do elsewhere, unless that now means another. */
static pf_status add_layer(pfi_checker *self, const pfi_layer *layer) {
    if (pfi_root_length(layer->name) == 0)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "a store with a pack from memory cannot be checked");
    const char *real = layer->path ? pfi_real_path(&self->next.texts, layer->path) : NULL;
    const char *path = pfi_copy_path(
        &self->next.texts, real && strcmp(real, layer->name) == 0 ? layer->path : layer->name);
    return path ? PFI_PUSH(&self->allocator, &self->paths, path) : PF_ERROR_MEMORY;
}

static pf_status read_store(pfi_checker *self) {
    const pfi_catalog *catalog = self->store->catalog;
    for (size_t i = 0; i < catalog->layers.count; i++)
        if (!catalog->layers.items[i]->unloaded && !catalog->layers.items[i]->topmost)
            PFI_TRY(add_layer(self, catalog->layers.items[i]));
    const pfi_registration *each = pfi_registry_registrations(&self->store->registry);
    for (; each; each = each->older)
        PFI_TRY(PFI_PUSH(&self->allocator, &self->registered, &each->definition));
    return PF_OK;
}

static pf_status check_if_changed(pfi_checker *self) {
    findings *next = &self->next;
    self->paths.count = self->registered.count = 0;
    PFI_TRY(pfi_registry_enter(&self->store->registry));
    pf_status status = read_store(self);
    pfi_registry_leave(&self->store->registry);
    PFI_TRY(status);
    uint64_t fingerprint = self->registered.count + 1;
    for (size_t i = 0; i < self->paths.count; i++) {
        uint64_t files = 0;
        PFI_TRY(pfi_walk_folder(&(pfi_folder_scan){.allocator = &self->allocator},
                                self->paths.items[i], &files));
        fingerprint = pfi_hash_word(fingerprint) + files;
    }
    next->exists = fingerprint != self->last.fingerprint;
    pf_check_desc desc = {
        {self->allocator, {hear, self}, self->store->limits}, register_types, self};
    if (next->exists &&
        pf_check(self->paths.items, self->paths.count, &desc, &next->counts) != PF_ERROR_MEMORY)
        next->fingerprint = fingerprint;
    return PF_OK;
}

static void work(void *user) {
    pfi_checker *self = user;
    if (check_if_changed(self) != PF_OK) {
        self->next.exists = true;
        self->next.counts.errors = 1;
        hear(self, PF_SEVERITY_ERROR, pf_last_error());
    }
    atomic_store(&self->finished, true);
}

pfi_checker *pfi_checker_create(pf_store *store) {
    pfi_checker *self = pfi_allocate_zeroed(&store->registry.allocator, 1, sizeof *self);
    if (!self)
        return NULL;
    self->store = store;
    self->allocator = (pf_allocator){allocate, release, self};
    self->last.texts.allocator = self->next.texts.allocator = &self->allocator;
    return self;
}

static void collect(pfi_checker *self) {
    uv_thread_join(&self->thread);
    self->running = false;
    self->checked_stamp = self->started_stamp;
    self->rest_until = uv_hrtime() + REST_NANOSECONDS;
    if (self->next.exists) {
        findings old = self->last;
        self->last = self->next;
        self->next = old;
    }
    free_findings(self, &self->next);
}

void pfi_checker_destroy(pfi_checker *self) {
    if (!self)
        return;
    atomic_store(&self->cancelled, true);
    if (self->running)
        collect(self);
    free_findings(self, &self->last);
    pfi_release(&self->allocator, (void *)self->paths.items);
    pfi_release(&self->allocator, (void *)self->registered.items);
    pfi_release(&self->store->registry.allocator, self);
}

pf_status pfi_checker_poll(pfi_checker *self, uint64_t stamp, pfi_check_report *report) {
    if (self->running && atomic_load(&self->finished))
        collect(self);
    bool outdated = !self->last.exists || stamp != self->checked_stamp;
    *report = (pfi_check_report){self->last.problems.items, self->last.problems.count,
                                 self->last.counts.errors, self->last.counts.warnings, outdated};
    if (self->running || (!outdated && uv_hrtime() < self->rest_until))
        return PF_OK;
    self->started_stamp = stamp;
    atomic_store(&self->finished, false);
    int code = pfi_thread_start(&self->thread, work, self);
    self->running = code == 0;
    return code ? PFI_FAIL(PF_ERROR_IO, "cannot start a thread: %s", uv_strerror(code)) : PF_OK;
}
