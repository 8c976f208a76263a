/* What the benchmark measures with. A function that gives false or null has set the last error.
 *
 * A trial is one subject (a strategy, a baseline or a peer) doing one case of one workload. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <prefab/prefab.h>
#include <stdio.h>

PF_BEGIN_DECLARATIONS

typedef enum bench_kind {
    BENCH_BULLET,
    BENCH_SHIP,
    BENCH_LEVEL,
    BENCH_CUSTOM,
    BENCH_USER /* a prefab of the user's */
} bench_kind;

typedef struct bench_workload {
    const char *name;
    bench_kind kind;
    const char *path; /* of its store */
    pf_store *store;
    size_t instances, objects_each;
    size_t bytes_each; /* what the floor copies for one instance */
} bench_workload;

/* What each one times is in bench_cases. */
typedef enum bench_case {
    BENCH_BATCH,
    BENCH_TRANSFORMS,
    BENCH_PARENT,
    BENCH_CALLS,
    BENCH_BY_NAME,
    BENCH_CLONE,
    BENCH_CLONE_CALLS,
    BENCH_CHURNED,
    BENCH_FIRST_USE,
    BENCH_DESTROY,
    BENCH_GET,
    BENCH_SWEEP,
    BENCH_EDITED,
    BENCH_CLONE_EDITED,
    BENCH_GET_EDITED,
    BENCH_SWEEP_EDITED,
    BENCH_FIRST_EDIT,
    BENCH_BY_HAND,
    BENCH_GET_BY_HAND,
    BENCH_SWEEP_BY_HAND,
    BENCH_ONE_THREAD,
    BENCH_TWO_THREADS,
    BENCH_CASE_COUNT
} bench_case;

typedef struct bench_case_info {
    const char *name, *meaning;
    unsigned kinds; /* a bit for each kind that it applies to */
    bool copies;    /* so the strategy matters */
} bench_case_info;

extern const bench_case_info bench_cases[BENCH_CASE_COUNT];

typedef struct bench_trial bench_trial;

/* A sample is `before`, then `run`, which alone is timed, then `after`. Any but `run` may be null.
 * One that gives false has set the last error. */
typedef struct bench_subject {
    const char *name;
    pf_strategy strategy;
    bool (*supports)(const bench_workload *workload, bench_case which);
    bool (*open)(bench_trial *trial);
    bool (*before)(bench_trial *trial);
    bool (*run)(bench_trial *trial);
    /* Between `run` and `after`, once: checks what was made, and may set `digest`. */
    bool (*check)(bench_trial *trial);
    void (*after)(bench_trial *trial);
    /* Also after an `open` that failed. */
    void (*close)(bench_trial *trial);
} bench_subject;

struct bench_trial {
    const bench_workload *workload;
    bench_case which;
    const bench_subject *subject;
    void *state;     /* the subject's */
    size_t objects;  /* that one run handles; the workload's, unless `open` says otherwise */
    uint64_t digest; /* of the objects made; all that are not 0 must agree within a case */
};

/* Other libraries, ended by null: none, but in the build that `make bench-peers` makes. */
extern const bench_subject *const bench_peers[];

/* Every subject draws the same numbers: the state starts at 0. */
void bench_shuffle(uint32_t *items, size_t count, uint64_t *state);
/* Keeps a result that nothing reads from being optimised away. */
void bench_keep(float result);

/* memory.c: counting what the subjects allocate. */

/* A subject's own allocator calls these. */
void bench_count_allocation(size_t size);
void bench_count_release(size_t size);

/* This thread's, so far. */
typedef struct bench_memory {
    size_t allocations;
    long long bytes; /* held; a block may be freed by another thread than its maker */
} bench_memory;

bench_memory bench_memory_now(void);
/* A store that allocates through the counters. */
pf_store *bench_load_store(const char *path, pf_log log);
/* Zeroed and not counted, for the harness's own use. */
void *bench_allocate(size_t count, size_t size);

/* scratch.c: temporary folders for generated stores. */

