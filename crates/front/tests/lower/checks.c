// module lacks: branch | unreachable | unsupported

// add has: v: i32 = checked_add v, v  ; line 5
// add lacks: check v
int add(int a, int b) { return a + b; }

// two_lines has: checked_mul v, v  ; line 9 | checked_sub 0, v  ; line 10
long two_lines(long a, long b) {
    long product = a * b;
    return -product;
}

// divide has: else division_by_zero | else signed_overflow | signed_div
int divide(int a, int b) { return a / b; }

// narrow_remainder has: else division_by_zero
// narrow_remainder lacks: signed_overflow
int narrow_remainder(short a, short b) { return a % b; }

// by_constant lacks: check
int by_constant(int a) { return a / 3; }

// by_zero has: check false else division_by_zero
int by_zero(int a) { return a / 0; }

// shift has: else invalid_shift | shift_left
int shift(int a, long b) { return a << b; }

// cast has: else float_cast_overflow | float_to_signed
int cast(double d) { return d; }

// element has: else out_of_bounds | offset @table, v * 4
int table[4];
int element(int i) { return table[i]; }

// length has: else invalid_array_length | save_stack | allocate v | restore_stack
void length(int n) { char bytes[n]; }

// truth has: else invalid_value
int truth(_Bool *p) { return *p; }

// zeros has: else invalid_value | leading_zeros
int zeros(unsigned x) { return __builtin_clz(x); }

// asked has: signed_add_overflows
// asked lacks: check
int asked(int a, int *b) { return __builtin_add_overflow(a, *b, b); }

// certain has: checked_add 2147483647, 1
void certain(void) { int most = 2147483647; most++; }
