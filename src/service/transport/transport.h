/* What clients and the inspector share with a server: addresses, tokens, ~/.prefab, where a user's
 * clients alone find that user's servers, and the serving of a page. */
#ifndef PFI_TRANSPORT_H
#define PFI_TRANSPORT_H

#include "codec/codec.h"

#include <prefab/server.h>

#define PFI_DEFAULT_SOCKET "server.sock"
/* Where there are no Unix sockets, this has the "HOST:PORT" of the default server. */
#define PFI_DEFAULT_ADDRESS "server.address"
#define PFI_ADDRESS_SIZE 128

struct sockaddr;

typedef struct pfi_home_path {
    char text[1024];
} pfi_home_path;

/* The path of a file in the folder, which it may `make`; or with "", of the folder. It fails if
 * the folder is another user's, or others can write to it. */
pf_status pfi_home_file(const char *name, bool make, pfi_home_path *path);
/* The same for the file with the token of the server at a TCP address. */
pf_status pfi_home_token_file(const char *address, bool make, pfi_home_path *path);

typedef struct pfi_address {
    char host[256];   /* without its brackets */
    const char *port; /* the end of the text: a number up to 65535 */
    bool bracketed;
} pfi_address;

/* False unless the text is "HOST:PORT" or "[HOST]:PORT". */
bool pfi_address_split(const char *text, pfi_address *parts);
/* "HOST:PORT", with the host in numbers. */
void pfi_address_format(const struct sockaddr *address, char text[PFI_ADDRESS_SIZE]);

/* PF_ERROR_ARGUMENT for a path that no Unix socket can have. */
pf_status pfi_socket_path_check(const char *path);

#define PFI_LONGEST_TOKEN 1024

/* All zero is none. */
typedef struct pfi_token {
    size_t length;
    char bytes[PFI_LONGEST_TOKEN + 1]; /* zero after the length */
} pfi_token;

/* In a time that does not depend on the token. Nothing matches none. */
bool pfi_token_matches(const pfi_token *token, pfi_text offered);

#define PFI_DESCRIPTION_SIZE (2 * PFI_MESSAGE_SIZE)

/* The last error with its place, as UTF-8. */
void pfi_describe_error(char message[PFI_DESCRIPTION_SIZE]);

/* They let an open tab go on with the next run of its game, whose secret is another. That run
 * shows the proof, so that the tab gives the key to no one else who has taken the port. */
typedef struct pfi_return_keys {
    pfi_token proof, key;
} pfi_return_keys;

/* Where a page is served, and to whom. */
typedef struct pfi_site {
    const pf_page *page;
    unsigned port;
    pfi_token secret;
    pfi_return_keys previous, next; /* for the tabs of the last run, if any, and of this one */
    char address[2 * PFI_ADDRESS_SIZE];
} pfi_site;

/* One request to a site, and its reply. */
typedef struct pfi_exchange {
    const pfi_site *site;
    pfi_text input;    /* all that has arrived, which may be less or more than one request */
    size_t body_limit; /* bytes */
    /* Runs a method. Its parameters and its result are packed. */
    pf_status (*call)(void *connection, pfi_text method, pfi_text params, pfi_text *result);
    void *connection;
    pfi_writer *reply;

    size_t used;  /* bytes of the input that are answered; 0 until the request is whole */
    bool trusted; /* it has the secret */
    bool last;    /* nothing more is to be read */
} pfi_exchange;

/* Reached by a pointer, so that a server without a page links none of its libraries. */
struct pf_page {
    void (*answer)(pfi_exchange *exchange);
};

#endif
