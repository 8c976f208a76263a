/* Collecting the faults of one load or build, so that a run reports them all. */
#ifndef PFI_FAULTS_H
#define PFI_FAULTS_H

/* Start one as {.log = log}; the log may be null. */
typedef struct pfi_faults {
    const pf_log *log;
    size_t count;
    bool out_of_memory; /* it is no use going on */
    pfi_saved_error first;
} pfi_faults;

/* Counts the last error, which whoever set it has logged. */
void pfi_faults_count(pfi_faults *faults);
/* Logs and counts the last error. */
void pfi_faults_report(pfi_faults *faults);
/* The same, unless `status` is PF_OK. It gives PF_OK if the work can go on to find more faults,
 * which it cannot without memory. */
pf_status pfi_faults_note(pfi_faults *faults, pf_status status);
/* PF_OK if there were none. Otherwise the first fault becomes the last error again. */
pf_status pfi_faults_finish(const pfi_faults *faults);

#define PFI_REPORT(faults, status, place, ...)                                                    \
    (pfi_error_set(status, place, __VA_ARGS__), pfi_faults_report(faults))

#endif
