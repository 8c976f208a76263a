/* Draws each object as its Collider's shape in its Sprite's colour, so there are no image files.
 */
#include "game.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_CORNERS = 48
};

static SDL_Color shade(pf_vec4 color, float brightness, float opacity) {
    float parts[] = {color.x * brightness, color.y * brightness, color.z * brightness,
                     color.w * opacity};
    Uint8 bytes[4];
    for (int i = 0; i < 4; i++)
        bytes[i] = (Uint8)(255 * fminf(fmaxf(parts[i], 0), 1));
    return (SDL_Color){bytes[0], bytes[1], bytes[2], bytes[3]};
}

/* What has no Collider is a small diamond. */
static int outline(const pf_collider *collider, pf_vec2 *corners) {
    if (collider && collider->shape == PF_SHAPE_POLYGON) {
        const pf_vec2 *points = pf_list_items(&collider->points, PF_VEC2);
        int count = (int)SDL_min(pf_list_count(&collider->points), (size_t)MAX_CORNERS);
        for (int i = 0; i < count; i++)
            corners[i] = points[i];
        return count;
    }
    if (collider && collider->shape == PF_SHAPE_BOX) {
        for (int i = 0; i < 4; i++)
            corners[i] = (pf_vec2){collider->size.x * (i < 2 ? 0.5f : -0.5f),
                                   collider->size.y * (i % 3 ? 0.5f : -0.5f)};
        return 4;
    }
    float radius = collider ? collider->radius : 0.25f;
    int count = !collider ? 4 : radius < 0.5f ? 8 : MAX_CORNERS;
    for (int i = 0; i < count; i++) {
        float angle = 360 * DEGREE * (float)i / (float)count;
        corners[i] = (pf_vec2){radius * cosf(angle), radius * sinf(angle)};
    }
    return count;
}

/* A fan around the object's origin. */
static void fill(SDL_Renderer *renderer, const float matrix[16], const pf_vec2 *corners, int count,
                 float scale, SDL_Color color) {
    SDL_Vertex vertices[MAX_CORNERS + 1];
    int indexes[MAX_CORNERS * 3];
    for (int i = 0; i <= count; i++) {
        pf_vec2 corner = i < count ? corners[i] : (pf_vec2){0, 0};
        float x = (matrix[0] * corner.x + matrix[4] * corner.y) * scale + matrix[12];
        float y = (matrix[1] * corner.x + matrix[5] * corner.y) * scale + matrix[13];
        SDL_FPoint at = {(HALF_WIDTH + x) * PIXELS_PER_UNIT, (HALF_HEIGHT - y) * PIXELS_PER_UNIT};
        vertices[i] = (SDL_Vertex){.position = at, .color = color};
    }
    for (int i = 0; i < count; i++) {
        indexes[i * 3] = count;
        indexes[i * 3 + 1] = i;
        indexes[i * 3 + 2] = (i + 1) % count;
    }
    SDL_RenderGeometry(renderer, NULL, vertices, count + 1, indexes, count * 3);
}

static void draw_object(SDL_Renderer *renderer, const game_state *game, pf_object object,
                        const float matrix[16], pf_vec4 color) {
    pf_vec2 corners[MAX_CORNERS];
    int count = outline(pf_get(game->world, object, PF_COLLIDER), corners);
    if (count < 3)
        return;
    if (pf_get(game->world, object, game->projectile)) {
        fill(renderer, matrix, corners, count, 2.2f, shade(color, 1, 0.18f));
        fill(renderer, matrix, corners, count, 1, shade(color, 1, 1));
    } else {
        fill(renderer, matrix, corners, count, 1, shade(color, 1, 1));
        fill(renderer, matrix, corners, count, 0.8f, shade(color, 0.4f, 1));
    }
}

/* Returns the next layer that has sprites, or INT64_MAX. */
static int64_t draw_layer(SDL_Renderer *renderer, const game_state *game, int64_t layer) {
    int64_t next = INT64_MAX;
    pf_query query;
    pf_query_begin(&query, game->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_SPRITE, PF_GLOBAL_MATRIX)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            const pf_sprite *sprite = PF_ROW(&query, pf_sprite, 0, row);
            if (sprite->layer == layer)
                draw_object(renderer, game, pf_query_object(&query, row),
                            PF_ROW(&query, pf_matrix, 1, row)->m, sprite->color);
            else if (sprite->layer > layer && sprite->layer < next)
                next = sprite->layer;
        }
    return next;
}

static void draw_stars(SDL_Renderer *renderer) {
    SDL_SetRenderDrawColor(renderer, 90, 100, 150, 255);
    for (Uint32 star = 0, seed = 1; star < 160; star++) {
        seed = seed * 1664525 + 1013904223;
        Uint32 size = 1 + star % 2, y = (seed >> 20) + SDL_GetTicks() * size / 80;
        SDL_RenderFillRect(renderer, &(SDL_Rect){(int)((seed >> 8) % WIDTH), (int)(y % HEIGHT),
                                                 (int)size, (int)size});
    }
}

static void draw_bar(SDL_Renderer *renderer, int top, int height, SDL_Color ink,
                     const char *text) {
    SDL_SetRenderDrawColor(renderer, 4, 5, 14, 255);
    SDL_RenderFillRect(renderer, &(SDL_Rect){0, top, WIDTH, height});
    SDL_SetRenderDrawColor(renderer, ink.r, ink.g, ink.b, 255);
    draw_text(renderer, 12, top + 8, 2, text);
}

static void draw_status(SDL_Renderer *renderer, const game_state *game) {
    const Hull *hull = pf_get(game->world, game->player, game->hull);
    size_t foes = game->ships - (hull && game->ships);
    const char *ending = !game->level.id ? "" : !hull ? "Shot down!" : !foes ? "You win!" : "";
    char line[128];
    snprintf(line, sizeof line, "Hull %-4d Foes %-3zu Bullets %-6zu %s",
             hull ? (int)hull->health : 0, foes, game->bullets, ending);
    SDL_Color calm = {.r = 230, .g = 238, .b = 255}, red = {.r = 255, .g = 110, .b = 100};
    draw_bar(renderer, 0, 30, game->alarm > 0 ? red : calm, line);
    if (game->problem[0])
        draw_bar(renderer, 30, 86, red, game->problem);
    draw_bar(renderer, HEIGHT - 30, 30, (SDL_Color){.r = 130, .g = 145, .b = 190},
             "Arrows fly, Space fires, R restarts, D calls drones, S keeps this start.");
}

void draw(SDL_Renderer *renderer, const game_state *game) {
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(renderer, 10, 12, 30, 255);
    SDL_RenderClear(renderer);
    draw_stars(renderer);
    for (int64_t layer = INT64_MIN; layer != INT64_MAX;)
        layer = draw_layer(renderer, game, layer);
    draw_status(renderer, game);
    SDL_RenderPresent(renderer);
}
