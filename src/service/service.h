/* What the command's client needs to find a server. The rest is <prefab/server.h>. */
#ifndef PFI_SERVICE_H
#define PFI_SERVICE_H

#include "service/transport/transport.h"

#endif
