/* The file through which an input reaches a program that reads a path or standard input. */
#ifndef GIMLET_RUNTIME_INPUT_FILE_H
#define GIMLET_RUNTIME_INPUT_FILE_H

/* Writes the current input, and rewinds standard input if that is the file. */
void input_file_write(void);
/* Makes stdio forget what it has read, for a process that reads more than one input. */
void input_file_reset_stream(void);

#endif
