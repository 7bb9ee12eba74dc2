/* Run-time type information, as the Itanium C++ ABI lays it out. */

typedef struct {
    const void *const *kind;
    const char *name;
} Type;

typedef struct {
    Type type;
    const Type *base;
} DerivedType;

enum { IS_VIRTUAL = 1, IS_PUBLIC = 2, OFFSET_SHIFT = 8, POINTEE_IS_CONST = 1 };

typedef struct {
    Type type;
    unsigned flags, count;
    struct {
        const Type *type;
        long offset_and_flags;
    } bases[];
} MultipleType;

typedef struct {
    Type type;
    unsigned qualifiers;
    const Type *pointee;
} PointerType;

/* Only the addresses of these virtual tables matter. */
#define KIND(name) (_ZTVN10__cxxabiv1##name##_type_infoE + 2)
#define DEFINE_KIND(name) const void *const _ZTVN10__cxxabiv1##name##_type_infoE[3] = {0};

DEFINE_KIND(17__class)
DEFINE_KIND(20__si_class)
DEFINE_KIND(21__vmi_class)
DEFINE_KIND(19__pointer)
DEFINE_KIND(16__enum)
DEFINE_KIND(20__function)
DEFINE_KIND(17__array)
DEFINE_KIND(23__fundamental)

#define FUNDAMENTAL(code)                                                                        \
    const Type _ZTI##code = {KIND(23__fundamental), #code};                                      \
    const PointerType _ZTIP##code = {{KIND(19__pointer), "P" #code}, 0, &_ZTI##code};            \
    const PointerType _ZTIPK##code = {{KIND(19__pointer), "PK" #code}, POINTEE_IS_CONST, &_ZTI##code};

FUNDAMENTAL(v)
FUNDAMENTAL(b)
FUNDAMENTAL(c)
FUNDAMENTAL(a)
FUNDAMENTAL(h)
FUNDAMENTAL(s)
FUNDAMENTAL(t)
FUNDAMENTAL(i)
FUNDAMENTAL(j)
FUNDAMENTAL(l)
FUNDAMENTAL(m)
FUNDAMENTAL(x)
FUNDAMENTAL(y)
FUNDAMENTAL(f)
FUNDAMENTAL(d)

/* The parts of an object that have the `wanted` type, and that are or hold `inner` if that is given. */
typedef struct {
    const Type *wanted, *inner_type;
    char *inner;
    char *found;
    int count, is_public;
} Search;

static void search_parts(const Type *type, char *object, int is_public, Search *search);

static int holds_publicly(const Type *type, char *object, const Type *inner_type, char *inner)
{
    Search search = {.wanted = inner_type, .inner_type = inner_type, .inner = inner};
    search_parts(type, object, 1, &search);
    return search.is_public;
}

static void search_parts(const Type *type, char *object, int is_public, Search *search)
{
    if (type == search->wanted) {
        if (search->inner && (type == search->inner_type
                                  ? object != search->inner
                                  : !holds_publicly(type, object, search->inner_type, search->inner)))
            return;
        search->count += !search->count || search->found != object;
        search->found = object;
        search->is_public |= is_public;
    } else if (type->kind == KIND(20__si_class)) {
        search_parts(((const DerivedType *)type)->base, object, is_public, search);
    } else if (type->kind == KIND(21__vmi_class)) {
        const MultipleType *multiple = (const MultipleType *)type;
        for (unsigned at = 0; at < multiple->count; at++) {
            long flags = multiple->bases[at].offset_and_flags, offset = flags >> OFFSET_SHIFT;
            if (object && flags & IS_VIRTUAL)
                offset = *(long *)(*(char **)object + offset);
            search_parts(multiple->bases[at].type, object ? object + offset : NULL,
                         is_public && flags & IS_PUBLIC, search);
        }
    }
}

/* Moves `object` to its public and unambiguous part of the `wanted` type, if it has one. */
static int convert(const Type *type, const Type *wanted, char **object)
{
    Search search = {.wanted = wanted};
    search_parts(type, *object, 1, &search);
    if (search.count != 1 || !search.is_public)
        return 0;
    *object = search.found;
    return 1;
}

void *__dynamic_cast(char *part, const Type *from, const Type *to, long hint)
{
    long *table = *(long **)part;
    char *whole = part + table[-2];
    const Type *type = ((const Type **)table)[-1];
    Search down = {.wanted = to, .inner_type = from, .inner = part};

    search_parts(type, whole, 1, &down);
    if (down.count == 1)
        return down.found;
    return holds_publicly(type, whole, from, part) && convert(type, to, &whole) ? whole : NULL;
}
