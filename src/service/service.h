/* What the command's client needs to reach a server. The rest is <prefab/server.h>. */
#ifndef PFI_SERVICE_H
#define PFI_SERVICE_H

#include "service/platform/platform.h"
#include "service/transport/transport.h"

#endif
