#include "words.h"

int main(void)
{
    return words_parse("hello", 5) || !words_parse("open sesame", 11);
}
