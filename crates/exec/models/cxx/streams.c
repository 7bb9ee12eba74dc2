/* Writing to std::cout, std::cerr and std::clog in their default formats. The streams themselves have
   no memory, so a manipulator that would change a format is unsupported. */

extern const char _ZSt4cout[], _ZSt4cerr[], _ZSt4clog[];
extern void *stdout, *stderr;
extern int fprintf(void *, const char *, ...);
extern size_t fwrite(const void *, size_t, size_t, void *);

static void *file_of(const char *stream)
{
    if (stream != _ZSt4cout && stream != _ZSt4cerr && stream != _ZSt4clog)
        __chaski_unsupported("a stream other than std::cout, std::cerr and std::clog");
    return stream == _ZSt4cout ? stdout : stderr;
}

#define INSERTER(name, Value, format)                                                            \
    const char *name(const char *stream, Value value)                                            \
    {                                                                                            \
        fprintf(file_of(stream), format, value);                                                 \
        return stream;                                                                           \
    }

INSERTER(_ZNSolsEb, _Bool, "%d")
INSERTER(_ZNSolsEs, short, "%d")
INSERTER(_ZNSolsEt, unsigned short, "%d")
INSERTER(_ZNSolsEi, int, "%d")
INSERTER(_ZNSolsEj, unsigned, "%u")
INSERTER(_ZNSolsEl, long, "%ld")
INSERTER(_ZNSolsEm, unsigned long, "%lu")
INSERTER(_ZNSolsEx, long long, "%lld")
INSERTER(_ZNSolsEy, unsigned long long, "%llu")
INSERTER(_ZNSolsEf, float, "%g")
INSERTER(_ZNSolsEd, double, "%g")
INSERTER(_ZNSo3putEc, char, "%c")
INSERTER(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c, char, "%c")
INSERTER(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_h, unsigned char, "%c")
INSERTER(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, const char *, "%s")

const char *_ZNSo5writeEPKcl(const char *stream, const char *text, long size)
{
    fwrite(text, 1, size, file_of(stream));
    return stream;
}

const char *_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l(
    const char *stream, const char *text, long size)
{
    return _ZNSo5writeEPKcl(stream, text, size);
}

const char *_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_(const char *stream)
{
    return _ZNSo5writeEPKcl(stream, "\n", 1);
}

const char *_ZNSo5flushEv(const char *stream) { return stream; }
const char *_ZSt5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_(const char *stream) { return stream; }

const char *_ZNSolsEPFRSoS_E(const char *stream, const char *(*manipulator)(const char *))
{
    return manipulator(stream);
}
