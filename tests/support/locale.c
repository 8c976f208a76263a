/* Running a test as a host that has set a locale. */
#include "support/locale.h"

#include <check.h>
#include <locale.h>
#include <stdlib.h>

void use_locale(int comma) {
#ifdef _WIN32
    const char *german = "German_Germany";
#else
    const char *german = "de_DE.UTF-8", *folder = getenv("PREFAB_LOCALES");
    ck_assert_int_eq(setenv("LOCPATH", folder ? folder : "build/locale", 1), 0);
#endif
    ck_assert_msg(setlocale(LC_NUMERIC, comma ? german : "C"),
                  "no locale de_DE.UTF-8: `make test` builds it, and sets PREFAB_LOCALES");
    ck_assert_str_eq(localeconv()->decimal_point, comma ? "," : ".");
}
