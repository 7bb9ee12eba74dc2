struct bits { int low : 3; unsigned middle : 7; long high : 40; };
struct padded { char c; int i; };
void take(struct padded), use(int);

// read_field has: load v, align 8, needs 0x3f8
void read_field(struct bits *p) { use(p->middle); }

// read_signed_field has: needs 0x7
void read_signed_field(struct bits *p) { use(p->low); }

// write_field has: needs 0x0 | carries 0xfffffffffffffc07 of v
void write_field(struct bits *p, unsigned x) { p->middle = x; }

// local_fields lacks: check
void local_fields(void) { struct { int only : 3; } s; s.only = 1; }

// pass_on has: needs 0x0 | carries 0xffffffff of v
void pass_on(int *to, int *from) { *to = *from; }

// by_value has: needs 0x0 | call @take
void by_value(struct padded *p) { take(*p); }

// used lacks: needs | carries | check
void used(int *p) { int copy = p[0]; p[2] = copy; use(copy); }

// used_later has: v: i32, v: i1 = load v, align 4, needs 0x0 | branch | check v else uninitialised_read
void used_later(int *p, int wanted) { int copy = *p; if (wanted) use(copy); }

// never_used lacks: check | i1
void never_used(int *p) { int copy = *p, unset; copy = unset; }

/* These fields share one integer of 152 bits. */
struct __attribute__((packed)) run { unsigned a : 31, b : 31, c : 31, d : 31, e : 28; };

// straddling has: needs 0xc000000000000000 | needs 0x1fffffff | needs 0x0
void straddling(struct run *p) { use(p->c); }

// write_straddling has: carries 0x3fffffffffffffff | carries 0xffffffffe0000000 | carries 0xffffff
void write_straddling(struct run *p, unsigned x) { p->c = x; }

// module lacks: unsupported
