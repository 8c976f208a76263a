/* What the library tells its host: the last error, messages to the log, and its version. */
#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct {
    pf_error error;
    uint64_t count;
    char message[PFI_MESSAGE_SIZE], file[PFI_MESSAGE_SIZE];
} last;

/* `from` may lie in `to`. */
static void copy_text(char to[PFI_MESSAGE_SIZE], const char *from) {
    pfi_text text = pfi_text_cut(pfi_text_of(from), PFI_MESSAGE_SIZE - 1);
    memmove(to, text.data, text.length);
    to[text.length] = '\0';
}

/* Messages quote their input, which may be damaged, and hosts pass them on as UTF-8. */
PFI_PRINTF(2, 0)
static void format_message(char message[PFI_MESSAGE_SIZE], const char *format, va_list arguments) {
    char whole[PFI_MESSAGE_SIZE + 1];
    if (vsnprintf(whole, sizeof whole, format, arguments) < 0)
        whole[0] = '\0';
    copy_text(message, whole);
    size_t length = strlen(message);
    for (size_t at = 0; at < length; at++) {
        at += pfi_text_valid_length((pfi_text){message + at, length - at});
        if (at < length)
            message[at] = '?';
    }
}

static void set_place(pfi_place place) {
    copy_text(last.file, place.file);
    last.error.line = place.line;
    last.error.column = place.column;
}

const pf_error *pf_last_error(void) {
    last.error.message = last.message;
    last.error.file = last.file;
    return &last.error;
}

void pfi_error_set(pf_status status, pfi_place place, const char *format, ...) {
    char message[PFI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);
    set_place(place);
    copy_text(last.message, message);
    last.error.status = status;
    last.count++;
}

uint64_t pfi_error_count(void) {
    return last.count;
}

pf_status pf_fail(pf_status status, const char *message) {
    return PFI_FAIL(status, "%s", message ? message : pf_status_name(status));
}

const char *pf_status_name(pf_status status) {
    switch (status) {
#define STATUS_CASE(name, number, text)                                                           \
    case name:                                                                                    \
        return text;
        PF_STATUS_TABLE(STATUS_CASE)
#undef STATUS_CASE
    }
    return "unknown_status";
}

void pfi_error_place(pfi_place place) {
    if (last.file[0] == '\0' && last.error.line == 0)
        set_place(place);
    else if (last.file[0] == '\0')
        copy_text(last.file, place.file);
}

void pfi_error_context(const char *format, ...) {
    char context[PFI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(context, format, arguments);
    va_end(arguments);

    /* Where both do not fit, the context gives way: the cause matters more. */
    size_t cause_size = strlen(last.message) + 1;
    if (cause_size + 2 >= PFI_MESSAGE_SIZE)
        return;
    size_t length = pfi_text_cut(pfi_text_of(context), PFI_MESSAGE_SIZE - cause_size - 2).length;
    memmove(last.message + length + 2, last.message, cause_size);
    memcpy(last.message, context, length);
    memcpy(last.message + length, ": ", 2);
}

void pfi_error_save(pfi_saved_error *saved) {
    saved->status = last.error.status;
    saved->line = last.error.line;
    saved->column = last.error.column;
    copy_text(saved->message, last.message);
    copy_text(saved->file, last.file);
}

pf_status pfi_error_restore(const pfi_saved_error *saved) {
    set_place((pfi_place){saved->file, saved->line, saved->column});
    copy_text(last.message, saved->message);
    last.error.status = saved->status;
    return saved->status;
}

/* The callback may make a call that fails, which must not replace the error being reported, nor
 * come back to the same callback. */
static void write_log(const pf_log *log, pf_severity severity, const pf_error *problem) {
    static _Thread_local pf_log writing;
    pf_log outer = writing;
    if (outer.write == log->write && outer.user == log->user)
        return;
    writing = *log;
    pfi_saved_error saved;
    pfi_error_save(&saved);
    pf_error copy = {saved.status, saved.message, saved.file, saved.line, saved.column};
    log->write(log->user, severity, problem ? problem : &copy);
    writing = outer;
    pfi_error_restore(&saved);
}

void pfi_warn(const pf_log *log, pf_status status, pfi_place place, const char *format, ...) {
    if (!log || !log->write)
        return;
    char message[PFI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);
    pf_error problem = {status, message, place.file ? place.file : "", place.line, place.column};
    write_log(log, PF_SEVERITY_WARNING, &problem);
}

void pfi_log_last_error(const pf_log *log, pf_severity severity) {
    if (log && log->write)
        write_log(log, severity, NULL);
}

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

pf_status pfi_faults_note(pfi_faults *faults, pf_status status) {
    if (status != PF_OK)
        pfi_faults_report(faults);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

pf_status pfi_faults_finish(const pfi_faults *faults) {
    return faults->count == 0 ? PF_OK : pfi_error_restore(&faults->first);
}

const char *pf_version(void) {
    return PF_VERSION;
}
