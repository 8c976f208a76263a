/* The version of the library that is linked. */
#include <prefab/base.h>

const char *pf_version(void) {
    return PF_VERSION;
}
