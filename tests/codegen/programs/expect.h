/* For the programs here, which are both C and C++. */
#include <stdio.h>
#include <string.h>

#define EXPECT(condition)                                                                         \
    do {                                                                                          \
        if (!(condition)) {                                                                       \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition,                           \
                    pf_last_error()->message);                                                    \
            return 1;                                                                             \
        }                                                                                         \
    } while (0)

#define IS_TEXT(string, text) (strcmp(pf_string_text(string), text) == 0)
