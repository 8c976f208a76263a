/* Pausing and stepping the game, and what a client that polls asks for each time. */
#include "service/methods/table.h"

#define MOST_STEPS_DUE 10000

static pf_status check_may_pause(const pfi_call *call) {
    return call->service->playing.may_pause
               ? PF_OK
               : PFI_FAIL(PF_ERROR_DENIED, "the game does not let its clients pause it");
}

static pf_status method_pause(pfi_call *call) {
    PFI_TRY(check_may_pause(call));
    pfi_playing_pause(&call->service->playing, true);
    return PF_OK;
}

static pf_status method_resume(pfi_call *call) {
    PFI_TRY(check_may_pause(call));
    pfi_playing_pause(&call->service->playing, false);
    return PF_OK;
}

static pf_status method_advance(pfi_call *call) {
    pfi_playing *playing = &call->service->playing;
    size_t count = 1;
    PFI_TRY(check_may_pause(call));
    PFI_TRY(pfi_option_count(call, "count", &count));
    if (count > MOST_STEPS_DUE - playing->steps_due)
        return PFI_FAIL(PF_ERROR_LIMIT, "at most %d steps can be due", MOST_STEPS_DUE);
    playing->paused = true;
    playing->steps_due += count;
    return PF_OK;
}

static pf_status method_status(pfi_call *call) {
    const pfi_service *service = call->service;
    const pfi_served_world *main_world = service->worlds.items;
    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 8);
    pfi_write_text_entry(out, "run", main_world->identity);
    pfi_write_number_entry(out, "store",
                           atomic_load(&service->store->registry.epoch) + service->news);
    pfi_write_flag_entry(out, "writable", service->folder && !service->read_only);
    pfi_write_number_entry(out, "objects", pf_world_count(main_world->world));
    pfi_write_flag_entry(out, "may_pause", service->playing.may_pause);
    pfi_write_flag_entry(out, "paused", service->playing.paused);
    pfi_write_number_entry(out, "steps", service->playing.steps);
    pfi_write_number_entry(out, "steps_due", service->playing.steps_due);
    return PF_OK;
}

const pfi_method pfi_playing_methods[] = {
    {PFI_METHOD(pause, "", 0, 0)},
    {PFI_METHOD(resume, "", 0, 0)},
    {PFI_METHOD(advance, "", 0, 0), .options = {"count"}},
    {PFI_METHOD(status, "", 0, 0)},
    {.run = NULL},
};
