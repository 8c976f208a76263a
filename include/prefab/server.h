/* Serving a store and its worlds over MessagePack-RPC. Calling these links libuv and libyaml.
 *
 * A server belongs to one thread, which is also the thread of the world that it is given. It
 * answers requests only inside pf_server_poll. */
#ifndef PF_SERVER_H
#define PF_SERVER_H

#include <prefab/loader.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_server pf_server;
typedef struct pf_page pf_page;

/* The inspector's page, for pf_server_desc. Calling this links http-parser and jansson. */
PF_API const pf_page *pf_inspector(void);

typedef struct pf_server_limits {
    size_t message_size; /* bytes in one request; 16 MiB */
    size_t reply_size;   /* bytes in one reply; 64 MiB */
    size_t queued_size;  /* unsent bytes for one client, above which its requests wait; 4 MiB */
    size_t connections;  /* 1024 */
    size_t objects;      /* in a world, after a request has added to it; 1,000,000 */
    size_t worlds;       /* 64 */
    size_t memory; /* bytes that requests hold in worlds and the store, or one asks for; 512 MiB */
    size_t disk;   /* bytes that clients add to the folder; 1 GiB */
} pf_server_limits;

typedef struct pf_server_desc {
    /* The world named "main"; null makes one. Once it is destroyed, requests and polls give
     * PF_ERROR_STALE. */
    pf_world *world;
    /* "HOST:PORT", where port 0 picks one, to listen on TCP instead of a Unix socket. */
    const char *listen;
    /* The path of a Unix socket, which only its owner can open; ~/.prefab/server.sock. */
    const char *socket;
    /* What clients present first. Without it, a loopback address gets a random one, stored for the
     * user alone in ~/.prefab/HOST-PORT.token, and any other address is refused. */
    const char *token;
    /* The store's folder, loaded already, for the prefabs and saves that clients write. Without
     * it, those methods are refused. */
    const char *folder;
    bool read_only;
    pf_server_limits limits;
    bool no_token; /* opens a loopback address to every user of the machine */
    /* pf_inspector(), to serve that too: over HTTP, on a loopback port, with a secret of its own.
     */
    const pf_page *inspector;
    uint16_t inspector_port; /* 0 takes the one that the folder had last time, or any */
    bool may_pause;          /* the game asks pf_server_advance before each of its steps */
} pf_server_desc;

/* It copies the descriptor's strings. Relative paths start at the working folder of this call. */
PF_API pf_server *pf_server_create(pf_store *store, const pf_server_desc *desc);
/* Closes every connection, and destroys the worlds that it made. From a hook that the server has
 * caused, it does so once that poll ends. Null is ignored. */
PF_API void pf_server_destroy(pf_server *server);

/* "HOST:PORT" with the real port, or the socket's path. Lasts as long as the server. */
PF_API const char *pf_server_address(const pf_server *server);
/* The given or generated token; "" if there is none. Lasts as long as the server. */
PF_API const char *pf_server_token(const pf_server *server);
/* For a browser, with the secret in it; "" without an inspector. Lasts as long as the server. */
PF_API const char *pf_server_inspector_address(const pf_server *server);

/* Serves what has arrived, a bounded amount for each client, after waiting up to `milliseconds`
 * for something to arrive. A game calls it once a frame with 0. Inside a hook it is PF_ERROR_BUSY.
 */
PF_API pf_status pf_server_poll(pf_server *server, uint32_t milliseconds);

/* Whether the game should play its next step. While a client has paused it, that is true only once
 * for each step that was asked for. Go on polling meanwhile. With a null server it is true. */
PF_API bool pf_server_advance(pf_server *server);
/* As a client's `pause` and `resume`, but it needs no `may_pause`. Null is ignored. */
PF_API void pf_server_set_paused(pf_server *server, bool paused);

/* Tells subscribers of a load that is done or has failed, and merges it into the worlds that the
 * server made. The game merges its own. */
PF_API void pf_server_announce(pf_server *server, const pf_load_event *event);

PF_END_DECLARATIONS

#endif
