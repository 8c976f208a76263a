/* What the other folders see of files and folders. */
#ifndef PFI_IO_FOLDER_H
#define PFI_IO_FOLDER_H

#include "io/files/atomic.h"
#include "io/files/backup.h"
#include "io/files/files.h"
#include "io/files/walk.h"
#include "io/load/folder.h"
#include "io/load/load.h"
#include "io/load/recovery.h"

#endif
