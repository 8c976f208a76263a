/* A prefab's parameters: typed inputs, bound to fields anywhere inside it, that are set by name.
 */
#ifndef PF_PARAMETERS_H
#define PF_PARAMETERS_H

#include <prefab/values.h>

PF_BEGIN_DECLARATIONS

/* A parameter's value in one spawn. It becomes the game's own, as one of pf_field_set does. */
typedef struct pf_argument {
    const char *name;
    pf_value value;
    /* For a value in each copy, give one of these. With a stride, `value` is pf_data of the first
     * copy's, and the others follow that many bytes apart. */
    size_t stride;
    const pf_value *values;
} pf_argument;

typedef struct pf_binding {
    pf_object object;  /* the blueprint's */
    const char *field; /* a field path, such as "Sprite.color" */
} pf_binding;

typedef struct pf_parameter {
    const char *name;
    const char *description; /* "" for none */
    pf_type type;
    /* Every field that it sets, inside nested prefabs too. What they hold is its default. */
    const pf_binding *bindings;
    size_t binding_count;
} pf_parameter;

struct pf_blueprint;

/* Those of the prefab and of its bases, which come first. They last as long as the blueprint. */
PF_API const pf_parameter *pf_blueprint_parameters(const struct pf_blueprint *blueprint,
                                                   size_t *count);

PF_END_DECLARATIONS

#endif
