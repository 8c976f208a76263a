/* What is known of a type from its values. */
#ifndef IMPORT_INFERENCE_H
#define IMPORT_INFERENCE_H

#include "import/output/internal.h"

/* All that has been seen at one place in a type's values. */
typedef struct import_inferred {
    pfi_text name;  /* of a field */
    uint32_t kinds; /* a bit for each import_kind, with all integers as IMPORT_INT */
    uint32_t traits;
    size_t axes;
    size_t records,
        given; /* the whole records here, and those of its owner that have this field */
    PFI_ARRAY(struct import_inferred *) fields;
    struct import_inferred *element, *key;
    const import_value *initial;          /* a field's default, as its importer gives it */
    const msgpack_object *former_default; /* that of a field that only the former types have */
    pfi_text former_name;                 /* of a component */
    pfi_text expression;                  /* of a field: its type, as it is declared */
} inferred;

inferred *import_inferred_field(import *run, inferred *owner, pfi_text name);
/* Widens what is inferred to take every value of the type. */
void import_admit(import *run, inferred *seen, const pfi_type *type);
/* Joins the values of all sound prefabs into their types. */
void import_infer(import *run);
/* IMPORT_NULL stands for `any`. */
import_kind import_inferred_kind(const inferred *seen);
/* The name of a type that is no record, list or dictionary. */
const char *import_scalar_name(const inferred *seen);
/* Whether the type takes all the values that were seen, and loses nothing of them. */
bool import_fits(const inferred *seen, const pfi_type *type);
/* A former field that nothing gives now must not read as zero. Others than these keep their types,
 * as people's files may have paths into them, or write their values in a way that needs those. */
void import_allow_absent_scalars(inferred *seen);

#endif
