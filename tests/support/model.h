/* Runs seeded random operations on a world and on a naive model of it, and compares the two. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <prefab/prefab.h>

typedef struct model_options {
    uint64_t seed;
    size_t steps;
    size_t compare_every; /* steps between comparisons of the whole world */
    size_t population;    /* above this many objects, steps destroy */
    pf_strategy strategy;
    bool mix_strategies; /* each spawn takes the next strategy */
    bool hooks;          /* one type has hooks, whose calls are checked too */
    bool failures;       /* allocations fail now and then, and must change nothing */
    size_t reload_every; /* steps between new versions of the prefabs; 0 for none */
    /* Null, or an entry for each step: a digest of the handles, query order, checksums and saves
     * up to there. A run fills it; with `rollbacks` it has to match it, each time it plays a step.
     */
    uint64_t *trace;
    /* Between steps, the run takes snapshots, strays, and comes back, in its world or a clone. */
    bool rollbacks;
    const char *excluded; /* the type that rollbacks leave alone; such a run has no trace */
} model_options;

/* PREFAB_MODEL_STEPS and PREFAB_MODEL_SEED override these, and so make a soak test of a suite. */
model_options model_options_for(int seed, size_t steps);

/* Fails the running test at the first difference. Its memory does not grow with the steps.
 * Returns a digest of the world's JSON and query order over the run, which without `failures`
 * does not depend on the strategy. */
uint64_t model_run(const model_options *options);

#endif
