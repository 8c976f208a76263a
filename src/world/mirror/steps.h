/* The steps of a mirror, for each part of a world. */
#ifndef PFI_MIRROR_STEPS_H
#define PFI_MIRROR_STEPS_H

#include "world/mirror/mirror.h"

/* Whether the one's memory can stand for the other, at the same indexes. */
PFI_INLINE bool pfi_chunk_fits(const pfi_chunk *chunk, const pfi_chunk *model) {
    return chunk->first == model->first && chunk->capacity == model->capacity &&
           chunk->stride == model->stride && chunk->node_count == model->node_count;
}

/* The source's page of this number, which may lie past its last. */
PFI_INLINE const pfi_page *pfi_source_page(const pfi_mirror *mirror, uint32_t number) {
    return &mirror->from->pages[number < mirror->from->page_count ? number : 0];
}

/* Before the chunks are copied: the lanes whose objects are alive in both worlds. */
uint64_t pfi_lasting_lanes(const pfi_mirror *mirror, uint32_t page);

/* Pools, chunks and pages. */
pf_status pfi_chunks_prepare(pfi_mirror *mirror);
void pfi_chunks_measure(pfi_mirror *mirror);
void pfi_chunks_copy(pfi_mirror *mirror);

/* Added components, links, names and bindings. These are copied before the chunks. */
pf_status pfi_overlays_prepare(pfi_mirror *mirror);
void pfi_overlays_release(pfi_mirror *mirror);
void pfi_overlays_copy(pfi_mirror *mirror);
/* After the chunks: a slot in which an excluded type was added or removed is still edited. */
void pfi_overlays_mark_kept(pfi_mirror *mirror);

/* What hooks are to hear, and what stays as it is: excluded types, and the hooks' own fields. */
pf_status pfi_events_prepare(pfi_mirror *mirror);
/* Runs the destroy hooks, and then puts aside what stays. */
void pfi_events_before(pfi_mirror *mirror);
void pfi_events_put_back(pfi_mirror *mirror);

#endif
