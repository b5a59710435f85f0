// Functions that differ only in their scopes, and an exception through two of them.
#define LOOP { long s = 1; while (n--) s = s * s + n; return s; }
#define KEPT __attribute__((noinline))

struct A { static long run(int n); };
namespace outer { namespace { struct B { KEPT static long run(int n) LOOP }; } }
template <class T> struct Box { KEPT long run(T n) LOOP };
KEPT long A::run(int n) LOOP
KEPT long rerun(int n) LOOP
KEPT void fail(int n) { if (n) throw n; }

int main(int count, char **)
{
    auto local = [](int n) KEPT LOOP;
    try { fail(count); } catch (int) {}
    int n = 1000 * count;
    return A::run(n) + outer::B::run(n) + Box<int>().run(n) + Box<long>().run(n) + rerun(n) +
               local(n) == 7;
}
