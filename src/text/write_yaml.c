/* Writing what a store holds as YAML. */
#include <prefab/text.h>

#include "store/store.h"
#include "text/write/write.h"

pf_status pf_prefab_write_yaml(pf_prefab *prefab, pf_sink sink) {
    if (!prefab)
        return PFI_FAIL_NULL("prefab");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    pfi_source *source = pfi_prefab_source(prefab);
    if (!source)
        return pfi_failure();
    pfi_schema *schema = pfi_registry_current(&prefab->store->registry);
    pf_status status = pfi_prefab_to_text(schema, source, sink);
    if (status != PF_OK)
        pfi_error_context("writing '%.*s'", PFI_SHOW(prefab->name));
    pfi_schema_release(schema);
    pfi_source_release(source);
    return status;
}

pf_status pf_store_write_types_yaml(pf_store *store, pf_sink sink) {
    if (!store)
        return PFI_FAIL_NULL("store");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    pfi_contents contents;
    PFI_TRY(pfi_contents_take(store, &contents));
    pf_status status = pfi_types_to_text(contents.schema, contents.types, sink);
    pfi_contents_free(&contents);
    return status;
}
