/* What a frame and a snapshot cost on whole worlds, and the memory that a world holds. */
#include "bench/suites/suites.h"

#include "bench/subjects/subjects.h"

/* Both keep a world within the million entities that EnTT has room for. */
#define MOST_GAME_SCALE 40000
#define MOST_TO_THIN_OUT 1000000
#define THINNED_FOR_EACH_OBJECT 200
#define MOST_SUBJECTS 8

typedef struct subject_list {
    const bench_subject *items[MOST_SUBJECTS];
} subject_list;

static subject_list with_peers(const bench_subject *own, const bench_subject *const *peers) {
    subject_list list = {{own}};
    for (size_t i = 0; peers[i] && i + 2 < MOST_SUBJECTS; i++)
        list.items[i + 1] = peers[i];
    return list;
}

static size_t game_scale(size_t objects) {
    return objects < MOST_GAME_SCALE ? objects : MOST_GAME_SCALE;
}

static bool open_game(bench_workload *workload, size_t objects) {
    return bench_workload_game(workload, game_scale(objects));
}

static void ignore_progress(void *user, double done) {
    (void)user;
    (void)done;
}

/* Each trial has a world of its own, so the cases are timed one after the other. */
static bool measure_each(bench_results *results, const bench_workload *workload, bench_plan plan) {
    size_t done = 0, count = 0;
    for (bench_case which = 0; which < BENCH_CASE_COUNT; which++)
        count += plan.cases >> which & 1;
    for (bench_case which = 0; which < BENCH_CASE_COUNT; which++) {
        bench_plan one = {plan.subjects, plan.cases & BENCH_CASE_BIT(which),
                          .progress = ignore_progress};
        if (!one.cases)
            continue;
        plan.progress(plan.user, (double)done++ / (double)count);
        if (!bench_measure(results, workload, &one))
            return false;
    }
    return true;
}

bool bench_suite_frame(bench_results *results, size_t objects, bench_plan plan) {
    subject_list subjects = with_peers(&bench_frame, bench_frame_peers);
    plan.subjects = subjects.items;
    bench_workload workload;
    bool measured = open_game(&workload, objects) && measure_each(results, &workload, plan);
    bench_workload_close(&workload);
    return measured;
}

bool bench_suite_snapshot(bench_results *results, size_t objects, bench_plan plan) {
    const bench_subject *subjects[MOST_SUBJECTS] = {&bench_floor, &bench_snapshot};
    for (size_t i = 0; bench_snapshot_peers[i] && i + 3 < MOST_SUBJECTS; i++)
        subjects[i + 2] = bench_snapshot_peers[i];
    plan.subjects = subjects;
    bench_workload workload;
    bool measured = open_game(&workload, objects) && measure_each(results, &workload, plan);
    bench_workload_close(&workload);
    if (!measured)
        return false;
    plan.progress = ignore_progress;
    measured = bench_workload_custom_edited(&workload, game_scale(objects)) &&
               measure_each(results, &workload, plan);
    bench_workload_close(&workload);
    return measured;
}

static void add_figure(bench_results *results, const char *what, const bench_subject *subject,
                       double value, const char *unit) {
    char name[sizeof results->figures->name];
    snprintf(name, sizeof name, "%s (%s)", what, subject->name);
    bench_add_figure(results, name, value, unit);
}

static bool weigh_game(bench_results *results, const bench_workload *workload, bench_case which,
                       const char *what) {
    subject_list subjects = with_peers(&bench_frame, bench_frame_peers);
    for (const bench_subject **subject = subjects.items; *subject; subject++) {
        /* The first time also compiles the prefabs, which are the store's. */
        bench_weight weight;
        for (int round = 0; round < 2; round++)
            if (!bench_weigh(workload, which, *subject, true, &weight))
                return false;
        add_figure(results, what, *subject, weight.held / (double)workload->objects_each, "bytes");
    }
    return true;
}

static bool weigh_thinned(bench_results *results, bench_workload *workload, size_t objects) {
    subject_list subjects = with_peers(&bench_strategies[PF_CLONE_COMPILED], bench_peers);
    bench_workload_resize(workload, objects < MOST_TO_THIN_OUT ? objects : MOST_TO_THIN_OUT);
    bench_add_figure(results, "custom objects, of which 1% are left and trimmed",
                     (double)workload->instances, "");
    for (const bench_subject **subject = subjects.items; *subject; subject++) {
        bench_weight weight;
        if (!bench_weigh(workload, BENCH_TRIM, *subject, false, &weight))
            return false;
        add_figure(results, "trimmed: held from the allocator", *subject, weight.held / 1e3, "kB");
        add_figure(results, "trimmed: resident", *subject, weight.resident / 1e3, "kB");
        add_figure(results, "trimmed: in use", *subject, weight.used / 1e3, "kB");
    }
    return true;
}

bool bench_suite_frame_memory(bench_results *results, size_t objects) {
    bench_workload workload;
    bool measured =
        open_game(&workload, objects) &&
        weigh_game(results, &workload, BENCH_MOVERS, "game: per object") &&
        weigh_game(results, &workload, BENCH_MATRICES, "game: per object, with matrices");
    bench_workload_close(&workload);
    if (!measured)
        return false;
    measured = bench_workload_standard(&workload, BENCH_CUSTOM, objects) &&
               weigh_thinned(results, &workload, objects * THINNED_FOR_EACH_OBJECT);
    bench_workload_close(&workload);
    return measured;
}