#define BENCH_PATH_SIZE 4096

/* The new folder's path, or null. */
char *bench_scratch_create(void);
/* Removes the folder with its files, and frees the path. Null is ignored. */
void bench_scratch_destroy(char *folder);

void bench_scratch_path(char path[BENCH_PATH_SIZE], const char *folder, const char *name);
/* Writes a whole file. */
__attribute__((format(printf, 3, 4))) bool
bench_scratch_write(const char *folder, const char *name, const char *format, ...);
/* For writing one in pieces. */
FILE *bench_scratch_open(const char *folder, const char *name);
bool bench_scratch_close(FILE *file);

/* Writes "p<number>", a prefab of four objects, of which every fourth is a variant of the one
 * before. `edition` goes into one of its values. */
bool bench_scratch_write_prefab(const char *folder, size_t number, int edition);
/* A new folder with `count` of those, and their types. */
char *bench_scratch_store(size_t count);

/* workloads.c: the four standard workloads, and those of the user's own prefabs. */

#define BENCH_STANDARD_COUNT 4

/* Each writes its store to a temporary folder, so that it needs no files. `level` has 5000
 * objects, or `objects` if that is fewer. */
bool bench_workload_standard(bench_workload *workload, bench_kind kind, size_t objects);
/* The store and both strings are borrowed. */
bool bench_workload_user(bench_workload *workload, pf_store *store, const char *path,
                         const char *name);
/* Also after a failure. */
void bench_workload_close(bench_workload *workload);

/* As many instances as come nearest to `objects`, and at least one. */
void bench_workload_resize(bench_workload *workload, size_t objects);

/* measure.c: what a run has measured, and the timing of trials. */

typedef struct bench_row {
    const char *workload, *subject;
    bench_case which;
    bool scaling;   /* one of the batches at other sizes */
    size_t size;    /* the workload's objects */
    size_t objects; /* that one run handles */
    size_t samples;
    double median, p99;      /* nanoseconds for one run */
    double spread;           /* the interquartile range over the median */
    double allocations;      /* in one run, once warm */
    double bytes_per_object; /* that the subject held at the end of its first run */
} bench_row;

/* What each further unedited instance takes, per object. */
typedef struct bench_footprint {
    const char *workload;
    double component_bytes, total_bytes;
} bench_footprint;

/* One number from a suite other than spawning. */
typedef struct bench_figure {
    const char *suite, *name, *unit;
    double value;
} bench_figure;

#define BENCH_MOST_FIGURES 192

typedef struct bench_results {
    char machine[200];
    bench_row *rows; /* those of one workload and size are together, and by case */
    size_t row_count;
    bench_footprint *footprints;
    size_t footprint_count;
    const char *suite; /* that is running */
    bench_figure figures[BENCH_MOST_FIGURES];
    size_t figure_count;
} bench_results;

/* The row of that subject and case, for the same workload and size; or null. */
const bench_row *bench_find(const bench_results *results, const bench_row *beside,
                            bench_case which, const char *subject);
/* The row's time as a multiple of another subject's in the same case; 0 where there is none. */
double bench_ratio(const bench_results *results, const bench_row *row, const char *subject);
/* The same for the floor, for cases that make or destroy the workload's objects. */
double bench_floor_ratio(const bench_results *results, const bench_row *row);
/* The strings last as long as the results. */
void bench_add_figure(bench_results *results, const char *name, double value, const char *unit);
/* It sorts the samples. */
double bench_median(double *samples, size_t count);
double bench_milliseconds(void);

typedef struct bench_plan {
    const bench_subject *const *subjects; /* ended by null */
    uint32_t cases;                       /* a bit for each */
    bool scaling;
    /* Told how much of this plan is done, from 0 to 1. */
    void (*progress)(void *user, double done);
    void *user;
} bench_plan;

bool bench_measure(bench_results *results, const bench_workload *workload, const bench_plan *plan);
bool bench_measure_footprint(bench_results *results, const bench_workload *workload);

PF_END_DECLARATIONS

#endif
