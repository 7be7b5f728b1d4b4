/* Repeats each line after the time, as a client at a prompt. Run by src/clock.rs. */
#include <stdio.h>
#include <time.h>

int main(void)
{
    for (char line[64]; fgets(line, sizeof line, stdin);)
        printf("%ld %s", (long)time(NULL), line);
    return 0;
}
