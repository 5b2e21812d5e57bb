/* Linked into a program under the fuzzer, which would drop its output: adds that to $OUTPUTS. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((destructor)) static void keep_output(void)
{
    FILE *kept = fopen(getenv("OUTPUTS"), "a");

    dup2(fileno(kept), fileno(stdout));
}
