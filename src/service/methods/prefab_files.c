/* The methods that write and delete prefabs in the store's folder, and never outside it. */
#include "service/methods/table.h"

#include "instance/instance.h"
#include "io/io.h"
#include "store/store.h"
#include "text/text.h"

#include <stdio.h>

#define SUFFIX ".prefab.yaml"
/* With the suffix, it fits any file system's limit on one part of a path. */
#define MAX_NAME 240

typedef struct submission {
    pfi_call *call;
    const char *name;
    pfi_offer offer;
    pfi_file_change file;
    pfi_transaction transaction;
    uint64_t fingerprint; /* of the file, when it was read */
    bool replace, unchanged;
    bool printed;        /* so the old file's comments and layout are worth more than its own */
    pfi_target captured; /* or all zero */
} submission;

/* Fails if the last of the files has a name that only case tells from an earlier one's. */
static pf_status check_case(pfi_arena *arena, pfi_file_list *files) {
    pfi_faults unheard = {0};
    PFI_TRY(pfi_folder_report_clashes(arena, files, &unheard));
    const pfi_listed_file *last = &files->items[files->count - 1];
    if (last->clashes)
        return PFI_FAIL(PF_ERROR_EXISTS, "'%.*s' differs only in case from a name in the folder",
                        PFI_SHOW(last->name));
    return PF_OK;
}

/* Of the folders on the way to the prefab, the first that is new. */
static pf_status check_new_folder(pfi_folder *folder, const char *name) {
    pfi_file_list *list = &folder->prefabs;
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        pfi_listed_file wanted = {.path = name, .name = {name, (size_t)(slash - name)}};
        bool exists = false;
        list->count = 0;
        for (size_t i = 0; i < folder->visited.count; i++) {
            const char *path = folder->visited.items[i];
            pfi_listed_file other = {.path = path, .name = pfi_text_of(path)};
            exists |= pfi_text_equal(other.name, wanted.name);
            if (other.name.length == wanted.name.length && pfi_text_valid(other.name))
                PFI_TRY(PFI_PUSH(folder->arena.allocator, list, other));
        }
        if (!exists) {
            PFI_TRY(PFI_PUSH(folder->arena.allocator, list, wanted));
            return check_case(&folder->arena, list);
        }
    }
    return PF_OK;
}

/* It goes by the disk, which may have files that are not loaded yet. A prefab that has a file
 * keeps it, whatever its suffix. */
static pf_status choose_file(submission *self, pfi_folder *folder) {
    const pfi_service *service = self->call->service;
    pfi_arena *arena = &self->call->arena;
    pfi_text name = pfi_text_of(self->name);
    pfi_faults faults = {0};
    PFI_TRY(pfi_folder_open(folder, service->allocator, service->folder));
    PFI_TRY(pfi_folder_list(folder, service->folder, &(pfi_task){0}, &faults));
    PFI_TRY(pfi_faults_finish(&faults));
    for (size_t i = 0; i < folder->prefabs.count; i++) {
        pfi_text listed = folder->prefabs.items[i].name;
        if (pfi_text_equal(listed, name)) {
            self->file.keep = true;
            self->offer.file = pfi_arena_duplicate(arena, listed.data, strlen(listed.data));
            return self->offer.file ? PF_OK : PF_ERROR_MEMORY;
        }
    }
    char *file = pfi_arena_allocate(arena, name.length + sizeof SUFFIX, 1);
    if (!file)
        return PF_ERROR_MEMORY;
    snprintf(file, name.length + sizeof SUFFIX, "%s" SUFFIX, self->name);
    self->offer.file = file;
    PFI_TRY(PFI_PUSH(service->allocator, &folder->prefabs,
                     (pfi_listed_file){.path = file, .name = name}));
    PFI_TRY(check_case(&folder->arena, &folder->prefabs));
    return check_new_folder(folder, self->name);
}

/* A file that keeps the folder from loading can itself be replaced, or nothing could mend it. */
static pf_status catch_up(submission *self) {
    pf_status status = pfi_folder_catch_up(self->call);
    const char *own = self->file.path + self->call->service->base_length;
    bool mends = status != PF_ERROR_MEMORY && strcmp(pf_last_error()->file, own) == 0;
    return mends ? PF_OK : status;
}

