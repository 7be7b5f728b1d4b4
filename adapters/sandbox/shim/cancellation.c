/* Cancels threads that wait inside the shim, as a daemon may when it stops. Run by src/clock.rs. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 200 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static atomic_int about_to_wait;

static void unlock(void *locked)
{
    pthread_mutex_unlock(locked);
}

static void *in_sleep(void *unused)
{
    about_to_wait = 1;
    sleep(1);
    return unused;
}

static void *in_poll(void *unused)
{
    about_to_wait = 1;
    poll(NULL, 0, 1);
    return unused;
}

static void *in_timed_wait(void *unused)
{
    struct timespec deadline = {time(NULL) + 1, 0};
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, &mutex);
    about_to_wait = 1;
    pthread_cond_timedwait(&never, &mutex, &deadline);
    pthread_cleanup_pop(1);
    return unused;
}

int main(void)
{
    void *(*waits[])(void *) = {in_sleep, in_poll, in_timed_wait};
    int cancelled = 0;
    for (int round = 0; round < 3 * ROUNDS; round++) {
        pthread_t thread;
        void *result;
        about_to_wait = 0;
        pthread_create(&thread, NULL, waits[round % 3], NULL);
        while (!about_to_wait)
            sched_yield();
        pthread_cancel(thread);
        pthread_join(thread, &result);
        cancelled += result == PTHREAD_CANCELED;
    }
    printf("%d cancelled at %ld\n", cancelled, (long)time(NULL));
    return 0;
}
