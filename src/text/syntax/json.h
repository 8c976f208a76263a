/* What JSON allows and libyaml does not. */
#ifndef PFI_TEXT_JSON_H
#define PFI_TEXT_JSON_H

#include "text/syntax/syntax.h"

#include <yaml.h>

typedef pf_status (*pfi_event_taker)(void *user, const yaml_event_t *event);

/* Whether all of it is one JSON object, array or string. If not, `end` is where that shows. */
bool pfi_json_recognize(pfi_text text, yaml_mark_t *end);
/* Gives the events of a text that was recognized. */
pf_status pfi_json_parse(pfi_arena *arena, pfi_text text, pfi_event_taker take, void *user);
/* For JSON's strings amid YAML: respells the escapes of surrogate pairs, and moves no token. */
pf_status pfi_json_join_surrogates(pfi_arena *arena, pfi_text *text);

#endif
