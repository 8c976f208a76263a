// EnTT as a subject of the snapshot suite, in three ways: its storages copied by hand into a
// second registry, or into flat arrays; and its snapshot classes with an archive in memory.
//
// It is given every advantage: every buffer is reused, a string is a pointer, and no type is
// looked for, since the code lists them.
#include "bench/peers/entt_game.hpp"

#include <cstring>
#include <entt/entity/snapshot.hpp>
#include <memory>

namespace peer {
namespace {

// Each world calls `visit` with a null pointer to the type of each storage, and the storage's
// name.
template <typename... T, typename Visit> void each_of(Visit visit) {
    (visit(static_cast<T *>(nullptr), entt::type_hash<T>::value()), ...);
}

template <typename Pointer> using Pointee = std::remove_pointer_t<Pointer>;

struct GameWorld : Game {
    bool open(bench_trial *trial) {
        return open_game(*this, trial);
    }

    template <typename Visit> void each_storage(Visit visit) {
        each_of<pf_transform, pf_motion, Sprite, Turret, Player, Links>(visit);
        for (entt::id_type kind = 0; kind < size.kinds; kind++)
            visit(static_cast<Kind *>(nullptr), kind);
    }

    bool check(bench_trial *trial) const {
        return check_game(*this, trial);
    }
};

struct CustomWorld {
    entt::registry registry;
    std::vector<entity> objects, replaced;
    size_t turn = 0;

    entity spawn() {
        entity made = registry.create();
        registry.emplace<pf_transform>(made, pf_transform{{0, 2, 3}, {0, 0, 0, 1}, {1, 1, 1}});
        grow_containers(registry.emplace<Custom>(made, make_custom(made)));
        return made;
    }

    bool open(bench_trial *trial) {
        objects.resize(trial->workload->instances);
        replaced.resize(bench_volley(objects.size()));
        std::generate(objects.begin(), objects.end(), [&] { return spawn(); });
        return true;
    }

    entity *oldest_volley() {
        return objects.data() + turn % (objects.size() / replaced.size()) * replaced.size();
    }

    template <typename Visit> void each_storage(Visit visit) {
        each_of<pf_transform, Custom>(visit);
    }

    bool check(bench_trial *trial) {
        trial->digest = registry.storage<entity>().free_list();
        for (entity each : objects) {
            const Custom &own = registry.get<Custom>(each);
            trial->digest += std::accumulate(own.numbers.begin(), own.numbers.end(), own.number);
            for (const auto &squad : own.squads)
                trial->digest += std::count(squad.second.begin(), squad.second.end(), each);
        }
        return true;
    }
};

void advance(CustomWorld &world) {
    entity *oldest = world.oldest_volley();
    world.turn++;
    std::copy_n(oldest, world.replaced.size(), world.replaced.begin());
    world.registry.destroy(world.replaced.begin(), world.replaced.end());
    std::generate_n(oldest, world.replaced.size(), [&] { return world.spawn(); });
    for (Custom &own : world.registry.storage<Custom>())
        own.numbers[0] += ++own.number;
}

void rewind(CustomWorld &world) {
    world.turn--;
    std::copy(world.replaced.begin(), world.replaced.end(), world.oldest_volley());
}

void set_entities(entt::registry &registry, const entity *first, size_t count, size_t alive) {
    auto &entities = registry.storage<entity>();
    entities.clear();
    entities.push(first, first + count);
    entities.start_from(entity{static_cast<entt::id_type>(count)});
    entities.free_list(alive);
}

template <typename Storage, typename Values>
void set_components(Storage &storage, const entity *first, size_t count, Values values) {
    storage.clear();
    storage.insert(first, first + count, values);
}

struct SecondRegistry {
    entt::registry kept;

