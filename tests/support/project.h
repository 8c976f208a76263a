/* A folder of prefab files that a test edits and loads again, with a store, a world and a log.
 *
 * Its types are Tag, with no fields, and Kit: to (ref), all (list<ref>), part (component_ref),
 * scores (map<ref, i32>), items (list<string>), resist (map<string, i32>), health (i32, 100),
 * extra (any), shot (prefab), shots (list<prefab>), and size, a struct of i32 width and height. */
#ifndef TESTS_PROJECT_H
#define TESTS_PROJECT_H

#include "support/scene.h"
#include "support/trees.h"

typedef struct test_project {
    test_allocator counts;
    test_folder folder;
    pf_store *store;
    pf_world *world;
    /* A line for each problem since the last edit, as "name:line:column: severity: message". */
    char log[8192];
    size_t warnings, errors;
} test_project;

extern test_project project;

/* Opens the project before each test; and after it, closes it and checks for leaks. */
void project_use(TCase *tests);

/* Takes pairs of a prefab's name and its text, where an empty text deletes the file; then loads
 * the folder and clears the log. */
void project_edit(const char *name, ...);
#define EDIT(...) project_edit(__VA_ARGS__, (const char *)NULL)
void project_clear_log(void);

/* These fail the test rather than return null. */
pf_prefab *project_prefab(const char *name);
pf_blueprint *project_open(const char *name);
pf_object project_spawn(const char *name, int strategy);
pf_object project_find(pf_object from, const char *path);
/* A field of the object at `path`. */
void *project_field(pf_object from, const char *path, const char *field);

#define INT_AT(root, path, field) (*(int32_t *)project_field(root, path, field))
/* The reference in that field leads to the object at the path `target`; or if that is null, to
 * none. */
#define ASSERT_REFERS(root, path, field, target)                                                  \
    ck_assert_uint_eq(((pf_object *)project_field(root, path, field))->id,                        \
                      project_target(root, target).id)
pf_object project_target(pf_object from, const char *path);

#define ASSERT_LOGGED(words)                                                                      \
    ck_assert_msg(project_logged(words), "'%s' is not in the log:\n%.2000s", words, project.log)
bool project_logged(const char *words);
#define ASSERT_PROBLEMS(error_count, warning_count)                                               \
    ck_assert_msg(project.errors == (error_count) && project.warnings == (warning_count),         \
                  "the log is:\n%.2000s", project.log)

#endif
