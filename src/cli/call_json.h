/* JSON to and from MessagePack, for the call subcommand. Both give the exit status. */
#ifndef CLI_CALL_JSON_H
#define CLI_CALL_JSON_H

#include "client/client.h"

/* Packs a word of the command line: JSON, or else a string. */
int cli_pack_argument(cli_client *client, const char *word);
/* Prints one whole packed object to standard output, on one line and without its end. */
int cli_print_packed(pfi_text bytes);

#endif
