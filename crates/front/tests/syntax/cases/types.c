// flags: -std=gnu11 -funsigned-char -DFROM_FLAGS
#include <stdint.h>
#include <stdio.h>

//+ dialect C11
//+ name FROM_FLAGS
//+ type char = Char { signed: false }; 1/1

typedef uint8_t uuid[4];
typedef struct { int x; } point, *point_ref;
typedef void callback(point_ref, const uuid);
struct unreached { int a; };
//- type struct unreached

struct node {
    struct node *next;
    unsigned a : 3, : 2, b : 4;
    union { float f; _Bool flag; };
    callback *notify;
    char tail[];
} *head;
//+ type struct node = node {next@0 struct node*, a@64:3 unsigned int, b@69:4 unsigned int, @96 untagged union {f@0 float, flag@0 _Bool}, notify@128 callback*, tail@192 char[]}; 24/8
//+ adapter fn(point_ref, uint8_t const*) void
//+ type point_ref = point*; 8/8
//+ type point = untagged {x@0 int}; 4/4

struct __attribute__((packed)) wire { char tag; uint32_t value; } wire;
//+ type struct wire = wire {tag@0 char, value@8 uint32_t}; 5/1
//+ type uint32_t = Int { signed: false }; 4/4

static const volatile uuid id;
//+ global id uuid const volatile; Source static defined
//+ type uuid = uint8_t const volatile[4]; 4/1

long double wide;
//+ type long double = Float { bits: 80 }; 16/16
__int128 huge;
//+ type __int128 = Int { signed: true }; 16/16
_Complex float wave;
//+ type _Complex float = complex float; 8/4
_Atomic int counter;
//+ type _Atomic(int) = Int { signed: true }; 4/4
typedef int lanes __attribute__((vector_size(16)));
lanes negate(lanes v) { return -v; }
//+ type lanes = int<4>; 16/16
enum big { TOP = 0xffffffffu } big;
//+ type enum big = enum {TOP=4294967295}; 4/4
struct hidden *opaque;
//+ type struct hidden = hidden incomplete {}; 0/1
__typeof__(sizeof(int)) length;
//+ global length unsigned long; Source defined
FILE *stream;
//+ global stream FILE*; Source defined
