/* A small blocking MessagePack-RPC client. False sets the last error. */
#ifndef CLIENT_H
#define CLIENT_H

#include "codec/codec.h"

typedef struct rpc_client {
    int socket;
    double seconds;    /* that one connect, send or receive may take; 0 is for ever */
    const char *token; /* to present on connecting; if null, the server's stored one */
    pf_allocator allocator;
    pfi_writer output; /* the queued requests */
    uint32_t last_id;
    PFI_ARRAY(char) input;
    size_t start; /* of the input that is not yet taken */
} rpc_client;

/* Each part is one packed object, and lasts until the next receive. */
typedef struct rpc_message {
    bool is_notification;
    pfi_text head; /* a reply's error, or a notification's method */
    pfi_text body; /* a reply's result, or a notification's parameters */
} rpc_message;

/* The client must not move afterwards, and must be closed. */
void rpc_init(rpc_client *client, double seconds);
void rpc_close(rpc_client *client);
/* To "HOST:PORT" or "[HOST]:PORT". */
bool rpc_connect(rpc_client *client, const char *address);
/* Null is the default server, wherever the system has it. */
bool rpc_connect_socket(rpc_client *client, const char *path);

/* Queues a request, whose arguments the caller writes to `output` next. */
void rpc_request(rpc_client *client, const char *method, size_t argument_count);
/* Sends all that is queued. */
bool rpc_send(rpc_client *client);
/* The notification "error", with which a server turns a connection away, is a failure. */
bool rpc_receive(rpc_client *client, rpc_message *message);
/* Whether a reply has no error; if it has, the last error is "CODE: MESSAGE". */
bool rpc_message_succeeded(const rpc_message *reply);

typedef struct rpc_token {
    char text[2048];
} rpc_token;

/* Reads the file's text without its line ending. Gives null, or what is wrong. */
const char *rpc_read_token(const char *file, rpc_token *token);

#define RPC_FAIL(status, ...) (pfi_error_set(status, (pfi_place){0}, __VA_ARGS__), false)

#endif
