/* Memory that the program has shared before the server starts, and which no fork gets a copy of. */
#ifndef GIMLET_RUNTIME_SHARED_PAGES_H
#define GIMLET_RUNTIME_SHARED_PAGES_H

/* Finds and saves it. Call it before the runtime shares any of its own. */
void shared_pages_start(void);
void shared_pages_save(void);
void shared_pages_restore(void);

#endif
