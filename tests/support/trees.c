/* Live hierarchies as text, and assertions that compare them. */
#include "support/trees.h"

#include "support/growing_text.h"
#include "support/suite.h"
#include "world/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

char *tree_json(pf_world *world, pf_object root) {
    growing_text text = {0};
    ASSERT_OK(pf_write_json(world, &root, 1, (pf_sink){text_take, &text}));
    return text.data;
}

static void write_outline(growing_text *file, const pf_world *world, pf_object object) {
    const char *name = pf_name(world, object);
    text_print(file, "%s", name && *name ? name : "_");
    pf_object first = pf_first_child(world, object);
    for (pf_object child = first; child.id; child = pf_next_sibling(world, child)) {
        text_print(file, "%c", child.id == first.id ? '(' : ' ');
        write_outline(file, world, child);
    }
    if (first.id)
        text_print(file, "%c", ')');
}

char *tree_outline(const pf_world *world, pf_object root) {
    growing_text text = {0};
    write_outline(&text, world, root);
    return text.data;
}

uint64_t unmarked_id(const pf_world *world, pf_object object) {
    return object.id - ((uint64_t)world->mark << 32);
}

char *world_snapshot(pf_world *world) {
    growing_text text = {0}, *file = &text;
    text_print(file, "%s", "");
    size_t count = pf_world_roots(world, NULL, 0);
    pf_object *roots = calloc(count + 1, sizeof *roots);
    ck_assert_uint_eq(pf_world_roots(world, roots, count), count);
    ASSERT_OK(pf_write_json(world, roots, count, (pf_sink){text_take, file}));
    free(roots);

    pf_query query;
    ASSERT_OK(pf_query_begin(&query, world,
                             &(pf_query_desc){.types = PF_NO_TYPES, .include_inactive = true}));
    while (pf_query_next(&query)) {
        for (size_t row = 0; row < query.count; row++) {
            pf_object object = pf_query_object(&query, row);
            text_print(file, "%" PRIx64 " in %zu groups\n", unmarked_id(world, object),
                       pf_groups_of(world, object, NULL, 0));
        }
    }
    pf_query_end(&query);
    text_print(file, "%zu objects\n", pf_world_count(world));
    return text.data;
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
