// prove: -- -std=c++17
// witness: -std=c++17
// Nothing in this file makes clang compile what callers can use to reach these lines.

static int made;
struct Widget { int id = ++made; };
int any_made() { return made > 0 ? 1 : 0; } // live: an initialiser of a member counts

static int scale(int x) { return x == 42 ? 1 : 0; } // live: a default argument passes 42
int run(int a = scale(42)) { return a + scale(1); }

static int total;
void add(int n, int &into = total) { into = n; }
int is_full() { return total == 2 ? 1 : 0; } // live: a default argument refers to it

static int weigh(int x) { return x == 7 ? 1 : 0; } // live: a template that has no instance calls it
template <class T> int via(T it) { return weigh(it.z); }
int light() { return weigh(1); }

static bool flag;
inline auto setter = [](auto value) { flag = value; };
int is_set() { return flag ? 1 : 0; } // live: a generic lambda sets it

static int level;
inline int *const level_address = &level;
int is_loud() { return level == 2 ? 1 : 0; } // live: an inline variable has its address

static int tokens;
namespace {
struct Token { Token() { tokens = 1; } }; // live: the constructor of a public class calls it
}
struct Session { Token token; };
int is_busy() { return tokens == 1 ? 1 : 0; } // live: that constructor sets it

static int by_lambda, by_class;
auto closure() { return [] { by_lambda = 1; }; }
auto local() { struct Local { void go() { by_class = 1; } }; return Local{}; }
int was_called() { return by_lambda == 1 ? 1 : 0; } // live: the lambda is handed out
int has_gone() { return by_class == 1 ? 1 : 0; } // live: the class is handed out

static int mode = 1;
void second_mode() { mode = 2; }
int is_third_mode() { return mode == 3 ? 1 : 0; } // uncoverable: mode == 3

#ifdef WITNESS
int main()
{
    struct Heavy { int z; };
    Widget widget;
    Session session;
    add(widget.id + 1);
    setter(true);
    *level_address = 2;
    closure()();
    local().go();
    return any_made() + run() + is_full() + via(Heavy{7}) + is_set() + is_loud() + is_busy() + was_called() + has_gone() - 9;
}
#endif
