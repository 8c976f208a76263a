/* The methods that set a field after a delay. */
#include "service/methods/table.h"

#include <float.h>
#include <prefab/fields.h>

static pf_status method_schedule(pfi_call *call) {
    pf_world *world = call->target.served->world;
    pfi_value_holder holder = {call, call->target, &call->arena};
    pfi_field_start start;
    const char *key = NULL;
    double seconds = 0;
    PFI_TRY(pfi_take_number(call->arguments[1], "the seconds", &seconds));
    if (!(seconds >= 0 && seconds <= FLT_MAX))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a delay must be finite and not negative");
    PFI_TRY(pfi_take_text(call, call->arguments[2], "the key", &key));
    pfi_text field = pfi_text_of(key), path;
    PFI_TRY(pfi_follow_key(call, &call->arena, &holder.target, field, &start));
    const char *field_path = pfi_path_split(&field, ':', &path) ? field.data : key;

    /* A map of members changes those of the present value, if there is one. */
    const pfi_type *type = NULL;
    pfi_located now = start.component;
    PFI_TRY(pfi_field_blame(pfi_field_path_type(now.type, start.rest, &type), key));
    bool exists = pfi_field_path_find(&now, start.rest) == PF_OK;
    pfi_decoder decoder = pfi_value_decoder(&holder);
    pfi_temporary made;
    PFI_TRY(pfi_temporary_make(decoder.heap, type, 0,
                               exists ? pf_data(type->id, now.value) : pf_default(), &made));
    pf_status status =
        pfi_field_blame(pfi_decode(&decoder, type, made.value, call->arguments[3]), key);
    if (status == PF_OK)
        status = pf_schedule(world, holder.target.object, (float)seconds, field_path,
                             pf_data(type->id, made.value));
    pfi_temporary_drop(decoder.heap, &made);
    return status;
}

static pf_status method_scheduled(pfi_call *call) {
    msgpack_pack_uint64(&call->result->packer,
                        pf_scheduled_count(call->target.served->world, call->target.object));
    return PF_OK;
}

static pf_status method_unschedule(pfi_call *call) {
    return pf_unschedule(call->target.served->world, call->target.object);
}

const pfi_method pfi_schedule_methods[] = {
    {PFI_METHOD(schedule, "handle, seconds, key, value", 4, 4),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(scheduled, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(unschedule, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {.run = NULL},
};
