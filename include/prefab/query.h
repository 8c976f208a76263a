/* Visiting every object that has a set of components, in strided runs.
 *
 *     pf_query query;
 *     pf_query_begin(&query, world, &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, PF_MOTION)});
 *     while (pf_query_next(&query))
 *         for (size_t row = 0; row < query.count; row++)
 *             PF_ROW(&query, pf_transform, 0, row)->position.x += 1;
 *
 * A query holds nothing, so a loop may be left at any point, and a copy goes on by itself.
 * Spawning and destroying are safe inside: a query visits only objects that were there when it
 * began. The same calls always give the same order. */
#ifndef PF_QUERY_H
#define PF_QUERY_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

#define PF_QUERY_MAX_TYPES 16  /* columns: `types` and `optional` together */
#define PF_QUERY_MAX_FILTERS 8 /* in each of `without` and `optional` */

/* A list of types that marks its own end, which takes one place. So a 0 anywhere in it, as from a
 * pf_store_find_type that failed, is PF_ERROR_NOT_FOUND. */
#define PF_TYPES(...)                                                                             \
    { __VA_ARGS__, PF_TYPES_END }
#define PF_NO_TYPES                                                                               \
    { PF_TYPES_END }
#define PF_TYPES_END UINT32_MAX

/* Among `types`, a column of pf_matrix to read: what the last pf_world_propagate gave each object.
 * An object has it from the first such call after its spawn, or after a snapshot's restore. */
#define PF_GLOBAL_MATRIX (UINT32_MAX - 1)

/* A list in plain braces ends at its first 0. A type after that is PF_ERROR_NOT_FOUND, and so is
 * a 0 as the first of `types`: to match every object, give PF_NO_TYPES or a null descriptor. */
typedef struct pf_query_desc {
    pf_type types[PF_QUERY_MAX_TYPES]; /* an object needs them all */
    bool include_inactive;
    pf_type without[PF_QUERY_MAX_FILTERS]; /* an object with any of them is passed over */
    /* Their columns follow those of `types`. All rows of a run have such a component, or none has
     * and the column's `data` is null. */
    pf_type optional[PF_QUERY_MAX_FILTERS];
} pf_query_desc;

typedef struct pf_query {
    size_t count;                      /* rows in this run */
    void *data[PF_QUERY_MAX_TYPES];    /* the first row's components, in the order asked for */
    size_t stride[PF_QUERY_MAX_TYPES]; /* bytes from one row to the next */

    pf_world *private_world;
    uint64_t private_era, private_edits, private_lanes, private_pages;
    uint32_t private_first, private_step, private_base, private_next, private_end;
    uint32_t private_type_count, private_column_count;
    uint8_t private_without_count;
    bool private_filtered, private_sparse, private_in_pairs;
    struct {
        uintptr_t origin;
        uint64_t rows;
        size_t size;
    } private_columns[PF_QUERY_MAX_TYPES];
    pf_query_desc private_desc;
} pf_query;

/* It copies the descriptor. After a failure, pf_query_next gives false. */
PF_API pf_status pf_query_begin(pf_query *query, pf_world *world, const pf_query_desc *desc);
/* Yields the next run. A row's data may be read and written while it is alive. Once it is
 * destroyed, its memory is left alone for the world's next 255 destroys or 1 MiB, or until a trim
 * or a merge. */
PF_API bool pf_query_next(pf_query *query);
/* Optional: after it, pf_query_next gives false. */
PF_API void pf_query_end(pf_query *query);

/* Stale or null for a row that has been destroyed. */
PF_API pf_object pf_query_object(const pf_query *query, size_t row);
/* False if the row's object was destroyed, or lost a component of the row, since its run was
 * yielded. */
PF_API bool pf_query_alive(const pf_query *query, size_t row);

#define PF_ROW(query, Struct, column, row)                                                        \
    ((Struct *)(void *)((char *)(query)->data[column] + (row) * (query)->stride[column]))

PF_END_DECLARATIONS

#endif
