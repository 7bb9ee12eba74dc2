/* What `main` finds when it runs. It has no other files or variables. */
#define GIVEN_FILE(name, bytes) chaski_give_file(name, bytes, sizeof bytes - 1)
static void chaski_give_file(const char *, const char *, long);

#define GIVEN_DIRECTORY(name) chaski_give_directory(name)
static void chaski_give_directory(const char *);

#define GIVEN_VARIABLE(name, value) chaski_give_variable(name "=" value)
static void chaski_give_variable(const char *);

#define GIVEN_INPUT(bytes) chaski_give_input(bytes, sizeof bytes - 1)
static void chaski_give_input(const char *, long);

/* Runs the program to its end, in a process that sees a scratch folder as the whole file system. */
#define RUN_MAIN(arguments) chaski_run_main(__LINE__, arguments)
static void chaski_run_main(int, const char **);

/* The program would go on for ever, so it is stopped at this call of the stub. */
#define STOP_AT_CALL(stub, nth) \
    do { \
        stub.cut_off_at = nth; \
        if (chaski_mark(chaski_resume)) \
            chaski_stop_program(); \
    } while (0)
int chaski_mark(long *) __asm__("_setjmp") __attribute__((__returns_twice__));
static void chaski_stop_program(void);

#define CHECK_STATUS(expected) chaski_check_status(__LINE__, expected)
static void chaski_check_status(int, int);

#define CHECK_ABORTED() chaski_check_aborted(__LINE__)
static void chaski_check_aborted(int);

/* The program was not ended by a signal or a sanitizer. */
#define CHECK_NO_CRASH() chaski_check_no_crash(__LINE__)
static void chaski_check_no_crash(int);

static void chaski_check_written(int, int, const char *, long);

#define CHECK_OUTPUT(expected) chaski_check_written(__LINE__, 1, expected, sizeof expected - 1)

#define CHECK_ERRORS(expected) chaski_check_written(__LINE__, 2, expected, sizeof expected - 1)

static void chaski_check_contents(int, const char *, const char *, long);

#define CHECK_FILE(name, expected) \
    chaski_check_contents(__LINE__, name, expected, sizeof expected - 1)

/* For a file whose contents vary, or are too long to show. */
#define CHECK_EXISTS(name) chaski_check_contents(__LINE__, name, 0, 0)

#define CHECK_MODE(name, expected) chaski_check_mode(__LINE__, name, expected)
static void chaski_check_mode(int, const char *, int);

#define CHECK_DIRECTORY(name) chaski_check_directory(__LINE__, name)
static void chaski_check_directory(int, const char *);

#define CHECK_REMOVED(name) chaski_check_removed(__LINE__, name)
static void chaski_check_removed(int, const char *);

/* No file was made, changed or removed but those that the checks above name. */
#define CHECK_NO_OTHER_CHANGES() chaski_check_other_files(__LINE__)
static void chaski_check_other_files(int);

/* Set in the process of RUN_MAIN, where files are real and need no stubs. */
static int chaski_is_program;

/* Saves what the stubs have seen where it outlives the program's process, or takes it from there. */
static void chaski_carry(int);
