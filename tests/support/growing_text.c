/* Text that a test builds piece by piece. */
#include "support/growing_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Gives where the new bytes go. */
static char *extend(growing_text *text, size_t size) {
    if (text->length + size >= text->capacity) {
        text->capacity = 2 * (text->length + size) + 1;
        text->data = realloc(text->data, text->capacity);
        if (!text->data)
            abort();
    }
    text->length += size;
    text->data[text->length] = '\0';
    return text->data + text->length - size;
}

void text_print(growing_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    (void)vsnprintf(extend(text, size), size + 1, format, arguments);
    va_end(arguments);
}

bool text_take(void *text, const void *bytes, size_t size) {
    if (size > 0)
        memcpy(extend(text, size), bytes, size);
    return true;
}
