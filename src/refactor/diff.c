/* Printing the changes to a workspace as a unified diff, with git's headers for a moved file. */
#include "refactor/workspace.h"

#define CONTEXT ((size_t)3)
/* How many lines may come and go in one change, before the search for its end gives up. */
#define REACH 48

typedef PFI_ARRAY(pfi_text) line_list;

/* Lines from `first` up to `end`, of the old text and of the new. */
typedef struct change {
    size_t first[2], end[2];
} change;

typedef struct comparison {
    const pf_allocator *allocator;
    line_list lines[2];
    PFI_ARRAY(change) changes;
} comparison;

static pf_status split_lines(const pf_allocator *allocator, pfi_text text, line_list *lines) {
    while (text.length > 0) {
        const char *end = memchr(text.data, '\n', text.length);
        size_t length = end ? (size_t)(end - text.data) + 1 : text.length;
        PFI_TRY(PFI_PUSH(allocator, lines, (pfi_text){text.data, length}));
        text = (pfi_text){text.data + length, text.length - length};
    }
    return PF_OK;
}

/* The two ends agree as well. */
static bool agree(const comparison *state, size_t old, size_t new) {
    const line_list *lines = state->lines;
    if (old >= lines[0].count || new >= lines[1].count)
        return old == lines[0].count && new == lines[1].count;
    return pfi_text_equal(lines[0].items[old], lines[1].items[new]);
}

/* It ends at the nearest lines that agree. That suits small edits, and is right for any. */
static change change_at(const comparison *state, size_t old, size_t new) {
    for (size_t distance = 1; distance <= REACH; distance++)
        for (size_t gone = 0; gone <= distance; gone++)
            if (agree(state, old + gone, new + distance - gone))
                return (change){{old, new}, {old + gone, new + distance - gone}};
    return (change){{old, new},
                    {old + (old < state->lines[0].count), new + (new < state->lines[1].count)}};
}

static pf_status compare(comparison *state, const refactor_file *file) {
    PFI_TRY(split_lines(state->allocator, file->original, &state->lines[0]));
    PFI_TRY(split_lines(state->allocator, file->content, &state->lines[1]));
    for (size_t old = 0, new = 0; old < state->lines[0].count || new < state->lines[1].count;) {
        change next = {.end = {old + 1, new + 1}};
        if (!agree(state, old, new)) {
            next = change_at(state, old, new);
            PFI_TRY(PFI_PUSH(state->allocator, &state->changes, next));
        }
        old = next.end[0];
        new = next.end[1];
    }
    return PF_OK;
}

static void print_lines(FILE *stream, char sign, const line_list *lines, size_t at, size_t end) {
    for (; at < end; at++) {
        pfi_text line = lines->items[at];
        fputc(sign, stream);
        fwrite(line.data, 1, line.length, stream);
        if (line.data[line.length - 1] != '\n')
            fputs("\n\\ No newline at end of file\n", stream);
    }
}

static void print_hunk(FILE *stream, const comparison *state, const change *first,
                       const change *last) {
    size_t left = state->lines[0].count - last->end[0];
    size_t before = first->first[0] < CONTEXT ? first->first[0] : CONTEXT;
    size_t after = left < CONTEXT ? left : CONTEXT;
    fputs("@@", stream);
    for (size_t side = 0; side < 2; side++) {
        size_t start = first->first[side] - before, count = last->end[side] + after - start;
        fprintf(stream, " %c%zu,%zu", side ? '+' : '-', start + (count > 0), count);
    }
    fputs(" @@\n", stream);
    size_t at = first->first[0] - before;
    for (const change *one = first; one <= last; at = one++->end[0]) {
        print_lines(stream, ' ', &state->lines[0], at, one->first[0]);
        print_lines(stream, '-', &state->lines[0], one->first[0], one->end[0]);
        print_lines(stream, '+', &state->lines[1], one->first[1], one->end[1]);
    }
    print_lines(stream, ' ', &state->lines[0], at, at + after);
}

static bool needs_escape(unsigned char byte) {
    return byte < ' ' || byte == 0x7F || byte == '"' || byte == '\\';
}

/* With C's quotes and escapes, where `patch` would misread it otherwise. */
static void print_path(FILE *stream, const char *before, const char *side, const char *path) {
    bool quoted = false;
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    for (const char *at = path; *at; at++)
        quoted |= *at == ' ' || needs_escape((unsigned char)*at);
    fprintf(stream, "%s%s%s", before, quoted ? "\"" : "", side);
    for (const char *at = path + strspn(path, "/"); *at; at++)
        fprintf(stream, needs_escape((unsigned char)*at) ? "\\%03o" : "%c", (unsigned char)*at);
    fputs(quoted ? "\"" : "", stream);
}

static void print_file(FILE *stream, const comparison *state, const refactor_file *file) {
    print_path(stream, "diff --git ", "a/", file->original_path);
    print_path(stream, " ", "b/", file->listed.path);
    if (refactor_file_moved(file)) {
        print_path(stream, "\nrename from ", "", file->original_path);
        print_path(stream, "\nrename to ", "", file->listed.path);
    }
    print_path(stream, "\n--- ", "a/", file->original_path);
    print_path(stream, "\n+++ ", "b/", file->listed.path);
    fputc('\n', stream);
    const change *changes = state->changes.items;
    for (size_t first = 0, last = 0; last < state->changes.count; last++) {
        if (last + 1 < state->changes.count &&
            changes[last + 1].first[0] - changes[last].end[0] <= 2 * CONTEXT)
            continue;
        print_hunk(stream, state, &changes[first], &changes[last]);
        first = last + 1;
    }
}

pf_status refactor_print_diff(const refactor_workspace *workspace, FILE *stream) {
    pf_status status = PF_OK;
    for (size_t i = 0; status == PF_OK && i < workspace->files.count; i++) {
        const refactor_file *file = workspace->files.items[i];
        if (!refactor_file_changed(file))
            continue;
        comparison state = {.allocator = workspace->arena.allocator};
        status = compare(&state, file);
        if (status == PF_OK)
            print_file(stream, &state, file);
        PFI_ARRAY_FREE(state.allocator, &state.lines[0]);
        PFI_ARRAY_FREE(state.allocator, &state.lines[1]);
        PFI_ARRAY_FREE(state.allocator, &state.changes);
    }
    return status;
}
