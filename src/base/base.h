/* What every folder builds on: errors, memory, tables, locks, text, numbers and paths. */
#ifndef PFI_BASE_FOLDER_H
#define PFI_BASE_FOLDER_H

#include "base/compiler.h"

#include <prefab/base.h>

#include <limits.h>
#include <stdatomic.h>
#include <string.h>

/* Setting the thread's last error, and telling the host's log. */

#define PFI_MESSAGE_SIZE 1024

/* Returns from the calling function if `call` fails. */
#define PFI_TRY(call)                                                                             \
    do {                                                                                          \
        pf_status tried = (call);                                                                 \
        if (PFI_UNLIKELY(tried != PF_OK))                                                         \
            return tried;                                                                         \
    } while (0)

/* A place in a file; all zero is nowhere. */
typedef struct pfi_place {
    const char *file;
    int line, column;
} pfi_place;

/* Arguments may point into the last error itself. */
PFI_COLD PFI_PRINTF(3, 4) void pfi_error_set(pf_status status, pfi_place place, const char *format,
                                             ...);

/* Set the last error and give `status`. Macros, so that analysers see the result. */
#define PFI_FAIL_AT(status, place, ...)                                                           \
    (pfi_error_set(status, place, __VA_ARGS__), (pf_status)(status))
#define PFI_FAIL(status, ...) PFI_FAIL_AT(status, (pfi_place){0}, __VA_ARGS__)
#define PFI_FAIL_NULL(name) PFI_FAIL(PF_ERROR_ARGUMENT, "%s is null", name)

/* For a call that gives no status: false, and an error, if its argument is null. */
PFI_INLINE bool pfi_given(const void *argument, const char *name) {
    if (PFI_UNLIKELY(!argument))
        (void)PFI_FAIL_NULL(name);
    return argument != NULL;
}

/* The status of the call that has just failed; written so that analysers know it is not PF_OK. */
static inline pf_status pfi_failure(void) {
    pf_status status = pf_last_error()->status;
    return status != PF_OK ? status : PF_ERROR_ARGUMENT;
}

/* How many errors this thread has had, to tell whether a callback set one. */
uint64_t pfi_error_count(void);
/* Gives the last error a place, unless it has one. */
void pfi_error_place(pfi_place place);
/* Puts "context: " before the last error's message. */
PFI_PRINTF(1, 2) void pfi_error_context(const char *format, ...);

/* A copy of the last error, to carry it across calls that may set another. */
typedef struct pfi_saved_error {
    pf_status status;
    int line, column;
    char message[PFI_MESSAGE_SIZE], file[PFI_MESSAGE_SIZE];
} pfi_saved_error;

void pfi_error_save(pfi_saved_error *saved);
pf_status pfi_error_restore(const pfi_saved_error *saved);

/* `log` may be null. A warning leaves the last error alone. */
PFI_PRINTF(4, 5)
void pfi_warn(const pf_log *log, pf_status status, pfi_place place, const char *format, ...);
void pfi_log_last_error(const pf_log *log, pf_severity severity);

/* Collects the faults of one load or build, so that a run reports them all.
 * Start one as {.log = log}; the log may be null. */
typedef struct pfi_faults {
    const pf_log *log;
    size_t count;
    bool out_of_memory; /* it is no use going on */
    pfi_saved_error first;
} pfi_faults;

/* Counts the last error, which whoever set it has logged. */
void pfi_faults_count(pfi_faults *faults);
/* Logs and counts the last error. */
void pfi_faults_report(pfi_faults *faults);
/* The same, unless `status` is PF_OK. It gives PF_OK if the work can go on to find more faults,
 * which it cannot without memory. */
pf_status pfi_faults_note(pfi_faults *faults, pf_status status);
/* PF_OK if there were none. Otherwise the first fault becomes the last error again. */
pf_status pfi_faults_finish(const pfi_faults *faults);

