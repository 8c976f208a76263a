/* A parallel query: dividing it, lending the world to the workers, and applying their commands. */
#include "instance/jobs/commands.h"

static void destroy_parallel(pfi_parallel *parallel) {
    if (!parallel)
        return;
    const pf_allocator *allocator = parallel->world->allocator;
    pfi_commands_free_spare(parallel);
    pfi_lock_destroy(allocator, parallel->lock);
    pfi_release(allocator, parallel);
}

/* The host's is taken from it while in use, since a command may cause another parallel query. */
static pfi_parallel *take_parallel(pfi_host *host) {
    pfi_parallel *parallel = host->jobs.idle;
    host->jobs.idle = NULL;
    if (parallel)
        return parallel;
    parallel = pfi_allocate_zeroed(host->world.allocator, 1, sizeof *parallel);
    if (!parallel)
        return NULL;
    parallel->world = &host->world;
    parallel->lock = pfi_lock_create(host->world.allocator);
    if (parallel->lock)
        return parallel;
    destroy_parallel(parallel);
    return NULL;
}

static void run_parts(int first, int end, uint32_t worker, void *context) {
    pfi_parallel *parallel = context;
    for (int part = first < 0 ? 0 : first; part < end && part < (int)parallel->part_count;
         part++) {
        if (atomic_exchange_explicit(&parallel->taken[part], true, memory_order_relaxed))
            continue;
        pf_query query = parallel->query;
        pfi_query_confine(&query, parallel->bounds[part], parallel->bounds[part + 1]);
        parallel->desc.run(&(pf_job){parallel->world, &query, &parallel->parts[part], worker,
                                     parallel->desc.user});
    }
}

static void run_workers(pfi_parallel *parallel) {
    pf_scheduler scheduler = parallel->desc.scheduler;
    int count = (int)parallel->part_count;
    parallel->world->frozen++;
    parallel->world->parallel = true;
    if (!scheduler.enqueue) {
        run_parts(0, count, 0, parallel);
    } else if (count) {
        void *enqueued = scheduler.enqueue(run_parts, count, 1, parallel, scheduler.user);
        if (enqueued)
            scheduler.finish(enqueued, scheduler.user);
    }
    parallel->world->parallel = false;
    parallel->world->frozen--;
}

static pf_status run_and_apply(pfi_host *host, pfi_parallel *parallel) {
    pf_commands *end = parallel->parts + parallel->part_count;
    pfi_schema *schema = pfi_schema_retain(host->world.schema);
    parallel->failed_part = SIZE_MAX;
    parallel->first_pending = host->jobs.next_pending;
    for (size_t part = 0; part < parallel->part_count; part++) {
        pfi_commands_begin(&parallel->parts[part], parallel, schema);
        atomic_store_explicit(&parallel->taken[part], false, memory_order_relaxed);
    }
    host->shared.lock = parallel->lock;
    run_workers(parallel);

    /* So that a pending handle which a game has kept names nothing in a later query. */
    for (const pf_commands *part = parallel->parts; part < end; part++)
        host->jobs.next_pending += (uint32_t)part->pending.count;
    host->jobs.applying++;
    for (pf_commands *part = parallel->parts; part < end; part++) {
        if (!atomic_load_explicit(&parallel->taken[part - parallel->parts], memory_order_relaxed))
            (void)pfi_commands_note(
                part, PFI_FAIL(PF_ERROR_CALLBACK, "the scheduler did not run item %d of %zu",
                               (int)(part - parallel->parts), parallel->part_count));
        pfi_commands_apply(part);
    }
    host->jobs.applying--;
    for (pf_commands *part = parallel->parts; part < end; part++)
        pfi_commands_end(part);
    pfi_schema_release(schema);
    return parallel->failed_part == SIZE_MAX ? PF_OK : pfi_error_restore(&parallel->failure);
}

pf_status pf_query_parallel(pf_world *world, const pf_query_desc *query, const pf_job_desc *desc) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (!desc || !desc->run)
        return PFI_FAIL_NULL("the job's function");
    if (desc->scheduler.enqueue && !desc->scheduler.finish)
        return PFI_FAIL_NULL("the scheduler's finish");
    pfi_host *host = pfi_host_of(world);
    pfi_parallel *parallel = take_parallel(host);
    if (!parallel)
        return PF_ERROR_MEMORY;
    parallel->desc = *desc;
    pf_status status = pf_query_begin(&parallel->query, world, query);
    if (status == PF_OK) {
        parallel->part_count =
            pfi_query_divide(&parallel->query, parallel->bounds, PFI_MOST_PARTS);
        status = run_and_apply(host, parallel);
    }
    destroy_parallel(host->jobs.idle);
    host->jobs.idle = parallel;
    host->jobs.destroy = destroy_parallel;
    return status;
}
