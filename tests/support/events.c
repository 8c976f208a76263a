/* Hooks that write down what they hear. */
#include "support/events.h"

#include <stdio.h>
#include <string.h>

static char events[400];

static void record(const char *what, const pf_hook_event *event) {
    snprintf(events + strlen(events), sizeof events - strlen(events), "%s:%s ", what,
             pf_name(event->world, event->object));
}

void record_create(const pf_hook_event *event) {
    record("create", event);
}

void record_destroy(const pf_hook_event *event) {
    record("destroy", event);
}

void record_changed(const pf_hook_event *event) {
    record("changed", event);
}

const char *recorded_events(void) {
    return events;
}
