/*
 * Makes mappings that last for part of a run, or to its end. Rarely it also writes to a page that
 * no run has written before, and it aborts if it finds such a page changed. With a second argument,
 * an input that starts with L loses a block, of those that every run leaves allocated.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char pages[256][4096];
static char **volatile held;

int main(int argc, char **argv)
{
    unsigned char data[4] = "";
    int input = open(argv[1], O_RDONLY);
    ssize_t size = read(input, data, sizeof data);
    char *file = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, input, 0);
    char *memory = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *large = malloc(200000);

    dprintf(open(getenv("TALLY"), O_WRONLY | O_APPEND | O_CREAT, 0600), "%d\n", (int)getpid());
    for (int i = 0; i < 256; i++)
        if (pages[i][0] || memory[4096])
            abort();
    memory[0] = large[0] = size > 0 ? file[0] : 0;
    pages[data[1]][0] = 1;
    munmap(file, 4096);
    munmap(memory, data[2] & 1 ? 8192 : 4096);
    if (data[3] & 1)
        free(large), large = NULL;
    held = calloc(2, sizeof *held);
    held[0] = large;
    held[1] = malloc(1);
    if (argc > 2 && data[0] == 'L')
        held[1] = NULL;
    return 0;
}
