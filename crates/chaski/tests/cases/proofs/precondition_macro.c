/* An assertion macro that states a precondition is listed by the proofs that rest on it. */
// prove: -c branch
// config: assertions.REQUIRE = { failure = "precondition" }
void complain(void);
#define REQUIRE(c) do { if (!(c)) complain(); } while (0)

int bound(int n)
{
    if (n == -5) // live: the macro comes later
        n--;
    REQUIRE(n > 0); // live: its condition is tested before the run is rejected
    if (n < 0) // uncoverable: n < 0 is true // assumes: REQUIRE
        return 1;
    return 0;
}
