/* Timing a workload's trials, interleaved, into rows, and comparing those.
 *
 * Every trial gets a turn in each round, so a slow spell of the machine falls on all alike. The
 * others have emptied the caches by then, so a turn starts with a sample that is not counted. */
#include "bench/harness/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define ROUNDS 5
/* That a trial may take, unless its fewest samples take longer. */
#define SECONDS_EACH 0.025
#define MOST_SAMPLES_A_TURN 60
#define FOOTPRINT_OBJECTS 50000
#define TOLERANCE 1e-4F

typedef struct timed_trial {
    bench_trial trial;
    double samples[ROUNDS * MOST_SAMPLES_A_TURN];
    size_t sample_count, allocations;
    long long bytes;
} timed_trial;

static bool sample(timed_trial *timed, bool counted) {
    bench_trial *trial = &timed->trial;
    const bench_subject *subject = trial->subject;
    if (subject->before && !subject->before(trial))
        return false;
    size_t allocations = bench_memory_now().allocations;
    uint64_t start = uv_hrtime();
    bool ran = subject->run(trial);
    uint64_t end = uv_hrtime();
    if (counted) {
        timed->samples[timed->sample_count++] = (double)(end - start) / (double)trial->repeats;
        timed->allocations += bench_memory_now().allocations - allocations;
    }
    if (ran && subject->after)
        subject->after(trial);
    return ran;
}

static bool take_turn(timed_trial *timed, double seconds) {
    uint64_t deadline = uv_hrtime() + (uint64_t)(seconds * 1e9);
    if (!sample(timed, false))
        return false;
    for (int i = 0; i < MOST_SAMPLES_A_TURN && (i == 0 || uv_hrtime() < deadline); i++)
        if (!sample(timed, true))
            return false;
    return true;
}

/* The first run is not timed: it warms the trial up, and its objects are checked. */
static bool open_and_check(timed_trial *timed) {
    bench_trial *trial = &timed->trial;
    const bench_subject *subject = trial->subject;
    long long bytes = bench_memory_now().bytes;
    if ((subject->open && !subject->open(trial)) || (subject->before && !subject->before(trial)) ||
        !subject->run(trial))
        return false;
    timed->bytes = bench_memory_now().bytes - bytes;
    if (subject->check && !subject->check(trial))
        return false;
    if (subject->after)
        subject->after(trial);
    return true;
}

bool bench_is_near(float a, float b) {
    return fabsf(a - b) <= TOLERANCE * (1 + fabsf(a));
}

static bool agree(const bench_trial *a, const bench_trial *b) {
    bool same = a->digest == b->digest && a->reading_count == b->reading_count;
    for (size_t i = 0; same && i < a->reading_count; i++)
        same = bench_is_near(a->readings[i], b->readings[i]);
    return same;
}

static bool agrees_with_earlier(const timed_trial *trials, size_t position) {
    const bench_trial *trial = &trials[position].trial;
    for (size_t i = 0; trial->digest && i < position; i++) {
        const bench_trial *other = &trials[i].trial;
        if (other->which == trial->which && other->digest && !agree(other, trial)) {
            char message[400];
            snprintf(message, sizeof message,
                     "%s and %s made different objects in case %s of %.200s", other->subject->name,
                     trial->subject->name, bench_cases[trial->which].name, trial->workload->name);
            return pf_fail(PF_ERROR_CALLBACK, message) == PF_OK;
        }
    }
    return true;
}

/* Of sorted samples. By nearest rank, so it is always a time that was measured. */
static double percentile(const timed_trial *timed, size_t percent) {
    return timed->samples[(timed->sample_count * percent + 99) / 100 - 1];
}

static bench_row summarize(timed_trial *timed, bool scaling) {
    const bench_trial *trial = &timed->trial;
    double median = bench_median(timed->samples, timed->sample_count);
    bool makes_objects = trial->which <= BENCH_CLONE_CALLS || trial->which == BENCH_EDITED ||
                         trial->which == BENCH_CLONE_EDITED || trial->which == BENCH_BY_HAND;
    return (bench_row){
        .workload = trial->workload->name,
        .subject = trial->subject->name,
        .which = trial->which,
        .frame = trial->which >= BENCH_PLAYER,
        .scaling = scaling,
        .size = trial->workload->instances * trial->workload->objects_each,
        .objects = trial->objects,
        .samples = timed->sample_count,
        .median = median,
        .p99 = percentile(timed, 99),
        .spread = median > 0 ? (percentile(timed, 75) - percentile(timed, 25)) / median : 0,
        .allocations = (double)timed->allocations / (double)(timed->sample_count * trial->repeats),
        .bytes_per_object = makes_objects ? (double)timed->bytes / (double)trial->objects : 0,
    };
}

static bench_trial trial_of(const bench_workload *workload, bench_case which,
                            const bench_subject *subject) {
    return (bench_trial){workload, which, subject,
                         .objects = workload->instances * workload->objects_each, .repeats = 1};
}

static void close_trial(bench_trial *trial) {
    if (trial->subject->close)
        trial->subject->close(trial);
    free(trial->readings);
}

/* With null for `trials`, only counts them. */
static size_t list_trials(const bench_workload *workload, const bench_plan *plan,
                          timed_trial *trials) {
    size_t count = 0;
    for (bench_case which = 0; which < BENCH_CASE_COUNT; which++) {
        if (!(plan->cases >> which & 1) || !(bench_cases[which].kinds >> workload->kind & 1))
            continue;
        for (const bench_subject *const *subject = plan->subjects; *subject; subject++) {
            if (!(*subject)->supports(workload, which))
                continue;
            if (trials)
                trials[count].trial = trial_of(workload, which, *subject);
            count++;
        }
    }
    return count;
}

