// The workloads in EnTT, with a spawner written by hand for just their component types.
//
// It is given every advantage: storages are looked up once, strings are pointers to constants, a
// lone object has no links or name, and nothing is checked.
#ifndef BENCH_ENTT_SCENE_HPP
#define BENCH_ENTT_SCENE_HPP

#include "bench/harness/harness.h"

#include <algorithm>
#include <entt/entity/registry.hpp>
#include <numeric>
#include <tuple>
#include <vector>

namespace peer {

using entt::entity;
constexpr entity none = entt::null;

struct Sprite {
    const char *texture;
    pf_vec4 color;
    int32_t layer;
};

struct Turret {
    entity target = none;
    float range = 5, cooldown = 1;
};

struct Custom {
    int32_t number;
    const char *text;
    entity owner;
    std::vector<int32_t> numbers;
    std::vector<std::pair<const char *, std::vector<entity>>> squads;
};

inline Custom make_custom(entity self) {
    return {7,
            "shared text",
            self,
            {1, 2, 3, 4, 5, 6, 7, 8},
            {{"red", {self, self}}, {"blue", {self, self}}}};
}

inline void grow_containers(Custom &custom) {
    custom.numbers.push_back(9);
    custom.squads.push_back({"green", {}});
    for (auto &squad : custom.squads)
        squad.second.push_back(custom.owner);
}

struct Node {
    const char *name = "";
    entity parent = none, first = none, previous = none, next = none;
};

template <typename T, typename Map> void remap(T &, Map) {
}

template <typename Map> void remap(Turret &turret, Map map) {
    turret.target = map(turret.target);
}

template <typename Map> void remap(Node &node, Map map) {
    node = {node.name, map(node.parent), map(node.first), map(node.previous), map(node.next)};
}

template <typename Map> void remap(Custom &custom, Map map) {
    custom.owner = map(custom.owner);
    for (auto &squad : custom.squads)
        std::transform(squad.second.begin(), squad.second.end(), squad.second.begin(), map);
}

template <typename T>
constexpr bool has_references =
    std::is_same_v<T, Turret> || std::is_same_v<T, Node> || std::is_same_v<T, Custom>;

// One component type: its storage, and the prefab's values, whose references are node numbers.
template <typename T> struct Column {
    using Component = T;
    entt::storage_for_t<T> &storage;
    std::vector<uint32_t> nodes{};
    std::vector<T> values{};

    void add(uint32_t node, T value) {
        nodes.push_back(node);
        values.push_back(std::move(value));
    }
};

class Scene {
  public:
    entt::registry registry;
    std::tuple<Column<pf_transform>, Column<pf_motion>, Column<Sprite>, Column<Turret>,
               Column<Custom>, Column<Node>>
        columns{{registry.storage<pf_transform>()}, {registry.storage<pf_motion>()},
                {registry.storage<Sprite>()},       {registry.storage<Turret>()},
                {registry.storage<Custom>()},       {registry.storage<Node>()}};
    size_t node_count = 0;

    template <typename T> Column<T> &column() {
        return std::get<Column<T>>(columns);
    }

    template <typename T> entt::storage_for_t<T> &storage() {
        return column<T>().storage;
    }

    template <typename Visit> void each_column(Visit visit) {
        std::apply([&](auto &...each) { (visit(each), ...); }, columns);
    }

    // Entities are made node by node, so that each node's component is one range insertion.
    void spawn_many(entity *roots, size_t count) {
        if (count < node_count) {
            std::generate_n(roots, count, [&] { return spawn(); });
            return;
        }
        made.resize(count * node_count);
        registry.create(made.begin(), made.end());
        each_column([&](auto &each) {
            for (size_t i = 0; i < each.nodes.size(); i++) {
                const entity *first = made.data() + each.nodes[i] * count;
                auto value = each.storage.rbegin() + static_cast<ptrdiff_t>(each.storage.size());
                each.storage.insert(first, first + count, each.values[i]);
                if constexpr (has_references<typename std::decay_t<decltype(each)>::Component>)
                    for (size_t instance = 0; instance < count; instance++, ++value)
                        remap(*value, [&](entity node) {
                            return node == none ? none
                                                : made[entt::to_integral(node) * count + instance];
                        });
            }
        });
        std::copy_n(made.begin(), count, roots);
    }

    entity spawn() {
        made.resize(node_count);
        if (node_count == 1)
            made[0] = registry.create();
        else
            registry.create(made.begin(), made.end());
        each_column([&](auto &each) {
            for (size_t i = 0; i < each.nodes.size(); i++)
                remap(each.storage.emplace(made[each.nodes[i]], each.values[i]), [&](entity node) {
                    return node == none ? none : made[entt::to_integral(node)];
                });
        });
        return made[0];
    }

    // The result lasts until the next call.
    const std::vector<entity> &subtree(entity root) {
        found.assign(1, root);
        add_descendants();
        return found;
    }

    entity clone(entity root) {
        subtree(root);
        made.resize(found.size());
        registry.create(made.begin(), made.end());
        for (size_t i = 0; i < found.size(); i++) {
            copies.resize(std::max<size_t>(copies.size(), entt::to_entity(found[i]) + 1),
                          {none, none});
            copies[entt::to_entity(found[i])] = {found[i], made[i]};
        }
        auto map = [&](entity original) {
            size_t at = entt::to_entity(original);
            return at < copies.size() && copies[at].first == original ? copies[at].second
                                                                      : original;
        };
        each_column([&](auto &each) {
            for (size_t i = 0; !each.storage.empty() && i < found.size(); i++)
                if (each.storage.contains(found[i]))
                    remap(each.storage.emplace(made[i], each.storage.get(found[i])), map);
        });
        for (entity original : found)
            copies[entt::to_entity(original)] = {none, none};
        return made[0];
    }

    void destroy(entity root) {
        if (node_count == 1) {
            registry.destroy(root);
            return;
        }
        const Node node = storage<Node>().get(root);
        if (node.previous != none)
            storage<Node>().get(node.previous).next = node.next;
        else if (node.parent != none)
            storage<Node>().get(node.parent).first = node.next;
        if (node.next != none)
            storage<Node>().get(node.next).previous = node.previous;
        for (entity each : subtree(root))
            registry.destroy(each);
    }

    void destroy_many(const std::vector<entity> &roots) {
        if (node_count == 1) {
            registry.destroy(roots.begin(), roots.end());
            return;
        }
        found = roots;
        add_descendants();
        registry.destroy(found.begin(), found.end());
    }

    void trim() {
        registry.compact();
        each_column([](auto &each) { each.storage.shrink_to_fit(); });
        registry.storage<entity>().shrink_to_fit();
        made = std::vector<entity>();
    }

  private:
    void add_descendants() {
        for (size_t i = 0; node_count > 1 && i < found.size(); i++)
            for (entity child = storage<Node>().get(found[i]).first; child != none;
                 child = storage<Node>().get(child).next)
                found.push_back(child);
    }

    std::vector<entity> made, found;
    std::vector<std::pair<entity, entity>> copies; // by the original's index
};

} // namespace peer

#endif
