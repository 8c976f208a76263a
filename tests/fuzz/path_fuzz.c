/* Object paths, field paths and values. Each line is one of each, with tabs between them. */
#include "fuzz/harness.h"

#include <stdlib.h>

static char *take(char **rest, const char *separator) {
    char *start = *rest, *end = start + strcspn(start, separator);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return start;
}

static void edit(pf_world *world, pf_object root, char *line) {
    pf_object object = pf_find(world, root, take(&line, "\t"));
    const char *path = take(&line, "\t");
    double number;
    (void)pf_field_get(world, object, path, PF_F64, &number);
    if (*line)
        (void)pf_field_set_yaml(world, object, path, line);
    else
        (void)pf_schedule(world, object, 1, path, pf_default());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static pf_store *store;
    if (!store)
        store = fuzz_fixture_store();
    pf_world *world = pf_world_create(store, NULL);
    pf_object root = pf_instantiate(world, "ships/ace", NULL);
    char *text = strndup(size ? (const char *)data : "", size);
    REQUIRE(text && pf_add(world, root, pf_store_find_type(store, "Numbers")));
    for (char *rest = text; *rest;)
        edit(world, root, take(&rest, "\n"));
    free(text);
    fuzz_use_world(world);
    pf_world_destroy(world);
    return 0;
}
