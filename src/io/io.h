/* What the other folders see of files, and of loading them. */
#ifndef PFI_IO_H
#define PFI_IO_H

#include "io/apply/apply.h"
#include "io/files/files.h"
#include "io/load/load.h"

#endif
