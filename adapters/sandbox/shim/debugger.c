/*
 * At Ctrl-C, gdb sends SIGINT to the process that it has attached to, and waits to see it arrive. A daemon that
 * takes its signals with sigwait would get it unseen, and shut down.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "shim.h"

static int is_traced(void)
{
    char status[1024] = "";
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    ssize_t length = read(file, status, sizeof status - 1);
    close(file);
    return length > 0 && !strstr(status, "TracerPid:\t0");
}

int sigwait(const sigset_t *restrict set, int *restrict taken)
{
    for (;;) {
        int error = REAL(sigwait)(set, taken);
        if (error || *taken != SIGINT || !is_traced())
            return error;
        raise(SIGTRAP);
    }
}
