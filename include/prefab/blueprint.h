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

/* The newest version, compiled if need be. Compiling logs each fault of the prefab and of those
 * that it is made from, and leaves the first as the last error. */
PF_API pf_blueprint *pf_blueprint_open(pf_prefab *prefab);
/* Null is ignored. */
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

/* The prefab that the object is a nested instance of; for the root, the base of a variant. Null,
 * without an error, for any other object. */
PF_API pf_prefab *pf_blueprint_base(const pf_blueprint *blueprint, pf_object object);

typedef enum pf_override_kind {
    PF_OVERRIDE_FIELD,
    PF_OVERRIDE_COMPONENT_ADDED, /* or reset it; each field written with it is an override too */
    PF_OVERRIDE_COMPONENT_REMOVED,
    PF_OVERRIDE_NAME,
    PF_OVERRIDE_ACTIVE,
    PF_OVERRIDE_OBJECT_ADDED /* this object, as a child of an inherited one */
} pf_override_kind;

/* A change that a variant or a nesting file made to an object that it inherited. */
typedef struct pf_override {
    pf_override_kind kind;
    pf_type component; /* 0 for a change to the object itself */
    const char *field; /* as written, such as "color.w" or "items.append"; "" for other kinds */
    pf_prefab *prefab; /* the one that made the change */
    const char *file;  /* that prefab's */
} pf_override;

/* Fills up to `capacity` entries and returns how many the object has. Those of inner prefabs come
 * first, and one that a later change wholly replaced is left out. */
PF_API size_t pf_blueprint_overrides(const pf_blueprint *blueprint, pf_object object,
                                     pf_override *overrides, size_t capacity);

typedef enum pf_dependency_kind {
    PF_DEPENDENCY_BASE,
    PF_DEPENDENCY_NESTED, /* also one that an override swaps in */
    PF_DEPENDENCY_FIELD   /* named in a `prefab` or shared<T> field, argument or default */
} pf_dependency_kind;

typedef struct pf_dependency {
    pf_dependency_kind kind;
    const char *name;  /* as written, so perhaps an alias */
    pf_prefab *prefab; /* null if nothing has that name */
} pf_dependency;

/* Calls `visit` once for each kind and name that the prefab's own file has. It compiles nothing
 * and logs nothing, so it works on a prefab that is in a cycle or names a missing one.
 * `dependency` lasts for the call. */
PF_API pf_status pf_prefab_dependencies(pf_prefab *prefab,
                                        void (*visit)(void *user, const pf_dependency *dependency),
                                        void *user);

/* Compiles the prefab afresh and logs the warnings and errors of its own file, so that checking
 * every prefab tells of each problem once. It also warns of siblings that only their contents tell
 * apart. If the fault lies in a prefab that this one is made from, the call fails with that error
 * and does not log it. A cycle is logged by the prefab in it whose name sorts first. */
PF_API pf_status pf_prefab_check(pf_prefab *prefab);

PF_END_DECLARATIONS

#endif
