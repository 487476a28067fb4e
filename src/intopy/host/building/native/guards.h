/* The checks that rewrites/guards.py puts in compiled code. Each gives 0, or 2 with an
   exception set, as a function of mypyc's that returns False does. */

#if defined(_WIN32)
#include <intrin.h>
#include <windows.h>
#define INTOPY_PER_THREAD __declspec(thread)
#define INTOPY_RARE __declspec(noinline)
#define INTOPY_STACK_POINTER ((uintptr_t)_AddressOfReturnAddress())
#else
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/syscall.h>
#elif defined(__FreeBSD__)
#include <pthread_np.h>
#endif
#define INTOPY_PER_THREAD __thread
#define INTOPY_RARE __attribute__((noinline, cold))
#define INTOPY_STACK_POINTER ((uintptr_t)__builtin_frame_address(0))
#endif

enum {
    INTOPY_FAILED = 2,
    INTOPY_STEPS_IN_A_TURN = 1000,
    INTOPY_WINDOW = 32 << 10,
    INTOPY_BYTES_FOR_A_CALL = 2 << 10,
    INTOPY_LARGEST_STACK = 1 << 30,
    INTOPY_LONGEST_TRACEBACK = 1000,
};

typedef struct {
    uintptr_t top, size;
} IntopyStack;

static INTOPY_PER_THREAD IntopyStack intopy_stack;
/* The low end of a few addresses that the last full check found safe. Threads share it
   under the GIL, since reading a thread's own variable takes a call. */
static uintptr_t intopy_window;
static int intopy_steps, intopy_entries;

static IntopyStack intopy_find_stack(void) {
    uintptr_t top = 0;
    size_t size = 0;
#if defined(_WIN32)
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    top = high, size = high - low;
#elif defined(__APPLE__)
    top = (uintptr_t)pthread_get_stackaddr_np(pthread_self());
    size = pthread_get_stacksize_np(pthread_self());
#else
    pthread_attr_t attributes;
    void *low;
#if defined(__FreeBSD__)
    pthread_attr_init(&attributes);
    int failure = pthread_attr_get_np(pthread_self(), &attributes);
#else
    int failure = pthread_getattr_np(pthread_self(), &attributes);
#endif
    if (failure) {
        /* As without /proc. No usual stack is smaller than this. */
        return (IntopyStack){INTOPY_STACK_POINTER, 1 << 20};
    }
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    top = (uintptr_t)low + size;
#endif
    return (IntopyStack){top, Py_MIN(size, (size_t)INTOPY_LARGEST_STACK)};
}

/* Python's own calls need no C stack, so a program that raises the recursion limit
   expects that depth. Linux lets the main thread's stack grow to match. */
static void intopy_grow_stack(void) {
#if defined(__linux__) && PY_VERSION_HEX != 0x030E00F0
    struct rlimit stack, memory;
    if (syscall(SYS_gettid) != getpid() || getrlimit(RLIMIT_STACK, &stack) ||
        getrlimit(RLIMIT_AS, &memory)) {
        return;
    }
    rlim_t wanted = (rlim_t)Py_GetRecursionLimit() * INTOPY_BYTES_FOR_A_CALL;
    wanted = Py_MIN(wanted, Py_MIN(stack.rlim_max, memory.rlim_cur / 5));
    wanted = Py_MIN(wanted, (rlim_t)INTOPY_LARGEST_STACK);
    if (wanted > stack.rlim_cur) {
        stack.rlim_cur = wanted;
        setrlimit(RLIMIT_STACK, &stack);
    }
    /* Another build in this process may have raised the limit first. */
    intopy_stack = intopy_find_stack();
#if PY_VERSION_HEX >= 0x030E0000
    void *low = (void *)(intopy_stack.top - intopy_stack.size);
    PyUnstable_ThreadState_SetStackProtection(PyThreadState_Get(), low, intopy_stack.size);
#endif
#endif
}

/* What is left over is for the functions that need no check, and for Python's own. */
static int intopy_is_too_deep(uintptr_t here) {
    uintptr_t spare = Py_MAX(intopy_stack.size / 8, 3 * INTOPY_WINDOW);
    uintptr_t used = intopy_stack.top - here;
    return used <= intopy_stack.size &&
           used > intopy_stack.size - Py_MIN(spare, intopy_stack.size / 2);
}

INTOPY_RARE static char intopy_move_window(uintptr_t here) {
    intopy_entries = 0;
    if (!intopy_stack.size) {
        intopy_stack = intopy_find_stack();
    }
    if (intopy_is_too_deep(here)) {
        intopy_grow_stack();
    }
    if (intopy_is_too_deep(here)) {
        PyErr_SetString(PyExc_RecursionError, "maximum recursion depth exceeded");
        return INTOPY_FAILED;
    }
    intopy_window = here - INTOPY_WINDOW / 2;
    return 0;
}

/* Entering any Python function runs signal handlers, lets other threads have the GIL,
   raises what they have sent to this one, and starts the cycle collector. */
INTOPY_RARE static char intopy_end_turn(void) {
    static PyObject *nothing;
    intopy_steps = INTOPY_STEPS_IN_A_TURN;
    if (!nothing) {
        PyObject *names = PyDict_New();
        nothing = names ? PyRun_String("lambda: None", Py_eval_input, names, names) : NULL;
        Py_XDECREF(names);
    }
    PyObject *result = nothing ? PyObject_CallNoArgs(nothing) : NULL;
    Py_XDECREF(result);
    return result ? 0 : INTOPY_FAILED;
}

#define intopy_step() (unlikely(--intopy_steps < 0) ? intopy_end_turn() : 0)

#define intopy_check_stack()                                        \
    (unlikely(INTOPY_STACK_POINTER - intopy_window > INTOPY_WINDOW) \
         ? intopy_move_window(INTOPY_STACK_POINTER)                 \
         : intopy_step())

/* A stack holds millions of compiled calls, and their traceback would take gigabytes. */
INTOPY_RARE static void intopy_add_traceback(const char *file, const char *function,
                                             int line, PyObject *globals) {
    if (PyErr_Occurred() == PyExc_RecursionError) {
        if (intopy_entries == INTOPY_LONGEST_TRACEBACK) {
            return;
        }
        intopy_entries++;
    }
    CPy_AddTraceback(file, function, line, globals);
}
#define CPy_AddTraceback intopy_add_traceback
