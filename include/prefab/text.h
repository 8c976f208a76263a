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

/* Writes the text of a .prefab.yaml file: the prefab as it is stored, with its nesting and
 * overrides unresolved. Comments are not stored. On failure the sink is given nothing. */
PF_API pf_status pf_prefab_write_yaml(pf_prefab *prefab, pf_sink sink);

/* Writes the text of a .types.yaml file with every declared or registered type, sorted by name.
 * A store with only the built-in types gives the sink nothing. */
PF_API pf_status pf_store_write_types_yaml(pf_store *store, pf_sink sink);

PF_END_DECLARATIONS

#endif
