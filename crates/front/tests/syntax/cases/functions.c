#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include "project.h"

//+ function open_handle (name: char const*, key: unsigned char* Fixed(16)) handle*; Header thunk
//+ function extra_of (p: void*) long; Header static defined thunk
//+ function take (by_value: struct handle) void; Header
//+ function forbidden () void; Header
//+ function exit (__status: int) void; SystemHeader noreturn
//- function puts
//- function __builtin
//+ global used int; Header
//- global unused

int sum(int n, const int *v, int *out) { return *out = v[n] + used; }
//+ function sum (n: int, v: int const* Parameter(0) nonnull, out: int* Fixed(1) nonnull) int; Source defined thunk
//+ place sum 16:5

static enum { LOW = -1, HIGH } level(void) { return LOW; }
//+ function level () enum signed {LOW=-1, HIGH=0}; Source static defined thunk

const struct { const int a; } pair(const int a) { exit(a); }
//+ function pair (a: int const) untagged {a@0 int const} const; Source defined thunk

int nameless(struct { int a; } s) { return s.a; }
//+ function nameless (s: untagged {a@0 int}) int; Source defined

inline int twice(int x) { return 2 * x; }
//+ function twice (x: int) int; Source inline-only defined thunk
inline int thrice(int x) { return 3 * x; }
extern int thrice(int);
//+ function thrice (x: int) int; Source defined thunk
extern inline __attribute__((gnu_inline)) int gnu(int x) { return x; }
//+ function gnu (x: int) int; Source inline-only defined thunk

int renamed(void) __asm__("other");
_Noreturn void stop(void);
int (*const table[])(void) = {renamed};
//+ function renamed () int; Source other
//+ global table fn() int* const[1] const; Source defined
//+ adapter fn() int

void print(const char *format, va_list list, ...) { vprintf(format, list); stop(); }
//+ function stop () void; Source noreturn
//+ function print (format: char const*, list: __typeof__(**(__builtin_va_list *)0)* Fixed(1)) void; Source variadic defined thunk

void each(int n, int rows[2][n], struct base visit(struct base, ...)) { extern _Thread_local int far; far++; }
//+ function each (n: int, rows: int[]* Fixed(2), visit: fn(struct base ...) struct base*) void; Source defined thunk
//+ adapter fn(struct base ...) struct base
//+ global far int; Source thread

__attribute__((naked)) void bare(void) { __asm__("ret"); }

//+ name handle
//+ name HIGH
//+ name unused
//- name printf
//- name EOF