#define PFI_REPORT(faults, status, place, ...)                                                    \
    (pfi_error_set(status, place, __VA_ARGS__), pfi_faults_report(faults))

/* Allocation through the host's allocator. A failure sets the last error. */

/* The host's allocator, or malloc and free for one that is all zero. */
pf_allocator pfi_allocator_or_default(pf_allocator allocator);

/* Lets a limited number of bytes in all be asked of another allocator. Releases give none back. */
typedef struct pfi_budget {
    const pf_allocator *source;
    size_t left;
    bool exceeded;
} pfi_budget;

/* The budget must not move while the result is in use. */
pf_allocator pfi_budget_allocator(pfi_budget *budget);

/* A size of zero still gives a block. */
void *pfi_allocate(const pf_allocator *allocator, size_t size);
/* Zeroed, and checked for overflow. */
void *pfi_allocate_zeroed(const pf_allocator *allocator, size_t count, size_t size);
/* Null is ignored. */
void pfi_release(const pf_allocator *allocator, void *block);
/* A copy with a NUL after it. */
char *pfi_duplicate(const pf_allocator *allocator, const char *text, size_t length);

/* A growable array; all zero is empty. */
#define PFI_ARRAY(Item)                                                                           \
    struct {                                                                                      \
        Item *items;                                                                              \
        size_t count, capacity;                                                                   \
    }

/* `items` is the address of the array's pointer. Growth is geometric. */
pf_status pfi_array_grow(const pf_allocator *allocator, void *items, size_t *capacity,
                         size_t count, size_t more, size_t item_size);

/* Makes room for `more` further items. */
#define PFI_RESERVE(allocator, array, more)                                                       \
    ((array)->capacity - (array)->count >= (more)                                                 \
         ? PF_OK                                                                                  \
         : pfi_array_grow(allocator, &(array)->items, &(array)->capacity, (array)->count, more,   \
                          sizeof *(array)->items))
/* Makes room for `total` items in all. */
#define PFI_HOLD(allocator, array, total)                                                         \
    ((total) > (array)->count ? PFI_RESERVE(allocator, array, (total) - (array)->count) : PF_OK)
/* Appends an item, and gives a status. */
#define PFI_PUSH(allocator, array, ...)                                                           \
    (PFI_RESERVE(allocator, array, 1) != PF_OK                                                    \
         ? (pf_status)PF_ERROR_MEMORY                                                             \
         : ((array)->items[(array)->count++] = (__VA_ARGS__), (pf_status)PF_OK))
#define PFI_ARRAY_FREE(allocator, array)                                                          \
    (pfi_release(allocator, (void *)(array)->items), (array)->items = NULL,                       \
     (array)->count = (array)->capacity = 0)

/* Many small blocks that are freed together. Start one as {.allocator = allocator}. */
typedef struct pfi_arena {
    const pf_allocator *allocator;
    struct pfi_arena_block *blocks;
    char *next;        /* in the newest block, whose rest is zeroed */
    size_t left, size; /* of that block */
} pfi_arena;

#define PFI_ARENA_ALIGNMENT 16

/* As pfi_arena_allocate, from a new block. */
void *pfi_arena_grow(pfi_arena *arena, size_t count, size_t size);

/* Zeroed, aligned to 16, and checked for overflow. */
static inline void *pfi_arena_allocate(pfi_arena *arena, size_t count, size_t size) {
    size_t total = pfi_align(count * size, PFI_ARENA_ALIGNMENT);
    bool may_overflow = (count | size) >> (sizeof size * CHAR_BIT / 2);
    if (PFI_UNLIKELY(may_overflow || count * size >= arena->left))
        return pfi_arena_grow(arena, count, size);
    arena->left -= total;
    arena->next += total;
    return arena->next - total;
}

char *pfi_arena_duplicate(pfi_arena *arena, const char *text, size_t length);
void pfi_arena_free(pfi_arena *arena);

