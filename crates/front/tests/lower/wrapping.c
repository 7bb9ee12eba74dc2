// flags: -fwrapv

// wraps lacks: check
int wraps(int a, int b) { return -(a + b) * (a << 3); }

/* The processor traps here whatever the flags say. */
// divide has: else division_by_zero | else signed_overflow
int divide(int a, int b) { return a / b; }
