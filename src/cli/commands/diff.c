/* prefab diff: the first object and field in which two saves differ. */
#include "cli/commands/commands.h"

#include "store/store.h"

/* As diff(1). */
enum {
    SAME = 0,
    DIFFERENT = 1,
    TROUBLE = 2
};

typedef struct loaded_save {
    pfi_text bytes;
    pf_world *world;
    size_t left_out;
} loaded_save;

static bool load_save(cli_command *command, const char *path, loaded_save *save) {
    pf_restored *restored = NULL;
    save->world = pf_world_create(command->store, NULL);
    if (save->world && pfi_read_file(&command->arena, path, command->store->limits.file_size,
                                     &save->bytes) == PF_OK)
        restored = pf_world_restore(save->world, save->bytes.data, save->bytes.length, NULL);
    if (!restored) {
        pfi_error_place((pfi_place){.file = path});
        cli_fail_last_error();
        return false;
    }
    save->left_out = restored->warning_count;
    pf_restored_free(restored);
    return true;
}

static int compare(const loaded_save saves[2]) {
    pf_mismatch mismatch;
    if (pf_world_compare(saves[0].world, saves[1].world, PF_PAIR_BY_PLACE, &mismatch) != PF_OK) {
        cli_fail_last_error();
        return TROUBLE;
    }
    if (mismatch.found) {
        printf("%s: %s\n< %s\n> %s\n", mismatch.path, mismatch.field, mismatch.values[0],
               mismatch.values[1]);
        return cli_finish_output(CLI_SUCCESS) == CLI_SUCCESS ? DIFFERENT : TROUBLE;
    }
    if ((!saves[0].left_out && !saves[1].left_out) ||
        pfi_text_equal(saves[0].bytes, saves[1].bytes))
        return SAME;
    cli_fail("the saves agree in all that the store can load, but may differ in the rest");
    return TROUBLE;
}

int diff_main(cli_command *command) {
    const cli_option options[] = {CLI_LAYERS_OPTION(command), {0}};
    if (!cli_parse(command, "A B",
                   "Prints the first object and field in which two saves differ. The exit status "
                   "is 0 if\nthey are the same, 1 if they differ, and 2 for trouble.",
                   options))
        return command->status == CLI_SUCCESS ? CLI_SUCCESS : TROUBLE;
    loaded_save saves[2] = {0};
    int status = cli_load(command, false) && load_save(command, command->operands[0], &saves[0]) &&
                         load_save(command, command->operands[1], &saves[1])
                     ? compare(saves)
                     : TROUBLE;
    pf_world_destroy(saves[0].world);
    pf_world_destroy(saves[1].world);
    return status;
}
