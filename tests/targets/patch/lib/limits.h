#ifndef LIB_LIMITS_H
#define LIB_LIMITS_H

#define NAME_LIMIT 16
#define NAME_ROOM (NAME_LIMIT + 1)
#define TWICE(x) ((x) * 2)

enum { DEPTH_LIMIT = 9 };

struct record {
    int id;
    char name[NAME_ROOM];
};

static inline int clamp(int value)
{
    return value > 99 ? 99 : value;
}

extern int verbosity;

int weigh(int kind);
int copy_name(struct record *record, const char *name, int length);
int descend(int depth);
int scale(int value);
int classify(int byte);

#endif
