/* A small blocking MessagePack-RPC client. False sets the last error. */
#ifndef CLI_CLIENT_H
#define CLI_CLIENT_H

#include "base/base.h"

#include <msgpack.h>

typedef struct cli_client {
    int socket;
    double seconds;        /* that one connect, send or receive may take; 0 is for ever */
    const char *token;     /* to present on connecting; if null, the server's stored one */
    msgpack_packer packer; /* for a request's arguments */
    msgpack_sbuffer output;
    bool out_of_memory;
    uint32_t last_id;
    char *input;
    size_t start, end, capacity;
} cli_client;

/* Each part is one packed object, and lasts until the next receive. */
typedef struct cli_message {
    bool is_notification;
    uint32_t id;
    pfi_text head; /* a reply's error, or a notification's method */
    pfi_text body; /* a reply's result, or a notification's parameters */
} cli_message;

/* The client must not move afterwards, and must be closed. */
void cli_client_init(cli_client *client, double seconds);
void cli_client_close(cli_client *client);
/* To "HOST:PORT" or "[HOST]:PORT". */
bool cli_client_connect(cli_client *client, const char *address);
/* Null is the default socket. */
bool cli_client_connect_socket(cli_client *client, const char *path);

/* Queues a request, whose arguments the caller packs next, and gives its id. */
uint32_t cli_client_request(cli_client *client, const char *method, size_t argument_count);
void cli_client_pack_text(cli_client *client, pfi_text text);
/* Sends all that is queued. */
bool cli_client_send(cli_client *client);
/* The notification "error", with which a server turns a connection away, is a failure. */
bool cli_client_receive(cli_client *client, cli_message *message);
/* Whether a reply has no error; if it has, the last error is "CODE: MESSAGE". */
bool cli_message_succeeded(const cli_message *reply);

#endif
