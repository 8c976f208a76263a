/* What the other folders see of the server. */
#ifndef PFI_SERVICE_FOLDER_H
#define PFI_SERVICE_FOLDER_H

#include "service/transport/transport.h"

#endif
