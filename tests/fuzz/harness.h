/* What the fuzz targets share: a store, a temporary folder, and ways to use what has loaded. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "codec/codec.h"
#include "import/import.h"

#include <prefab/prefab.h>

#define FUZZ_OBJECTS 300

/* libFuzzer's entry points, and its own mutator. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Ends the run as a finding, with the last error. */
_Noreturn void fuzz_fail(const char *what);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

/* It refuses large blocks, so that an input which asks for much is an error and not a slow run. */
extern const pf_allocator fuzz_allocator;
pf_sink fuzz_sink(pfi_writer *writer);

pf_store *fuzz_store(void);
/* With the types and prefabs of tests/fixtures/version1. */
pf_store *fuzz_fixture_store(void);
/* Writes the world out in every form, restores its save, steps it and reverts its instances. */
void fuzz_use_world(pf_world *world);
/* Compiles, spawns and writes out every prefab. All strategies must give the same objects. */
void fuzz_use_store(pf_store *store);

/* Empties the process's temporary folder, writes the input into a folder in it, and gives that.
 * A line "%%% NAME" starts another file; what comes before any is the file `first_name`. */
const char *fuzz_write_files(const uint8_t *data, size_t size, const char *first_name);
/* Imports those files with one importer, and uses the result. */
void fuzz_import(const import_format *format, const char *folder);

/* Changes one value, or some bytes, of a MessagePack document, and gives its new size. */
size_t fuzz_mutate_packed(uint8_t *data, size_t size, size_t capacity, unsigned seed);
/* The same inside a pack or a save, whose sizes and checksums it then puts right. */
size_t fuzz_mutate_container(uint8_t *data, size_t size, size_t capacity, unsigned seed);

#endif
