/* Not linked, and shares its name, a function and a macro with lib/util.c. */
#define NAME_LIMIT 3

int weigh(int kind)
{
    return kind + NAME_LIMIT;
}
