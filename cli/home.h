/* Where Gimlet's files are. The build folder has the layout of an install, and both can be moved.
 */
#ifndef GIMLET_CLI_HOME_H
#define GIMLET_CLI_HOME_H

/* `relative` is a path such as "bin/gimlet-cc". The caller frees the result. */
char *home_path(const char *relative);

#endif
