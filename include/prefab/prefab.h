/* The whole API of prefab: include this one header. */
#ifndef PF_PREFAB_H
#define PF_PREFAB_H

#include <prefab/apply.h>
#include <prefab/base.h>
#include <prefab/blueprint.h>
#include <prefab/bulk.h>
#include <prefab/capture.h>
#include <prefab/changes.h>
#include <prefab/check.h>
#include <prefab/checksum.h>
#include <prefab/components.h>
#include <prefab/containers.h>
#include <prefab/fields.h>
#include <prefab/file.h>
#include <prefab/groups.h>
#include <prefab/hierarchy.h>
#include <prefab/hooks.h>
#include <prefab/instances.h>
#include <prefab/jobs.h>
#include <prefab/loader.h>
#include <prefab/origin.h>
#include <prefab/outline.h>
#include <prefab/pack.h>
#include <prefab/parameters.h>
#include <prefab/query.h>
#include <prefab/reflect.h>
#include <prefab/save.h>
#include <prefab/server.h>
#include <prefab/shared.h>
#include <prefab/snapshot.h>
#include <prefab/spawn.h>
#include <prefab/store.h>
#include <prefab/text.h>
#include <prefab/types.h>
#include <prefab/values.h>
#include <prefab/world.h>

#endif