static bool run_trials(timed_trial *trials, size_t count, const bench_plan *plan) {
    for (size_t round = 0; round <= ROUNDS; round++) {
        for (size_t i = 0; i < count; i++) {
            if (!(round ? take_turn(&trials[i], SECONDS_EACH / ROUNDS)
                        : open_and_check(&trials[i]) && agrees_with_earlier(trials, i)))
                return false;
            plan->progress(plan->user,
                           (double)(round * count + i + 1) / (double)((ROUNDS + 1) * count));
        }
    }
    return true;
}

/* Gives the array with room for more, or null and leaves it as it was. */
static void *extended(void *items, size_t count, size_t size) {
    void *grown = realloc(items, (count + 1) * size);
    if (!grown)
        pf_fail(PF_ERROR_MEMORY, "out of memory for the benchmark's results");
    return grown;
}

bool bench_measure(bench_results *results, const bench_workload *workload,
                   const bench_plan *plan) {
    size_t count = list_trials(workload, plan, NULL);
    bench_row *rows = extended(results->rows, results->row_count + count, sizeof *rows);
    if (!rows)
        return false;
    results->rows = rows;
    timed_trial *trials = bench_allocate(count, sizeof *trials);
    if (!trials)
        return false;
    count = list_trials(workload, plan, trials);
    bool measured = run_trials(trials, count, plan);
    for (size_t i = 0; i < count; i++) {
        if (measured)
            rows[results->row_count++] = summarize(&trials[i], plan->scaling);
        close_trial(&trials[i].trial);
    }
    free(trials);
    return measured;
}

/* What a second large batch adds to the first, so that fixed costs cancel. */
bool bench_measure_footprint(bench_results *results, const bench_workload *workload) {
    bench_footprint *footprints =
        extended(results->footprints, results->footprint_count, sizeof *footprints);
    if (!footprints)
        return false;
    results->footprints = footprints;
    size_t count = FOOTPRINT_OBJECTS / workload->objects_each + 1;
    pf_prefab *prefab = pf_store_find_prefab(workload->store, workload->name);
    pf_world *world = pf_world_create(workload->store, NULL);
    bool spawned = world && pf_instantiate_many(world, prefab, count, NULL, NULL) == PF_OK;
    long long bytes = bench_memory_now().bytes;
    spawned = spawned && pf_instantiate_many(world, prefab, count, NULL, NULL) == PF_OK;
    double each = (double)workload->objects_each;
    footprints[results->footprint_count++] = (bench_footprint){
        workload->name, (double)pf_world_measure(world).used_bytes / (2 * (double)count * each),
        (double)(bench_memory_now().bytes - bytes) / ((double)count * each)};
    pf_world_destroy(world);
    return spawned;
}

static bench_weight weight_now(void) {
    return (bench_weight){(double)bench_memory_now().bytes, bench_resident_bytes(), 0};
}

bool bench_weigh(const bench_workload *workload, bench_case which, const bench_subject *subject,
                 bool with_open, bench_weight *weight) {
    bench_trial trial = trial_of(workload, which, subject);
    bench_weight start = weight_now();
    bool ran = !subject->open || subject->open(&trial);
    if (!with_open)
        start = weight_now();
    ran = ran && (!subject->before || subject->before(&trial)) && subject->run(&trial);
    bench_weight end = weight_now();
    ran = ran && (!subject->check || subject->check(&trial));
    *weight = (bench_weight){end.held - start.held, fmax(end.resident - start.resident, 0),
                             (double)trial.used_bytes};
    close_trial(&trial);
    return ran;
}

const bench_row *bench_find(const bench_results *results, const bench_row *beside,
                            bench_case which, const char *subject) {
    for (const bench_row *row = results->rows; row != bench_rows_end(results); row++)
        if (row->which == which && row->size == beside->size && row->scaling == beside->scaling &&
            row->workload == beside->workload && strcmp(row->subject, subject) == 0)
            return row;
    return NULL;
}

static double ratio(const bench_row *row, const bench_row *other) {
    return other && other->median > 0 ? row->median / other->median : 0;
}

double bench_ratio(const bench_results *results, const bench_row *row, const char *subject) {
    return ratio(row, bench_find(results, row, row->which, subject));
}

double bench_floor_ratio(const bench_results *results, const bench_row *row) {
    if (row->frame)
        return bench_ratio(results, row, "floor");
    bool comparable = bench_cases[row->which].copies || row->which == BENCH_BY_HAND;
    return comparable ? ratio(row, bench_find(results, row, BENCH_BATCH, "floor")) : 0;
}

void bench_add_figure(bench_results *results, const char *name, double value, const char *unit) {
    if (results->figure_count == BENCH_MOST_FIGURES)
        return;
    bench_figure *figure = &results->figures[results->figure_count++];
    *figure = (bench_figure){.suite = results->suite, .unit = unit, .value = value};
    snprintf(figure->name, sizeof figure->name, "%s", name);
}

static int compare_samples(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double bench_median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_samples);
    return samples[(count - 1) / 2];
}

double bench_milliseconds(void) {
    return (double)uv_hrtime() / 1e6;
}