    template <typename World>
    static void copy(World &world, entt::registry &from, entt::registry &to) {
        const auto &entities = from.storage<entity>();
        set_entities(to, entities.data(), entities.size(), entities.free_list());
        world.each_storage([&](auto type, entt::id_type name) {
            const auto &source = from.storage<Pointee<decltype(type)>>(name);
            set_components(to.storage<Pointee<decltype(type)>>(name), source.data(), source.size(),
                           source.rbegin());
        });
    }

    template <typename World> void take(World &world) {
        copy(world, world.registry, kept);
    }

    template <typename World> void restore(World &world) {
        copy(world, kept, world.registry);
    }
};

// A take is a copy of each page. The sparse arrays are private, so a restore has to rebuild them.
struct FlatArrays {
    template <typename T> struct Column {
        std::vector<entity> owners;
        std::vector<T> values;
    };

    std::vector<entity> entities;
    size_t alive = 0;
    std::vector<std::shared_ptr<void>> columns;

    template <typename T> Column<T> &column(T *, size_t index) {
        if (index == columns.size())
            columns.push_back(std::make_shared<Column<T>>());
        return *static_cast<Column<T> *>(columns[index].get());
    }

    template <typename World> void take(World &world) {
        entt::registry &registry = world.registry;
        const auto &all = registry.storage<entity>();
        entities.assign(all.data(), all.data() + all.size());
        alive = all.free_list();
        size_t index = 0;
        world.each_storage([&](auto type, entt::id_type name) {
            constexpr size_t page = entt::component_traits<Pointee<decltype(type)>>::page_size;
            const auto &source = registry.storage<Pointee<decltype(type)>>(name);
            auto &kept = column(type, index++);
            kept.owners.assign(source.data(), source.data() + source.size());
            kept.values.resize(source.size());
            for (size_t at = 0; at < source.size(); at += page)
                std::copy_n(source.raw()[at / page], std::min(page, source.size() - at),
                            kept.values.data() + at);
        });
    }

    template <typename World> void restore(World &world) {
        entt::registry &registry = world.registry;
        set_entities(registry, entities.data(), entities.size(), alive);
        size_t index = 0;
        world.each_storage([&](auto type, entt::id_type name) {
            const auto &kept = column(type, index++);
            set_components(registry.storage<Pointee<decltype(type)>>(name), kept.owners.data(),
                           kept.owners.size(), kept.values.begin());
        });
    }
};

struct Writer {
    std::vector<char> &bytes;
    size_t at = 0;

    template <typename T> void write(const T *values, size_t count) {
        if (at + count * sizeof(T) > bytes.size())
            bytes.resize(2 * (at + count * sizeof(T)));
        std::memcpy(bytes.data() + at, values, count * sizeof(T));
        at += count * sizeof(T);
    }

    template <typename T> void operator()(const T &value) {
        write(&value, 1);
    }

    template <typename T> void operator()(const std::vector<T> &values) {
        (*this)(values.size());
        write(values.data(), values.size());
    }

    void operator()(const Custom &custom) {
        (*this)(custom.number);
        (*this)(custom.text);
        (*this)(custom.owner);
        (*this)(custom.numbers);
        (*this)(custom.squads.size());
        for (const auto &squad : custom.squads) {
            (*this)(squad.first);
            (*this)(squad.second);
        }
    }
};

struct Reader {
    const char *at;

    template <typename T> void read(T *values, size_t count) {
        std::memcpy(values, at, count * sizeof(T));
        at += count * sizeof(T);
    }

    size_t read_count() {
        size_t count;
        read(&count, 1);
        return count;
    }

    template <typename T> void operator()(T &value) {
        read(&value, 1);
    }

    template <typename T> void operator()(std::vector<T> &values) {
        values.resize(read_count());
        read(values.data(), values.size());
    }

    void operator()(Custom &custom) {
        (*this)(custom.number);
        (*this)(custom.text);
        (*this)(custom.owner);
        (*this)(custom.numbers);
        custom.squads.resize(read_count());
        for (auto &squad : custom.squads) {
            (*this)(squad.first);
            (*this)(squad.second);
        }
    }
};

struct Archive {
    std::vector<char> bytes;

