/*
 * Prints the stack of a thread that crashes or aborts, or that the adapter asks for it with SIGSYS.
 *
 *   SCHEDCHECK_STACKS  set for the daemons, whose standard error is their log
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_FRAMES = 40 };

static int is_wanted;
static volatile sig_atomic_t has_aborted;

/* src/stacks.rs reads these two lines. */
#define SAY(text) (void)!write(STDERR_FILENO, text "\n", sizeof text)

static void print_stack(void)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    SAY("\n-- stack");
    backtrace_symbols_fd(frames, count, STDERR_FILENO);
    SAY("-- end of stack");
}

static void on_signal(int number)
{
    int saved = errno;
    if (!has_aborted)
        print_stack();
    /* The handler has been reset, so this ends the process as the first would have. */
    if (number != SIGSYS)
        raise(number);
    errno = saved;
}

/* A daemon may have its own use for SIGABRT. */
void abort(void)
{
    if (is_wanted && !has_aborted) {
        has_aborted = 1;
        print_stack();
    }
    ((void (*)(void))dlsym(RTLD_NEXT, "abort"))();
    _exit(127);
}

__attribute__((constructor)) static void watch_signals(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGSYS};
    void *frame;
    if (!getenv("SCHEDCHECK_STACKS"))
        return;
    is_wanted = 1;
    /* The first call loads a library, which a handler must not. */
    backtrace(&frame, 1);
    for (unsigned i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction own = {.sa_handler = on_signal}, old;
        own.sa_flags = numbers[i] == SIGSYS ? SA_RESTART : SA_RESETHAND;
        /* A sanitizer's handler tells more. */
        if (!sigaction(numbers[i], NULL, &old) && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &own, NULL);
    }
}
