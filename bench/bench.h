/* The bench subcommand. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

int bench_main(int argc, char **argv);

#endif
