/* Reading MessagePack one item at a time, so that a tree of any depth needs no recursion. */
#ifndef CLI_PACKED_H
#define CLI_PACKED_H

#include "base/base.h"

#include <msgpack.h>

/* Takes one item from the front of `bytes`: a scalar, a string, or a container's size without its
 * members. False, with nothing taken, if the bytes end first. */
bool cli_packed_next(pfi_text *bytes, msgpack_object *item);
/* How many items follow as the members of this one; a map's entry is two. */
uint64_t cli_packed_members(const msgpack_object *item);
/* Takes items until `*left` objects, with their members, have gone. False if the bytes end first;
 * it can then go on with more. */
bool cli_packed_skip(pfi_text *bytes, uint64_t *left);

#endif
