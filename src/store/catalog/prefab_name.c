/* Which names a prefab may have: those that are a path below a folder, and that a load sees. */
#include "store/change/change.h"

static const char *segment_fault(const char *start, const char *end, bool last) {
    if (start == end)
        return "it starts or ends with a slash, or has two in a row";
    if (*start == '.')
        return "a part of it starts with a dot";
    if ((end - start > 1 && start[0] == '~' && start[1] == '$') || (!last && end[-1] == '~'))
        return "a part of it is named as an editor's backup or lock file is";
    return NULL;
}

static const char *name_fault(pfi_text name) {
    if (name.length == 0)
        return "it is empty";
    const char *segment = name.data, *end = name.data + name.length;
    bool ascii = true;
    for (const char *at = name.data; at < end; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\\')
            return "it has a backslash in it";
        if (byte < ' ' || byte == 0x7F)
            return "it has a control character in it";
        ascii &= byte < 0x80;
        if (byte != '/')
            continue;
        const char *fault = segment_fault(segment, at, false);
        if (fault)
            return fault;
        segment = at + 1;
    }
    if (!ascii && !pfi_text_valid(name))
        return "it is not valid UTF-8";
    return segment_fault(segment, end, true);
}

pf_status pfi_prefab_name_check(pfi_text name) {
    const char *fault = name_fault(name);
    if (!fault)
        return PF_OK;
    name.length = pfi_text_valid_length(name);
    return PFI_FAIL(PF_ERROR_ARGUMENT, "'%.*s' cannot name a prefab: %s", PFI_SHOW(name), fault);
}
