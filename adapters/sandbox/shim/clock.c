/*
 * Preloaded into every process of a scheduler. The time of day comes from a file that the adapter shares,
 * and a timed wait does not end by itself: it is entered in that file, and lasts until the adapter releases it.
 *
 *   SCHEDCHECK_CLOCK  the shared file; src/clock.rs declares the same layout
 *   SCHEDCHECK_UID    optional: the user and group id that the process takes for its own
 *   SCHEDCHECK_HOST   optional: the host name that it takes for its own
 *   SCHEDCHECK_FROM   optional: the IPv4 address that its connections come from
 *   SCHEDCHECK_BOOT   optional: when its host booted, in seconds since 1970
 *   SCHEDCHECK_POLLS  optional: the time-out of a poll on files is such a wait too, and not one in real time
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <unistd.h>

#include "shim.h"

#define SECOND_US INT64_C(1000000)
#define FOREVER_US (INT64_C(1) << 60)

enum { SLOTS = 16384, BELLS = 4096, POLL_SIGNAL = 63 };
#define IN_POLL ((pthread_cond_t *)1)
enum state { FREE, CLAIMED, PARKED, RELEASED };

struct slot {
    _Atomic int32_t state;
    int32_t pid;
    int32_t tid;
    int64_t since_us;
    int64_t length_us;
    uint64_t condition; /* the address of a pthread_cond_t, 0 for a sleep, or IN_POLL */
};

static struct {
    _Atomic int64_t now_us;
    int64_t boot_us;
    _Atomic int64_t hurry_us;    /* how much more sleep the hurried thread may skip */
    _Atomic int32_t hurried_tid;
    _Atomic int32_t brisk_pid;
    _Atomic int32_t brisk_sleeps; /* how many more sleeps of a microsecond that process may skip */
    _Atomic int32_t slots_used;
    _Atomic int32_t prolongings; /* rises while a debugger holds a daemon */
    _Atomic int32_t bells[BELLS]; /* by pid: rung to wake that process's waker thread */
    struct slot slots[SLOTS];
} *shared;

int is_time_zero;

static long assumed_id = -1;
static const char *assumed_host;
static int64_t boot_us;
static int parks_polls;

/* Held while a condition is broadcast, so that its waiter cannot leave and destroy it meanwhile. */
static pthread_mutex_t waker_lock = PTHREAD_MUTEX_INITIALIZER;
static int waker_started;

static int (*real_cond_wait)(pthread_cond_t *, pthread_mutex_t *);
static int (*real_cond_broadcast)(pthread_cond_t *);

/* Start-up */

/* pthread_atfork lives in the static part of libc, which is not linked. */
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);

static void forget_waker(void)
{
    waker_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    waker_started = 0;
}

/* An unversioned look-up may find glibc's obsolete condition variables. */
static void *condition_function(const char *name)
{
    void *current = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    return current ? current : dlsym(RTLD_NEXT, name);
}

/* Not strtol, which a newer glibc's header turns into a function that an older one lacks. */
static int64_t number_in(const char *variable, int64_t otherwise)
{
    const char *digits = getenv(variable);
    int64_t number = digits ? 0 : otherwise;
    for (; digits && *digits; digits++)
        number = number * 10 + (*digits - '0');
    return number;
}

/* Also called on first use, because another library's constructor may run before this one. */
__attribute__((constructor)) static void attach(void)
{
    if (shared)
        return;
    const char *path = getenv("SCHEDCHECK_CLOCK");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        abort();
    close(file);

    assumed_id = number_in("SCHEDCHECK_UID", -1);
    boot_us = number_in("SCHEDCHECK_BOOT", shared->boot_us / SECOND_US) * SECOND_US;
    assumed_host = getenv("SCHEDCHECK_HOST");
    parks_polls = getenv("SCHEDCHECK_POLLS") != NULL;
    real_cond_wait = condition_function("pthread_cond_wait");
    real_cond_broadcast = condition_function("pthread_cond_broadcast");
    __register_atfork(NULL, NULL, forget_waker, NULL);
}

/* Reading the time */

static int64_t now_us(void)
{
    attach();
    return shared->now_us;
}

time_t time(time_t *result)
{
    time_t seconds = is_time_zero ? 0 : now_us() / SECOND_US;
    if (result)
        *result = seconds;
    return seconds;
}

int gettimeofday(struct timeval *restrict result, void *restrict zone __attribute__((unused)))
{
    int64_t now = now_us();
    *result = (struct timeval){now / SECOND_US, now % SECOND_US};
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *result)
{
    if (clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE)
        return REAL(clock_gettime)(clock, result);
    int64_t now = now_us();
    *result = (struct timespec){now / SECOND_US, now % SECOND_US * 1000};
    return 0;
}

