/* The benchmark's `game` world, played at 60 frames a second with the inspector and no window.
 *
 * Its first line of output is the page's address. Each SIGUSR1 adds a line of JSON, on the
 * milliseconds that pf_server_poll has taken in a frame since the line before. */
#include "bench/subjects/worlds.h"

#include <prefab/server.h>

#include <signal.h>
#include <uv.h>

#define GAME_SCALE 5000 /* which gives 115,001 objects */
#define FRAME_MILLISECONDS (1000.0 / 60)
#define MOST_SAMPLES 36000 /* ten minutes; a report covers no more than the latest */

static volatile sig_atomic_t stopping, report_due;
static double samples[MOST_SAMPLES];

static void hear(int signal) {
    *(signal == SIGUSR1 ? &report_due : &stopping) = 1;
}

static void report(size_t frames) {
    double sum = 0;
    bench_median(samples, frames);
    for (size_t i = 0; i < frames; i++)
        sum += samples[i];
    printf("{\"frames\": %zu, \"mean\": %.4f, \"p99\": %.4f, \"most\": %.4f}\n", frames,
           sum / (double)frames, samples[(frames - 1) * 99 / 100], samples[frames - 1]);
    fflush(stdout);
}

static bool play(bench_trial *trial, pf_server *server) {
    for (size_t frames = 0; !stopping;) {
        double start = bench_milliseconds();
        if (pf_server_poll(server, 0) != PF_OK)
            return false;
        samples[frames++ % MOST_SAMPLES] = bench_milliseconds() - start;
        if (pf_server_advance(server) && !bench_game_world.advance(trial))
            return false;
        if (report_due) {
            report_due = 0;
            report(frames < MOST_SAMPLES ? frames : MOST_SAMPLES);
            frames = 0;
        }
        double left = start + FRAME_MILLISECONDS - bench_milliseconds();
        uv_sleep(left > 0 ? (unsigned)(left + 0.5) : 0);
    }
    return true;
}

static bool serve(bench_trial *trial, pf_world *world) {
    pf_server *server =
        pf_server_create(trial->workload->store, &(pf_server_desc){.world = world,
                                                                   .folder = trial->workload->path,
                                                                   .listen = "127.0.0.1:0",
                                                                   .inspector = pf_inspector(),
                                                                   .may_pause = true});
    if (!server)
        return false;
    puts(pf_server_inspector_address(server));
    fflush(stdout);
    bool played = play(trial, server);
    pf_server_destroy(server);
    return played;
}

int main(void) {
    const struct sigaction action = {.sa_handler = hear, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bench_workload workload;
    bench_trial trial = {.workload = &workload, .which = BENCH_ROLLBACK};
    pf_world *world =
        bench_workload_game(&workload, GAME_SCALE) ? bench_game_world.open(&trial) : NULL;
    bool served = world && serve(&trial, world);
    if (!served)
        fprintf(stderr, "error: %s\n", pf_last_error()->message);
    bench_game_world.close(&trial);
    bench_workload_close(&workload);
    return !served;
}
