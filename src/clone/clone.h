/* What the other folders see of copying objects. */
#ifndef PFI_CLONE_FOLDER_H
#define PFI_CLONE_FOLDER_H

#include "clone/blit.h"
#include "clone/spawn.h"

#endif
