/* Comparing two worlds: their objects in compare.c, and their values in compare_values.c. */
#ifndef PFI_TEXT_PRINT_COMPARE_H
#define PFI_TEXT_PRINT_COMPARE_H

#include "text/print/print.h"
#include "text/print/printer.h"
#include "world/world.h"

#include <prefab/checksum.h>

/* What one call of a listing may do, and what takes how much. A unit is about 30 instructions. */
#define PFI_WORK_OF_A_CALL 24000
#define PFI_WORK_OF_A_PAGE 2
#define PFI_WORK_OF_AN_OBJECT 8
#define PFI_WORK_OF_A_PAIR 40
#define PFI_WORK_OF_A_VALUE 10
#define PFI_WORK_OF_A_DIFFERENCE 560

typedef struct pfi_side {
    const pf_world *world;
    pfi_schema *schema;
    uint32_t *partners; /* by index: the other world's, or 0. Null to pair by handle */
} pfi_side;

typedef struct pfi_comparer {
    pfi_side sides[2];
    pf_mismatch *mismatch;
    /* Null to stop at the first difference. */
    const pfi_listing *listing;
    uint32_t listed; /* the index of the object that is being listed */
    size_t work;

    /* The text that is being written, and the world that its references are of. */
    pfi_printer printer;
    char *text;
    size_t used, size;
    const pfi_side *side;
} pfi_comparer;

/* Between these two, the printer writes to `text`, which is all zero. */
pfi_printer *pfi_caption_begin(pfi_comparer *self, size_t side, char *text, size_t size);
void pfi_caption_end(pfi_comparer *self);
/* As pfi_caption_begin, for one of the mismatch's values. */
pfi_printer *pfi_caption_value(pfi_comparer *self, size_t side);
/* Of a live object. */
void pfi_print_object_path(pfi_printer *out, const pf_world *world, uint32_t index);

/* Null unless a live object that is not hidden has the index. */
pf_object pfi_shown_at(const pf_world *world, uint32_t index);
/* Words an object that only this side has. */
void pfi_word_lone(pfi_comparer *self, size_t side);
/* All that two objects may differ in, for as long as pfi_mismatch_end asks for more. */
void pfi_compare_pair(pfi_comparer *self, const uint32_t pair[2]);
/* Ends a difference whose field and values are worded, and tells whether to look for more. */
bool pfi_mismatch_end(pfi_comparer *self);

/* Either may be null or stale. */
bool pfi_objects_paired(const pfi_comparer *self, pf_object first, pf_object second);

/* The last segment of a field path: a name, a map's key, or else a position. */
typedef struct pfi_segment {
    const struct pfi_segment *outer;
    pfi_text name;
    pfi_located key;
    size_t position;
} pfi_segment;

/* A value with no type is absent. If they differ and there is a `path`, it fills in the mismatch's
 * field and values, and gives what pfi_mismatch_end does. */
bool pfi_values_agree(pfi_comparer *self, const pfi_segment *path, pfi_located first,
                      pfi_located second);

#endif
