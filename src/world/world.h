/* What the other folders see of layouts, blueprints, and the objects of a world. */
#ifndef PFI_WORLD_FOLDER_H
#define PFI_WORLD_FOLDER_H

#include "world/storage/access.h"
#include "world/objects/binding.h"
#include "world/layouts/blueprint.h"
#include "world/objects/edit.h"
#include "world/runtime/fields.h"
#include "world/objects/groups.h"
#include "world/objects/objects.h"
#include "world/layouts/layouts.h"
#include "world/storage/node.h"
#include "world/objects/plan.h"
#include "world/storage/storage.h"
#include "world/runtime/runtime.h"
#include "world/storage/records.h"
#include "world/objects/touched.h"
#include "world/objects/transform.h"

#endif
