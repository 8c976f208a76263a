/* Text and values as literals that mean the same in C11 and C++17. */
#ifndef CLI_HEADER_LITERALS_H
#define CLI_HEADER_LITERALS_H

#include <prefab/reflect.h>
#include <stdio.h>

typedef struct header_text {
    FILE *stream;
    bool needs_math;       /* it has PF_INFINITY or PF_NAN */
    bool has_long_strings; /* longer than C obliges a compiler to accept */
} header_text;

void header_put_string(header_text *out, const char *text);
/* For the inside of a comment. */
void header_put_remark(header_text *out, const char *text);
/* The initializer of a type that has a size. All but its plain parts are empty. */
void header_put_value(header_text *out, const pf_type_info *type, const void *value);

#endif
