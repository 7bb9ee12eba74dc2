/* <unistd.h> and <getopt.h>: options, with glibc's order of arguments and its messages. */
#include "stdio_write.c"
#include "unistd.c"

typedef struct {
    const char *name;
    int argument_rule;
    int *flag;
    int value;
} LongOption;

enum { NO_ARGUMENT, NEEDS_ARGUMENT };

typedef struct {
    int count;
    char **words;
    const char *letters;
    const LongOption *long_options;
    int *long_index;
    /* The letters start with a colon. */
    int is_quiet;
} Parse;

/* The rest of a group of letters, and the operands that have been stepped over. */
static char *next_letter;
static int operands_start = 1, operands_end = 1;

/* Prints the program's name and then the parts, up to a null one. */
static void complain(const Parse *parse, const char *const *parts)
{
    if (!opterr || parse->is_quiet)
        return;
    write_text(parse->words[0], stderr);
    while (*parts)
        write_text(*parts++, stderr);
}

#define COMPLAIN(parse, ...) complain(parse, (const char *[]){__VA_ARGS__, NULL})

/* Moves the options that were read after some operands in front of those. */
static void gather_operands(char **words)
{
    for (; operands_start < operands_end && operands_end < optind; operands_start++) {
        char *option = words[operands_end];
        for (int at = operands_end++; at > operands_start; at--)
            words[at] = words[at - 1];
        words[operands_start] = option;
    }
    if (operands_start == operands_end)
        operands_start = operands_end = optind;
}

static int is_operand(const char *word) { return word[0] != '-' || !word[1]; }

static int starts_with(const char *name, const char *start, size_t length)
{
    return compare_bytes((void *)name, (void *)start, length) == 0;
}

static int means_the_same(const LongOption *a, const LongOption *b)
{
    return a->argument_rule == b->argument_rule && a->flag == b->flag && a->value == b->value;
}

/* The option with this name, or the only one that starts so. Otherwise it complains. */
static const LongOption *find_long_option(const Parse *parse, const char *word, size_t length)
{
    const LongOption *option, *first = NULL;
    int is_ambiguous = 0;
    for (option = parse->long_options; option->name; option++) {
        if (!starts_with(option->name, word, length))
            continue;
        if (!option->name[length])
            return option;
        first = first ? first : option;
        is_ambiguous |= !means_the_same(first, option);
    }
    if (!first)
        COMPLAIN(parse, ": unrecognized option '--", word, "'\n");
    if (!is_ambiguous)
        return first;
    COMPLAIN(parse, ": option '--", word, "' is ambiguous; possibilities:");
    for (option = first; opterr && !parse->is_quiet; option++) {
        if (!option->name)
            return write_text("\n", stderr), NULL;
        if (starts_with(option->name, word, length)
            && (option == first || !means_the_same(first, option)))
            write_text(" '--", stderr), write_text(option->name, stderr), write_text("'", stderr);
    }
    return NULL;
}

static int read_long_option(const Parse *parse)
{
    char *word = parse->words[optind++] + 2, *end = word;
    while (*end && *end != '=')
        end++;
    const LongOption *option = find_long_option(parse, word, end - word);
    if (!option)
        return optopt = 0, '?';
    if (*end && option->argument_rule == NO_ARGUMENT) {
        COMPLAIN(parse, ": option '--", option->name, "' doesn't allow an argument\n");
        return optopt = option->value, '?';
    }
    if (*end) {
        optarg = end + 1;
    } else if (option->argument_rule == NEEDS_ARGUMENT) {
        if (optind >= parse->count) {
            COMPLAIN(parse, ": option '--", option->name, "' requires an argument\n");
            return optopt = option->value, parse->is_quiet ? ':' : '?';
        }
        optarg = parse->words[optind++];
    }
    if (parse->long_index)
        *parse->long_index = option - parse->long_options;
    if (!option->flag)
        return option->value;
    *option->flag = option->value;
    return 0;
}

static int read_letter(const Parse *parse)
{
    char letter[2] = {*next_letter++};
    const char *rule = parse->letters;
    while (*rule && *rule != *letter)
        rule++;
    if (!*next_letter)
        optind++;
    /* NOLINTNEXTLINE(bugprone-signed-char-misuse): glibc extends the sign too. */
    int code = *letter;
    if (!*rule || *letter == ':' || *letter == ';') {
        COMPLAIN(parse, ": invalid option -- '", letter, "'\n");
        return optopt = code, '?';
    }
    if (rule[1] != ':')
        return *letter;
    char *rest = next_letter;
    next_letter = NULL;
    if (*rest) {
        optarg = rest;
        optind++;
    } else if (rule[2] != ':') {
        if (optind >= parse->count) {
            COMPLAIN(parse, ": option requires an argument -- '", letter, "'\n");
            return optopt = code, parse->is_quiet ? ':' : '?';
        }
        optarg = parse->words[optind++];
    }
    return *letter;
}

/* `order` is '+' to stop at an operand, '-' to give each as option 1, or 0 to move them last. */
static int next_option(Parse parse, char order)
{
    static char has_started;
    if (parse.count < 1)
        return -1;
    if (optind == 0 || !has_started) {
        operands_start = operands_end = optind += optind == 0;
        next_letter = NULL;
        optopt = has_started ? optopt : 0;
        has_started = 1;
    }
    if (*parse.letters == '+' || *parse.letters == '-')
        order = *parse.letters++;
    parse.is_quiet = *parse.letters == ':';
    optarg = NULL;
    if (next_letter && *next_letter)
        return read_letter(&parse);

    operands_end = operands_end > optind ? optind : operands_end;
    operands_start = operands_start > optind ? optind : operands_start;
    if (!order) {
        gather_operands(parse.words);
        while (optind < parse.count && is_operand(parse.words[optind]))
            optind++;
        operands_end = optind;
    }
    if (optind < parse.count && starts_with(parse.words[optind], "--", 3)) {
        optind++;
        gather_operands(parse.words);
        operands_end = optind = parse.count;
    }
    if (optind >= parse.count) {
        optind = operands_start < operands_end ? operands_start : optind;
        return -1;
    }
    char *word = parse.words[optind];
    if (is_operand(word)) {
        if (order == '+')
            return -1;
        optarg = parse.words[optind++];
        return 1;
    }
    if (parse.long_options && word[1] == '-')
        return read_long_option(&parse);
    next_letter = word + 1;
    return read_letter(&parse);
}

int __hosted_getopt(int count, char **words, const char *letters)
{
    return next_option((Parse){.count = count, .words = words, .letters = letters}, 0);
}

int __hosted___posix_getopt(int count, char **words, const char *letters)
{
    return next_option((Parse){.count = count, .words = words, .letters = letters}, '+');
}

int __hosted_getopt_long(int count, char **words, const char *letters, const LongOption *options,
                         int *index)
{
    return next_option((Parse){count, words, letters, options, index, 0}, 0);
}
