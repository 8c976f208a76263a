/* Two peers guess each other's late inputs, roll back when they were wrong, and end the same. */
#include "example.h"

enum {
    FRAMES = 120,
    RING = 8 /* more than the longest delay */
};

typedef struct input {
    int steer;
    bool fire;
} input;

typedef struct peer {
    int player, delay; /* the other's input comes this many frames late */
    pf_world *world;
    pf_object ships[2];
    pf_snapshot *ring[RING]; /* the world before each of the last frames */
    input inputs[FRAMES][2]; /* the other's are guesses, until they arrive */
    input latest;            /* that has arrived */
    int rollbacks, replayed;
} peer;

static input pressed(int player, int frame) {
    return (input){frame / (17 + 6 * player) % 3 - 1, frame % (30 - 5 * player) < 4};
}

/* All that it changes is in the world, so a snapshot has the whole game. */
static void simulate(peer *self, int frame) {
    check(pf_snapshot_take(self->ring[frame % RING]));
    for (int player = 0; player < 2; player++) {
        input keys = self->inputs[frame][player];
        pf_object ship = self->ships[player];
        pf_motion *motion = pf_get(self->world, ship, PF_MOTION);
        motion->velocity.x += (float)keys.steer;
        if (keys.fire) {
            pf_spawn_desc from_ship = {.transforms = pf_get(self->world, ship, PF_TRANSFORM)};
            pf_object shot = pf_instantiate(self->world, "weapons/bullet", &from_ship);
            check(pf_field_set(self->world, shot, "Projectile.owner", pf_ref(ship)));
        }
    }
    check(pf_world_step(self->world, 1.0F / 60));
}

/* The input of frame `then` arrives, when `now` frames have been played. */
static void receive(peer *self, int then, input keys, int now) {
    int other = 1 - self->player;
    input guess = self->inputs[then][other];
    self->latest = keys;
    if (guess.steer == keys.steer && guess.fire == keys.fire)
        return;
    check(pf_snapshot_restore(self->ring[then % RING]));
    for (int frame = then; frame < now; frame++) {
        self->inputs[frame][other] = keys;
        simulate(self, frame);
    }
    self->rollbacks++;
    self->replayed += now - then;
}

/* After the last frame it only listens. */
static void tick(peer *self, int time) {
    int other = 1 - self->player, then = time - self->delay;
    if (then >= 0 && then < FRAMES)
        receive(self, then, pressed(other, then), time < FRAMES ? time : FRAMES);
    if (time < FRAMES) {
        self->inputs[time][self->player] = pressed(self->player, time);
        self->inputs[time][other] = self->latest;
        simulate(self, time);
    }
}

static void join(peer *self, pf_store *store) {
    self->world = create_world(store);
    self->ships[0] = spawn(self->world, "ships/fighter");
    self->ships[1] = spawn(self->world, "ships/raider");
    for (int i = 0; i < RING; i++) {
        self->ring[i] = pf_snapshot_create(self->world);
        require(self->ring[i]);
    }
}

static void compare(const peer peers[2], const char *when) {
    bool same = pf_world_checksum(peers[0].world) == pf_world_checksum(peers[1].world);
    printf("%s, the checksums %s\n", when, same ? "are equal" : "differ");
}

int main(void) {
    pf_store *store = load_prefabs();
    peer peers[2] = {{.player = 0, .delay = 3}, {.player = 1, .delay = 6}};
    join(&peers[0], store);
    join(&peers[1], store);

    for (int time = 0; time < FRAMES + RING; time++) {
        tick(&peers[0], time);
        tick(&peers[1], time);
        if (time == FRAMES / 2)
            compare(peers, "while inputs are on their way");
    }
    compare(peers, "once all have arrived");

    for (peer *self = peers; self < peers + 2; self++) {
        printf("peer %d rolled back %d times, and played %d frames again\n", self->player,
               self->rollbacks, self->replayed);
        for (int i = 0; i < RING; i++)
            pf_snapshot_destroy(self->ring[i]);
        pf_world_destroy(self->world);
    }
    pf_store_destroy(store);
}

/* Output:
 * while inputs are on their way, the checksums differ
 * once all have arrived, the checksums are equal
 * peer 0 rolled back 15 times, and played 45 frames again
 * peer 1 rolled back 14 times, and played 79 frames again
 */
