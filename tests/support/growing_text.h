/* Text that a test builds piece by piece. */
#ifndef TESTS_GROWING_TEXT_H
#define TESTS_GROWING_TEXT_H

#include "base/base.h"

/* All zero is empty. Once anything is added, `data` ends with a NUL and is the caller's to free.
 */
typedef struct growing_text {
    char *data;
    size_t length, capacity;
} growing_text;

PFI_PRINTF(2, 3) void text_print(growing_text *text, const char *format, ...);
/* For a pf_sink. */
bool text_take(void *text, const void *bytes, size_t size);

#endif
