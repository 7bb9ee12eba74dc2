//! `main` is tested as a program: from its arguments, variables and files to its status, output
//! and files, in a sandbox.

use serde_json::Value;

use crate::project::{Project, assert_all_covered, assert_contains, column, distinct};

trials![
    the_guide_works,
    files_behave_as_the_real_ones_do,
    options_are_read_as_glibc_reads_them,
    no_name_leads_out_even_after_a_refactoring,
    the_solver_chooses_files_and_variables,
    other_tests_fill_the_gaps_unless_main_is_named,
    options_and_table_rows_are_seen_at_work,
    a_crash_gets_a_reproducer,
    a_program_ends_as_a_process_does,
];

/// The result, once every test has passed natively.
fn generate(project: &Project, arguments: &str) -> Value {
    let result = project.generate(arguments);
    assert_eq!(column(&result, "dropped", "reason"), [""; 0]);
    result
}

fn the_guide_works() {
    let page = include_str!("../../../../docs/legacy.md").replace("--time 5", "--steps 40000000");
    let project = Project::new(&[]);
    let ran = project.follow_guide(&page);
    assert_all_covered(&project.report());
    let again = project.run("gen tally.c -f main --steps 1000");
    assert_eq!(again.status, 1, "{again:?}");
    assert_contains(&(again.output + &again.errors), "\"one\" was removed");
    assert_contains(&project.read("tally.c"), "total++");
    assert_contains(&ran[3].output, "\"one\" was removed");
    let tests = project.read("chaski-out/test_tally.c");
    for part in ["GIVEN_VARIABLE(\"TALLY_UNIT\"", "GIVEN_FILE(\"one\"", "CHECK_FILE(", "\"-m\""] {
        assert_contains(&tests, part);
    }
}

/// It prints what each call gives, so its test passes only if the model agrees with the system.
const FILE_CALLS: &str = r#"#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define SHOW(call) (errno = 0, result = (long)(call), printf("%ld/%d ", result, result < 0 ? errno : 0))

int main(void)
{
    char text[16] = "", pattern[] = "box/XXXXXX";
    struct stat status;
    long result;
    FILE *file;

    unlink("box"), unlink("moved"), unlink("log");
    SHOW(mkdir("box", 0777)), SHOW(mkdir("box", 0777)), SHOW(unlink("box"));
    SHOW(open("box/a", O_RDWR | O_CREAT | O_EXCL, 0640)), SHOW(open("box/./a", O_CREAT | O_EXCL, 0));
    SHOW(write(3, "abcdef", 6)), SHOW(lseek(3, -2, SEEK_CUR)), SHOW(read(3, text, 9));
    SHOW(lseek(3, -9, SEEK_END)), SHOW(ftruncate(3, 3)), SHOW(open("box/a/b", O_RDONLY));
    SHOW(open("box/no/b", O_WRONLY | O_CREAT, 0600)), SHOW(open("box", O_WRONLY));
    SHOW(open("box/../box/a", O_RDONLY)), SHOW(write(4, "x", 1)), SHOW(close(3)), SHOW(close(3));
    SHOW(rename("box/a", "moved")), SHOW(access("box/a", F_OK)), SHOW(access("moved", X_OK));
    SHOW(fdopen(4, "w") == NULL), file = fdopen(4, "r"), SHOW(getc(file)), SHOW(fputc('x', file));
    SHOW(fclose(file)), file = fopen("moved", "a"), SHOW(fileno(file)), SHOW(ftell(file));
    SHOW(fputs("gh", file) >= 0), SHOW(getc(file)), SHOW(fclose(file));
    SHOW(stat("moved", &status)), SHOW(status.st_size), SHOW(status.st_mode), SHOW(stat("", &status));
    file = fopen("box", "r"), SHOW(getc(file)), SHOW(ferror(file)), SHOW(fopen("moved", "wx") == NULL);
    SHOW(mkstemp(pattern)), SHOW(unlink(pattern)), SHOW(umask(077));
    SHOW(setenv("A", "b", 1)), SHOW(strlen(getenv("A"))), SHOW(unsetenv("A")), SHOW(!getenv("A"));
    for (const char **name = (const char *[]){"", "/", "//", "///", "a", "a/", "/a", "//a", "a//b//", 0}; *name; name++)
        printf("%s,%s ", dirname(strdup(*name)), basename(strdup(*name)));
    SHOW(!freopen("log", "w", stderr));
    return fputs(text, stderr) < 0;
}
"#;

