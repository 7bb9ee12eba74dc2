//! Stubs, callbacks, allocations, streams and registers answer from the test, and only from it.

use std::fs;

use chaski_model::case::{Form, Pointer, Source};
use chaski_model::test::{Ending, Expected, Root, Test};

use crate::draft::{Given, int, to};
use crate::project::{Project, measure, shell};

const SENSORS: &str = "struct reading { short kpa; char quality; };
    struct ops { int (*send)(char byte); void (*reset)(void); };
    extern int sensor_read(unsigned channel, struct reading *out);
    extern struct reading spare(int values[4], ...);
    extern void panic(int code) __attribute__((noreturn));
    extern const int limit;
    extern short table[];
    int sum(void) {
        struct reading r = {0, 0};
        int total = spare(0).kpa + table[1];
        unsigned i;
        for (i = 0; sensor_read(i, &r) == 0; i++)
            if ((total += r.kpa) > limit) panic(total);
        return total;
    }
    int both(const struct ops *a, const struct ops *b) { a->reset(); return a->send('x') - b->send('y'); }";

fn sensor_tests(project: &Project) -> Vec<Test> {
    let number = project.type_named("int");
    let sum = |results: &[i128], limit| {
        let mut draft = project.draft();
        let results: Vec<_> = results.iter().copied().map(Given::Int).collect();
        let script = draft.stub("sensor_read", &results);
        let out = draft.object(project.type_named("struct reading"), Form::Value, &[7, 0, 0, 0]);
        draft.test.case.scripts[script].answers[0].outputs.push((1, out));
        let table = draft.object(project.type_named("short"), Form::Value, &[0, 0, 1, 0]);
        draft.set("limit", Given::Int(limit)).set("table", Given::Object(table)).call("sum", &[]);
        (draft, script)
    };
    let (mut returns, script) = sum(&[0, 0, 1], 100);
    returns.test.stub_calls.push((script, 3));
    let channel = Root::StubArgument { script, call: 2, position: 0 };
    returns.check(channel, &[], project.parameter("sensor_read", 0), int(2));
    let (mut endless, script) = sum(&[0], 1000);
    let (mut panics, reads) = sum(&[0], 20);
    let panic = panics.stub("panic", &[]);
    panics.test.stub_calls.push((reads, 3));

    let mut both = project.draft();
    let fields = &project.unit.types.record(project.pointee("both", 0)).unwrap().fields;
    let [a, b] = [5, 2].map(|result| {
        let ops = both.zeroed(project.pointee("both", 0), 1);
        for (field, results) in fields.iter().zip([&[Given::Int(result)][..], &[]]) {
            let ty = project.unit.types.pointee(field.ty).unwrap();
            let script =
                both.script(Source::Callback { name: field.name.clone(), ty }, number, results);
            both.edit(ops)
                .set_pointer(field.bit_offset as u32 / 8, Some(Pointer::Callback(script)));
        }
        to(ops)
    });
    vec![
        returns.returns(int(15)),
        endless.ends(Ending::CutOff { script, call: 5 }),
        panics.ends(Ending::CutOff { script: panic, call: 0 }),
        both.call("both", &[a, b]).returns(int(3)),
    ]
}

#[test]
fn stubs_and_callbacks_follow_their_scripts() {
    for flags in ["-std=c89 -pedantic", "-std=c11 -pedantic"] {
        let mut project = Project::new(SENSORS, flags);
        project.stub("sensor_read spare panic");
        project.undefined_globals = vec![project.global("limit"), project.global("table")];
        let suite = project.accept(&sensor_tests(&project));
        suite.has(&[
            "CHECK_UINT(sensor_read_channel[2], 2);",
            "CHECK_CALLS(sensor_read_stub, 3);",
            "CHECK_CUT_OFF(sum(), panic_stub, 1);",
            "int send_answers[1] = {5};",
        ]);
    }
}

