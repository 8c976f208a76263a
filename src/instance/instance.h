/* What the other folders see of what relates live objects to their prefabs. */
#ifndef PFI_INSTANCE_FOLDER_H
#define PFI_INSTANCE_FOLDER_H

#include "instance/capture/capturer.h"

#endif
