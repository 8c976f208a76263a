/* Where a prefab's value was written. */
#ifndef PF_ORIGIN_H
#define PF_ORIGIN_H

#include <prefab/blueprint.h>

PF_BEGIN_DECLARATIONS

typedef enum pf_origin_kind {
    PF_ORIGIN_DEFAULT,   /* nowhere; the place is that of the component or the object */
    PF_ORIGIN_OWN,       /* on an object of the prefab's own file */
    PF_ORIGIN_BASE,      /* on one of a base's */
    PF_ORIGIN_NESTED,    /* on one of a nested prefab's */
    PF_ORIGIN_VARIANT,   /* in a variant, over what its base has */
    PF_ORIGIN_OVERRIDE,  /* in a prefab, over what one that it nests has */
    PF_ORIGIN_PARAMETER, /* as a parameter's default */
    PF_ORIGIN_ARGUMENT   /* as an argument for a parameter */
} pf_origin_kind;

/* Its text lasts as long as the blueprint. */
typedef struct pf_origin {
    pf_origin_kind kind;
    pf_prefab *prefab; /* in which it was written */
    const char *file;
    int line, column;      /* 0 in a pack or a capture */
    const char *parameter; /* its name there; "" for other kinds */
} pf_origin;

/* `path` is a field path such as "Sprite.color.w", or "name" or "active"; a component's name, for
 * where that was added; or "", for where the object was. A value that was written in parts, such
 * as a list that a variant appends to, has the origin of the last. */
PF_API pf_status pf_blueprint_origin(const pf_blueprint *blueprint, pf_object object,
                                     const char *path, pf_origin *origin);

/* "default", "own", "base" and so on; null for any other number. */
PF_API const char *pf_origin_kind_name(pf_origin_kind kind);

PF_END_DECLARATIONS

#endif
