/*
 * Spares the start of a script of the adapter's own that would do nothing. A process that is about to run
 * SCHEDCHECK_IDLE_SCRIPT, with the entry SCHEDCHECK_IDLE_WITH in the script's environment, exits with 0 instead.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static __typeof__(&execve) real_execve;
static __typeof__(&fexecve) real_fexecve;

/* Early, because another thread may hold the loader's lock at a fork. */
__attribute__((constructor)) static void look_up(void)
{
    real_execve = dlsym(RTLD_NEXT, "execve");
    real_fexecve = dlsym(RTLD_NEXT, "fexecve");
}

static int has(char *const *words, const char *wanted)
{
    for (; wanted && words && *words; words++)
        if (!strcmp(*words, wanted))
            return 1;
    return 0;
}

/* The script may be an argument of a launcher. */
static void exit_if_idle(char *const *arguments, char *const *environment)
{
    if (has(arguments, getenv("SCHEDCHECK_IDLE_SCRIPT")) && has(environment, getenv("SCHEDCHECK_IDLE_WITH")))
        _exit(0);
}

int execve(const char *path, char *const arguments[], char *const environment[])
{
    exit_if_idle(arguments, environment);
    return real_execve(path, arguments, environment);
}

int fexecve(int file, char *const arguments[], char *const environment[])
{
    exit_if_idle(arguments, environment);
    return real_fexecve(file, arguments, environment);
}
