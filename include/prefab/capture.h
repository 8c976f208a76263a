/* How an instance differs from its prefab; undoing that; and storing live objects as a prefab. */
#ifndef PF_CAPTURE_H
#define PF_CAPTURE_H

#include <prefab/blueprint.h>

PF_BEGIN_DECLARATIONS

typedef enum pf_difference_kind {
    PF_DIFFERENCE_FIELD,
    PF_DIFFERENCE_COMPONENT_ADDED,
    PF_DIFFERENCE_COMPONENT_REMOVED,
    PF_DIFFERENCE_NAME,
    PF_DIFFERENCE_ACTIVE,
    PF_DIFFERENCE_OBJECT_ADDED,   /* with its descendants */
    PF_DIFFERENCE_OBJECT_REMOVED, /* with its descendants */
    PF_DIFFERENCE_OBJECT_MOVED,   /* it has another parent, or none */
    PF_DIFFERENCE_CHILD_ORDER
} pf_difference_kind;

typedef struct pf_difference {
    pf_difference_kind kind;
    pf_object object;   /* the live one; null if it was removed */
    pf_object original; /* the blueprint's; null if the object was added */
    pf_type component;  /* 0 unless it is about one */
    const char *field;  /* a field path, such as "Motion.drag"; "" for other kinds */
} pf_difference;

typedef struct pf_differences {
    const pf_difference *items; /* in the prefab's pre-order */
    size_t count;
    const pf_blueprint *blueprint; /* the version of the prefab that the instance is at */
} pf_differences;

/* `root` is an instance's root. A nested one is compared with what its owner's prefab made of it,
 * and `blueprint` is then that prefab's. Structs compare by field, and anything else whole;
 * transient and pointer fields never differ. */
PF_API pf_differences *pf_differences_of(pf_world *world, pf_object root);
/* Null is ignored. */
PF_API void pf_differences_free(pf_differences *differences);

/* Undoes one difference from a current list, or all of them if that is null, and runs the hooks.
 * A removed object comes back with a new handle, and the prefab's references to it follow. */
PF_API pf_status pf_revert(pf_world *world, pf_object root, const pf_difference *difference);

typedef struct pf_capture_desc {
    /* Stores only how the object, an instance's root, differs from its prefab. */
    bool variant;
    /* Lets it take the place of a prefab that a folder or a pack provides. No file changes. */
    bool replace;
} pf_capture_desc;

/* Stores the subtree as the prefab `name`, in memory, until a load brings a new version of that;
 * pf_prefab_write_yaml gives its file. Instances below the root stay nested. A reference to the
 * outside becomes null, with a warning. A name or alias that a folder or a pack provides is
 * PF_ERROR_EXISTS. It fails if the result, or a prefab that is made from it, would not compile. */
PF_API pf_prefab *pf_capture(pf_world *world, pf_object root, const char *name,
                             const pf_capture_desc *desc);

PF_END_DECLARATIONS

#endif
