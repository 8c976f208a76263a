/* The game's components and state, and what its files ask of each other. */
#ifndef GAME_H
#define GAME_H

#include <SDL.h>
#include <prefab/prefab.h>

/* The view in pixels. The world's origin is at its centre, and y is up. */
enum {
    WIDTH = 960,
    HEIGHT = 540,
    PIXELS_PER_UNIT = 15
};
#define HALF_WIDTH (0.5f * WIDTH / PIXELS_PER_UNIT)
#define HALF_HEIGHT (0.5f * HEIGHT / PIXELS_PER_UNIT)
#define DEGREE (3.14159265f / 180)

/* Each has the fields that prefabs set, of those that the .types.yaml files declare. */
typedef struct Range {
    float min, max;
} Range;

typedef struct Gun {
    Range range;
    uint16_t rounds;
    bool automatic;
    pf_string shot;
    pf_object muzzle;
    float reload_seconds;
    float heat; /* the seconds until it can fire */
} Gun;

typedef struct Spread {
    uint16_t shots;
    float degrees;
} Spread;

typedef struct Spin {
    float degrees_per_second;
} Spin;

typedef struct Projectile {
    int16_t damage;
    int32_t sort;
    float lifetime;
    pf_object owner;
} Projectile;

typedef struct Hull {
    int32_t health;
    uint8_t armor[4];
    pf_map resist;
    pf_string wreck;
    pf_object last_hit_by;
} Hull;

typedef struct Blast {
    pf_string debris;
    uint16_t pieces;
} Blast;

typedef struct Explosive {
    pf_string blast;
} Explosive;

typedef struct game_state {
    pf_store *store;
    pf_world *world;
    pf_server *server; /* or null */
    pf_type gun, spread, spin, projectile, hull, blast, explosive;
    pf_object level, player;
    pf_scheduler scheduler;
    pf_tracker *hulls;
    size_t bullets, ships;
    float alarm;       /* the seconds for which the status still shows that the player was hit */
    char problem[512]; /* on the screen until the next good load */
} game_state;

typedef struct controls {
    float x, y;
    bool fire;
} controls;

enum {
    MAX_THREADS = 3
};

typedef struct worker_pool {
    SDL_Thread *threads[MAX_THREADS];
    int thread_count;
    SDL_sem *wake, *done;
    SDL_atomic_t started, next_item;
    pf_task *task;
    void *context;
    int item_count;
} worker_pool;

/* main.c */
void show_problem(game_state *game, const pf_error *error);

/* rules.c */
bool register_components(game_state *game);
bool watch_world(game_state *game);
void start_level(game_state *game);
void call_reinforcements(game_state *game);
void keep_start(game_state *game);
void play(game_state *game, controls input, float seconds);

/* workers.c. Where threads cannot be had, the main thread does all the work. */
pf_scheduler start_workers(worker_pool *pool);
void stop_workers(worker_pool *pool);

/* draw.c. It reads the matrices of the last pf_world_propagate. */
void draw(SDL_Renderer *renderer, const game_state *game);

/* font.c. It draws in the renderer's colour, wraps at the view's edge, and takes a pixel's size.
 */
void draw_text(SDL_Renderer *renderer, int left, int top, int size, const char *text);

#endif
