/* Shared data: typed, read-only values in files of their own, which `shared<T>` fields name. */
#ifndef PF_SHARED_H
#define PF_SHARED_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* The value with that name or alias, which must be a `type`. Pass a field's pf_string_text. Every
 * call gives the same version, until a pf_world_merge after a reload of it; that ends the
 * pointer's life, as the world's end does. The jobs of a parallel query may call this. */
PF_API const void *pf_shared(pf_world *world, const char *name, pf_type type);

/* A store lists, packs and compiles shared data as a prefab whose root has the value as its only
 * component, and refuses to spawn it. This tells the two apart. */
PF_API bool pf_prefab_is_shared_data(pf_prefab *prefab);

PF_END_DECLARATIONS

#endif
