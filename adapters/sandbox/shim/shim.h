#include <stdatomic.h>

/* The function that one of the shim's stands in for. */
#define REAL(name)                                   \
    ({                                               \
        static void *_Atomic next;                   \
        if (!next)                                   \
            next = dlsym(RTLD_NEXT, #name);          \
        (__typeof__(&name))atomic_load(&next);       \
    })

/* Whether time() gives 0. */
extern int is_time_zero __attribute__((visibility("hidden")));
