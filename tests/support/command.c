/* Running the real command, whose path is in the environment variable PREFAB_COMMAND. */
#include "support/command.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define MAX_ARGUMENTS 64
#define PATH_SIZE 4096
#define READ_SIZE 65536

/* An absolute path, since the command may run in another folder. */
static void find_command(char path[PATH_SIZE]) {
    const char *command = getenv("PREFAB_COMMAND");
    if (!command)
        command = "build/prefab";
    uv_fs_t request;
    ck_assert_msg(uv_fs_realpath(NULL, &request, command, NULL) == 0,
                  "no command at %s: set PREFAB_COMMAND", command);
    ck_assert_int_lt(snprintf(path, PATH_SIZE, "%s", (char *)request.ptr), PATH_SIZE);
    uv_fs_req_cleanup(&request);
}

/* What the command writes to one of its streams. */
typedef struct capture {
    uv_pipe_t pipe;
    char *text;
    size_t length;
} capture;

static void make_room(uv_handle_t *pipe, size_t suggested, uv_buf_t *room) {
    (void)suggested;
    capture *self = (capture *)pipe;
    self->text = realloc(self->text, self->length + READ_SIZE + 1);
    ck_assert_ptr_nonnull(self->text);
    *room = uv_buf_init(self->text + self->length, READ_SIZE);
}

static void take(uv_stream_t *pipe, ssize_t count, const uv_buf_t *room) {
    (void)room;
    capture *self = (capture *)pipe;
    if (count < 0)
        uv_close((uv_handle_t *)pipe, NULL);
    else
        self->length += (size_t)count;
    self->text[self->length] = '\0';
}

static uv_stdio_container_t open_capture(uv_loop_t *loop, capture *self) {
    *self = (capture){.text = calloc(1, 1)};
    ck_assert_int_eq(uv_pipe_init(loop, &self->pipe, 0), 0);
    return (uv_stdio_container_t){UV_CREATE_PIPE | UV_WRITABLE_PIPE,
                                  {.stream = (uv_stream_t *)&self->pipe}};
}

static void note_exit(uv_process_t *process, int64_t status, int signal) {
    *(int *)process->data = signal ? 128 + signal : (int)status;
    uv_close((uv_handle_t *)process, NULL);
}

command_result command_run(command_setup setup, const char *const *arguments) {
    char path[PATH_SIZE];
    find_command(path);
    char *argv[MAX_ARGUMENTS + 2] = {setup.program ? (char *)setup.program : path};
    for (size_t i = 0; arguments[i]; i++) {
        ck_assert_uint_lt(i, MAX_ARGUMENTS);
        argv[i + 1] = (char *)arguments[i];
    }
    uv_loop_t loop;
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    capture output, errors;
    uv_stdio_container_t streams[] = {
        {UV_IGNORE, {NULL}}, open_capture(&loop, &output), open_capture(&loop, &errors)};
    uv_fs_t request;
    if (setup.output_path) {
        int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_TRUNC;
        uv_file file = uv_fs_open(NULL, &request, setup.output_path, flags, 0600, NULL);
        uv_fs_req_cleanup(&request);
        ck_assert_int_ge(file, 0);
        streams[1] = (uv_stdio_container_t){UV_INHERIT_FD, {.fd = file}};
    }
    int status = 0;
    uv_process_t process = {.data = &status};
    int code = uv_spawn(&loop, &process,
                        &(uv_process_options_t){.exit_cb = note_exit,
                                                .file = argv[0],
                                                .args = argv,
                                                .cwd = setup.folder,
                                                .stdio_count = 3,
                                                .stdio = streams});
    ck_assert_msg(code == 0, "cannot run %s: %s", argv[0], uv_strerror(code));
    if (setup.output_path) {
        uv_fs_close(NULL, &request, streams[1].data.fd, NULL);
        uv_close((uv_handle_t *)&output.pipe, NULL);
    } else {
        ck_assert_int_eq(uv_read_start((uv_stream_t *)&output.pipe, make_room, take), 0);
    }
    ck_assert_int_eq(uv_read_start((uv_stream_t *)&errors.pipe, make_room, take), 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    return (command_result){status, output.text, errors.text};
}

void command_free(command_result *result) {
    free(result->output);
    free(result->errors);
    *result = (command_result){0};
}
