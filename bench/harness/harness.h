/* What the benchmark measures with. A function that gives false or null has set the last error.
 *
 * A trial is one subject (a strategy, a baseline or a peer) doing one case of one workload. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#ifndef __cplusplus
#include "base/base.h"
#endif

#include <prefab/prefab.h>
#include <stdio.h>

PF_BEGIN_DECLARATIONS

typedef enum bench_kind {
    BENCH_BULLET,
    BENCH_SHIP,
    BENCH_LEVEL,
    BENCH_CUSTOM,
    BENCH_USER,         /* a prefab of the user's */
    BENCH_GAME,         /* a whole world, for the frame and snapshot suites */
    BENCH_CUSTOM_EDITED /* a world of `custom` objects whose containers have all grown */
} bench_kind;

/* What the `game` world holds, in the order of its making; a player comes last. */
typedef struct bench_game {
    size_t levels, level_objects, level_turrets;
    size_t ships, kinds; /* ship i is of the prefab "kind<i % kinds>" */
    size_t bullets;      /* a random half of one batch */
    size_t volley;       /* the bullets that a frame replaces */
} bench_game;

typedef struct bench_workload {
    const char *name;
    bench_kind kind;
    const char *path; /* of its store */
    pf_store *store;
    size_t instances, objects_each;
    size_t bytes_each; /* what the floor copies for one instance */
    bench_game game;
} bench_workload;

/* What each one times is in bench_cases. */
typedef enum bench_case {
    BENCH_BATCH,
    BENCH_TRANSFORMS,
    BENCH_PARAMETERS,
    BENCH_PARENT,
    BENCH_CALLS,
    BENCH_BY_NAME,
    BENCH_CLONE,
    BENCH_CLONE_CALLS,
    BENCH_CHURNED,
    BENCH_FIRST_USE,
    BENCH_DESTROY,
    BENCH_DESTROY_MANY,
    BENCH_TRIM,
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
    /* The frame suite's. */
    BENCH_PLAYER,
    BENCH_TURRETS,
    BENCH_TURRETS_SCATTERED,
    BENCH_MOVERS,
    BENCH_SPRITES,
    BENCH_MATRICES,
    BENCH_MATRICES_MOVERS,
    BENCH_WALK,
    BENCH_TAG,
    BENCH_REPARENT,
    BENCH_HOOKED,
    BENCH_FRAME,
    /* The snapshot suite's. */
    BENCH_TAKE,
    BENCH_ROLLBACK,
    BENCH_CHECKSUM,
    BENCH_CLONE_WORLD,
    BENCH_SAVE,
    BENCH_RESTORE,
    BENCH_AUTOSAVE,
    BENCH_CASE_COUNT
} bench_case;

/* A bit for each case. */
typedef uint64_t bench_case_set;
#define BENCH_CASE_BIT(which) ((bench_case_set)1 << (which))
#define BENCH_SPAWN_CASES (BENCH_CASE_BIT(BENCH_PLAYER) - 1)
#define BENCH_FRAME_CASES (BENCH_CASE_BIT(BENCH_TAKE) - BENCH_CASE_BIT(BENCH_PLAYER))
#define BENCH_SNAPSHOT_CASES (BENCH_CASE_BIT(BENCH_CASE_COUNT) - BENCH_CASE_BIT(BENCH_TAKE))

/* "spawn", "frame" or "snapshot"; the same pointer for the cases of one suite. */
const char *bench_suite_of(bench_case which);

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
    /* Between `run` and `after`, once: checks what was made, and may set `digest` and `readings`.
     */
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
    size_t repeats;  /* how often `run` does a job that is too short for the clock; else 1 */
    /* Results that must agree within a case but for rounding. The harness frees them. */
    float *readings;
    size_t reading_count;
    size_t used_bytes; /* that live components fill; `check` sets it after a trim */
};

/* Other libraries, ended by null: none, but in the build that `make bench-peers` makes. */
extern const bench_subject *const bench_peers[];
extern const bench_subject *const bench_frame_peers[];
extern const bench_subject *const bench_snapshot_peers[];

/* Every subject draws the same numbers: the state starts at 0. */
void bench_shuffle(uint32_t *items, size_t count, uint64_t *state);
/* The numbers below `count`, in the same random order each time. The caller frees them. */
uint32_t *bench_random_order(size_t count);
/* For a pf_sink whose user is a uint64_t. */
bool bench_add_to_digest(void *user, const void *bytes, size_t size);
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
/* Has malloc give the system back what it can. */
void bench_release_free_pages(void);
/* The process's, after that. */
double bench_resident_bytes(void);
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
#ifndef __cplusplus
/* Writes a whole file. */
PFI_PRINTF(3, 4)
bool bench_scratch_write(const char *folder, const char *name, const char *format, ...);
#endif
/* For writing one in pieces. */
FILE *bench_scratch_open(const char *folder, const char *name);
bool bench_scratch_close(FILE *file);

