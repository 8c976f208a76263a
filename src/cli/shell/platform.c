/* The command's process on POSIX and on Windows: its arguments, streams and interruption. */
#include "cli/shell/shell.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <uv.h>

static volatile sig_atomic_t interrupted;

bool cli_is_interrupted(void) {
    return interrupted;
}

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#define BUFFER_SIZE 16384

/* The console outlives the command, and is left as it was found. */
static UINT old_code_page;
static DWORD old_mode;
static bool takes_escapes, shows_output;

static void restore_console(void) {
    if (old_code_page)
        SetConsoleOutputCP(old_code_page);
    if (takes_escapes)
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), old_mode);
}

static BOOL WINAPI restore_and_die(DWORD event) {
    (void)event;
    restore_console();
    return FALSE;
}

static bool is_console(DWORD stream, DWORD *mode) {
    return GetConsoleMode(GetStdHandle(stream), mode);
}

static void prepare_streams(void) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    bool shows_errors = is_console(STD_ERROR_HANDLE, &old_mode);
    shows_output = is_console(STD_OUTPUT_HANDLE, &(DWORD){0});
    /* A console would get a byte at a time, which is slow and cuts characters apart. */
    setvbuf(stdout, NULL, _IOFBF, BUFFER_SIZE);
    setvbuf(stderr, NULL, _IOFBF, BUFFER_SIZE);
    if (shows_errors || shows_output) {
        old_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
    }
    takes_escapes = shows_errors && SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE),
                                                   old_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleCtrlHandler(restore_and_die, TRUE);
}

/* Those of `main` are in the user's code page, which lacks most characters. */
static char **arguments_in_utf8(pfi_arena *arena, int *count) {
    WCHAR **wide = CommandLineToArgvW(GetCommandLineW(), count);
    char **words = wide ? pfi_arena_allocate(arena, (size_t)*count + 1, sizeof *words) : NULL;
    for (int i = 0; words && i < *count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        words[i] = pfi_arena_allocate(arena, (size_t)size, 1);
        if (words[i] && WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, words[i], size, NULL, NULL))
            words[i + 1] = NULL;
        else
            words = NULL;
    }
    LocalFree(wide);
    return words;
}

int cli_run_process(int (*run)(int argc, char **argv), int argc, char **argv) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    prepare_streams();
    argv = arguments_in_utf8(&arena, &argc);
    int status = argv ? run(argc, argv) : CLI_BAD_INPUT;
    if (!argv)
        fputs("prefab: error: out of memory\n", stderr);
    cli_flush_errors();
    restore_console();
    pfi_arena_free(&arena);
    return status;
}

/* It runs on a thread of its own. When the window closes, its return would end the process. */
static BOOL WINAPI interrupt(DWORD event) {
    interrupted = 1;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void cli_become_server(void) {
    SetConsoleCtrlHandler(interrupt, TRUE);
}

bool cli_errors_on_terminal(void) {
    return takes_escapes;
}

void cli_flush_errors(void) {
    if (shows_output)
        fflush(stdout);
    fflush(stderr);
}

/* No errno tells this. */
bool cli_reader_has_gone(void) {
    return GetFileType(GetStdHandle(STD_OUTPUT_HANDLE)) == FILE_TYPE_PIPE;
}
#else
#include <fcntl.h>
#include <unistd.h>

int cli_run_process(int (*run)(int argc, char **argv), int argc, char **argv) {
    /* A closed pipe is then a failed write like any other, with an exit status. */
    signal(SIGPIPE, SIG_IGN);
    return run(argc, argv);
}

static void interrupt(int number) {
    (void)number;
    interrupted = 1;
}

void cli_become_server(void) {
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    /* A socket must not take the place of a standard stream that was closed. */
    int filler;
    do
        filler = open("/dev/null", O_RDWR);
    while (filler >= 0 && filler <= STDERR_FILENO);
    if (filler >= 0)
        close(filler);
}

bool cli_errors_on_terminal(void) {
    return isatty(STDERR_FILENO);
}

void cli_flush_errors(void) {
    fflush(stderr);
}

bool cli_reader_has_gone(void) {
    return errno == EPIPE;
}
#endif
