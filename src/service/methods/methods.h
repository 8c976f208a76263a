/* What the methods do, apart from how requests arrive. */
#ifndef PFI_METHODS_H
#define PFI_METHODS_H

#include "codec/codec.h"
#include "service/state/state.h"

/* Runs any method but `auth`, which is the transport's. `params` is an array from pfi_read. On
 * success it has appended exactly one object, within the limit on replies. On failure nothing has
 * changed, the last error says why, and the caller drops what was appended. */
pf_status pfi_service_call(pfi_service *service, pfi_caller *caller, pfi_text method,
                           const msgpack_object *params, pfi_writer *result);

#endif
