/* The subcommands. Each parses its own options, and gives the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/shell/shell.h"

int bench_main(cli_command *command);
int call_main(cli_command *command);
int check_main(cli_command *command);
int diff_main(cli_command *command);
int graph_main(cli_command *command);
int header_main(cli_command *command);
int ids_main(cli_command *command);
int import_main(cli_command *command);
int init_main(cli_command *command);
int inspect_main(cli_command *command);
int list_main(cli_command *command);
int pack_main(cli_command *command);
int rename_main(cli_command *command);
int schema_main(cli_command *command);
int serve_main(cli_command *command);
int show_main(cli_command *command);
int spawn_main(cli_command *command);
int unpack_main(cli_command *command);
int uses_main(cli_command *command);

#endif
