/* What the other folders see of errors, memory, tables, text, numbers, paths and locks. */
#ifndef PFI_BASE_FOLDER_H
#define PFI_BASE_FOLDER_H

#include "base/compiler.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/meter.h"
#include "base/number.h"
#include "base/path.h"
#include "base/table.h"
#include "base/text.h"

#endif
