/* What the other folders see of the importers. */
#ifndef PFI_IMPORT_FOLDER_H
#define PFI_IMPORT_FOLDER_H

#include "import/output/output.h"
#include "import/core/run.h"

#endif
