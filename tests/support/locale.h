/* Running a test as a host that has set a locale. */
#ifndef TESTS_LOCALE_H
#define TESTS_LOCALE_H

/* A German locale, whose decimal mark is a comma; or the C locale. */
void use_locale(int comma);

#endif
