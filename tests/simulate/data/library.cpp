// Templates, a lambda, the standard library's inlined code, and a loop that follows an exception.
#include <algorithm>
#include <unordered_set>
#include <string>
#include <vector>

#define SEPARATE __attribute__((noipa))

namespace shapes {

template <class T> SEPARATE T sum(const std::vector<T> &values)
{
    T total = 0;
    for (std::size_t i = 0; i < values.size(); i++)
        total = total * 3 + std::max<T>(values[i], 2);
    return total;
}

SEPARATE void fail(int count)
{
    if (count)
        throw count;
}

SEPARATE void recover(int count)
{
    try {
        fail(count);
    } catch (int) {
        for (int i = 0; i < 20000; i++)
            asm volatile("");
    }
}

} // namespace shapes

int main(int count, char **)
{
    std::vector<unsigned> small(30000, count);
    std::vector<unsigned long> large(10000, count);
    std::unordered_set<std::string> words;
    for (int i = 0; i < 300; i++)
        words.insert(std::string(200, static_cast<char>(i)));
    shapes::recover(count);
    std::sort(large.begin(), large.end(), [](unsigned long a, unsigned long b) {
        return a % 7 < b % 7;
    });
    return shapes::sum(small) + shapes::sum(large) == 1;
}
