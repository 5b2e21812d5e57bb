/* A library with a bug behind a switch and a comparison. With THREADED, it starts a thread as it
   is loaded, and needs that to answer. */
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

static volatile int sink;

#ifdef THREADED
static sem_t question, answer;

static void *reply(void *unused)
{
    sem_wait(&question);
    sem_post(&answer);
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, reply, NULL);
}
#endif

void check(const char *text)
{
    unsigned word;

#ifdef THREADED
    sem_post(&question);
    sem_wait(&answer);
#endif
    memcpy(&word, text, sizeof word);
    switch (word) {
    case 0x51f00:
        sink += 1;
        break;
    case 0x51f01:
        sink *= 3;
        break;
    case 0x51f02:
        sink ^= 5;
        break;
    case 0x51f03:
        sink -= 7;
        break;
    case 0x51f04:
        if (memcmp(text + 4, "\x89magic\xfe", 7) == 0)
            *(volatile int *)8 = 0;
        break;
    case 0x51f05:
        sink /= 9;
        break;
    }
}
