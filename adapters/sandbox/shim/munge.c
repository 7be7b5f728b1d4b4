/*
 * Stands in for libmunge, so that a program that authenticates with munge needs no munged. A real one
 * would see only the namespace's one user, and would take a message to several nodes for a replay.
 *
 * A credential is its fields and its payload in hexadecimal. It guards nothing: nobody else can reach
 * the cluster.
 */
#include <arpa/inet.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum option { TTL = 4, ADDRESS = 5, ENCODE_TIME = 6, DECODE_TIME = 7, READER = 9 };
enum status { SUCCESS = 0, BAD_ARGUMENT = 2, NO_MEMORY = 5, BAD_CREDENTIAL = 8, UNAUTHORIZED = 18 };

#define ANYONE UINT32_MAX

/* Both a context and the head of a credential. */
struct fields {
    int64_t encoded;
    uint32_t uid, gid, reader;
    int32_t ttl;
};

static const struct fields defaults = {.reader = ANYONE, .ttl = 300};

struct fields *munge_ctx_create(void)
{
    struct fields *context = malloc(sizeof *context);
    if (context)
        *context = defaults;
    return context;
}

void munge_ctx_destroy(struct fields *context)
{
    free(context);
}

const char *munge_strerror(enum status status)
{
    return status == SUCCESS ? "Success" : "Refused by the sandbox's munge";
}

const char *munge_ctx_strerror(struct fields *context __attribute__((unused)))
{
    return munge_strerror(BAD_CREDENTIAL);
}

enum status munge_ctx_set(struct fields *context, int option, ...)
{
    va_list value;
    va_start(value, option);
    if (option == TTL)
        context->ttl = va_arg(value, int);
    else if (option == READER)
        context->reader = va_arg(value, uid_t);
    va_end(value);
    return SUCCESS;
}

enum status munge_ctx_get(struct fields *context, int option, ...)
{
    va_list rest;
    va_start(rest, option);
    void *result = va_arg(rest, void *);
    va_end(rest);
    switch (option) {
    case TTL:
        *(int *)result = context->ttl;
        return SUCCESS;
    case ADDRESS:
        ((struct in_addr *)result)->s_addr = htonl(INADDR_LOOPBACK);
        return SUCCESS;
    case ENCODE_TIME:
        *(time_t *)result = context->encoded;
        return SUCCESS;
    case DECODE_TIME:
        *(time_t *)result = time(NULL);
        return SUCCESS;
    default:
        return BAD_ARGUMENT;
    }
}

static char *to_hex(char *text, const void *bytes, size_t count)
{
    for (const unsigned char *byte = bytes; count--; byte++) {
        *text++ = "0123456789abcdef"[*byte >> 4];
        *text++ = "0123456789abcdef"[*byte & 15];
    }
    return text;
}

static int digit(char hex)
{
    return hex <= '9' ? hex - '0' : hex - 'a' + 10;
}

static const char *from_hex(const char *text, void *bytes, size_t count)
{
    for (unsigned char *byte = bytes; count--; text += 2)
        *byte++ = digit(text[0]) << 4 | digit(text[1]);
    return text;
}

enum status munge_encode(char **credential, struct fields *context, const void *payload, int length)
{
    struct fields head = context ? *context : defaults;
    head.encoded = time(NULL);
    head.uid = geteuid();
    head.gid = getegid();
    *credential = malloc(2 * (sizeof head + length) + 1);
    if (!*credential)
        return NO_MEMORY;
    *to_hex(to_hex(*credential, &head, sizeof head), payload, length) = '\0';
    return SUCCESS;
}

enum status munge_decode(const char *credential, struct fields *context, void **payload, int *length,
                         uid_t *uid, gid_t *gid)
{
    struct fields head;
    if (payload)
        *payload = NULL;
    if (length)
        *length = 0;
    if (!credential || strlen(credential) < 2 * sizeof head)
        return BAD_CREDENTIAL;
    const char *rest = from_hex(credential, &head, sizeof head);
    /* A daemon may test this as it starts, and refuse a munge that lets it read another's message. */
    if (head.reader != ANYONE && head.reader != geteuid())
        return UNAUTHORIZED;

    size_t count = strlen(rest) / 2;
    if (payload && count) {
        /* As with munge, a null byte follows the payload. */
        if (!(*payload = calloc(count + 1, 1)))
            return NO_MEMORY;
        from_hex(rest, *payload, count);
    }
    if (length)
        *length = count;
    if (context)
        *context = head;
    if (uid)
        *uid = head.uid;
    if (gid)
        *gid = head.gid;
    return SUCCESS;
}
