/* What the other folders see of type descriptors, schemas, values and field paths. */
#ifndef PFI_TYPES_FOLDER_H
#define PFI_TYPES_FOLDER_H

#include "types/aliases.h"
#include "types/any.h"
#include "types/builtins.h"
#include "types/definition.h"
#include "types/descriptor.h"
#include "types/field_path.h"
#include "types/heap.h"
#include "types/key.h"
#include "types/list.h"
#include "types/map.h"
#include "types/registry.h"
#include "types/scalar.h"
#include "types/schema.h"
#include "types/schema_storage.h"
#include "types/type.h"
#include "types/value.h"

#define pfi_type_faults pfi_faults
#define pfi_type_faults_note pfi_faults_note
#define pfi_type_faults_result pfi_faults_finish

#endif
