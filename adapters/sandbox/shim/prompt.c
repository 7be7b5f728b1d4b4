/*
 * Lets a client that takes commands at a prompt serve many requests. It is on only with SCHEDCHECK_PROMPT.
 *
 * An empty line ends a request, and is answered with that variable's text. A line that starts with `~` runs at
 * time zero, so that a client which asks for the changes since its last look gets everything.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shim.h"

enum { LONGEST = 4096 };

static char *next_command(char *line, int size, const char *end_of_answer)
{
    while (REAL(fgets)(line, size, stdin)) {
        is_time_zero = *line == '~';
        if (is_time_zero)
            *line = ' ';
        if (*line != '\n')
            return line;
        fputs(end_of_answer, stdout);
        fflush(stdout);
    }
    return NULL;
}

char *fgets(char *restrict line, int size, FILE *restrict file)
{
    const char *end_of_answer = file == stdin ? getenv("SCHEDCHECK_PROMPT") : NULL;
    return end_of_answer ? next_command(line, size, end_of_answer) : REAL(fgets)(line, size, file);
}

/* The real one also makes three system calls for each character. */
char *readline(const char *prompt)
{
    const char *end_of_answer = getenv("SCHEDCHECK_PROMPT");
    if (!end_of_answer)
        return REAL(readline)(prompt);
    char line[LONGEST];
    return next_command(line, sizeof line, end_of_answer) ? strndup(line, strlen(line) - 1) : NULL;
}
