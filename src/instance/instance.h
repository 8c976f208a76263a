/* What the other folders see of where a store meets a world. */
#ifndef PFI_INSTANCE_H
#define PFI_INSTANCE_H

#include "instance/capture/capture.h"
#include "instance/diff/diff.h"
#include "instance/merge/merge.h"
#include "instance/snapshot/snapshot.h"
#include "instance/spawn/spawn.h"

#endif