fn files_behave_as_the_real_ones_do() {
    let project = Project::new(&[("a.c", FILE_CALLS)]);
    generate(&project, "a.c -f main -c function");
    let tests = project.read("chaski-out/test_a.c");
    for check in [
        r#"CHECK_OUTPUT("0/0 -1/17 -1/21 3/0 -1/17 6/0 4/0 2/0 -1/22 0/0 -1/20 -1/2 -1/21 4/0 -1/9"#,
        r#"CHECK_DIRECTORY("box");"#,
        r#"CHECK_FILE("moved", "abcgh");"#,
        r#"CHECK_MODE("moved", 0640);"#,
        r#"CHECK_FILE("log", "ef");"#,
        r#"CHECK_MODE("log", 0600);"#,
    ] {
        assert_contains(&tests, check);
    }
}

const OPTIONS: &str = r#"#include <getopt.h>
#include <stdio.h>
static int flag;
static const struct option options[] = {
    {"size", 1, 0, 's'}, {"silent", 0, &flag, 7}, {"colour", 2, 0, 'c'}, {"color", 2, 0, 'c'}, {0}};
static void parse(const char *letters, char **words)
{
    int count = 0, option, index = -1;
    while (words[count])
        count++;
    for (optind = 0; (option = getopt_long(count, words, letters, options, &index)) != -1;)
        printf("%d:%s:%d:%d:%d:%d ", option, optarg ? optarg : "", optind, optopt, index, flag);
    for (printf("%d", optind); *words; words++)
        printf(" %s", *words);
    puts("");
}
#define PARSE(letters, ...) parse(letters, (char *[]){"p", __VA_ARGS__, 0})
int main(void)
{
    PARSE("ab:c::", "x", "-abq", "y", "z", "-b", "w", "-c", "-cd", "-", "-e", "--", "-a", "v");
    PARSE("+ab:", "-a", "x", "-a"), PARSE("-a", "x", "-a", "y"), PARSE("b:", "x", "-b");
    PARSE(":b:", "-z", "-b"), PARSE(":", "--size"), PARSE("a", "x", "y"), PARSE("a", "--", "x");
    PARSE("", "--size=1", "x", "--siz", "2", "--sil", "--si", "--col=a", "--colo", "--no=1");
    PARSE("", "--silent=1", "--size");
    return 0;
}
"#;

fn options_are_read_as_glibc_reads_them() {
    let project = Project::new(&[("a.c", OPTIONS)]);
    generate(&project, "a.c -f main -c function");
    let tests = project.read("chaski-out/test_a.c");
    assert_contains(&tests, "p -abq -b w -c -cd -e -- x y z - -a v");
    assert_contains(&tests, "'--si' is ambiguous; possibilities: '--size' '--silent'");
}

/// Every path is in the test's own folder, or would be if the sandbox let it through.
const CARELESS: &str = r#"#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#define UP "../../../../../../../../../../../.."
int main(int argc, char **argv)
{
    FILE *file = fopen(WORLD "/canary", "w");
    /* later */
    return remove(UP WORLD "/canary") + (file != NULL) + 0 * argc * !argv;
}
"#;

const LATER: &str = r#"truncate(WORLD "/canary", 0), unlinkat(AT_FDCWD, WORLD "/canary", 0);
    renameat(open(".", O_RDONLY), UP WORLD "/canary", AT_FDCWD, UP WORLD "/renamed");
    chmod(WORLD "/canary", 0), mkdir(UP WORLD "/made", 0700), symlink(WORLD, "door"), chdir(WORLD);
    creat("door/new", 0600), creat("new", 0600), system("echo > " WORLD "/echoed");"#;

fn no_name_leads_out_even_after_a_refactoring() {
    let project = Project::new(&[("a.c", CARELESS), ("world/canary", "alive\n")]);
    let flags = format!("'-DWORLD=\"{}\"'", project.path("world").display());
    generate(&project, &format!("a.c -f main -- {flags}"));
    let run = format!("cc -w {flags} chaski-out/test_a.c -o tests && TMPDIR=$PWD/tmp ./tests");
    project.shell(&format!("mkdir tmp && {run}")).success();

    project.write("a.c", CARELESS.replace("/* later */", LATER));
    let ran = project.shell(&run);
    assert_eq!(ran.status, 1, "{ran:?}");
    assert_contains(&ran.output, "FAIL test_main_");
    assert_eq!(project.read("world/canary"), "alive\n");
    let left = project.shell("find world tmp -mindepth 1 -perm -400; ls").output;
    assert_eq!(left, "world/canary\na.c\nchaski-out\ntests\ntmp\nworld\n");
}

fn the_solver_chooses_files_and_variables() {
    let source = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void)
{
    const char *mode = getenv("MODE");
    FILE *file = fopen("etc/app/key", "rb");
    unsigned key;
    if (!mode || strcmp(mode, "strict") != 0 || !file)
        return 1;
    if (fread(&key, sizeof key, 1, file) == 1 && key * 7 == 0x12345678)
        return 2;
    return 0;
}
"#;
    let project = Project::new(&[("a.c", source)]);
    assert_all_covered(&generate(&project, "a.c -f main --engines concolic"));
    let tests = project.read("chaski-out/test_a.c");
    for given in
        [r#"VARIABLE("MODE", "strict")"#, r#"DIRECTORY("etc/app")"#, r#"FILE("etc/app/key""#]
    {
        assert_contains(&tests, given);
    }
}