/* Writes "p<number>", a prefab of four objects, of which every fourth is a variant of the one
 * before. `edition` goes into one of its values. */
bool bench_scratch_write_prefab(const char *folder, size_t number, int edition);
/* A new folder with `count` of those, and their types. */
char *bench_scratch_store(size_t count);

/* workloads.c: the four standard workloads, `game`, and those of the user's own prefabs. */

#define BENCH_STANDARD_COUNT 4

/* Each writes its store to a temporary folder, so that it needs no files. `level` has 5000
 * objects, or `objects` if that is fewer. */
bool bench_workload_standard(bench_workload *workload, bench_kind kind, size_t objects);
/* One instance of 23 times `objects`, and one more. Its store has "bullet", the kinds of ship,
 * "level", and "scattered": a level with its turrets at random nodes. */
bool bench_workload_game(bench_workload *workload, size_t objects);
/* Its bytes count what each object has gained: a number, a member in each squad, and a squad. */
bool bench_workload_custom_edited(bench_workload *workload, size_t objects);
/* The store and both strings are borrowed. */
bool bench_workload_user(bench_workload *workload, pf_store *store, const char *path,
                         const char *name);
/* Also after a failure. */
void bench_workload_close(bench_workload *workload);

/* As many instances as come nearest to `objects`, and at least one. */
void bench_workload_resize(bench_workload *workload, size_t objects);

/* game.c: what every subject's `game` world has in common. */

#define BENCH_PLAYER_REPEATS 256
#define BENCH_FRAME_SECONDS 0.01F

/* Where ship or bullet `number` starts: no two in one place, and each turned and scaled. */
pf_transform bench_game_placement(size_t number);
/* Sets the trial's `objects` and `repeats`. */
void bench_game_size_up(bench_trial *trial);
bool bench_game_has_matrices(bench_case which);

/* What a check reads from each object, root by root and in pre-order. */
typedef struct bench_game_reading {
    pf_vec3 position;
    float children, cooldown, score, burning;
    float matrix[16]; /* zeros in a case without matrices */
} bench_game_reading;

/* Fails unless the run visited the objects that the rule gives, and left as many as it found.
 * Else it sets the digest from `sum`, and gives the trial zeroed readings to fill. */
bench_game_reading *bench_game_check(bench_trial *trial, size_t objects, size_t visited,
                                     uint64_t sum);

/* How many of so many objects a frame replaces. */
static inline size_t bench_volley(size_t objects) {
    return (objects + 49) / 50;
}

/* measure.c: what a run has measured, and the timing of trials. */

typedef struct bench_row {
    const char *workload, *subject;
    bench_case which;
    bool frame;     /* of the frame or the snapshot suite, which work on a whole world */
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
    const char *suite, *unit;
    char name[80];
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

static inline const bench_row *bench_rows_end(const bench_results *results) {
    return results->rows ? results->rows + results->row_count : NULL;
}

/* The row of that subject and case, for the same workload and size; or null. */
const bench_row *bench_find(const bench_results *results, const bench_row *beside,
                            bench_case which, const char *subject);
/* The row's time as a multiple of another subject's in the same case; 0 where there is none. */
double bench_ratio(const bench_results *results, const bench_row *row, const char *subject);
/* The same for the floor, for cases that make, destroy or copy the workload's objects. */
double bench_floor_ratio(const bench_results *results, const bench_row *row);
/* `unit` lasts as long as the results. */
void bench_add_figure(bench_results *results, const char *name, double value, const char *unit);
/* It sorts the samples. */
double bench_median(double *samples, size_t count);
double bench_milliseconds(void);
/* Whether two readings are the same but for rounding. */
bool bench_is_near(float a, float b);

typedef struct bench_plan {
    const bench_subject *const *subjects; /* ended by null */
    bench_case_set cases;
    bool scaling;
    /* Told how much of this plan is done, from 0 to 1. */
    void (*progress)(void *user, double done);
    void *user;
} bench_plan;

bool bench_measure(bench_results *results, const bench_workload *workload, const bench_plan *plan);
bool bench_measure_footprint(bench_results *results, const bench_workload *workload);

/* What one run of a trial has added to the process. */
typedef struct bench_weight {
    double held, resident, used;
} bench_weight;

/* Untimed. What `open` allocates counts only `with_open`. */
bool bench_weigh(const bench_workload *workload, bench_case which, const bench_subject *subject,
                 bool with_open, bench_weight *weight);

PF_END_DECLARATIONS

#endif