static pf_status begin(submission *self, pfi_call *call, const msgpack_object *name) {
    *self = (submission){.call = call, .transaction.arena = &call->arena};
    PFI_TRY(pfi_option_flag(call, "replace", &self->replace));
    PFI_TRY(pfi_take_text(call, name, "the prefab's name", &self->name));
    PFI_TRY(pfi_prefab_name_check(pfi_text_of(self->name)));
    if (strlen(self->name) > MAX_NAME)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a prefab's name has at most %d bytes", MAX_NAME);
    pfi_folder folder;
    pf_status status = choose_file(self, &folder);
    pfi_folder_free(&folder);
    PFI_TRY(status);
    PFI_TRY(pfi_folder_reach(call, self->offer.file, &self->file.path));
    self->fingerprint = pfi_path_fingerprint(self->file.path, true);
    return catch_up(self);
}

static pf_status meet_old_file(submission *self) {
    pfi_call *call = self->call;
    PFI_TRY(pfi_read_file(&call->arena, self->file.path, call->service->store->limits.file_size,
                          &self->file.old));
    pfi_text old = self->file.old;
    if (self->replace)
        PFI_TRY(pfi_prefab_text_replace(&call->arena, old, self->printed, &self->offer.content));
    self->unchanged = pfi_text_equal(old, self->offer.content);
    if (!self->replace && !self->unchanged)
        return PFI_FAIL(
            PF_ERROR_EXISTS,
            "the file '%s' exists: the option 'replace' replaces it and keeps a backup",
            self->offer.file);
    return PF_OK;
}

static pf_status write_file(void *user) {
    submission *self = user;
    if (pfi_path_fingerprint(self->file.path, true) != self->fingerprint)
        return PFI_FAIL(PF_ERROR_BUSY, "someone has just changed the file '%s'", self->offer.file);
    self->file.content = self->offer.content;
    return self->unchanged ? PF_OK : pfi_transaction_apply(&self->transaction, &self->file, 1);
}

/* An instance that was captured over its own prefab becomes one of the new version, or a merge
 * would give it again what it has. */
static pf_status adopt(const submission *self) {
    if (!self->captured.served)
        return PF_OK;
    pf_world *world = self->captured.served->world;
    pf_prefab *prefab = pf_store_find_prefab(self->call->service->store, self->name);
    if (!pfi_is_instance_of(world, self->captured.object, prefab))
        return PF_OK;
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    pfi_plan plan = pfi_plan_begin(world);
    pf_status status = blueprint
                           ? pfi_capture_plan_adoption(&plan, self->captured.object, blueprint)
                           : pfi_failure();
    (status == PF_OK ? pfi_plan_carry_out : pfi_plan_abandon)(&plan);
    pf_blueprint_close(blueprint);
    if (status != PF_OK)
        pfi_error_context("the prefab is stored, but the object is not an instance of it yet");
    return status;
}

static pf_status submit(submission *self) {
    pfi_service *service = self->call->service;
    if (self->file.keep)
        PFI_TRY(meet_old_file(self));
    self->offer.accept = write_file;
    self->offer.user = self;
    pfi_load_result result;
    pf_status status = pfi_load(service->store, service->folder,
                                &(pfi_load_options){.offer = &self->offer}, &result);
    if (!pfi_transaction_end(&self->transaction, status == PF_OK))
        pfi_error_context("the new file is valid and stays in the folder, but is not loaded");
    if (status == PF_OK) {
        /* A folder's fingerprint is the sum of its files', so what others write meanwhile still
         * shows.
         */
        service->folder_fingerprint +=
            pfi_path_fingerprint(self->file.path, true) - self->fingerprint;
        service->disk_used += self->unchanged ? 0 : pfi_folder_cost(self->file.path);
        pf_prefab *same =
            result.prefabs.count ? NULL : pf_store_find_prefab(service->store, self->name);
        status = adopt(self);
        pfi_announce(service, same ? &same : result.prefabs.items,
                     same ? 1 : result.prefabs.count);
    }
    pfi_load_result_free(&result);
    return status;
}

/* The writers of YAML give all their text in one piece. */
static bool take_content(void *user, const void *bytes, size_t size) {
    submission *self = user;
    self->offer.content = (pfi_text){pfi_arena_duplicate(&self->call->arena, bytes, size), size};
    return self->offer.content.data != NULL;
}

static pf_status submit_printed(submission *self, pf_status printed) {
    if (printed == PF_ERROR_IO)
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory for the prefab's text");
    self->printed = true;
    return printed == PF_OK ? submit(self) : printed;
}

