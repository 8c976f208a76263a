// EnTT as a subject of the frame suite: plain views.
//
// It is given every advantage: storages are looked up once, an object has links only once it is in
// a tree and a matrix only in a case that needs one, and destroying a bullet visits just a
// bullet's storages, where registry.destroy would visit those of all the kinds of ship.
#include "bench/peers/entt_game.hpp"

#include <cstdlib>
#include <cstring>
#include <unordered_map>

namespace peer {
namespace {

std::vector<Part> read_prefab(pf_store *store, const char *name) {
    pf_blueprint *blueprint = pf_blueprint_open(pf_store_find_prefab(store, name));
    std::vector<Part> parts(pf_blueprint_count(blueprint));
    std::unordered_map<uint64_t, size_t> positions;
    for (size_t i = 0; i < parts.size(); i++)
        positions[pf_blueprint_object(blueprint, i).id] = i;
    for (size_t i = 0; i < parts.size(); i++) {
        pf_object object = pf_blueprint_object(blueprint, i);
        parts[i].transform =
            *static_cast<const pf_transform *>(pf_blueprint_get(blueprint, object, PF_TRANSFORM));
        if (const void *motion = pf_blueprint_get(blueprint, object, PF_MOTION))
            parts[i].motion = *static_cast<const pf_motion *>(motion);
        if (const auto *sprite =
                static_cast<const pf_sprite *>(pf_blueprint_get(blueprint, object, PF_SPRITE)))
            parts[i].sprite = Sprite{"texture.png", sprite->color, sprite->layer};
        if (const void *target = pf_blueprint_field(blueprint, object, "Turret.target", nullptr))
            parts[i].target = positions.at(static_cast<const pf_object *>(target)->id);
        if (i > 0)
            parts[i].parent = positions.at(pf_blueprint_parent(blueprint, object).id);
    }
    pf_blueprint_close(blueprint);
    return parts;
}

bool build(Game &game, pf_store *store, const char *level_name) {
    const bench_game &size = game.size;
    const std::vector<Part> level = read_prefab(store, level_name),
                            ship = read_prefab(store, "ship");
    game.bullet = read_prefab(store, "bullet")[0];
    std::generate_n(game.levels, size.levels, [&] { return game.spawn(level); });
    // A named storage is to the registry what a type of its own is.
    for (size_t i = 0; i < size.ships; i++)
        game.registry.storage<Kind>(static_cast<entt::id_type>(i % size.kinds))
            .emplace(game.ships[i] = game.spawn(ship));
    uint32_t *order = bench_random_order(2 * size.bullets);
    if (!order)
        return false;
    game.spawn_bullets(game.spare, 2 * size.bullets);
    for (size_t i = 0; i < size.bullets; i++)
        game.destroy_bullet(std::exchange(game.spare[order[i]], none));
    std::free(order);
    std::remove_copy(game.spare, game.spare + 2 * size.bullets, game.bullets, none);
    for (size_t i = 0; i < size.ships + size.bullets; i++)
        game.transforms.get(game.ships[i]) = bench_game_placement(i);
    *game.hero = game.registry.create();
    game.transforms.emplace(*game.hero, pf_transform_identity());
    game.players.emplace(*game.hero);
    if (game.has_matrices)
        game.matrices.emplace(*game.hero);
    return true;
}

// Not inlined, so that each repeat is a whole query.
[[gnu::noinline]] void score(Game &game) {
    game.registry.view<Player>().each([&](Player &player) {
        player.score++;
        game.visited++;
    });
}

void score_repeatedly(Game &game) {
    for (int i = 0; i < BENCH_PLAYER_REPEATS; i++)
        score(game);
}

[[gnu::flatten]] void cool_turrets(Game &game) {
    size_t visited = 0;
    game.registry.view<const pf_transform, Turret>().each(
        [&](const pf_transform &transform, Turret &turret) {
            turret.cooldown += transform.position.x;
            visited++;
        });
    game.visited += visited;
}

[[gnu::flatten]] void move_movers(Game &game) {
    size_t visited = 0;
    game.registry.view<pf_transform, const pf_motion>().each(
        [&](pf_transform &transform, const pf_motion &motion) {
            transform.position.x += motion.velocity.x * BENCH_FRAME_SECONDS;
            transform.position.y += motion.velocity.y * BENCH_FRAME_SECONDS;
            transform.position.z += motion.velocity.z * BENCH_FRAME_SECONDS;
            visited++;
        });
    game.visited += visited;
}

[[gnu::flatten]] void read_sprites(Game &game) {
    size_t visited = 0;
    uint32_t sum = 0;
    game.registry.view<const pf_transform, const Sprite>().each([&](const pf_transform &transform,
                                                                    const Sprite &sprite) {
        sum += static_cast<uint32_t>(static_cast<int32_t>(transform.position.x) + sprite.layer);
        visited++;
    });
    game.visited += visited;
    game.sum += sum;
}

void move_everything(Game &game) {
    for (pf_transform &transform : game.transforms)
        transform.position.x += 1;
}

Matrix compose(const Matrix &parent, const pf_transform &local) {
    const auto [x, y, z, w] = local.rotation;
    auto turned = [&](float a, float b, float c) {
        return parent.columns[0] * a + parent.columns[1] * b + parent.columns[2] * c;
    };
    return {
        {turned(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)) * local.scale.x,
         turned(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)) * local.scale.y,
         turned(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)) * local.scale.z,
         turned(local.position.x, local.position.y, local.position.z) + parent.columns[3]}};
}

