/* prefab serve and inspect: the store and its worlds behind a server, until a signal ends it. */
#include "cli/commands/commands.h"

#include "io/io.h"
#include "service/service.h"

#include <uv.h>

/* How late a signal or a reload may be noticed. */
#define POLL_MILLISECONDS 50
/* For files, watches and the clients that are being refused. */
#define OTHER_DESCRIPTORS 256
#define DEFAULT_CONNECTIONS 1024
/* Of the world that `inspect` plays. */
#define STEP_MILLISECONDS 20

/* Gives the exit status once the layer is loaded and watched, or a signal has come. */
static int watch_layer(pf_loader *loader, const char *path, bool may_be_faulty) {
    pf_load_request request =
        pf_loader_load(loader, path, &(pf_load_desc){.watch = true, .lazy = true});
    if (!request)
        return cli_fail_last_error();
    for (; !cli_is_interrupted(); uv_sleep(2)) {
        const pf_load_event *events;
        for (size_t i = 0, count = pf_loader_poll(loader, &events); i < count; i++) {
            if (events[i].request != request || !events[i].finished)
                continue;
            if (events[i].kind == PF_LOAD_FAILED && !may_be_faulty)
                return cli_fail("cannot watch '%s': %s", path, events[i].error.message);
            return CLI_SUCCESS;
        }
    }
    return CLI_SUCCESS;
}

/* As a game would, with no rules but Motion and instructions. Gives when the next step is due. */
static uint64_t play(pf_server *server, pf_world *world, uint64_t due) {
    uint64_t now = uv_hrtime() / 1000000;
    if (pf_world_merge(world) != PF_OK)
        pf_server_announce(server,
                           &(pf_load_event){.kind = PF_LOAD_FAILED, .error = *pf_last_error()});
    if (now < due)
        return due;
    if (pf_server_advance(server) && pf_world_step(world, STEP_MILLISECONDS / 1000.0F) != PF_OK) {
        cli_fail_last_error();
        pf_server_set_paused(server, true);
    }
    return (now - due < STEP_MILLISECONDS ? due : now) + STEP_MILLISECONDS;
}

/* Keeps what is good of a store that has errors, since the page is where they get mended. */
static bool load_for_inspecting(cli_command *command, bool *faulty) {
    pfi_recovery recovery = {0};
    command->store = pf_store_create(&(pf_store_desc){.log = cli_log()});
    pf_status status = command->store ? PF_OK : pfi_failure();
    for (size_t i = 0; status == PF_OK && i < command->layers.count; i++) {
        size_t recovered = recovery.layers;
        status = pfi_load(command->store, command->layers.items[i],
                          &(pfi_load_options){.recovery = &recovery}, NULL);
        if (recovery.layers > recovered)
            status = PF_OK;
    }
    *faulty = recovery.layers > 0;
    command->status = cli_exit_status(status);
    return status == PF_OK;
}

/* The faults of the other layers may have lain in the one that has just been mended. */
static void load_others(pf_loader *loader, cli_words layers, const char *mended) {
    for (size_t i = 0; i < layers.count; i++)
        if (strcmp(layers.items[i], mended) != 0 &&
            !pf_loader_load(loader, layers.items[i], &(pf_load_desc){.lazy = true}))
            cli_fail_last_error();
}

static int run_server(const cli_command *command, pf_loader *loader, const pf_server_desc *desc,
                      bool faulty) {
    pf_server *server = pf_server_create(command->store, desc);
    if (!server)
        return cli_fail(
            "%s%s", pf_last_error()->message,
            pfi_failure() == PF_ERROR_DENIED ? ": give --token-file, or set PREFAB_TOKEN" : "");
    if (desc->inspector)
        puts(pf_server_inspector_address(server));
    pf_server_set_paused(server, desc->may_pause);
    printf("listening on %s\n", pf_server_address(server));
    int status = cli_finish_output(CLI_SUCCESS);
    for (uint64_t due = 0; !cli_is_interrupted() && status == CLI_SUCCESS;) {
        if (pf_server_poll(server, desc->world ? STEP_MILLISECONDS / 4 : POLL_MILLISECONDS) !=
            PF_OK)
            status = cli_fail("%s", pf_last_error()->message);
        const pf_load_event *events = NULL;
        for (size_t i = 0, count = loader ? pf_loader_poll(loader, &events) : 0; i < count; i++) {
            if (events[i].kind == PF_LOAD_DONE || events[i].kind == PF_LOAD_FAILED)
                pf_server_announce(server, &events[i]);
            if (faulty && events[i].kind == PF_LOAD_DONE && events[i].reload)
                load_others(loader, command->layers, events[i].path);
        }
        if (desc->world)
            due = play(server, desc->world, due);
    }
    pf_server_destroy(server);
    return status;
}

