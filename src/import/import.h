/* What the other folders see of the importers. */
#ifndef PFI_IMPORT_FOLDER_H
#define PFI_IMPORT_FOLDER_H

#include "import/destination.h"
#include "import/run.h"

#endif