/* Hashing, and a hash table of items that the caller owns and compares. */

/* Well mixed in all bits. Not stable across versions or machines: never store it. */
uint64_t pfi_hash_bytes(const void *bytes, size_t size);

/* No two words have the same hash. */
PFI_INLINE uint64_t pfi_hash_word(uint64_t word) {
    word = (word ^ (word >> 32)) * 0x9E3779B97F4A7C15U;
    return word ^ (word >> 32);
}

typedef struct pfi_table_entry {
    uint64_t hash;
    void *item; /* null in an unused entry */
} pfi_table_entry;

/* Linear probing, at most half full; all zero is empty. */
typedef struct pfi_table {
    pfi_table_entry *entries;
    size_t count, capacity;
} pfi_table;

/* The item with this hash for which `matches(item, key)` holds, or null. */
PFI_INLINE void *pfi_table_find(const pfi_table *table, uint64_t hash,
                                bool (*matches)(const void *item, const void *key),
                                const void *key) {
    if (table->count == 0)
        return NULL;
    size_t mask = table->capacity - 1;
    for (size_t at = (size_t)hash & mask; table->entries[at].item; at = (at + 1) & mask)
        if (table->entries[at].hash == hash && matches(table->entries[at].item, key))
            return table->entries[at].item;
    return NULL;
}

static inline bool pfi_any_item(const void *item, const void *key) {
    (void)item;
    (void)key;
    return true;
}

/* The item of a table whose hashes alone tell its items apart, as those of pfi_hash_word do. */
static inline void *pfi_table_at(const pfi_table *table, uint64_t hash) {
    return pfi_table_find(table, hash, pfi_any_item, NULL);
}

/* After this, `more` insertions cannot fail. */
pf_status pfi_table_reserve(const pf_allocator *allocator, pfi_table *table, size_t more);
/* After this, it has room for `count` items in all. */
static inline pf_status pfi_table_hold(const pf_allocator *allocator, pfi_table *table,
                                       size_t count) {
    return count > table->count ? pfi_table_reserve(allocator, table, count - table->count)
                                : PF_OK;
}

pf_status pfi_table_insert(const pf_allocator *allocator, pfi_table *table, uint64_t hash,
                           void *item);
/* A table that lasts as long as the arena, with room for `count` items. */
pf_status pfi_table_in_arena(pfi_arena *arena, size_t count, pfi_table *table);

/* For a table that is known to have room. */
static inline void pfi_table_put(pfi_table *table, uint64_t hash, const void *item) {
    size_t mask = table->capacity - 1, at = (size_t)hash & mask;
    while (table->entries[at].item)
        at = (at + 1) & mask;
    table->entries[at] = (pfi_table_entry){hash, (void *)item};
    table->count++;
}

/* Removes that very item, if it is there. It never allocates, and may move other entries. */
void pfi_table_remove(pfi_table *table, uint64_t hash, const void *item);

/* It keeps its room. */
static inline void pfi_table_clear(pfi_table *table) {
    if (table->count)
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
    table->count = 0;
}

void pfi_table_free(const pf_allocator *allocator, pfi_table *table);

/* Limiting the memory that some calls take, through whichever allocator, and knowing how much of
 * it is still held. A block counts until it is released, by any thread. */

typedef enum pfi_refusal {
    PFI_REFUSED_NOTHING,
    PFI_REFUSED_WORK,   /* the calls asked for too much in all */
    PFI_REFUSED_HOLDING /* too much is held already */
} pfi_refusal;

typedef struct pfi_meter {
    const pf_allocator *allocator; /* of the table */
    pfi_table blocks;
    atomic_size_t held;
    size_t most_held, work_left;
    pfi_refusal refusal; /* the first since it was started */
    struct pfi_meter *next, *outer;
} pfi_meter;