static int serve(cli_command *command, bool watch, pf_server_desc desc) {
    size_t connections = desc.limits.connections;
    cli_become_server();
    pfi_sockets_allow((connections < INT32_MAX ? connections : INT32_MAX) + OTHER_DESCRIPTORS);
    bool faulty = false;
    if (!(desc.inspector ? load_for_inspecting(command, &faulty) : cli_load(command, false)))
        return command->status;
    pf_store *store = command->store;
    cli_words layers = command->layers;
    const char *last = layers.items[layers.count - 1];
    if (pfi_path_kind_of(last) == PFI_PATH_FOLDER)
        desc.folder = last;

    pf_loader *loader = watch ? pf_loader_create(store) : NULL;
    int status = watch && !loader ? cli_fail_last_error() : CLI_SUCCESS;
    for (size_t i = 0; loader && status == CLI_SUCCESS && i < layers.count; i++)
        status = watch_layer(loader, layers.items[i], faulty);
    if (status == CLI_SUCCESS && desc.inspector && !(desc.world = pf_world_create(store, NULL)))
        status = cli_fail_last_error();
    if (status == CLI_SUCCESS && !cli_is_interrupted())
        status = run_server(command, loader, &desc, faulty);
    pf_world_destroy(desc.world);
    pf_loader_destroy(loader);
    return status;
}

int serve_main(cli_command *command) {
    bool watch = false;
    const char *token_file = NULL;
    pf_server_desc desc = {.limits.connections = DEFAULT_CONNECTIONS};
    pf_server_limits *limits = &desc.limits;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"--listen", "HOST:PORT", "listen on TCP, with a token; port 0 picks one",
         .text = &desc.listen},
        {"--socket", "PATH", CLI_SOCKET_HELP, .text = &desc.socket},
        {"--watch", NULL, "reload the store when its files change", .flag = &watch},
        {"--read-only", NULL, "refuse to write to the store", .flag = &desc.read_only},
        {"--token-file", "FILE", "holds the token that clients need (default: $PREFAB_TOKEN)",
         .text = &token_file},
        {"--no-token", NULL, "open a loopback address to every user of the machine",
         .flag = &desc.no_token},
        {"--max-message-size", "BYTES", "of one request (default: 16 MiB)",
         .number = &limits->message_size, .minimum = 1},
        {"--max-reply-size", "BYTES", "of one reply (default: 64 MiB)",
         .number = &limits->reply_size, .minimum = 1},
        {"--max-queued-size", "BYTES", "unsent to a client that is still served (default: 4 MiB)",
         .number = &limits->queued_size, .minimum = 1},
        {"--max-connections", "N", "at one time (default: 1024)", .number = &limits->connections,
         .minimum = 1},
        {"--max-objects", "N", "in one world (default: 1000000)", .number = &limits->objects,
         .minimum = 1},
        {"--max-worlds", "N", "at one time (default: 64)", .number = &limits->worlds,
         .minimum = 1},
        {"--max-memory", "BYTES", "that requests hold (default: 512 MiB)",
         .number = &limits->memory, .minimum = 1},
        {"--max-disk", "BYTES", "that clients add to the folder (default: 1 GiB)",
         .number = &limits->disk, .minimum = 1},
        {0},
    };
    if (!cli_parse(command, NULL,
                   "Serves the store and its worlds over MessagePack-RPC, until interrupted.",
                   options))
        return command->status;
    if (desc.listen && desc.socket)
        return cli_fail_usage("serve", "give --listen or --socket, not both");
    rpc_token token;
    return cli_find_token(token_file, &token, &desc.token) ? serve(command, watch, desc)
                                                           : CLI_BAD_INPUT;
}

int inspect_main(cli_command *command) {
    size_t port = 0;
    /* Not the default socket, so that it can run beside a server, or beside itself. */
    pf_server_desc desc = {.listen = "127.0.0.1:0",
                           .limits.connections = DEFAULT_CONNECTIONS,
                           .inspector = pf_inspector(),
                           .may_pause = true};
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"--port", "PORT", "of the page (default: the store's last one, or any)", .number = &port},
        {"--read-only", NULL, "refuse to write to the store", .flag = &desc.read_only},
        {0},
    };
    if (!cli_parse(command, NULL,
                   "Serves a page to see and edit the store and a world, and prints its address.",
                   options))
        return command->status;
    if (port > UINT16_MAX)
        return cli_fail_usage("inspect", "a port is at most %d", UINT16_MAX);
    desc.inspector_port = (uint16_t)port;
    return serve(command, true, desc);
}
