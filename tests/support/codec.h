/* One value under test, decoded from and encoded to a short notation for MessagePack:
 *
 *     {word: [1, -2, 0.5f, 0.5d, nil, true, 'a string', @7]}
 *
 * A number that ends in f or d is a float of that width, and @7 is an extension around a 7.
 * A reference is its id. Id 404 reads as null, and one to keep is 1000 more, both ways. */
#ifndef TESTS_CODEC_H
#define TESTS_CODEC_H

#include "codec/codec.h"
#include "support/allocator.h"

#define CODEC_TEXT_SIZE 4096

typedef struct codec_fixture {
    test_allocator counts;
    pf_store *store;
    pfi_schema *schema;
    pfi_heap heap;
    const pfi_type *type;
    void *value;
    bool in_process;
    pfi_writer input, output;
    char warnings[CODEC_TEXT_SIZE]; /* a line each, from the last decode */
    char prefabs[CODEC_TEXT_SIZE];  /* likewise */
} codec_fixture;

extern codec_fixture codec;

/* Makes the store. Register or load its types next, and then call codec_use. */
void codec_open(void);
/* Fails the test if memory has leaked. */
void codec_close(void);
/* Replaces the value with that type's default. */
void codec_use(const char *type);

/* Decodes over the value. A place's column is one more than its offset in the bytes. */
pf_status codec_decode(const char *notation);
pf_status codec_decode_bytes(const void *bytes, size_t size);
/* Encodes the value into `output`. */
pf_status codec_encode(void);
/* The value, encoded and then put in the notation. */
const char *codec_show(void);

#endif
