/* What surrounds every call: the threads' turns, the collector, exceptions and warnings. */
#include "python/native/native.h"

/* The log speaks in the middle of a call, where no Python code may run. */
static PyObject *unsaid;

static PyObject *text_of(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *describe(const pf_error *problem) {
    return Py_BuildValue("sNNii", pf_status_name(problem->status), text_of(problem->message),
                         PyUnicode_DecodeFSDefault(problem->file), problem->line, problem->column);
}

void native_log(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    if (severity != PF_SEVERITY_WARNING || PyErr_Occurred())
        return;
    if (!unsaid)
        unsaid = PyList_New(0);
    native_append(&unsaid, describe(problem));
    PyErr_Clear();
}

void native_keep_exception(native_call *call) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    if (call->raised)
        Py_XDECREF(value);
    else
        call->raised = value;
}

/* Calls a function of prefab.errors, and lets go of its argument. */
static void report(native_call *call, const char *function, PyObject *argument) {
    PyObject *errors = PyImport_ImportModule("prefab.errors");
    PyObject *result = errors ? PyObject_CallMethod(errors, function, "(O)", argument) : NULL;
    if (!result)
        native_keep_exception(call);
    Py_XDECREF(result);
    Py_XDECREF(errors);
    Py_DECREF(argument);
}

/* A hook lets other threads run, which must wait until the outermost call has ended. With a lock
 * for each world, hooks that use each other's worlds would deadlock. */
static struct {
    PyThread_type_lock lock;
    unsigned long thread;
    size_t depth;
} turn;

static bool acquire(void) {
    unsigned long thread = PyThread_get_thread_ident();
    if (!turn.lock && !(turn.lock = PyThread_allocate_lock()))
        return PyErr_NoMemory();
    bool held = (turn.depth && turn.thread == thread) || PyThread_acquire_lock(turn.lock, 0);
    while (!held) {
        if (PyErr_CheckSignals() < 0)
            return false;
        PyThreadState *state = PyEval_SaveThread();
        held = PyThread_acquire_lock_timed(turn.lock, -1, 1) == PY_LOCK_ACQUIRED;
        PyEval_RestoreThread(state);
    }
    turn.thread = thread;
    turn.depth++;
    return true;
}

static PyObject *run_on(native_world *self, native_call *call, PyObject *arguments,
                        native_body *body) {
    PyObject *result = NULL;
    call->outer = self->call;
    self->call = call;
    if (self->world)
        result = body(self->world, arguments);
    else
        pf_fail(PF_ERROR_STALE, "the world is closed");
    self->call = call->outer;
    if (--turn.depth == 0)
        PyThread_release_lock(turn.lock);
    return result;
}

PyObject *native_run(PyObject *self, PyObject *arguments, native_body *body) {
    native_world *owner = PyModule_Check(self) ? NULL : (native_world *)self;
    if (owner && !acquire())
        return NULL;
    native_call call = {.collecting = PyGC_Disable()};
    PyObject *result = owner ? run_on(owner, &call, arguments, body) : body(NULL, arguments);
    PyObject *failure = result || PyErr_Occurred() ? NULL : describe(pf_last_error());
    PyObject *warnings = unsaid;
    unsaid = NULL;
    if (call.collecting)
        PyGC_Enable();

    if (PyErr_Occurred())
        native_keep_exception(&call);
    if (failure)
        report(&call, "_raise", failure);
    if (warnings)
        report(&call, "_warn", warnings);
    if (!call.raised)
        return result;
    Py_XDECREF(result);
    PyErr_Restore(Py_NewRef(Py_TYPE(call.raised)), call.raised,
                  PyException_GetTraceback(call.raised));
    return NULL;
}
