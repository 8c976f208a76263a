/* A mutex: the one place where the runtime depends on the platform. */
#ifndef PFI_LOCK_H
#define PFI_LOCK_H

#include "base/memory.h"

/* Not recursive. */
typedef struct pfi_lock pfi_lock;

pfi_lock *pfi_lock_create(const pf_allocator *allocator);
void pfi_lock_destroy(const pf_allocator *allocator, pfi_lock *lock);
void pfi_lock_enter(pfi_lock *lock);
void pfi_lock_leave(pfi_lock *lock);

#endif
