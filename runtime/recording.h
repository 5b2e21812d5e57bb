/* The runtime's side of common/formats/recording_protocol.h. It does nothing unless asked to. */
#ifndef GIMLET_RUNTIME_RECORDING_H
#define GIMLET_RUNTIME_RECORDING_H

void recording_begin_run(void);
void recording_end_run(void);
/* Harnesses have libraries print to /dev/null. Under a recording, a descriptor for that is made to
   lead to standard output. Returns `file`. */
int recording_capture_discarded(int file);

#endif
