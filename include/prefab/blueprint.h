/* Reading a prefab's values without spawning it.
 *
 * A blueprint is one compiled version of a prefab. It never changes, any thread may read it, and
 * what it returns lasts until it is closed. Its objects, and the references in its components,
 * mean something only to these functions. */
#ifndef PF_BLUEPRINT_H
#define PF_BLUEPRINT_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_blueprint pf_blueprint;

/* The newest version, compiled if need be. */
PF_API pf_blueprint *pf_prefab_open(pf_prefab *prefab);
PF_API void pf_blueprint_close(pf_blueprint *blueprint);

PF_API size_t pf_blueprint_count(const pf_blueprint *blueprint);
/* Objects are numbered in pre-order; 0 is the root. */
PF_API pf_object pf_blueprint_object(const pf_blueprint *blueprint, size_t position);
/* The object at a path from the root. */
PF_API pf_object pf_blueprint_find(const pf_blueprint *blueprint, const char *path);
PF_API pf_object pf_blueprint_parent(const pf_blueprint *blueprint, pf_object object);
PF_API const char *pf_blueprint_name(const pf_blueprint *blueprint, pf_object object);
PF_API bool pf_blueprint_active(const pf_blueprint *blueprint, pf_object object);
PF_API const void *pf_blueprint_get(const pf_blueprint *blueprint, pf_object object, pf_type type);
/* As pf_field. */
PF_API const void *pf_blueprint_field(const pf_blueprint *blueprint, pf_object object,
                                      const char *path, pf_type *type);

PF_END_DECLARATIONS

#endif