// One pass in the order of creation, which has parents first until something is reparented.
[[gnu::flatten]] void propagate(Game &game) {
    static const Matrix identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    for (auto [each, matrix] : game.matrices.reach()) {
        entity parent = game.links.contains(each) ? game.links.get(each).parent : none;
        matrix = compose(parent == none ? identity : game.matrices.get(parent),
                         game.transforms.get(each));
    }
}

[[gnu::flatten]] void draw(Game &game) {
    size_t visited = 0;
    uint32_t sum = 0;
    game.registry.view<const Sprite, const Matrix>().each([&](const Sprite &sprite,
                                                              const Matrix &matrix) {
        sum += static_cast<uint32_t>(sprite.layer + static_cast<int32_t>(matrix.columns[3][2]));
        visited++;
    });
    game.visited += visited;
    game.sum += sum;
}

[[gnu::flatten]] void walk(Game &game) {
    size_t visited = 0;
    for (size_t i = 0; i < game.size.levels; i++)
        for (entity root = game.levels[i], at = root; at != none; at = game.next_in_tree(root, at))
            visited++;
    game.visited += visited;
}

void tag(Game &game) {
    size_t visited = 0;
    for (size_t i = 0; i < game.size.bullets; i++, visited++)
        game.burnings.emplace(game.bullets[i], Burning{1});
    for (size_t i = 0; i < game.size.bullets; i++, visited++)
        game.burnings.erase(game.bullets[i]);
    game.visited += visited;
}

[[gnu::flatten]] void reparent(Game &game) {
    size_t ship = game.turn++ % game.size.ships, visited = 0;
    for (size_t i = 0; i < game.size.bullets; i++, visited++) {
        game.attach(game.bullets[i], game.ships[ship]);
        ship = ship + 1 == game.size.ships ? 0 : ship + 1;
    }
    game.visited += visited;
}

void link_bullets(Game &game) {
    game.links.insert(game.bullets, game.bullets + game.size.bullets);
    reparent(game);
}

void hear(Game &game, entt::registry &, entity each) {
    game.visited++;
    game.sum += static_cast<uint32_t>(game.sprites.get(each).layer);
}

void set_hooks(Game &game) {
    game.registry.on_construct<Sprite>().connect<&hear>(game);
    game.registry.on_destroy<Sprite>().connect<&hear>(game);
}

void spawn_and_destroy(Game &game) {
    game.spawn_bullets(game.spare, game.size.bullets);
    for (size_t i = 0; i < game.size.bullets; i++)
        game.destroy_bullet(game.spare[i]);
}

entity *oldest_volley(const Game &game) {
    size_t count = game.size.volley;
    return game.bullets + game.turn % (game.size.bullets / count) * count;
}

void simulate(Game &game) {
    size_t count = game.size.volley;
    entity *oldest = oldest_volley(game);
    game.turn++;
    for (size_t i = 0; i < count; i++)
        game.destroy_bullet(oldest[i]);
    game.spawn_bullets(oldest, count);
    move_movers(game);
    cool_turrets(game);
    score(game);
}

void play_frame(Game &game) {
    simulate(game);
    propagate(game);
    draw(game);
}

struct Script {
    bench_case which;
    void (*open)(Game &), (*before)(Game &), (*run)(Game &);
};

