/* The method that gives what `prefab check` would find in the store's files. */
#include "service/calls/calls.h"

#include "store/store.h"

#define DEFAULT_PROBLEMS 200

static pf_status method_problems(pfi_call *call) {
    pfi_service *service = call->service;
    pfi_writer *out = call->result;
    pfi_check_report report;
    size_t from = 0, count = DEFAULT_PROBLEMS;
    if (!service->checker && !(service->checker = pfi_checker_create(service->store)))
        return PF_ERROR_MEMORY;
    uint64_t stamp = atomic_load(&service->store->registry.epoch) + service->news;
    PFI_TRY(pfi_checker_poll(service->checker, stamp, &report));
    PFI_TRY(pfi_take_range(call, report.count, &from, &count));
    msgpack_pack_map(&out->packer, 4);
    pfi_write_flag_entry(out, "checking", report.outdated);
    pfi_write_number_entry(out, "errors", report.errors);
    pfi_write_number_entry(out, "warnings", report.warnings);
    pfi_write_word(out, "problems");
    msgpack_pack_array(&out->packer, count);
    for (size_t i = from; i < from + count; i++) {
        const pfi_problem *problem = &report.problems[i];
        const pf_error *error = &problem->error;
        msgpack_pack_map(&out->packer, 6);
        pfi_write_text_entry(out, "severity",
                             problem->severity == PF_SEVERITY_ERROR ? "error" : "warning");
        pfi_write_valid_entry(out, "message", error->message);
        pfi_write_valid_entry(out, "prefab", problem->prefab);
        pfi_write_place(out, (pfi_place){error->file, error->line, error->column});
    }
    return PF_OK;
}

const pfi_method pfi_problem_methods[] = {
    {PFI_METHOD(problems, "options", 0, 0), .options = {"from", "limit"}},
    {.run = NULL},
};