/* With the real uptime, every jump of the clock would look like a reboot. */
int sysinfo(struct sysinfo *result)
{
    int status = REAL(sysinfo)(result);
    int64_t now = now_us();
    if (status == 0)
        result->uptime = (now - boot_us) / SECOND_US;
    return status;
}

int gethostname(char *name, size_t size)
{
    attach();
    if (!assumed_host || strlen(assumed_host) >= size)
        return REAL(gethostname)(name, size);
    memcpy(name, assumed_host, strlen(assumed_host) + 1);
    return 0;
}

/* A peer may call back to the address that it was called from. On loopback, that would always be 127.0.0.1. */
int connect(int socket, __CONST_SOCKADDR_ARG peer, socklen_t length)
{
    const char *from = getenv("SCHEDCHECK_FROM");
    struct sockaddr_in own = {.sin_family = AF_INET};
    if (from && peer.__sockaddr__->sa_family == AF_INET && inet_pton(AF_INET, from, &own.sin_addr) == 1)
        (void)!bind(socket, (struct sockaddr *)&own, sizeof own);
    return REAL(connect)(socket, peer, length);
}

/* Waiting */

static int64_t to_us(const struct timespec *time)
{
    if (time->tv_sec >= FOREVER_US / SECOND_US)
        return FOREVER_US;
    return time->tv_sec * SECOND_US + (time->tv_nsec + 999) / 1000;
}

static struct slot *park(int64_t length_us, pthread_cond_t *condition)
{
    int64_t now = now_us();
    for (int32_t index = 0; index < SLOTS; index++) {
        struct slot *slot = &shared->slots[index];
        int32_t state = FREE;
        if (slot->state != FREE || !atomic_compare_exchange_strong(&slot->state, &state, CLAIMED))
            continue;
        slot->pid = getpid();
        slot->tid = syscall(SYS_gettid);
        slot->since_us = now;
        slot->length_us = length_us;
        slot->condition = (uintptr_t)condition;
        int32_t used = shared->slots_used;
        while (used <= index && !atomic_compare_exchange_weak(&shared->slots_used, &used, index + 1)) {
        }
        slot->state = PARKED;
        return slot;
    }
    abort();
}

static void vacate(void *slot)
{
    ((struct slot *)slot)->state = FREE;
}

static int park_sleep(int64_t length_us)
{
    /* Only a futex wait with a time-out fails with EINTR under SA_RESTART, as a sleep must. */
    static const struct timespec a_day = {86400, 0};
    attach();
    if (length_us > 0 && length_us <= shared->hurry_us && shared->hurried_tid == syscall(SYS_gettid)) {
        shared->hurry_us -= length_us;
        return 0;
    }
    if (length_us == 1 && shared->brisk_sleeps > 0 && shared->brisk_pid == getpid()) {
        shared->brisk_sleeps--;
        return 0;
    }
    struct slot *slot = park(length_us, NULL);
    volatile int interrupted = 0;
    int cancel_type;

    pthread_cleanup_push(vacate, slot);
    /* A sleep is a cancellation point, and a bare system call is not. */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &cancel_type);
    while (slot->state == PARKED && !interrupted)
        interrupted = syscall(SYS_futex, &slot->state, FUTEX_WAIT, PARKED, &a_day) < 0 && errno == EINTR;
    pthread_setcanceltype(cancel_type, NULL);
    pthread_cleanup_pop(1);
    return interrupted ? -1 : 0;
}

unsigned sleep(unsigned seconds)
{
    return seconds && park_sleep(seconds * SECOND_US) ? seconds : 0;
}

int usleep(useconds_t length_us)
{
    return park_sleep(length_us);
}

int nanosleep(const struct timespec *length, struct timespec *remaining)
{
    if (remaining)
        *remaining = *length;
    return park_sleep(to_us(length));
}

static void interrupt(int number __attribute__((unused))) {}

/* The adapter ends it with a signal, which the thread takes only in here. */
static int park_poll(struct pollfd *descriptors, nfds_t count, int64_t length_us)
{
    sigset_t only, inside;
    sigemptyset(&only);
    sigaddset(&only, POLL_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &only, &inside);
    sigdelset(&inside, POLL_SIGNAL);
    sigaction(POLL_SIGNAL, &(struct sigaction){.sa_handler = interrupt}, NULL);
    struct slot *slot = park(length_us, IN_POLL);
    volatile int ready;

    pthread_cleanup_push(vacate, slot);
    ready = ppoll(descriptors, count, NULL, &inside);
    if (ready < 0 && errno == EINTR && slot->state == RELEASED)
        ready = 0;
    pthread_cleanup_pop(1);
    return ready;
}

