/* The subcommands. Each takes its own name as argv[0], and gives the exit status. */
#ifndef CLI_SUBCOMMANDS_H
#define CLI_SUBCOMMANDS_H

int call_main(int argc, char **argv);
int check_main(int argc, char **argv);
int graph_main(int argc, char **argv);
int header_main(int argc, char **argv);
int import_main(int argc, char **argv);
int list_main(int argc, char **argv);
int pack_main(int argc, char **argv);
int serve_main(int argc, char **argv);
int show_main(int argc, char **argv);
int spawn_main(int argc, char **argv);
int unpack_main(int argc, char **argv);

#endif
