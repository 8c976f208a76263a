/* A small shooter that follows its prefab files: the window, the loader and the frame loop. */
#include "game.h"

#include <stdio.h>

void show_problem(game_state *game, const pf_error *error) {
    if (error->line)
        snprintf(game->problem, sizeof game->problem, "%s:%d:%d:\n%s", error->file, error->line,
                 error->column, error->message);
    else
        snprintf(game->problem, sizeof game->problem, "%s", error->message);
}

static void follow_files(game_state *game, pf_loader *loader) {
    const pf_load_event *events;
    size_t count = pf_loader_poll(loader, &events);
    for (size_t i = 0; i < count; i++) {
        if (game->server)
            pf_server_announce(game->server, &events[i]);
        if (events[i].kind == PF_LOAD_FAILED || events[i].kind == PF_LOAD_WARNING) {
            show_problem(game, &events[i].error);
            fprintf(stderr, "%s\n", game->problem);
        } else if (events[i].kind == PF_LOAD_DONE) {
            game->problem[0] = '\0';
            if (!game->level.id)
                start_level(game);
        }
    }
    if (pf_world_merge(game->world) != PF_OK)
        show_problem(game, pf_last_error());
}

/* The game can be played without it. */
static void open_inspector(game_state *game, const char *folder) {
    game->server = pf_server_create(game->store, &(pf_server_desc){.world = game->world,
                                                                   .folder = folder,
                                                                   .listen = "127.0.0.1:0",
                                                                   .inspector = pf_inspector(),
                                                                   .may_pause = true});
    if (game->server)
        puts(pf_server_inspector_address(game->server));
    else
        fprintf(stderr, "no inspector: %s\n", pf_last_error()->message);
    fflush(stdout);
}

/* False once the player has quit. */
static bool handle_events(game_state *game) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE)
            return false;
        if (key == SDLK_r)
            start_level(game);
        if (key == SDLK_d)
            call_reinforcements(game);
        if (key == SDLK_s)
            keep_start(game);
    }
    return true;
}

static controls read_controls(void) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    return (controls){.x = (float)(keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]),
                      .y = (float)(keys[SDL_SCANCODE_UP] - keys[SDL_SCANCODE_DOWN]),
                      .fire = keys[SDL_SCANCODE_SPACE]};
}

static void run(game_state *game, pf_loader *loader, SDL_Renderer *renderer) {
    const Uint32 step = 10; /* milliseconds; fixed, so that bullets keep their patterns */
    worker_pool pool;
    game->scheduler = start_workers(&pool);
    Uint32 played = SDL_GetTicks();
    while (handle_events(game)) {
        follow_files(game, loader);
        if (game->server && pf_server_poll(game->server, 0) != PF_OK)
            show_problem(game, pf_last_error());
        Uint32 now = SDL_GetTicks();
        if (now - played > 250)
            played = now - 250;
        for (; now - played >= step; played += step)
            if (pf_server_advance(game->server))
                play(game, read_controls(), (float)step / 1000);
        if (pf_world_propagate(game->world) != PF_OK)
            show_problem(game, pf_last_error());
        draw(renderer, game);
        SDL_Delay(1);
    }
    stop_workers(&pool);
    game->scheduler = (pf_scheduler){0};
}

static bool run_in_window(game_state *game, pf_loader *loader, const char *folder) {
    SDL_Window *window = NULL;
    SDL_Renderer *renderer = NULL;
    SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
    bool opened =
        SDL_Init(SDL_INIT_VIDEO) == 0 &&
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, SDL_WINDOW_RESIZABLE, &window, &renderer) == 0;
    if (opened) {
        SDL_SetWindowTitle(window, "prefab");
        SDL_RenderSetLogicalSize(renderer, WIDTH, HEIGHT);
        /* Not before SDL_Init, which may fork: that can hang a sanitizer while a thread allocates.
         */
        if (!pf_loader_load(loader, folder, &(pf_load_desc){.watch = true}))
            show_problem(game, pf_last_error());
        open_inspector(game, folder);
        run(game, loader, renderer);
        pf_server_destroy(game->server);
        SDL_DestroyRenderer(renderer);
        SDL_DestroyWindow(window);
    } else {
        fprintf(stderr, "error: cannot open a window: %s\n", SDL_GetError());
    }
    SDL_Quit();
    return opened;
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : "prefabs";
    game_state game = {.store = pf_store_create(NULL)};
    game.world = pf_world_create(game.store, NULL);
    pf_loader *loader = pf_loader_create(game.store);
    bool ready = game.world && loader && register_components(&game) && watch_world(&game);
    if (!ready)
        fprintf(stderr, "error: %s\n", pf_last_error()->message);
    bool played = ready && run_in_window(&game, loader, folder);
    pf_loader_destroy(loader);
    pf_tracker_destroy(game.hulls);
    pf_world_destroy(game.world);
    pf_store_destroy(game.store);
    return played ? 0 : 1;
}
