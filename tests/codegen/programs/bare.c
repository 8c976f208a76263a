/* Registers whatever the header has. */
#include "generated.h"

int main(void) {
    pf_store *store = pf_store_create(NULL);
    prefab_types types;
    pf_status status = prefab_register_types(store, &types);
    pf_store_destroy(store);
    return status != PF_OK;
}
