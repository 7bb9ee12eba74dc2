/* An assertion macro that states a precondition is listed by the proofs that rest on it. */
// prove: -c branch
// config: assertions.REQUIRE = { failure = "precondition" }
void complain(void);
#define REQUIRE(c) do { if (!(c)) complain(); } while (0)

int bound(int n)
{
    if (n == -5) // live: the macro comes later
        n--;
    REQUIRE(n > 0); // uncoverable: !(n > 0) is true // assumes: REQUIRE
    if (n < 0) // uncoverable: n < 0 is true // assumes: REQUIRE
        return 1;
    return 0;
}

int either(int a, int b)
{
    REQUIRE(a > 0 // live: the other condition may still hold
            || b > 0); // uncoverable: b > 0 is false // assumes: REQUIRE
    return a;
}

int not_both(int a, int b)
{
    __asm__ volatile("" : "+r"(a));
    REQUIRE(!(a > 0 // live: the other condition may still fail
              && b > 0)); // uncoverable: b > 0 is true // assumes: REQUIRE
    return a;
}