/* The meter must not move until it is closed. */
pf_status pfi_meter_open(pfi_meter *meter, const pf_allocator *allocator);
/* One that is all zero is ignored. */
void pfi_meter_close(pfi_meter *meter);

/* Until the stop, this thread's allocations fail where the meter would hold more than `most_held`,
 * or where they would come to more than `work` in all, released or not. */
void pfi_meter_start(pfi_meter *meter, size_t most_held, size_t work);
void pfi_meter_stop(pfi_meter *meter);

/* Where the runtime depends on the platform: giving memory back to it, a mutex and a clock. */

/* The system may take back the whole pages among these bytes, which stay the caller's to use.
 * Their contents are lost. */
void pfi_return_pages(void *start, size_t size);
/* The same for all that the process has freed, where the C library would keep it otherwise. */
void pfi_return_freed_memory(void);

/* Not recursive. */
typedef struct pfi_lock pfi_lock;

pfi_lock *pfi_lock_create(const pf_allocator *allocator);
void pfi_lock_destroy(const pf_allocator *allocator, pfi_lock *lock);
void pfi_lock_enter(pfi_lock *lock);
void pfi_lock_leave(pfi_lock *lock);

/* Since some fixed moment. It never goes back. */
double pfi_clock_seconds(void);

/* Pieces of text: comparing, validating, and suggesting the nearest name. */

/* Borrowed bytes with no NUL after them. */
typedef struct pfi_text {
    const char *data;
    size_t length;
} pfi_text;

/* At most `limit` bytes, without splitting a character. */
pfi_text pfi_text_cut(pfi_text text, size_t limit);

/* The two arguments of "%.*s", cut to what a message can hold. */
#define PFI_SHOW(text) (int)pfi_text_cut(text, 200).length, (text).data ? (text).data : ""

static inline pfi_text pfi_text_of(const char *string) {
    return (pfi_text){string ? string : "", string ? strlen(string) : 0};
}

