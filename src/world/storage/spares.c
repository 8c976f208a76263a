/* The memory that a world keeps between restores, so that a warm one allocates nothing. */
#include "world/storage/storage.h"

void pfi_large_cell_spare(pf_world *world, void *cell, uint32_t size) {
    *(pfi_spare_cell *)cell = (pfi_spare_cell){world->spares.cells, size};
    world->spares.cells = cell;
}

void *pfi_large_cell_take(pf_world *world, uint32_t size) {
    for (pfi_spare_cell **link = &world->spares.cells, *cell; (cell = *link); link = &cell->next) {
        if (cell->size == size) {
            *link = cell->next;
            return cell;
        }
    }
    return pfi_allocate(world->allocator, size);
}

void pfi_spares_free(pf_world *world) {
    pfi_spares *spares = &world->spares;
    for (pfi_spare_cell *cell = spares->cells, *next; cell; cell = next) {
        next = cell->next;
        pfi_release(world->allocator, cell);
    }
    for (pfi_pool *pool = spares->pools, *next; pool; pool = next) {
        next = pool->next;
        pfi_release(world->allocator, pool);
    }
    for (size_t i = 0; i < spares->chunks.count; i++)
        pfi_chunk_free(world, spares->chunks.items[i]);
    pfi_release(world->allocator, spares->chunks.items);
    pfi_release(world->allocator, spares->events.items);
    pfi_release(world->allocator, spares->aside.items);
    pfi_table_free(world->allocator, &spares->pool_map);
    *spares = (pfi_spares){0};
}

size_t pfi_spares_size(const pf_world *world) {
    const pfi_spares *spares = &world->spares;
    size_t size = spares->chunks.capacity * sizeof(pfi_chunk *) + spares->aside.capacity;
    for (const pfi_spare_cell *cell = spares->cells; cell; cell = cell->next)
        size += cell->size;
    for (size_t i = 0; i < spares->chunks.count; i++)
        size += spares->chunks.items[i] ? pfi_chunk_size(spares->chunks.items[i]) : 0;
    return size;
}
