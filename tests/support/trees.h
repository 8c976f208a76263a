/* Live hierarchies as text, and assertions that compare them. */
#ifndef TESTS_TREES_H
#define TESTS_TREES_H

#include <prefab/prefab.h>

/* The caller frees these three. The last has every root, and what JSON leaves out: handles. */
char *tree_json(pf_world *world, pf_object root);
/* Names in the form "ship(Left(Barrel) Right)", with "_" for an absent one. */
char *tree_outline(const pf_world *world, pf_object root);
char *world_snapshot(pf_world *world);
/* A handle's number without its world's mark: the same calls give the same one in any world. */
uint64_t unmarked_id(const pf_world *world, pf_object object);

/* Frees `actual`, and shows where it first differs. */
#define ASSERT_TEXT(actual, expected) assert_text(actual, expected, __FILE__, __LINE__)
#define ASSERT_OUTLINE(world, root, expected) ASSERT_TEXT(tree_outline(world, root), expected)
/* The same names, flags, values and inner references. */
#define ASSERT_SAME_TREE(world, left, right)                                                      \
    assert_same_tree(world, left, right, __FILE__, __LINE__)

void assert_text(char *actual, const char *expected, const char *file, int line);
void assert_same_tree(pf_world *world, pf_object left, pf_object right, const char *file,
                      int line);

#endif
