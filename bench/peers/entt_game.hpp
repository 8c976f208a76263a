// The `game` world in EnTT, with a component of five links for hierarchy.
#ifndef BENCH_ENTT_GAME_HPP
#define BENCH_ENTT_GAME_HPP

#include "bench/peers/entt_scene.hpp"

#include <cstdlib>
#include <optional>

namespace peer {

using Vector = float __attribute__((vector_size(16)));

struct Matrix {
    Vector columns[4];
};

struct Links {
    entity parent = none, first = none, last = none, previous = none, next = none;
};

struct Player {
    int32_t score;
};

struct Burning {
    float seconds;
};

struct Kind {
    int32_t value;
};

// An object of a prefab. Its parent and its target are positions in the prefab.
struct Part {
    pf_transform transform;
    std::optional<pf_motion> motion;
    std::optional<Sprite> sprite;
    std::optional<size_t> parent, target;
};

struct Game {
    entt::registry registry;
    entt::storage_for_t<entity> &entities = registry.storage<entity>();
    entt::storage_for_t<pf_transform> &transforms = registry.storage<pf_transform>();
    entt::storage_for_t<pf_motion> &motions = registry.storage<pf_motion>();
    entt::storage_for_t<Sprite> &sprites = registry.storage<Sprite>();
    entt::storage_for_t<Turret> &turrets = registry.storage<Turret>();
    entt::storage_for_t<Player> &players = registry.storage<Player>();
    entt::storage_for_t<Burning> &burnings = registry.storage<Burning>();
    entt::storage_for_t<Links> &links = registry.storage<Links>();
    entt::storage_for_t<Matrix> &matrices = registry.storage<Matrix>();

    bench_game size{};
    bool has_matrices = false;
    Part bullet{};
    // In one array, in this order, which does not count as the registry's memory.
    entity *levels = nullptr, *ships = nullptr, *bullets = nullptr, *hero = nullptr,
           *spare = nullptr;
    size_t turn = 0, visited = 0;
    uint64_t sum = 0;
    void (*before)(Game &) = nullptr, (*run)(Game &) = nullptr;

    ~Game() {
        std::free(levels);
    }

    // As the last child.
    void attach(entity child, entity parent) {
        Links &own = links.get(child);
        if (own.parent != none) {
            (own.previous == none ? links.get(own.parent).first : links.get(own.previous).next) =
                own.next;
            (own.next == none ? links.get(own.parent).last : links.get(own.next).previous) =
                own.previous;
        }
        Links &above = links.get(parent);
        (above.last == none ? above.first : links.get(above.last).next) = child;
        own.parent = parent;
        own.previous = above.last;
        own.next = none;
        above.last = child;
    }

    entity next_in_tree(entity root, entity at) const {
        const Links *own = &links.get(at);
        if (own->first != none)
            return own->first;
        for (; at != root; at = own->parent, own = &links.get(at))
            if (own->next != none)
                return own->next;
        return none;
    }

    entity spawn(const std::vector<Part> &parts) {
        std::vector<entity> made(parts.size());
        registry.create(made.begin(), made.end());
        for (size_t i = 0; i < parts.size(); i++) {
            const Part &part = parts[i];
            transforms.emplace(made[i], part.transform);
            links.emplace(made[i]);
            if (has_matrices)
                matrices.emplace(made[i]);
            if (part.motion)
                motions.emplace(made[i], *part.motion);
            if (part.sprite)
                sprites.emplace(made[i], *part.sprite);
            if (part.target)
                turrets.emplace(made[i], Turret{made[*part.target]});
            if (part.parent)
                attach(made[i], made[*part.parent]);
        }
        return made[0];
    }

    void spawn_bullets(entity *first, size_t count) {
        registry.create(first, first + count);
        transforms.insert(first, first + count, bullet.transform);
        motions.insert(first, first + count, *bullet.motion);
        sprites.insert(first, first + count, *bullet.sprite);
        if (has_matrices)
            matrices.insert(first, first + count);
    }

    void destroy_bullet(entity each) {
        sprites.erase(each);
        motions.erase(each);
        transforms.erase(each);
        if (has_matrices)
            matrices.erase(each);
        entities.erase(each);
    }
};

bool open_game(Game &game, bench_trial *trial);
// A frame without matrices or drawing; and after a rollback, forgetting the bullets that it made.
void advance(Game &game);
void rewind(Game &game);
bool check_game(const Game &game, bench_trial *trial);

} // namespace peer

#endif
