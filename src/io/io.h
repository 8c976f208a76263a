/* What the other folders see of files and folders. */
#ifndef PFI_IO_FOLDER_H
#define PFI_IO_FOLDER_H

#include "io/atomic.h"
#include "io/backup.h"
#include "io/files.h"
#include "io/folder.h"
#include "io/load.h"
#include "io/survey.h"

#endif
