/* A listener that fails the test unless its hooks come in pairs. Its `user` is a ledger. */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include "support/suite.h"

#define LEDGER_ENTRIES 4096

typedef struct ledger_entry {
    pf_object object;
    pf_type type;
    bool created;
} ledger_entry;

/* All zero is empty. */
typedef struct ledger {
    size_t calls, held;
    pf_cause cause; /* of the latest call */
    ledger_entry entries[LEDGER_ENTRIES];
} ledger;

/* Null if the component has been neither cloned nor created, or has been destroyed since. */
static inline ledger_entry *ledger_find(ledger *book, pf_object object, pf_type type) {
    for (size_t i = book->held; i--;)
        if (book->entries[i].object.id == object.id && book->entries[i].type == type)
            return &book->entries[i];
    return NULL;
}

static inline ledger_entry *ledger_hear(const pf_hook_event *event) {
    ledger *book = event->user;
    book->calls++;
    book->cause = event->cause;
    if (event->component != pf_get(event->world, event->object, event->type))
        ck_abort_msg("the event's component is not its object's");
    return ledger_find(book, event->object, event->type);
}

static inline void ledger_open(const pf_hook_event *event, bool created) {
    ledger *book = event->user;
    ledger_entry *entry = ledger_hear(event);
    if (entry ? entry->created || !created : book->held == LEDGER_ENTRIES)
        ck_abort_msg("a component began twice, or the ledger is full");
    entry = entry ? entry : &book->entries[book->held++];
    *entry = (ledger_entry){event->object, event->type, created};
}

static inline pf_status ledger_clone(const pf_hook_event *event, const void *original,
                                     const pf_clone_map *map) {
    (void)original;
    (void)map;
    ledger_open(event, false);
    return PF_OK;
}

static inline void ledger_create(const pf_hook_event *event) {
    ledger_open(event, true);
}

static inline void ledger_destroy(const pf_hook_event *event) {
    ledger *book = event->user;
    ledger_entry *entry = ledger_hear(event);
    if (entry)
        *entry = book->entries[--book->held];
    else
        ck_abort_msg("a component ended that had not begun, with cause %d", (int)event->cause);
}

static inline void ledger_listen(pf_world *world, pf_type type, ledger *book, bool with_clone) {
    ASSERT_OK(pf_world_set_hooks(world, type,
                                 &(pf_hooks){.clone = with_clone ? ledger_clone : NULL,
                                             .create = ledger_create,
                                             .destroy = ledger_destroy,
                                             .user = book}));
}

#endif
