/* Collecting the faults of one load, so that a run reports them all. */
#include "text/faults.h"

void pfi_faults_count(pfi_faults *faults) {
    if (pfi_failure() == PF_ERROR_MEMORY)
        faults->out_of_memory = true;
    if (faults->count++ == 0)
        pfi_error_save(&faults->first);
}

void pfi_faults_report(pfi_faults *faults) {
    pfi_log_last_error(faults->log, PF_SEVERITY_ERROR);
    pfi_faults_count(faults);
}

pf_status pfi_faults_finish(const pfi_faults *faults) {
    return faults->count == 0 ? PF_OK : pfi_error_restore(&faults->first);
}