const FILES: &str = "#include <fcntl.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int elsewhere(const char *path);
    int touch(const char *path) {
        FILE *file = fopen(path, \"w\");
        int first;
        if (!file) return remove(path) + fork() + !getenv(\"PATH\") + open(path, O_CREAT, 0600) + elsewhere(path);
        first = fgetc(file);
        fseek(file, 0, SEEK_END);
        fputs(\"!\", file);
        fclose(file);
        return first + getchar();
    }";

const LINKED: &str = "#include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int missing(void);
    static void spoil(void) { FILE *file = fopen(\"precious\", \"w\"); if (file) fclose(file); }
    __attribute__((constructor)) static void first(void) { spoil(); atexit(spoil); }
    __attribute__((destructor)) static void last(void) { spoil(); }
    int elsewhere(const char *path) { return *path ? remove(path) + (fopen(path, \"w\") != 0) : missing() + getpid() + unlink(path); }";

#[test]
fn the_world_is_not_touched_by_the_unit_or_by_linked_files() {
    for is_linked in [false, true] {
        let mut project = Project::new(FILES, "-D_FILE_OFFSET_BITS=64");
        project.stub(&format!(
            "fopen remove fork getenv open {}",
            if is_linked { "" } else { "elsewhere" }
        ));
        if is_linked {
            project.link(LINKED);
            project.foreign_symbols = ["missing", "getpid", "unlink"].map(String::from).into();
        }
        let precious = project.root.path().join("precious");
        fs::write(&precious, "kept").unwrap();
        let path = format!("{}\0", precious.display());
        let [mut closed, mut open] = [(); 2].map(|()| project.draft());
        for draft in [&mut closed, &mut open] {
            let path = draft.object(project.unit.character, Form::Text, path.as_bytes());
            draft.call("touch", &[to(path)]);
        }
        closed.stub("remove", &[Given::Int(10), Given::Int(0)]);
        let content = open.object(project.unit.byte, Form::Content, b"\x01b");
        open.stub("fopen", &[Given::Pointer(Pointer::Stream(content))]);
        open.test.case.standard_input =
            Some(open.object(project.unit.byte, Form::Content, b"\x02"));
        open.check(
            Root::Stream(content),
            &[],
            project.unit.byte,
            Expected::Bytes(b"\x01b!".to_vec()),
        );
        let suite = project.accept(&[closed.returns(int(11)), open.returns(int(3))]);

        // Coverage runtimes call fopen, getenv and getpid themselves.
        let command = suite.published.test_command.replacen(
            "cc ",
            "cc -O2 -D_FORTIFY_SOURCE=2 --coverage ",
            1,
        );
        let ran = shell(&command);
        assert!(ran.status.success(), "{ran:?}");
        let written =
            fs::read_dir(&project.tests_folder).unwrap().map(|entry| entry.unwrap().path());
        assert!(
            written.filter_map(|path| Some(path.extension()? == "gcda")).any(|is_counts| is_counts)
        );
        let (ran, has_counts) = measure(&project, &suite.published.test_command);
        assert!(ran.status.success() && has_counts, "{ran:?}");
        assert_eq!(fs::read(&precious).unwrap(), b"kept");
    }
}

#[test]
fn the_allocations_of_linked_files_are_counted_and_those_of_the_library_are_not() {
    let mut project = Project::new(
        "#include <stdlib.h>
        #include <string.h>
        void *other(void);
        static struct { void *(*malloc)(size_t); } hooks = { malloc };
        int failures(char *old) {
            int mask = !other();
            mask |= !hooks.malloc(1) << 1;
            mask |= !strdup(\"a\") << 2;
            mask |= !calloc(1, 1) << 3;
            return mask | !realloc(old, 9) << 4;
        }",
        "",
    );
    project.link(
        "#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        void *other(void) {
            char *text = puts(\"buffered\") < 0 ? 0 : strndup(\"ab\", 1), *block = text ? malloc(99) : 0;
            if (block) memset(block, 0, 99);
            free(text);
            return block;
        }",
    );
    let test = |failing: &[u32], mask| {
        let mut draft = project.draft();
        let old = draft.zeroed(project.unit.character, 2);
        draft.edit(old).on_heap = true;
        draft.test.case.failing_allocations = failing.to_vec();
        draft.call("failures", &[to(old)]).returns(int(mask))
    };
    let suite = project.accept(&[
        test(&[], 0),
        test(&[0], 0b00001),
        test(&[1, 2, 4], 0b01011),
        test(&[3, 5, 6], 0b10100),
    ]);
    let (ran, has_counts) = measure(&project, &suite.published.test_command);
    assert!(ran.status.success() && has_counts, "{ran:?}");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn registers_answer_each_read_and_keep_the_last_write() {
    let project = Project::new(
        "unsigned poll_at(unsigned long base) {
            volatile unsigned *control = (volatile unsigned *)base, polls = 0;
            __asm__ volatile(\"orl $1, %0\" : \"+m\"(*control));
            while (control[1] == 0) polls++;
            return polls + *control;
        }",
        "-std=c89 -pedantic",
    );
    let word = project.type_named("unsigned int");
    let draft = |address: u64, status: &[Given]| {
        let mut draft = project.draft();
        let control =
            draft.script(Source::Register { address, bytes: 4 }, word, &[8, 100].map(Given::Int));
        let status =
            draft.script(Source::Register { address: address + 4, bytes: 4 }, word, status);
        // The answers need not have the register's type.
        for object in &mut draft.test.case.objects {
            (object.element, object.count) = (project.unit.byte, 4);
        }
        draft.call("poll_at", &[Given::Int(address.into())]);
        (draft, control, status)
    };
    let (mut ready, control, _) = draft(0x4000_2000, &[0, 0, 1].map(Given::Int));
    let (mut never, _, script) = draft(0x4000_2000, &[]);
    let suite = project.confirm(&[
        ready.check(Root::Register(control), &[], word, int(9)).returns(int(102)),
        never.ends(Ending::CutOff { script, call: 50 }),
        draft(16, &[Given::Int(1)]).0.returns(int(100)),
    ]);
    let [reason] = suite.reasons()[..] else { panic!("{:?}", suite.reasons()) };
    assert!(reason.ends_with("cannot map the register at 0x10"), "{reason}");
    assert!(!suite.text.contains("diagnostic ignored"), "{}", suite.text);
}
