/* Hooks that write down what they hear, as "create:Name " and so on. */
#ifndef TESTS_EVENTS_H
#define TESTS_EVENTS_H

#include <prefab/prefab.h>

void record_create(const pf_hook_event *event);
void record_destroy(const pf_hook_event *event);
void record_changed(const pf_hook_event *event);
const char *recorded_events(void);

#endif
