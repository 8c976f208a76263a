/* The memory of commands. Parts take blocks from one stock, so that how much a frame needs does
 * not depend on which parts are busy in it. */
#include "instance/jobs/commands.h"

#define SMALLEST_BLOCK 4096U

typedef struct pfi_command_block {
    struct pfi_command_block *next;
    uint32_t order;
} block;

#define BLOCK_OVERHEAD (sizeof(block) + PFI_MAX_ALIGNMENT)

static block *take_block(pfi_parallel *parallel, uint32_t order) {
    const pf_allocator *source = parallel->world->allocator;
    pfi_lock_enter(parallel->lock);
    block *taken = parallel->spare[order];
    if (taken)
        parallel->spare[order] = taken->next;
    else /* not by pfi_allocate, which this is called from */
        taken = source->allocate(source->user, (size_t)SMALLEST_BLOCK << order);
    pfi_lock_leave(parallel->lock);
    return taken;
}

static bool add_block(pf_commands *commands, size_t size) {
    uint32_t order = 0;
    while (order < PFI_BLOCK_ORDERS && ((uint64_t)SMALLEST_BLOCK << order) - BLOCK_OVERHEAD < size)
        order++;
    block *added = order < PFI_BLOCK_ORDERS && size < SIZE_MAX / 4
                       ? take_block(commands->parallel, order)
                       : NULL;
    if (!added)
        return false;
    *added = (block){commands->blocks, order};
    commands->blocks = added;
    commands->room = pfi_align_pointer(added + 1, PFI_MAX_ALIGNMENT);
    commands->room_size = ((size_t)SMALLEST_BLOCK << order) - BLOCK_OVERHEAD;
    return true;
}

static void *allocate(void *user, size_t size) {
    pf_commands *commands = user;
    size = pfi_align(size, PFI_MAX_ALIGNMENT);
    if (size > commands->room_size && !add_block(commands, size))
        return NULL;
    commands->room += size;
    commands->room_size -= size;
    return commands->room - size;
}

static void release(void *user, void *memory) {
    (void)user;
    (void)memory;
}

void pfi_commands_begin(pf_commands *commands, pfi_parallel *parallel, const pfi_schema *schema) {
    *commands = (pf_commands){
        .parallel = parallel,
        .end = &commands->first,
        .allocator = {allocate, release, commands},
        .heap = {.allocator = &commands->allocator, .schema = schema, .pinning = true},
    };
}

void pfi_commands_end(pf_commands *commands) {
    while (commands->blocks) {
        block *used = commands->blocks, **spare = &commands->parallel->spare[used->order];
        commands->blocks = used->next;
        used->next = *spare;
        *spare = used;
    }
}

void pfi_commands_free_spare(pfi_parallel *parallel) {
    for (block **spare = parallel->spare; spare < parallel->spare + PFI_BLOCK_ORDERS; spare++)
        while (*spare) {
            block *unused = *spare;
            *spare = unused->next;
            pfi_release(parallel->world->allocator, unused);
        }
}
