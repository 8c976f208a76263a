/* A folder of prefab files that a test edits and loads again, with a store, a world and a log. */
#include "support/project.h"

#include "io/io.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

test_project project;

static const char types[] = "Tag: {fields: {}}\n"
                            "Size: {fields: {width: i32, height: i32}}\n"
                            "Kit:\n"
                            "  fields:\n"
                            "    to: ref\n"
                            "    all: list<ref>\n"
                            "    part: component_ref\n"
                            "    scores: map<ref, i32>\n"
                            "    items: list<string>\n"
                            "    resist: map<string, i32>\n"
                            "    health: {type: i32, default: 100}\n"
                            "    extra: any\n"
                            "    shot: prefab\n"
                            "    shots: list<prefab>\n"
                            "    size: Size\n";

static void hear(void *user, pf_severity severity, const pf_error *problem) {
    bool error = severity == PF_SEVERITY_ERROR;
    const char *slash = strrchr(problem->file, '/'), *name = slash ? slash + 1 : problem->file;
    size_t used = strlen(project.log);
    (void)user;
    *(error ? &project.errors : &project.warnings) += 1;
    snprintf(project.log + used, sizeof project.log - used, "%.*s:%d:%d: %s: %s\n",
             (int)strcspn(name, "."), name, problem->line, problem->column,
             error ? "error" : "warning", problem->message);
}

static void open_project(void) {
    project = (test_project){.folder = folder_create()};
    folder_write(&project.folder, "game.types.yaml", types);
    project.store = pf_store_create(
        &(pf_store_desc){.allocator = test_allocator_use(&project.counts), .log = {hear, NULL}});
    project.world = pf_world_create(project.store, NULL);
    ck_assert_ptr_nonnull(project.world);
}

static void close_project(void) {
    folder_destroy(&project.folder);
    pf_world_destroy(project.world);
    pf_store_destroy(project.store);
    ck_assert_uint_eq(project.counts.blocks, 0);
}

void project_use(TCase *tests) {
    tcase_add_checked_fixture(tests, open_project, close_project);
}

void project_clear_log(void) {
    project.log[0] = '\0';
    project.warnings = project.errors = 0;
}

void project_edit(const char *name, ...) {
    va_list rest;
    va_start(rest, name);
    for (; name; name = va_arg(rest, const char *)) {
        const char *text = va_arg(rest, const char *);
        char file[256];
        snprintf(file, sizeof file, "%s.prefab.yaml", name);
        if (text[0])
            folder_write(&project.folder, file, text);
        else
            folder_delete(&project.folder, file);
    }
    va_end(rest);
    /* As a check loads it, so that faults and warnings wait for the first use. */
    ASSERT_OK(pfi_load(project.store, project.folder.path,
                       &(pfi_load_options){.recovery = &(pfi_recovery){0}}, NULL));
    project_clear_log();
}

pf_prefab *project_prefab(const char *name) {
    pf_prefab *prefab = pf_store_find_prefab(project.store, name);
    ck_assert_msg(prefab, "%s", pf_last_error()->message);
    return prefab;
}

pf_blueprint *project_open(const char *name) {
    pf_blueprint *blueprint = pf_blueprint_open(project_prefab(name));
    ck_assert_msg(blueprint, "%s", pf_last_error()->message);
    return blueprint;
}

pf_object project_spawn(const char *name, int strategy) {
    return must(
        pf_instantiate(project.world, name, &(pf_spawn_desc){.strategy = (pf_strategy)strategy}));
}

pf_object project_find(pf_object from, const char *path) {
    return must(pf_find(project.world, from, path));
}

pf_object project_target(pf_object from, const char *path) {
    return path ? project_find(from, path) : NO_OBJECT;
}

void *project_field(pf_object from, const char *path, const char *field) {
    void *value = pf_field(project.world, project_find(from, path), field, NULL);
    ck_assert_msg(value, "%s:%s: %s", path, field, pf_last_error()->message);
    return value;
}

bool project_logged(const char *words) {
    return strstr(project.log, words) != NULL;
}
