/* Linked into a program under the fuzzer, which would drop its output: adds that to a file. */
#include <stdio.h>
#include <unistd.h>

__attribute__((destructor)) static void keep_output(void)
{
    FILE *kept = fopen("outputs", "a");

    dup2(fileno(kept), fileno(stdout));
}
