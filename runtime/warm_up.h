/* Makes a fork for each input cheaper. */
#ifndef GIMLET_RUNTIME_WARM_UP_H
#define GIMLET_RUNTIME_WARM_UP_H

/* Maps the program's code now, so that each child does not fault it in again. */
void warm_up(void);

#endif
