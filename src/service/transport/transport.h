/* Addresses, and ~/.prefab, where a user's clients alone find that user's servers. */
#ifndef PFI_TRANSPORT_H
#define PFI_TRANSPORT_H

#include "base/base.h"

#define PFI_DEFAULT_SOCKET "server.sock"
#define PFI_ADDRESS_SIZE 128

struct sockaddr;

typedef struct pfi_home_path {
    char text[1024];
} pfi_home_path;

/* The path of a file in the folder, which it may `make`. It fails if the folder is another user's,
 * or others can write to it. */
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

#endif