    template <typename World> void take(World &world) {
        Writer writer{bytes};
        const entt::snapshot snapshot{world.registry};
        snapshot.get<entity>(writer);
        world.each_storage([&](auto type, entt::id_type name) {
            snapshot.get<Pointee<decltype(type)>>(writer, name);
        });
    }

    // A loader needs an empty registry. This is faster than registry.clear.
    template <typename World> void restore(World &world) {
        entt::registry &registry = world.registry;
        for (auto [name, storage] : registry.storage())
            storage.clear();
        registry.storage<entity>().clear();
        Reader reader{bytes.data()};
        entt::snapshot_loader loader{registry};
        loader.get<entity>(reader);
        world.each_storage([&](auto type, entt::id_type name) {
            loader.get<Pointee<decltype(type)>>(reader, name);
        });
    }
};

struct Session {
    virtual ~Session() = default;
    virtual bool open(bench_trial *trial) = 0;
    virtual bool check(bench_trial *trial) = 0;
    virtual void play() = 0;
    virtual void take() = 0;
    virtual void restore() = 0;
    virtual void rewind_handles() = 0;
};

template <typename World, typename Keeper> struct SessionOf : Session {
    World world;
    Keeper keeper;

    bool open(bench_trial *trial) override {
        return world.open(trial);
    }

    bool check(bench_trial *trial) override {
        return world.check(trial);
    }

    void play() override {
        advance(world);
    }

    void take() override {
        keeper.take(world);
    }

    void restore() override {
        keeper.restore(world);
    }

    void rewind_handles() override {
        rewind(world);
    }
};

Session &session_of(bench_trial *trial) {
    return *static_cast<Session *>(trial->state);
}

template <typename Keeper> bool open(bench_trial *trial) {
    Session *session = trial->workload->kind == BENCH_GAME
                           ? static_cast<Session *>(new SessionOf<GameWorld, Keeper>)
                           : new SessionOf<CustomWorld, Keeper>;
    trial->state = session;
    if (!session->open(trial))
        return false;
    if (trial->which == BENCH_ROLLBACK) {
        session->play();
        session->take();
    }
    return true;
}

bool supports(const bench_workload *, bench_case which) {
    return which == BENCH_TAKE || which == BENCH_ROLLBACK;
}

bool before(bench_trial *trial) {
    session_of(trial).play();
    return true;
}

bool run(bench_trial *trial) {
    if (trial->which == BENCH_TAKE)
        session_of(trial).take();
    else
        session_of(trial).restore();
    return true;
}

void after(bench_trial *trial) {
    if (trial->which == BENCH_ROLLBACK)
        session_of(trial).rewind_handles();
}

// Either case reads the world after a rollback over one frame. `after` expects one more.
bool check(bench_trial *trial) {
    Session &session = session_of(trial);
    if (trial->which == BENCH_TAKE) {
        session.play();
        session.restore();
    }
    session.rewind_handles();
    bool right = session.check(trial);
    if (trial->which == BENCH_ROLLBACK) {
        session.play();
        session.restore();
    }
    return right;
}

template <typename Keeper> constexpr bench_subject subject(const char *name) {
    return {name,
            PF_CLONE_COMPILED,
            supports,
            open<Keeper>,
            before,
            run,
            check,
            after,
            [](bench_trial *trial) { delete static_cast<Session *>(trial->state); }};
}

constexpr bench_subject subjects[] = {subject<SecondRegistry>("EnTT copy"),
                                      subject<FlatArrays>("EnTT arrays"),
                                      subject<Archive>("EnTT stream")};

} // namespace
} // namespace peer

const bench_subject *const bench_snapshot_peers[] = {&peer::subjects[0], &peer::subjects[1],
                                                     &peer::subjects[2], nullptr};
