/* What the pages' scaffolds share. Each gives its snippets the names that they take for granted,
 * and checks what the page says of them. What one prints is in its "Output" comment. */
#ifndef TESTS_DOCS_SCAFFOLD_H
#define TESTS_DOCS_SCAFFOLD_H

#include "examples/example.h"

#define EXPECT(condition)                                                                         \
    ((condition) ? (void)0 : (printf("%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

static inline bool named(const pf_world *world, pf_object object, const char *name) {
    return pf_alive(world, object) && strcmp(pf_name(world, object), name) == 0;
}

static inline double number(pf_world *world, pf_object object, const char *path) {
    double value;
    check(pf_field_get(world, object, path, PF_F64, &value));
    return value;
}

/* Snippets leave out error handling, so this fails if any call has. */
static inline void finish(pf_world *world) {
    pf_store *store = pf_world_store(world);
    pf_world_destroy(world);
    pf_store_destroy(store);
    check(pf_last_error()->status);
}

#endif