PFI_INLINE uint64_t pfi_load64(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

PFI_INLINE uint32_t pfi_load32(const void *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline bool pfi_text_equal(pfi_text a, pfi_text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

/* The same for hot paths. Most names are short, and two overlapping loads cover them. */
PFI_INLINE bool pfi_text_equal_in_line(pfi_text a, pfi_text b) {
    size_t length = a.length;
    if (length != b.length)
        return false;
    if (length >= 8 && length <= 16)
        return pfi_load64(a.data + length - 8) == pfi_load64(b.data + length - 8) &&
               pfi_load64(a.data) == pfi_load64(b.data);
    if (length >= 4 && length < 8)
        return pfi_load32(a.data + length - 4) == pfi_load32(b.data + length - 4) &&
               pfi_load32(a.data) == pfi_load32(b.data);
    if (length > 0 && length < 4)
        return a.data[length - 1] == b.data[length - 1] &&
               a.data[length / 2] == b.data[length / 2] && a.data[0] == b.data[0];
    return pfi_text_equal(a, b);
}

/* As memcmp, where a name comes before the longer ones that start with it. */
static inline int pfi_name_order(pfi_text a, pfi_text b) {
    int order = memcmp(a.data, b.data, a.length < b.length ? a.length : b.length);
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

static inline bool pfi_text_is(pfi_text text, const char *string) {
    return pfi_text_equal(text, pfi_text_of(string));
}

/* `word` is all lower-case letters. */
static inline bool pfi_text_is_word(pfi_text text, const char *word) {
    if (text.length != strlen(word))
        return false;
    for (size_t at = 0; at < text.length; at++)
        if ((text.data[at] | 0x20) != word[at])
            return false;
    return true;
}

/* Not zero if any of the eight bytes is a NUL or beyond ASCII. */
static inline uint64_t pfi_unusual_bytes(uint64_t word) {
    return (word | (word - 0x0101010101010101U)) & 0x8080808080808080U;
}

/* Well-formed UTF-8 with no NUL in it. */
bool pfi_text_valid(pfi_text text);
/* The length of the longest start of the text that is valid. */
size_t pfi_text_valid_length(pfi_text text);

/* Finds, of the candidates offered, the nearest to a name. Start one as {.wanted = name}. */
typedef struct pfi_nearest {
    pfi_text wanted, best;
    size_t distance;
    char hint[240];
} pfi_nearest;

void pfi_nearest_offer(pfi_nearest *nearest, pfi_text candidate);
/* "; did you mean 'best'?", or "" if nothing was offered. */
const char *pfi_nearest_hint(pfi_nearest *nearest);

/* Numbers to and from text, the same in every locale. None of these sets the last error. */

#define PFI_NUMBER_SIZE 40

/* Any integer from INT64_MIN to UINT64_MAX. */
typedef struct pfi_integer {
    uint64_t magnitude;
    bool negative;
} pfi_integer;

/* A sign, then decimal digits ("010" is ten), 0x or 0o. False for anything else or out of range.
 */
bool pfi_parse_integer(pfi_text text, pfi_integer *result);
/* A decimal number with an optional point and exponent, correctly rounded to the result's width,
 * or inf, .inf, infinity, nan or .nan in any case. False for anything else, and for overflow. */
bool pfi_parse_double(pfi_text text, double *result);
bool pfi_parse_float(pfi_text text, float *result);

/* true, yes, on, false, no or off, in any case. */
bool pfi_parse_flag(pfi_text text, bool *result);

/* The shortest text that reads back the same: "1", "0.4", "-0", "1e+21", "inf", "-inf", "nan".
 * Both write a NUL and return the length. */
size_t pfi_format_double(double number, char text[PFI_NUMBER_SIZE]);
size_t pfi_format_float(float number, char text[PFI_NUMBER_SIZE]);

/* The syntax of paths, and walking an object path through any kind of tree. */

/* Cuts `rest` at its first `separator` that no backslash escapes. `head` takes what is before it,
 * still escaped, and `rest` what is after. Without one, `head` takes all and the result is false.
 */
bool pfi_path_split(pfi_text *rest, char separator, pfi_text *head);
/* Whether `escaped`, once unescaped, is `plain`. */
bool pfi_path_matches(pfi_text escaped, pfi_text plain);
/* `plain` has room for escaped.length bytes. Returns the length, and writes no NUL. */
size_t pfi_path_unescape(pfi_text escaped, char *plain);
/* `escaped` has room for twice plain.length bytes. Returns the length, and writes no NUL. */
size_t pfi_path_escape(pfi_text plain, char *escaped);

/* What follows the last slash of a prefab's name or a file's path. */
pfi_text pfi_path_last_part(pfi_text name);

/* A tree whose objects are numbers, with 0 for none. */
typedef struct pfi_tree {
    const void *context;
    uint64_t (*parent)(const void *context, uint64_t object);
    uint64_t (*first_child)(const void *context, uint64_t object);
    uint64_t (*next_sibling)(const void *context, uint64_t object);
    pfi_text (*name)(const void *context, uint64_t object);
    /* What a leading "/" means from `object`. */
    uint64_t (*root)(const void *context, uint64_t object);
    /* What "$id" means: as a path's first segment, or inside the instance at `object`. */
    uint64_t (*by_id)(const void *context, uint64_t object, pfi_text id, bool leading);
    /* Optional, and then used instead of a scan: how many children have the escaped name, and the
     * first of them. */
    size_t (*by_name)(const void *context, uint64_t object, pfi_text escaped, uint64_t *first);
} pfi_tree;

/* Fails with PF_ERROR_NOT_FOUND (naming the nearest child), PF_ERROR_AMBIGUOUS or, for bad
 * syntax, PF_ERROR_FORMAT. */
pf_status pfi_path_walk(const pfi_tree *tree, uint64_t from, pfi_text path, uint64_t *found);

#endif
