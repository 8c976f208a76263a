/* What the other folders see of stored prefabs, and changing them. */
#ifndef PFI_STORE_FOLDER_H
#define PFI_STORE_FOLDER_H

#include "store/catalog/catalog.h"
#include "store/catalog/layer.h"
#include "store/catalog/notes.h"
#include "store/catalog/state.h"
#include "store/change/change.h"
#include "store/change/task.h"
#include "store/change/unload.h"
#include "store/document/declarations.h"
#include "store/document/document.h"
#include "store/document/entries.h"
#include "store/pack/contents.h"
#include "store/pack/pack.h"

#endif
