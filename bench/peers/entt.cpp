// EnTT as a subject of the spawn suite.
#include "bench/peers/entt_scene.hpp"

#include <cstdlib>
#include <new>
#include <unordered_map>

// C++ allocations are counted as the library's are.
constexpr size_t header_size = alignof(std::max_align_t);

void *operator new(size_t size) {
    auto *block = static_cast<size_t *>(std::malloc(header_size + size));
    if (!block)
        throw std::bad_alloc();
    *block = size;
    bench_count_allocation(size);
    return block + header_size / sizeof(size_t);
}

[[gnu::noinline]] void operator delete(void *memory) noexcept {
    if (!memory)
        return;
    size_t *block = static_cast<size_t *>(memory) - header_size / sizeof(size_t);
    bench_count_release(*block);
    std::free(block);
}

void operator delete(void *memory, size_t) noexcept {
    operator delete(memory);
}

namespace peer {
namespace {

struct State : Scene {
    std::vector<entity> roots, others;
    std::vector<uint32_t> order;
    entity source = none;
    uint64_t random = 0;
};

State &state_of(bench_trial *trial) {
    return *static_cast<State *>(trial->state);
}

// The prefab is read from the store, so that both libraries spawn the same hierarchy.
void read_prefab(Scene &scene, const bench_workload &workload) {
    pf_blueprint *blueprint =
        pf_blueprint_open(pf_store_find_prefab(workload.store, workload.name));
    scene.node_count = pf_blueprint_count(blueprint);
    std::unordered_map<uint64_t, entity> numbers;
    for (uint32_t i = 0; i < scene.node_count; i++)
        numbers[pf_blueprint_object(blueprint, i).id] = entity{i};
    std::vector<Node> nodes(scene.node_count);
    std::vector<entity> last_children(scene.node_count, none);
    for (uint32_t i = 0; i < scene.node_count; i++) {
        pf_object object = pf_blueprint_object(blueprint, i);
        if (const void *transform = pf_blueprint_get(blueprint, object, PF_TRANSFORM))
            scene.column<pf_transform>().add(i, *static_cast<const pf_transform *>(transform));
        if (const void *motion = pf_blueprint_get(blueprint, object, PF_MOTION))
            scene.column<pf_motion>().add(i, *static_cast<const pf_motion *>(motion));
        if (const auto *sprite =
                static_cast<const pf_sprite *>(pf_blueprint_get(blueprint, object, PF_SPRITE)))
            scene.column<Sprite>().add(i, {"texture.png", sprite->color, sprite->layer});
        if (const void *target = pf_blueprint_field(blueprint, object, "Turret.target", nullptr))
            scene.column<Turret>().add(i,
                                       {numbers.at(static_cast<const pf_object *>(target)->id)});
        if (i == 0)
            continue;
        nodes[i].parent = numbers.at(pf_blueprint_parent(blueprint, object).id);
        entity &last = last_children[entt::to_integral(nodes[i].parent)];
        nodes[i].previous = last;
        (last == none ? nodes[entt::to_integral(nodes[i].parent)].first
                      : nodes[entt::to_integral(last)].next) = entity{i};
        last = entity{i};
    }
    for (uint32_t i = 0; scene.node_count > 1 && i < scene.node_count; i++)
        scene.column<Node>().add(i, nodes[i]);
    if (workload.kind == BENCH_CUSTOM)
        scene.column<Custom>().add(0, make_custom(entity{0}));
    pf_blueprint_close(blueprint);
}

void spawn_batch(State &state) {
    state.spawn_many(state.roots.data(), state.roots.size());
}

void spawn_each(State &state) {
    for (entity &root : state.roots)
        root = state.spawn();
}

void destroy_roots(State &state) {
    for (entity root : state.roots)
        state.destroy(root);
}

void destroy_batch(State &state) {
    state.destroy_many(state.roots);
}

void make_source(State &state) {
    state.source = state.spawn();
}

void clone_each(State &state) {
    for (entity &root : state.roots)
        root = state.clone(state.source);
}

void make_others(State &state, size_t count) {
    state.others.resize(count);
    state.order.resize(count);
    std::iota(state.order.begin(), state.order.end(), 0U);
}

void fill_twice(State &state) {
    make_others(state, 2 * state.roots.size());
    state.spawn_many(state.others.data(), state.others.size());
}

void destroy_random_half(State &state) {
    bench_shuffle(state.order.data(), state.order.size(), &state.random);
    for (size_t i = 0; i < state.roots.size(); i++)
        state.destroy(state.others[state.order[i]]);
}

void keep_respawned(State &state) {
    for (size_t i = 0; i < state.roots.size(); i++)
        state.others[state.order[i]] = state.roots[i];
}

void prepare_thinning(State &state) {
    make_others(state, state.roots.size());
    state.roots.resize((state.roots.size() + 99) / 100);
}

void thin_out(State &state) {
    state.spawn_many(state.others.data(), state.others.size());
    bench_shuffle(state.order.data(), state.order.size(), &state.random);
    for (size_t i = 0; i < state.roots.size(); i++)
        state.roots[i] = state.others[state.order[i]];
    for (size_t i = state.roots.size(); i < state.others.size(); i++)
        state.destroy(state.others[state.order[i]]);
}

void trim(State &state) {
    state.trim();
}

size_t used_bytes(State &state) {
    size_t bytes = 0;
    state.each_column([&](auto &each) { bytes += each.storage.size() * sizeof each.values[0]; });
    for (const Custom &custom : state.storage<Custom>()) {
        bytes += custom.numbers.size() * sizeof custom.numbers[0];
        for (const auto &squad : custom.squads)
            bytes += sizeof squad + squad.second.size() * sizeof(entity);
    }
    return bytes;
}

entity first_child(State &state, entity parent) {
    return state.storage<Node>().get(parent).first;
}

void edit(State &state, entity root, entity child) {
    state.storage<Turret>().emplace(root);
    state.destroy(child);
}

void spawn_edited(State &state) {
    for (entity &root : state.roots) {
        root = state.spawn();
        edit(state, root, first_child(state, root));
    }
}

void make_edited_source(State &state) {
    make_source(state);
    if (state.storage<Custom>().contains(state.source))
        grow_containers(state.storage<Custom>().get(state.source));
    else
        edit(state, state.source, first_child(state, state.source));
}

void spawn_and_find_leaf(State &state) {
    spawn_batch(state);
    state.others = state.roots;
    for (entity &leaf : state.others)
        while (first_child(state, leaf) != none)
            leaf = first_child(state, leaf);
}

void edit_each(State &state) {
    for (size_t i = 0; i < state.roots.size(); i++)
        edit(state, state.roots[i], state.others[i]);
}

void make_by_hand(State &state) {
    for (entity &root : state.roots) {
        root = state.registry.create();
        state.registry.emplace<pf_transform>(root,
                                             pf_transform{{0, 2, 3}, {0, 0, 0, 1}, {1, 1, 1}});
        state.registry.emplace<pf_motion>(root, pf_motion{{1, 0, 0}, {0, 0, 0}, 0.4F});
        state.registry.emplace<Sprite>(root, Sprite{"bullet.png", {1, 1, 1, 1}, 1});
    }
}

template <void (*make)(State &)> void list_in_random_order(State &state) {
    make(state);
    make_others(state, state.storage<pf_transform>().size());
    bench_shuffle(state.order.data(), state.order.size(), &state.random);
    auto place = state.order.begin();
    for (entity root : state.roots)
        for (entity each : state.subtree(root))
            state.others[*place++] = each;
}

void get_each(State &state) {
    size_t positive = 0;
    for (entity each : state.others)
        if (const pf_transform *transform = state.registry.try_get<pf_transform>(each))
            positive += transform->position.y > 0;
    bench_keep(static_cast<float>(positive));
}

void sweep(State &state) {
    state.registry.view<pf_transform, const pf_motion>().each(
        [](pf_transform &transform, const pf_motion &motion) {
            transform.position.x += motion.velocity.x * 0.01F;
            transform.position.y += motion.velocity.y * 0.01F;
            transform.position.z += motion.velocity.z * 0.01F;
        });
}

using Step = void (*)(State &);

struct Script {
    bench_case which;
    Step open, before, run, after;
};

constexpr Script scripts[] = {
    {BENCH_BATCH, nullptr, nullptr, spawn_batch, destroy_roots},
    {BENCH_CALLS, nullptr, nullptr, spawn_each, destroy_roots},
    {BENCH_CLONE_CALLS, make_source, nullptr, clone_each, destroy_roots},
    {BENCH_CHURNED, fill_twice, destroy_random_half, spawn_batch, keep_respawned},
    {BENCH_DESTROY, nullptr, spawn_batch, destroy_roots, nullptr},
    {BENCH_DESTROY_MANY, nullptr, spawn_batch, destroy_batch, nullptr},
    {BENCH_TRIM, prepare_thinning, thin_out, trim, destroy_roots},
    {BENCH_GET, list_in_random_order<spawn_batch>, nullptr, get_each, nullptr},
    {BENCH_SWEEP, spawn_batch, nullptr, sweep, nullptr},
    {BENCH_EDITED, nullptr, nullptr, spawn_edited, destroy_roots},
    {BENCH_CLONE_EDITED, make_edited_source, nullptr, clone_each, destroy_roots},
    {BENCH_GET_EDITED, list_in_random_order<spawn_edited>, nullptr, get_each, nullptr},
    {BENCH_SWEEP_EDITED, spawn_edited, nullptr, sweep, nullptr},
    {BENCH_FIRST_EDIT, nullptr, spawn_and_find_leaf, edit_each, destroy_roots},
    {BENCH_BY_HAND, nullptr, nullptr, make_by_hand, destroy_roots},
    {BENCH_GET_BY_HAND, list_in_random_order<make_by_hand>, nullptr, get_each, nullptr},
    {BENCH_SWEEP_BY_HAND, make_by_hand, nullptr, sweep, nullptr},
};

const Script *script_of(bench_case which) {
    const Script *script = std::find_if(std::begin(scripts), std::end(scripts),
                                        [&](const Script &each) { return each.which == which; });
    return script == std::end(scripts) ? nullptr : script;
}

bool supports(const bench_workload *workload, bench_case which) {
    // EnTT's default entity has room for about a million.
    return workload->kind != BENCH_USER && script_of(which) &&
           workload->instances * workload->objects_each <=
               (which == BENCH_TRIM ? 1000000 : 500000) &&
           (which != BENCH_FIRST_EDIT || workload->objects_each > 1);
}

// The state carries its script, so that no search for it is timed.
struct ScriptedState : State {
    const Script *script;
};

template <Step Script::*step> bool perform(bench_trial *trial) {
    auto &state = static_cast<ScriptedState &>(state_of(trial));
    if (state.script->*step)
        (state.script->*step)(state);
    return true;
}

bool open(bench_trial *trial) {
    auto *state = new ScriptedState;
    trial->state = static_cast<State *>(state);
    state->script = script_of(trial->which);
    state->roots.resize(trial->workload->instances);
    read_prefab(*state, *trial->workload);
    perform<&Script::open>(trial);
    if (state->script->run == get_each)
        trial->objects = state->others.size();
    else if (state->script->run == sweep || trial->which == BENCH_FIRST_EDIT)
        trial->objects = state->roots.size();
    else if (trial->which == BENCH_CLONE_EDITED)
        trial->objects = state->roots.size() * state->subtree(state->source).size();
    return true;
}

// An instance is whole, and each of its references leads into it.
bool is_whole(State &state, entity root) {
    std::vector<entity> inside = state.subtree(root);
    std::sort(inside.begin(), inside.end());
    bool whole = inside.size() == state.node_count;
    state.each_column([&](auto &each) {
        size_t count = 0;
        for (entity object : inside) {
            if (!each.storage.contains(object))
                continue;
            count++;
            remap(each.storage.get(object), [&](entity target) {
                whole &=
                    target == none || std::binary_search(inside.begin(), inside.end(), target);
                return target;
            });
        }
        whole &= count == each.nodes.size();
    });
    return whole;
}

bool check(bench_trial *trial) {
    State &state = state_of(trial);
    bool right = true;
    trial->used_bytes = used_bytes(state);
    if (trial->which == BENCH_DESTROY || trial->which == BENCH_DESTROY_MANY)
        right = state.storage<pf_transform>().empty();
    else if (trial->which < BENCH_EDITED || trial->which >= BENCH_BY_HAND || state.node_count == 1)
        right = std::all_of(state.roots.begin(), state.roots.end(),
                            [&](entity root) { return is_whole(state, root); });
    return right || pf_fail(PF_ERROR_CALLBACK, "the EnTT spawner made wrong objects") == PF_OK;
}

const bench_subject subject = {
    "EnTT",
    PF_CLONE_COMPILED,
    supports,
    open,
    perform<&Script::before>,
    perform<&Script::run>,
    check,
    [](bench_trial *trial) { perform<&Script::after>(trial); },
    [](bench_trial *trial) {
        delete static_cast<ScriptedState *>(static_cast<State *>(trial->state));
    },
};

} // namespace
} // namespace peer

const bench_subject *const bench_peers[] = {&peer::subject, nullptr};
