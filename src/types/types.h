/* The type system. Each part uses only those before it: descriptors, values, schema, paths. */
#ifndef PFI_TYPES_H
#define PFI_TYPES_H

#include "types/descriptors/descriptors.h"
#include "types/paths/paths.h"
#include "types/schema/schema.h"
#include "types/values/values.h"

#endif
