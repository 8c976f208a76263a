/* A shape is all that has been seen at one place in a type's values. */
#ifndef IMPORT_SHAPE_H
#define IMPORT_SHAPE_H

#include "import/core/job.h"

typedef struct import_shape import_shape;

struct import_shape {
    pfi_text name;  /* of a field */
    uint32_t kinds; /* a bit for each import_kind, with all integers as IMPORT_INT */
    uint32_t traits;
    size_t axes;
    PFI_ARRAY(import_shape *) fields;
    import_shape *element, *key;
    bool plainly[2]; /* an object that inherits nothing gave it false, or true */
    bool defaults_to_true;
};

import_shape *import_shape_new(import *job);
/* Joins the values of all sound prefabs into their types' shapes, and sets the defaults. */
void import_infer(import *job);
/* Widens the shape to take every value of the type. */
void import_shape_admit(import *job, import_shape *shape, const pfi_type *type);

/* IMPORT_NULL stands for `any`. */
import_kind import_shape_kind(const import_shape *shape);
/* Its type's name, unless it is a record, a list or a dictionary. */
const char *import_shape_scalar(const import_shape *shape);
/* Whether the type takes all the shape's values, and loses nothing of them. */
bool import_shape_fits(const import_shape *shape, const pfi_type *type);

#endif