static pf_status method_put_prefab(pfi_call *call) {
    const msgpack_object *content = call->arguments[1];
    submission self;
    PFI_TRY(begin(&self, call, call->arguments[0]));
    if (content->type == MSGPACK_OBJECT_STR) {
        self.offer.content =
            content->via.str.size ? pfi_packed_text(content) : pfi_text_of("{}\n");
        return submit(&self);
    }
    if (content->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("the content", "YAML text or a map", content);
    pf_sink sink = {take_content, &self};
    return submit_printed(&self, pfi_map_to_text(call->service->allocator, content, sink));
}

static pf_status method_capture(pfi_call *call) {
    submission self;
    bool variant = false;
    PFI_TRY(begin(&self, call, call->arguments[1]));
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &self.captured));
    PFI_TRY(pfi_option_flag(call, "variant", &variant));
    if (self.replace && self.file.keep && !variant &&
        pfi_is_instance_of(self.captured.served->world, self.captured.object,
                           pf_store_find_prefab(call->service->store, self.name))) {
        /* Its differences are the least that can be written, if an edit can say them all. */
        pf_status status = pfi_folder_apply(call, self.captured, NULL,
                                            (pfi_apply_options){.keep = true, .whole = true});
        if (status == PF_OK || status == PF_ERROR_MEMORY || status == PF_ERROR_IO)
            return status;
    }
    /* It prints and parses all that it allocates, so a byte is more work here. */
    call->service->meter.work_left /= 2;
    pfi_source *source =
        pfi_capture_source(self.captured.served->world, self.captured.object, self.name, variant);
    if (!source)
        return pfi_failure();
    pfi_schema *schema = pfi_registry_current(&call->service->store->registry);
    pf_status status = pfi_prefab_to_text(schema, source, (pf_sink){take_content, &self});
    pfi_schema_release(schema);
    pfi_source_release(source);
    return submit_printed(&self, status);
}

static pf_status check_unused(pfi_call *call, const pf_prefab *prefab) {
    pfi_uses uses = {.call = call};
    pf_status status = pfi_uses_find_users(&uses, prefab, SIZE_MAX, &(size_t){0});
    if (status == PF_OK && uses.found.count > 0)
        status = PFI_FAIL(PF_ERROR_BUSY, "the prefab '%.*s' is used by '%.*s'%s",
                          PFI_SHOW(prefab->name), PFI_SHOW(pfi_text_of(uses.found.items->name)),
                          uses.found.count > 1 ? " and others" : "");
    pfi_uses_free(&uses);
    return status;
}

typedef struct deletion {
    submission file;
    pfi_replacement replacement;
    pfi_load_result result;
} deletion;

static pf_status remove_and_load(const char *path, void *user) {
    deletion *self = user;
    const pfi_service *service = self->file.call->service;
    int code = pfi_remove_file(path);
    if (code < 0)
        return pfi_fail_file(code, "delete", path);
    pfi_load_options options = {.base_length = service->base_length};
    pf_status status = pfi_load(service->store, service->folder, &options, &self->result);
    if (status != PF_OK && pfi_rename_file(self->replacement.backup, path) < 0)
        pfi_error_context("the file is left as '%s'", self->replacement.backup);
    return status;
}

static pf_status method_delete_prefab(pfi_call *call) {
    pfi_service *service = call->service;
    deletion self = {0};
    PFI_TRY(begin(&self.file, call, call->arguments[0]));
    if (!self.file.file.keep)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the folder has no file of the prefab '%s'",
                        self.file.name);
    /* A file that has never loaded has no prefab. */
    const pf_prefab *prefab = pfi_catalog_find(service->store, pfi_text_of(self.file.name));
    if (prefab && strcmp(prefab->name.data, self.file.name) == 0)
        PFI_TRY(check_unused(call, prefab));
    self.replacement =
        (pfi_replacement){.arena = &call->arena, .path = self.file.file.path, .keep = true};
    PFI_TRY(pfi_replace_file(&self.replacement, remove_and_load, &self));
    service->folder_fingerprint -= self.file.fingerprint;
    pfi_announce(service, self.result.prefabs.items, self.result.prefabs.count);
    pfi_load_result_free(&self.result);
    return PF_OK;
}

const pfi_method pfi_prefab_file_methods[] = {
    {PFI_METHOD(put_prefab, "name, content, options", 2, 2),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_WRITES, .options = {"replace"}},
    {PFI_METHOD(capture, "handle, name, options", 2, 2),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_WRITES, .options = {"variant", "replace"}},
    {PFI_METHOD(delete_prefab, "name", 1, 1), .flags = PFI_METHOD_WRITES},
    {.run = NULL},
};
