/* C++ objects that are made before main(), on first use and by a throw, and destroyed at exit. */
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <unistd.h>

static std::map<std::string, int> counts = {{"a word too long to lie in the string itself", 0}};

static struct last_words {
    std::string word;

    ~last_words()
    {
        if (std::getenv("WITH_BUG") && word == "oak!")
            std::abort();
    }
} last;

int main()
{
    static std::string first_use(100, 'x');

    std::ofstream(std::getenv("TALLY"), std::ios::app) << getpid() << '\n';
    if (counts.size() != 1 || counts.begin()->second++ || first_use.size() != 100 || !std::cin)
        std::abort();
    first_use += 'y';
    try {
        while (std::cin >> last.word)
            counts[last.word] += std::stoi(last.word);
    } catch (const std::logic_error &) {
        return 1;
    }
}
