/* Objects and values as text. Calling these links libyaml. */
#ifndef PF_TEXT_H
#define PF_TEXT_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* Writes a JSON array with one tree per root. */
PF_API pf_status pf_write_json(pf_world *world, const pf_object *roots, size_t count,
                               pf_sink sink);

/* As pf_field_set, with the value written as in a prefab file. References start at `object`. */
PF_API pf_status pf_field_set_yaml(pf_world *world, pf_object object, const char *path,
                                   const char *yaml);

PF_END_DECLARATIONS

#endif
