/* Parents, ordered children, paths, and global transforms: those in the space above all roots. */
#ifndef PF_HIERARCHY_H
#define PF_HIERARCHY_H

#include <prefab/components.h>

PF_BEGIN_DECLARATIONS

PF_API pf_object pf_parent(const pf_world *world, pf_object object);
PF_API pf_object pf_first_child(const pf_world *world, pf_object object);
PF_API size_t pf_child_count(const pf_world *world, pf_object object);

/* These three give null after the last. From an object that has been destroyed, they go on at the
 * place that it left; so do the last two from one that has been moved out of their walk. A world
 * remembers the last 256 places that were left, and an older one is an error. */
PF_API pf_object pf_next_sibling(const pf_world *world, pf_object object);
/* With a null `child`, the first. */
PF_API pf_object pf_next_child(const pf_world *world, pf_object parent, pf_object child);
/* In pre-order. `object` is `root` or was found below it. */
PF_API pf_object pf_next_in_tree(const pf_world *world, pf_object root, pf_object object);

/* Fills up to `capacity` entries and returns how many objects have no parent. */
PF_API size_t pf_world_roots(const pf_world *world, pf_object *roots, size_t capacity);

/* Segments joined by "/": a child's name, ".", "..", or "$id" in the nearest instance. A leading
 * "/" is the root of the nearest instance, or else of the tree. A backslash escapes / : . $ = \.
 * A name that several siblings share is PF_ERROR_AMBIGUOUS. */
PF_API pf_object pf_find(const pf_world *world, pf_object from, const char *path);

typedef enum pf_attach_mode {
    PF_ATTACH_KEEP_LOCAL, /* the Transform stays, so the object moves with its new parent */
    PF_ATTACH_KEEP_GLOBAL /* the Transform is rewritten or added, so the object stays in place */
} pf_attach_mode;

/* As the last child, or just before a sibling. Into its own subtree is PF_ERROR_CYCLE. A
 * sibling with no parent is PF_ERROR_ARGUMENT, and so is staying in place below a scale of 0. */
PF_API pf_status pf_attach(pf_world *world, pf_object object, pf_object parent,
                           pf_attach_mode mode);
PF_API pf_status pf_attach_before(pf_world *world, pf_object object, pf_object sibling,
                                  pf_attach_mode mode);
PF_API pf_status pf_detach(pf_world *world, pf_object object, pf_attach_mode mode);

/* An object with no Transform counts as the identity. The result is exact, also under mirrors and
 * uneven scales, unless it has shear: then its position is, and only the matrix says all. */
PF_API pf_status pf_global_transform(const pf_world *world, pf_object object,
                                     pf_transform *transform);
/* Column-major, for column vectors. Like the call above, it works from the Transforms as they are
 * now, and costs the object's depth. */
PF_API pf_status pf_global_matrix(const pf_world *world, pf_object object, float matrix[16]);

/* Brings every object's PF_GLOBAL_MATRIX column up to date, for queries to read, however its
 * Transform was written. What has not moved is passed over. Of the hooks, create and destroy
 * hooks may call it. */
PF_API pf_status pf_world_propagate(pf_world *world);

PF_END_DECLARATIONS

#endif
