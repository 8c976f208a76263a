/* Random edits of the kind that a game makes to an instance of the scene. */
#ifndef TESTS_EDITS_H
#define TESTS_EDITS_H

#include "support/scene.h"

/* Any object of the subtree. */
pf_object random_object(uint64_t *random, pf_object root);
/* One edit inside the subtree. Its root stays, names stay unique, and no reference leads out. */
void random_edit(uint64_t *random, pf_object root);

#endif
