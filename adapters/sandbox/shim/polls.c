/* Waits for its input twice, and then sleeps in select. Run by src/clock.rs. */
#include <poll.h>
#include <stdio.h>
#include <sys/select.h>

int main(void)
{
    struct pollfd input = {.fd = 0, .events = POLLIN};
    int first = poll(&input, 1, 1000 * 1000);
    int second = poll(&input, 1, 2000 * 1000);
    printf("%d %d %d\n", first, second, select(0, NULL, NULL, NULL, &(struct timeval){3000, 0}));
    return 0;
}
