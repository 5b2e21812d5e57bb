/* Values that look constant while the miner learns, and are not. */
#include <stddef.h>
#include <stdint.h>
#include <sys/personality.h>
#include <unistd.h>

static volatile long sink, answer = 42;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    long steady = answer, process = getpid();
    /* Where addresses are not random, the process id stands in for one. */
    long address = personality(0xffffffff) & ADDR_NO_RANDOMIZE ? process + 1 : (long)&sink;

    sink = steady;
    sink = process;
    sink = address;
    /* The one turn that differs comes late, and is not in the sample. */
    for (long turn = 0; turn < 6000; turn += 1 + sink / 2) {
        long spike = turn == 5000;

        sink = spike;
    }
    return data && size ? 0 : 1;
}
