/* Describing a program's own structs and enums to a store. */
#ifndef PF_TYPES_H
#define PF_TYPES_H

#include <prefab/values.h>

PF_BEGIN_DECLARATIONS

enum {
    PF_FIELD_KEEP = 1,      /* a copy keeps the field's references as they are; null in a prefab */
    PF_FIELD_TRANSIENT = 2, /* a copy resets the field to its default; never saved */
    PF_FIELD_STATE = 4 /* always saved, and kept by a merge, even where it equals the prefab's */
};

/* The bounds, inclusive, of each number that YAML may give a field. A game may set any. */
typedef struct pf_range {
    bool has_minimum, has_maximum;
    double minimum, maximum;
} pf_range;

/* Here and below, a description is for editors, and may be null. */
typedef struct pf_field_desc {
    const char *name;
    const char *type; /* as in a types file, such as "list<ref>"; null for opaque bytes */
    size_t offset, size;
    uint32_t flags;
    const char *const *renamed_from; /* former names, ended by null */
    const char *default_text;        /* the default of a string or prefab field */
    const char *description;
    pf_range range;
} pf_field_desc;

typedef struct pf_struct_desc {
    const char *name;
    size_t size, alignment;
    const pf_field_desc *fields;
    size_t field_count;
    const void *defaults; /* a struct with the plain fields' defaults; null for their types' own */
    const char *const *renamed_from;
    const char *description;
} pf_struct_desc;

typedef struct pf_enum_value_desc {
    const char *name;
    int32_t value;
    const char *const *renamed_from;
    const char *description;
} pf_enum_value_desc;

/* An enum field is an int32_t, and its default is the first value. */
typedef struct pf_enum_desc {
    const char *name;
    const pf_enum_value_desc *values;
    size_t value_count;
    const char *const *renamed_from;
    const char *description;
} pf_enum_desc;

/* Both copy the descriptor. A struct with bytes, beyond padding, of no field is an error. */
PF_API pf_type pf_store_register_struct(pf_store *store, const pf_struct_desc *desc);
PF_API pf_type pf_store_register_enum(pf_store *store, const pf_enum_desc *desc);

/* By name, former name or expression, such as "Pilot" or "list<i32>". */
PF_API pf_type pf_store_find_type(const pf_store *store, const char *name);
/* Lasts as long as the store. */
PF_API const char *pf_store_type_name(const pf_store *store, pf_type type);

/* For PF_REGISTER. `probe` is the struct and then some padding, with 0 in each byte of padding. */
PF_API pf_type pf_private_register_struct(pf_store *store, const pf_struct_desc *desc,
                                          const void *probe, size_t probe_size);

PF_END_DECLARATIONS

#define PF_PRIVATE_FIELD(...)                                                                     \
    { __VA_ARGS__ }
#define PF_FIELD_WITH(Struct, member, type, flags)                                                \
    PF_PRIVATE_FIELD(#member, type, offsetof(Struct, member), sizeof(((Struct *)0)->member),      \
                     flags, NULL, NULL, NULL, {false, false, 0, 0})
#define PF_FIELD(Struct, member, type) PF_FIELD_WITH(Struct, member, type, 0)
/* Bytes that the library never reads. They are treated as transient. */
#define PF_OPAQUE(Struct, member) PF_FIELD_WITH(Struct, member, NULL, PF_FIELD_TRANSIENT)

/* Registers a struct under its C name, and gives its type:
 *
 *     pf_type pilot = PF_REGISTER(store, Pilot,
 *                                 PF_FIELD(Pilot, health, "i32"),
 *                                 PF_FIELD_WITH(Pilot, target, "ref", PF_FIELD_TRANSIENT)); */
#define PF_REGISTER(store, Struct, ...) PF_REGISTER_AS(store, #Struct, Struct, NULL, __VA_ARGS__)

/* The same, with a name and a pointer to a struct of defaults. */
#ifdef __cplusplus
#define PF_REGISTER_AS(store, name, Struct, defaults, ...)                                        \
    ([&]() {                                                                                      \
        const pf_field_desc pf_fields[] = {__VA_ARGS__};                                          \
        const pf_struct_desc pf_desc = {name,                                                     \
                                        sizeof(Struct),                                           \
                                        alignof(Struct),                                          \
                                        pf_fields,                                                \
                                        sizeof pf_fields / sizeof *pf_fields,                     \
                                        defaults,                                                 \
                                        NULL,                                                     \
                                        NULL};                                                    \
        return PF_PRIVATE_REGISTER(store, Struct, &pf_desc);                                      \
    }())
#else
#define PF_REGISTER_AS(store, name, Struct, defaults, ...)                                        \
    PF_PRIVATE_REGISTER(                                                                          \
        store, Struct,                                                                            \
        (&(pf_struct_desc){name, sizeof(Struct), _Alignof(Struct),                                \
                           (pf_field_desc[]){__VA_ARGS__},                                        \
                           sizeof((pf_field_desc[]){__VA_ARGS__}) / sizeof(pf_field_desc),        \
                           defaults, NULL, NULL}))
#endif

/* GCC can tell a member that was left out from padding. The probe lies on the stack, so a large
 * struct goes without, as does a C++ class that bytes cannot copy. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__) && !defined(__EDG__)
#ifdef __cplusplus
extern "C++" {
template <typename Struct, bool = __is_trivially_copyable(Struct)> struct pf_private_plain {
    typedef Struct type;
};
template <typename Struct> struct pf_private_plain<Struct, false> { typedef char type; };
}
#define PF_PRIVATE_PLAIN(Struct) typename pf_private_plain<Struct>::type
#define PF_PRIVATE_PROBES(Struct) (sizeof(Struct) <= 4096 && __is_trivially_copyable(Struct))
#else
#define PF_PRIVATE_PLAIN(Struct) Struct
#define PF_PRIVATE_PROBES(Struct) (sizeof(Struct) <= 4096)
#endif
#define PF_PRIVATE_REGISTER(store, Struct, desc)                                                  \
    __extension__({                                                                               \
        struct pf_probe {                                                                         \
            PF_PRIVATE_PLAIN(Struct) pf_first;                                                    \
            char pf_last __attribute__((aligned(2)));                                             \
        };                                                                                        \
        unsigned char pf_bytes[PF_PRIVATE_PROBES(Struct) ? sizeof(struct pf_probe) : 1]           \
            __attribute__((aligned(__alignof__(struct pf_probe))));                               \
        __builtin_memset(pf_bytes, 0xFF, sizeof pf_bytes);                                        \
        if (sizeof pf_bytes > 1)                                                                  \
            __builtin_clear_padding((struct pf_probe *)(void *)pf_bytes);                         \
        pf_private_register_struct(store, desc, pf_bytes, sizeof pf_bytes);                       \
    })
#else
#define PF_PRIVATE_REGISTER(store, Struct, desc) pf_store_register_struct(store, desc)
#endif

#endif
