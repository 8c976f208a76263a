/* What the other folders see of type descriptors, schemas, values and field paths. */
#ifndef PFI_TYPES_FOLDER_H
#define PFI_TYPES_FOLDER_H

#include "types/values/aliases.h"
#include "types/values/any.h"
#include "types/descriptors/builtins.h"
#include "types/schema/definition.h"
#include "types/descriptors/descriptor.h"
#include "types/paths/paths.h"
#include "types/values/heap.h"
#include "types/values/key.h"
#include "types/values/list.h"
#include "types/values/map.h"
#include "types/schema/registry.h"
#include "types/values/scalar.h"
#include "types/schema/schema.h"
#include "types/schema/schema_storage.h"
#include "types/descriptors/descriptors.h"
#include "types/values/values.h"

#define pfi_type_faults pfi_faults
#define pfi_type_faults_note pfi_faults_note
#define pfi_type_faults_result pfi_faults_finish

#endif
