/*
 * A build with -fsanitize-coverage=trace-pc calls this in each basic block. The marks are in a file for each
 * program or library, a byte for each address, so that they outlive SIGKILL and add up over clusters.
 *
 *   SCHEDCHECK_MARKS  the folder of those files. Only one that is there already is marked
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_MODULES = 1024 };

struct module {
    uintptr_t base, start;
    uintptr_t end;
    char *marks;
};

static struct module modules[MOST_MODULES];
static _Atomic int first, count;
static const char *folder;

__attribute__((constructor)) static void find_folder(void)
{
    folder = getenv("SCHEDCHECK_MARKS");
}

static char *map_marks(const char *file, uintptr_t size)
{
    const char *slash = strrchr(file, '/');
    char path[4096], *marks = MAP_FAILED;
    snprintf(path, sizeof path, "%s/%s", folder, slash ? slash + 1 : program_invocation_short_name);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (!ftruncate(fd, size))
        marks = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return marks == MAP_FAILED ? NULL : marks;
}

static int add_if_it_holds(struct dl_phdr_info *info, size_t size, void *address)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr, end = start + info->dlpi_phdr[i].p_memsz;
        if (info->dlpi_phdr[i].p_type != PT_LOAD || (uintptr_t)address < start || (uintptr_t)address >= end)
            continue;
        /* The loader's lock is held here, so only one thread adds. */
        if (count == MOST_MODULES)
            return 0;
        struct module *module = &modules[count];
        module->base = info->dlpi_addr;
        module->start = start;
        module->marks = map_marks(info->dlpi_name, end - info->dlpi_addr);
        module->end = end;
        count++;
        return 1;
    }
    return 0;
}

void __sanitizer_cov_trace_pc(void)
{
    void *address = __builtin_return_address(0);
    for (int is_new = folder != NULL; is_new;) {
        for (int i = first; i < count; i++) {
            struct module *module = &modules[i];
            if ((uintptr_t)address >= module->end || (uintptr_t)address < module->start)
                continue;
            /* Reading first keeps the page clean. */
            if (module->marks && !module->marks[(uintptr_t)address - module->base])
                module->marks[(uintptr_t)address - module->base] = 1;
            return;
        }
        int saved = errno;
        is_new = dl_iterate_phdr(add_if_it_holds, address);
        errno = saved;
    }
}

/* Another library may be loaded at the same address. */
int dlclose(void *handle)
{
    int result = ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(handle);
    first = count;
    return result;
}
