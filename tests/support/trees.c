/* Live hierarchies as text, and assertions that compare them. */
#include "support/trees.h"

#include "support/suite.h"
#include "world/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool write_to_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

static FILE *open_text(char **text, size_t *size) {
    FILE *file = open_memstream(text, size);
    ck_assert_ptr_nonnull(file);
    return file;
}

char *tree_json(pf_world *world, pf_object root) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_text(&text, &size);
    ASSERT_OK(pf_write_json(world, &root, 1, (pf_sink){write_to_file, file}));
    fclose(file);
    return text;
}

static void write_outline(FILE *file, const pf_world *world, pf_object object) {
    const char *name = pf_name(world, object);
    fputs(name && *name ? name : "_", file);
    pf_object first = pf_first_child(world, object);
    for (pf_object child = first; child.id; child = pf_next_sibling(world, child)) {
        fputc(child.id == first.id ? '(' : ' ', file);
        write_outline(file, world, child);
    }
    if (first.id)
        fputc(')', file);
}

char *tree_outline(const pf_world *world, pf_object root) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_text(&text, &size);
    write_outline(file, world, root);
    fclose(file);
    return text;
}

uint64_t unmarked_id(const pf_world *world, pf_object object) {
    return object.id - ((uint64_t)world->mark << 32);
}

char *world_snapshot(pf_world *world) {
    char *text = NULL;
    size_t size = 0, count = pf_world_roots(world, NULL, 0);
    FILE *file = open_text(&text, &size);
    pf_object *roots = calloc(count + 1, sizeof *roots);
    ck_assert_uint_eq(pf_world_roots(world, roots, count), count);
    ASSERT_OK(pf_write_json(world, roots, count, (pf_sink){write_to_file, file}));
    free(roots);

    pf_query query;
    ASSERT_OK(pf_query_begin(&query, world,
                             &(pf_query_desc){.types = PF_NO_TYPES, .include_inactive = true}));
    while (pf_query_next(&query)) {
        for (size_t row = 0; row < query.count; row++) {
            pf_object object = pf_query_object(&query, row);
            fprintf(file, "%" PRIx64 " in %zu groups\n", unmarked_id(world, object),
                    pf_groups_of(world, object, NULL, 0));
        }
    }
    pf_query_end(&query);
    fprintf(file, "%zu objects\n", pf_world_count(world));
    fclose(file);
    return text;
}

void assert_text(char *actual, const char *expected, const char *file, int line) {
    size_t same = 0;
    while (actual[same] && actual[same] == expected[same])
        same++;
    size_t from = same > 120 ? same - 120 : 0;
    ck_assert_msg(actual[same] == expected[same], "%s:%d: expected\n%.240s\nbut got\n%.240s", file,
                  line, expected + from, actual + from);
    free(actual);
}

void assert_same_tree(pf_world *world, pf_object left, pf_object right, const char *file,
                      int line) {
    char *expected = tree_json(world, right);
    assert_text(tree_json(world, left), expected, file, line);
    free(expected);
}
