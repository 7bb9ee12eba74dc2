/* Goes first in each object that chaski-cc builds, after `__chaski_size`, `__chaski_name` and
 * `__chaski_manifest`. A probe sets a byte of `__chaski_fired`. Under `chaski replay` a file is
 * mapped over that array, so the bytes outlive the process however it ends.
 *
 * It calls the kernel directly: the program may define, wrap or lack any function of the C library.
 * It must compile as C89, and joins text that is already preprocessed, so it has no macros. */

/* Volatile, or the optimiser would hold a store back, or write an old value over another's. */
__attribute__((__aligned__(4096), __no_sanitize__("address"))) static volatile unsigned char
    __chaski_fired[__chaski_size];

/* No sanitizer or profiler has started when these run, and no loop may become a library call. */
__attribute__((__noinline__, __optnone__, __nodebug__, __no_instrument_function__,
               __no_profile_instrument_function__, __disable_sanitizer_instrumentation__,
               __no_sanitize__("undefined", "integer", "coverage", "safe-stack"))) static long
__chaski_system(long, long, long, long, long, long), __chaski_put(long, long, long, long),
    __chaski_folder(void), __chaski_share(long, const char *, long), __chaski_start(void);

extern char **__chaski_environment __asm__("__environ") __attribute__((__weak__));

/* As x86-64 Linux has them. */
enum {
    __chaski_write = 1,
    __chaski_open = 2,
    __chaski_close = 3,
    __chaski_lseek = 8,
    __chaski_mmap = 9,
    __chaski_pwrite = 18,
    __chaski_readlink = 89,
    __chaski_openat = 257,
    __chaski_fallocate = 285,
    __chaski_from_end = 2,           /* SEEK_END */
    __chaski_no_space = -28,         /* ENOSPC */
    __chaski_as_folder = 02200000,   /* O_CLOEXEC | O_DIRECTORY */
    __chaski_as_file = 02400102,     /* O_CLOEXEC | O_NOFOLLOW | O_CREAT | O_RDWR */
    __chaski_read_write = 3,         /* PROT_READ | PROT_WRITE */
    __chaski_shared_in_place = 0x11, /* MAP_SHARED | MAP_FIXED */
    __chaski_longest_path = 4096
};

static long __chaski_system(long number, long a, long b, long c, long d, long e)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = 0;

    __asm__ __volatile__("syscall"
                         : "+a"(number)
                         : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                         : "rcx", "r11", "memory");
    return number;
}

static long __chaski_put(long file, long bytes, long count, long offset)
{
    return __chaski_system(__chaski_pwrite, file, bytes, count, offset, 0) == count;
}

static long __chaski_folder(void)
{
    char **entry = &__chaski_environment ? __chaski_environment : 0;

    for (; entry && *entry; entry++) {
        const char *wanted = "CHASKI_REPLAY=", *text = *entry;
        while (*wanted && *wanted == *text)
            wanted++, text++;
        if (!*wanted && *text)
            return (long)text;
    }
    return 0;
}

/* The file holds the probes, the path of the program in a page, and the manifest. All who open it
 * write the same bytes there, and only ones among the probes, so they need no lock. */
static long __chaski_share(long file, const char *program, long length)
{
    long probe, manifest = __chaski_size + __chaski_longest_path;
    long last = manifest + (long)sizeof __chaski_manifest - 1;

    /* On a full disk, a store into a hole would kill the program. */
    if (__chaski_system(__chaski_fallocate, file, 0, 0, __chaski_size, 0) == __chaski_no_space)
        return 0;
    if (__chaski_system(__chaski_lseek, file, 0, __chaski_from_end, 0, 0) <= last &&
        !(__chaski_put(file, (long)program, length, __chaski_size) &&
          __chaski_put(file, (long)__chaski_manifest, sizeof __chaski_manifest, manifest)))
        return 0;
    /* An earlier constructor may have called into this object. */
    for (probe = 0; probe < __chaski_size; probe++)
        if (__chaski_fired[probe] && !__chaski_put(file, (long)"\1", 1, probe))
            return 0;
    return __chaski_system(__chaski_mmap, (long)__chaski_fired, __chaski_size, __chaski_read_write,
                           __chaski_shared_in_place, file) == (long)__chaski_fired;
}

__attribute__((__constructor__(0))) static long __chaski_start(void)
{
    static const char complaint[] = "chaski: this program cannot record what it covers\n";
    static char program[__chaski_longest_path];
    long path = __chaski_folder();
    unsigned long hash = 0xcbf29ce484222325; /* FNV-1a */
    long length, at, folder, file;

    if (!path)
        return 0;
    length = __chaski_system(__chaski_readlink, (long)"/proc/self/exe", (long)program,
                             sizeof program, 0, 0);
    length = length < 0 ? 0 : length;
    for (at = 0; at < length; at++)
        hash = (hash ^ (unsigned char)program[at]) * 0x100000001b3;
    /* The name starts with 16 places for the program, and goes on with the object's own. */
    for (at = 0; at < 16; at++, hash >>= 4)
        __chaski_name[at] = "0123456789abcdef"[hash & 15];

    folder = __chaski_system(__chaski_open, path, __chaski_as_folder, 0, 0, 0);
    file = __chaski_system(__chaski_openat, folder, (long)__chaski_name, __chaski_as_file, 0600, 0);
    if (file < 0 || !__chaski_share(file, program, length))
        __chaski_system(__chaski_write, 2, (long)complaint, sizeof complaint - 1, 0, 0);
    __chaski_system(__chaski_close, file, 0, 0, 0, 0);
    return __chaski_system(__chaski_close, folder, 0, 0, 0, 0);
}