int poll(struct pollfd *descriptors, nfds_t count, int timeout_ms)
{
    attach();
    if (count == 0 && timeout_ms > 0)
        return park_sleep(timeout_ms * INT64_C(1000));
    if (parks_polls && timeout_ms > 0)
        return park_poll(descriptors, count, timeout_ms * INT64_C(1000));
    for (;;) {
        int32_t prolongings = shared->prolongings;
        int ready = REAL(poll)(descriptors, count, timeout_ms);
        if (ready != 0 || timeout_ms == 0 || prolongings == shared->prolongings)
            return ready;
    }
}

int select(int count, fd_set *restrict readers, fd_set *restrict writers, fd_set *restrict others,
           struct timeval *restrict timeout)
{
    attach();
    if (parks_polls && count == 0 && timeout)
        return park_sleep(timeout->tv_sec * SECOND_US + timeout->tv_usec);
    return REAL(select)(count, readers, writers, others, timeout);
}

/* The adapter cannot signal a condition in another process, so each process has a thread that does. */
static void *wake_released_conditions(void *unused)
{
    pid_t pid = getpid();
    _Atomic int32_t *bell = &shared->bells[pid % BELLS];
    for (;;) {
        int32_t rings = *bell;
        pthread_mutex_lock(&waker_lock);
        for (struct slot *slot = shared->slots; slot < shared->slots + shared->slots_used; slot++)
            if (slot->state == RELEASED && slot->pid == pid && slot->condition > (uintptr_t)IN_POLL)
                real_cond_broadcast((pthread_cond_t *)(uintptr_t)slot->condition);
        pthread_mutex_unlock(&waker_lock);
        syscall(SYS_futex, bell, FUTEX_WAIT, rings, NULL);
    }
    return unused;
}

static void ensure_waker(void)
{
    pthread_mutex_lock(&waker_lock);
    if (!waker_started) {
        /* The waker must not take signals that are meant for the program. */
        sigset_t all, before;
        pthread_t waker;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        if (pthread_create(&waker, NULL, wake_released_conditions, NULL))
            abort();
        pthread_detach(waker);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        waker_started = 1;
    }
    pthread_mutex_unlock(&waker_lock);
}

static void vacate_condition(void *slot)
{
    pthread_mutex_lock(&waker_lock);
    vacate(slot);
    pthread_mutex_unlock(&waker_lock);
}

int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                           const struct timespec *restrict deadline)
{
    int64_t length_us = to_us(deadline) - now_us();
    ensure_waker();
    /* An expired wait parks too: on a frozen clock, a caller that loops on it would spin. */
    struct slot *slot = park(length_us > 0 ? length_us : 0, condition);
    volatile int status;

    pthread_cleanup_push(vacate_condition, slot);
    status = real_cond_wait(condition, mutex);
    if (slot->state == RELEASED)
        status = ETIMEDOUT;
    pthread_cleanup_pop(1);
    return status;
}

/* Identity. The namespace has one real user, so the others are pretended and changes do nothing. */

#define ASSUMED(type, name) \
    type name(void) { return assumed_id < 0 ? REAL(name)() : (type)assumed_id; }

ASSUMED(uid_t, getuid)
ASSUMED(uid_t, geteuid)
ASSUMED(gid_t, getgid)
ASSUMED(gid_t, getegid)

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define IGNORED(name, ...) \
    int name(__VA_ARGS__) { return 0; }

IGNORED(setuid, uid_t user)
IGNORED(seteuid, uid_t user)
IGNORED(setreuid, uid_t real, uid_t effective)
IGNORED(setresuid, uid_t real, uid_t effective, uid_t saved)
IGNORED(setgid, gid_t group)
IGNORED(setegid, gid_t group)
IGNORED(setregid, gid_t real, gid_t effective)
IGNORED(setresgid, gid_t real, gid_t effective, gid_t saved)
IGNORED(setgroups, size_t count, const gid_t *groups)
IGNORED(initgroups, const char *user, gid_t group)
IGNORED(chown, const char *path, uid_t user, gid_t group)
IGNORED(lchown, const char *path, uid_t user, gid_t group)
IGNORED(fchown, int file, uid_t user, gid_t group)
IGNORED(fchownat, int folder, const char *path, uid_t user, gid_t group, int flags)
