/* What is kept of a destroyed subtree: a partial save, and what a save leaves out. */
#ifndef PFI_REMAINS_H
#define PFI_REMAINS_H

#include "service/revival/revival.h"

typedef enum pfi_trace_kind {
    PFI_TRACE_MEMBER,  /* of the subtree; its `holder` is its parent */
    PFI_TRACE_NODE,    /* of the holder's instance, and gone or attached elsewhere */
    PFI_TRACE_STALE,   /* a reference in the holder's component, to what may be revived too */
    PFI_TRACE_MARK,    /* one of the holder's own values, as pfi_touch takes it */
    PFI_TRACE_OUTSIDER /* what a key of the save stands for; the key is this trace's position */
} pfi_trace_kind;

typedef struct pfi_trace {
    pfi_trace_kind kind;
    bool own_activity; /* a member's mark on its active flag */
    pf_object object;
    size_t holder; /* a member's position */
    pf_type type;
    uint32_t field;  /* its position in the type */
    uint32_t number; /* the node, the mark's offset, or which of the field's references */
    uint64_t check;  /* a hash of the member's or node's name; or how many references there are */
} pfi_trace;

/* The save's bytes follow the traces. */
typedef struct pfi_remains {
    pf_object parent, next_sibling;
    size_t elder_siblings;
    uint64_t epoch; /* the world's, whose types the marks' offsets are of */
    size_t member_count, trace_count, save_size;
    pfi_trace traces[]; /* the members first, in pre-order */
} pfi_remains;

static inline uint64_t pfi_name_check(pfi_text name) {
    return pfi_hash_bytes(name.data, name.length);
}

/* How many references the value has, null or not. */
uint32_t pfi_count_references(const pfi_type *type, void *value);
void pfi_remains_drop(const pfi_service *service, pfi_served_world *served, size_t position);

#endif
