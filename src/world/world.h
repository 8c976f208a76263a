/* What the other folders see of layouts, blueprints, and the objects of a world. */
#ifndef PFI_WORLD_FOLDER_H
#define PFI_WORLD_FOLDER_H

#include "world/access.h"
#include "world/binding.h"
#include "world/blueprint.h"
#include "world/edit.h"
#include "world/fields.h"
#include "world/groups.h"
#include "world/hooks.h"
#include "world/layout.h"
#include "world/node.h"
#include "world/plan.h"
#include "world/pool.h"
#include "world/schedule.h"
#include "world/storage.h"
#include "world/touched.h"
#include "world/transform.h"

#endif
