/* The pragma, in each place where it may stand. Lines that lead into error handling say "site". */
int report_error(const char *message);
int total;

int before(int size)
{
#pragma gimlet normal
    if (size < 0)
        return report_error("invalid size");
#pragma gimlet error
    if (size == 4) /* site */
        total++;
    return 0;
}

int inside(int size)
{
    if (size == 2) { /* site */
        total++;
#pragma gimlet error
    }
    if (size == 3) /* site */
#pragma gimlet error
        total += 2;
    return 0;
}

int before_else(int size)
{
    if (size > 5) /* site */
        total++;
#pragma gimlet error
    else
        total--;
    return total;
}

int report_error(const char *message)
{
    return -*message;
}

int main(void)
{
    return inside(0) + total;
}
