/* What the other folders see of stored prefabs, and changing them. */
#ifndef PFI_STORE_FOLDER_H
#define PFI_STORE_FOLDER_H

#include "store/catalog.h"
#include "store/change.h"
#include "store/contents.h"
#include "store/declarations.h"
#include "store/entries.h"
#include "store/layer.h"
#include "store/notes.h"
#include "store/pack.h"
#include "store/source.h"
#include "store/state.h"
#include "store/task.h"
#include "store/unload.h"

#endif
