/* Worlds. Each part uses only those before it: layouts, storage, hooks, objects, frame, runtime,
 * migration, mirror, checksum. */
#ifndef PFI_WORLD_H
#define PFI_WORLD_H

#include "world/checksum/checksum.h"
#include "world/frame/frame.h"
#include "world/hooks/hooks.h"
#include "world/layouts/layouts.h"
#include "world/migration/migration.h"
#include "world/mirror/mirror.h"
#include "world/objects/objects.h"
#include "world/runtime/runtime.h"
#include "world/storage/storage.h"

#endif