constexpr Script scripts[] = {
    {BENCH_PLAYER, nullptr, nullptr, score_repeatedly},
    {BENCH_TURRETS, nullptr, nullptr, cool_turrets},
    {BENCH_TURRETS_SCATTERED, nullptr, nullptr, cool_turrets},
    {BENCH_MOVERS, nullptr, nullptr, move_movers},
    {BENCH_SPRITES, nullptr, nullptr, read_sprites},
    {BENCH_MATRICES, propagate, move_everything, propagate},
    {BENCH_MATRICES_MOVERS, propagate, move_movers, propagate},
    {BENCH_WALK, nullptr, nullptr, walk},
    {BENCH_TAG, nullptr, nullptr, tag},
    {BENCH_REPARENT, link_bullets, nullptr, reparent},
    {BENCH_HOOKED, set_hooks, nullptr, spawn_and_destroy},
    {BENCH_FRAME, propagate, nullptr, play_frame},
};

const Script *script_of(bench_case which) {
    const Script *script = std::find_if(std::begin(scripts), std::end(scripts),
                                        [&](const Script &each) { return each.which == which; });
    return script == std::end(scripts) ? nullptr : script;
}

Game &game_of(bench_trial *trial) {
    return *static_cast<Game *>(trial->state);
}

bool open(bench_trial *trial) {
    trial->state = new Game;
    Game &game = game_of(trial);
    const Script &script = *script_of(trial->which);
    game.before = script.before;
    game.run = script.run;
    if (!open_game(game, trial))
        return false;
    if (script.open)
        script.open(game);
    return true;
}

bool before(bench_trial *trial) {
    Game &game = game_of(trial);
    if (game.before)
        game.before(game);
    game.visited = game.sum = 0;
    return true;
}

bool run(bench_trial *trial) {
    game_of(trial).run(game_of(trial));
    return true;
}

void read_object(const Game &game, entity each, bench_game_reading &reading) {
    reading.position = game.transforms.get(each).position;
    if (game.links.contains(each))
        for (entity at = game.links.get(each).first; at != none; at = game.links.get(at).next)
            reading.children++;
    reading.cooldown = game.turrets.contains(each) ? game.turrets.get(each).cooldown : 0;
    reading.score =
        game.players.contains(each) ? static_cast<float>(game.players.get(each).score) : 0;
    reading.burning = game.burnings.contains(each) ? 1 : 0;
    if (game.has_matrices)
        std::memcpy(reading.matrix, &game.matrices.get(each), sizeof reading.matrix);
}

const bench_subject subject = {
    "EnTT",
    PF_CLONE_COMPILED,
    [](const bench_workload *, bench_case which) { return script_of(which) != nullptr; },
    open,
    before,
    run,
    [](bench_trial *trial) { return check_game(game_of(trial), trial); },
    nullptr,
    [](bench_trial *trial) { delete static_cast<Game *>(trial->state); },
};

} // namespace

bool open_game(Game &game, bench_trial *trial) {
    const bench_game &size = game.size = trial->workload->game;
    game.has_matrices = bench_game_has_matrices(trial->which);
    game.levels = static_cast<entity *>(
        bench_allocate(size.levels + size.ships + 3 * size.bullets + 1, sizeof(entity)));
    if (!game.levels)
        return false;
    game.ships = game.levels + size.levels;
    game.bullets = game.ships + size.ships;
    game.hero = game.bullets + size.bullets;
    game.spare = game.hero + 1;
    bench_game_size_up(trial);
    return build(game, trial->workload->store,
                 trial->which == BENCH_TURRETS_SCATTERED ? "scattered" : "level");
}

void advance(Game &game) {
    std::copy_n(oldest_volley(game), game.size.volley, game.spare);
    simulate(game);
    game.visited = game.sum = 0;
}

void rewind(Game &game) {
    game.turn--;
    std::copy_n(game.spare, game.size.volley, oldest_volley(game));
}

bool check_game(const Game &game, bench_trial *trial) {
    size_t left = game.entities.free_list();
    bench_game_reading *reading = bench_game_check(trial, left, game.visited, game.sum);
    for (const entity *root = game.levels; reading && root <= game.hero; root++) {
        bool linked = game.links.contains(*root);
        if (linked && game.links.get(*root).parent != none)
            continue;
        for (entity at = *root; at != none && left > 0;
             at = linked ? game.next_in_tree(*root, at) : none, left--)
            read_object(game, at, *reading++);
    }
    return reading != nullptr;
}

} // namespace peer

const bench_subject *const bench_frame_peers[] = {&peer::subject, nullptr};
