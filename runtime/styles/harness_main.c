/* main() for LLVMFuzzerTestOneInput(). */
#include "runtime/styles/harness_driver.h"

harness_function LLVMFuzzerTestOneInput;

/* The wrappers ask for this by name, to link the file in place of a weak main(). */
const bool __gimlet_main = true;

int main(int argc, char **argv)
{
    return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput);
}