fn other_tests_fill_the_gaps_unless_main_is_named() {
    let source = r#"#include <stdio.h>
int is_debugging;
int save(const char *name)
{
    FILE *file = fopen(name, "w");
    if (!file || is_debugging)
        return 1;
    return fclose(file);
}
int purge(void) { return remove("out"); }
int main(void) { return save("out"); }
"#;
    let project = Project::new(&[("a.c", source)]);
    let result = generate(&project, "a.c");
    assert_all_covered(&result);
    project.assert_suites_pass(&result);
    let tests = project.read("chaski-out/test_a.c");
    assert_contains(&tests, "CHECK_FILE(\"out\", \"\");");
    assert_contains(&tests, "CHECK_CALLS(remove_stub, 1);");
    assert!(!tests.contains("test_save"), "{tests}");

    let result = generate(&project, "a.c -f main -o alone");
    assert_eq!(distinct(&result, "tests", "function"), ["main"]);
    let tests = project.read("alone/test_a.c");
    assert!(!tests.contains("is_debugging =") && !tests.contains("fopen"), "{tests}");
}

/// Branch coverage needs neither `-u` nor `TIP` together with a command, nor more than one command.
fn options_and_table_rows_are_seen_at_work() {
    let source = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const struct { const char *name; int price; } menu[] = {{"tea", 2}, {"cake", 5}, {"soup", 7}};
int main(int argc, char **argv)
{
    int factor = 1, tip = getenv("TIP") ? 3 : 0, at, row;
    for (at = 1; at < argc; at++) {
        if (strcmp(argv[at], "-u") == 0)
            factor = 100;
        for (row = 0; row < 3; row++)
            if (strcmp(argv[at], menu[row].name) == 0)
                printf("%d\n", factor * menu[row].price + tip);
    }
    return 0;
}
"#;
    let project = Project::new(&[("a.c", source)]);
    generate(&project, "a.c -f main");
    for (old, new) in
        [("= 100", "= 10"), ("? 3", "? 4"), (", 2}", ", 3}"), (", 5}", ", 6}"), (", 7}", ", 8}")]
    {
        project.write("a.c", source.replace(old, new));
        let ran = project.shell("cc chaski-out/test_a.c -o tests && ./tests");
        assert_contains(&ran.output, "standard output is");
    }
}

fn a_crash_gets_a_reproducer() {
    let source = "#include <string.h>
int main(int argc, char **argv)
{
    char name[4];
    strcpy(name, argv[argc - 1]);
    return name[0] == 'x';
}
";
    let project = Project::new(&[("a.c", source)]);
    let result = generate(&project, "a.c -f main");
    assert_eq!(column(&result, "faults", "certain"), ["true"]);
    let run = "cc -fsanitize=address,undefined chaski-out/faults_a.c -o faults && ./faults";
    assert_contains(&project.shell(run).output, "stack-buffer-overflow");
    project.write("a.c", source.replace("strcpy(name, argv[argc - 1])", "*name = **argv"));
    project.shell(run).success();
}

/// In C89, with a linked file, a missing function, and each way to end.
fn a_program_ends_as_a_process_does() {
    let source = r#"#include <stdio.h>
#include <stdlib.h>
void note(void);
void beep(int times);
int main(int argc, char **argv, char **variables)
{
    atexit(note);
    beep(argc + 40);
    if (argc == 2)
        exit(259);
    if (argc == 3)
        abort();
    while (argc == 4)
        beep(0);
    return printf("%d%d", !*variables, !argv[argc]) - 2;
}
"#;
    let linked = "#include <stdio.h>\nvoid note(void) { fputs(\"bye\", fopen(\"log\", \"w\")); }\n";
    let project = Project::new(&[("a.c", source), ("b.c", linked)]);
    let result = generate(&project, "a.c -f main --link b.c -- -std=c89 -pedantic -Werror");
    assert_all_covered(&result);
    project.assert_suites_pass(&result);
    let tests = project.read("chaski-out/test_a.c");
    for check in [
        "CHECK_STATUS(3);",
        "CHECK_ABORTED();",
        "STOP_AT_CALL(beep_stub",
        "CHECK_OUTPUT(\"11\");",
        "CHECK_FILE(\"log\", \"bye\");",
        "CHECK_INT(beep_times[0], 41);",
    ] {
        assert_contains(&tests, check);
    }
    project.shell("make -C chaski-out clean test CFLAGS=--coverage").success();
}
