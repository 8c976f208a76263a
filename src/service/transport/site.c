/* Opening a page's site: its port, its secret, and the keys that bring a tab to the next run. */
#include "service/transport/hub.h"

#include "io/io.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* It has the port, the proof and the key, with a space between them. */
#define KEYS_FILE_SIZE 256

static pf_status listen_on(pfi_listener *listener, const pf_allocator *allocator, unsigned port) {
    char address[PFI_ADDRESS_SIZE];
    pfi_token none;
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    return pfi_listener_open(listener, allocator,
                             &(pf_server_desc){.listen = address, .no_token = true}, &none);
}

/* Gives the last run's port, or 0. */
static unsigned read_keys(const char *path, const pf_allocator *allocator, pfi_return_keys *keys) {
    pfi_arena arena = {.allocator = allocator};
    pfi_text content;
    char line[KEYS_FILE_SIZE + 1] = "", port[6] = "0";
    if (pfi_read_file(&arena, path, KEYS_FILE_SIZE, &content) == PF_OK && content.length > 0)
        memcpy(line, content.data, content.length);
    pfi_arena_free(&arena);
    if (sscanf(line, "%5s %64s %64s", port, keys->proof.bytes, keys->key.bytes) != 3)
        return 0;
    keys->proof.length = strlen(keys->proof.bytes);
    keys->key.length = strlen(keys->key.bytes);
    return (unsigned)strtoul(port, NULL, 10);
}

static pf_status write_keys(const char *path, const pfi_site *site) {
    char line[KEYS_FILE_SIZE];
    snprintf(line, sizeof line, "%u %.64s %.64s", site->port, site->next.proof.bytes,
             site->next.key.bytes);
    return pfi_write_private(path, pfi_text_of(line));
}

pf_status pfi_site_open(pfi_site *site, pfi_listener *listener, const pf_allocator *allocator,
                        const pf_server_desc *desc, const char *folder) {
    char name[64];
    pfi_home_path path;
    pfi_return_keys previous = {0};
    pfi_text game = pfi_text_of(folder);
    snprintf(name, sizeof name, "inspector-%016" PRIx64 ".keys",
             pfi_hash_bytes(game.data, game.length));
    PFI_TRY(pfi_home_file(name, true, &path));
    PFI_TRY(pfi_token_generate(&site->secret));
    PFI_TRY(pfi_token_generate(&site->next.proof));
    PFI_TRY(pfi_token_generate(&site->next.key));

    unsigned last = read_keys(path.text, allocator, &previous), wanted = desc->inspector_port;
    if (wanted || listen_on(listener, allocator, last) != PF_OK)
        PFI_TRY(listen_on(listener, allocator, wanted));
    site->port = (unsigned)strtoul(strrchr(listener->address, ':') + 1, NULL, 10);
    /* Whoever holds the old port could otherwise carry the proof from here to a tab. */
    if (site->port == last)
        site->previous = previous;
    site->page = desc->inspector;
    snprintf(site->address, sizeof site->address, "http://127.0.0.1:%u/#%.64s", site->port,
             site->secret.bytes);
    pf_status status = write_keys(path.text, site);
    if (status != PF_OK)
        pfi_listener_close(listener);
    return status;
}
