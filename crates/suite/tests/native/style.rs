//! Tests must read as if a person had written them.

use chaski_model::case::{Form, Pointer};
use chaski_model::test::{Ending, Expected, Root, Step, Verdict};

use crate::draft::{Given, int, to};
use crate::project::Project;

#[test]
fn a_plain_test_is_a_few_plain_lines_and_its_probes_fire() {
    let project = Project::new(
        "#include <stdint.h>
        int copy_value(const uint8_t *buf, int size, uint8_t *out, int cap) {
            if (size > cap) return -2;
            return out[0] = buf[0];
        }",
        "",
    );
    let objectives = &project.unit.objectives;
    let objective =
        objectives.position(|objective| objective.text == "size > cap is true").unwrap();
    let mut draft = project.draft();
    let buf = draft.object(project.pointee("copy_value", 0), Form::Sized, &[66, 1, 0]);
    let out = draft.zeroed(project.pointee("copy_value", 2), 1);
    draft.test.purpose = vec![objective];
    let test = draft
        .call("copy_value", &[to(buf), Given::Int(3), to(out), Given::Int(0)])
        .returns(int(-2));
    let suite = project.accept(&[test.clone(), test]);
    suite.has(&[
        "#include \"../unit.c\"\n",
        "/* Covers: `size > cap` is true. */
static void test_copy_value_returns_minus_2_when_size_above_cap(void)
{
    const uint8_t buf[3] = {66, 1};
    uint8_t out[1] = {0};

    CHECK_INT(copy_value(buf, 3, out, 0), -2);
}
",
        "test_copy_value_returns_minus_2_when_size_above_cap_2",
    ]);
    assert!(!suite.text.contains("CHECK_FLOAT") && !suite.text.contains("chaski_stub"));
    let Verdict::Confirmed { labels, .. } = &suite.verdicts[1] else { panic!() };
    let met = objectives
        .iter()
        .filter(|objective| objective.witness(|label| labels.contains(&label)).is_some());
    let met: Vec<_> = met.map(|objective| objective.text.as_str()).collect();
    assert!(met.len() == 2 && met.contains(&"size > cap is true"), "{met:?}");
}

#[test]
fn values_go_by_their_names() {
    let project = Project::new(
        "#include <stdbool.h>
        #define BUSY (-11)
        #define GONE 77
        enum mode { IDLE, FAST };
        int f(enum mode mode, bool on, char c, int n, unsigned mask, double x, const char *a, const char *b) {
            enum { LOCAL = 99 };
            return mode && on && c && n && mask && x && a != b ? BUSY : n == 1 ? GONE : LOCAL;
        }
        #undef GONE",
        "",
    );
    let test = |n: i32, mode, result| {
        let mut draft = project.draft();
        let [a, b] =
            [(); 2].map(|()| to(draft.object(project.unit.character, Form::Text, b"a??/\"\0")));
        let scalars = [mode, 1, 10, n.into(), 0xff00, 0.1f64.to_bits().into()].map(Given::Int);
        draft.call("f", &[&scalars[..], &[a, b]].concat()).returns(int(result))
    };
    project.accept(&[test(i32::MIN, 1, -11), test(1, 0, 77), test(2, 0, 99)]).has(&[
        r#"char b[] = "a?\?/\"";"#,
        r#"CHECK_INT(f(FAST, true, '\n', INT_MIN, 0xff00, 0.1, "a?\?/\"", b), BUSY);"#,
        "test_f_returns_busy",
        "test_f_returns_77",
        "test_f_returns_99",
    ]);
}

#[test]
fn a_callee_lends_a_constant_only_to_a_slot_that_it_fits() {
    let project = Project::new(
        "#define LEAF 64
        static int is_leaf(int type) { return type == LEAF; }
        int f(int type, int weight) { return is_leaf(type) + weight; }",
        "",
    );
    let mut test = project.draft().call("f", &[64, 64].map(Given::Int)).returns(int(65));
    test.labels = project.unit.labels.indices().collect();
    project.accept(&[test]).has(&["f(LEAF, 64)"]);
}

#[test]
fn calls_pass_on_results_and_handles() {
    let project = Project::new(
        "#include <stdarg.h>
        #include <stdlib.h>
        #include <string.h>
        struct list { int length; char *name; struct list *next; };
        struct list *make(const char *name) { struct list *l = calloc(1, sizeof *l); l->name = strdup(name); return l; }
        void open_list(struct list **out) { *out = make(\"x\"); }
        void join(struct list *head, struct list *tail) { head->next = tail; head->length++; }
        long last(int count, ...) { va_list v; long r = 0; va_start(v, count); while (count--) r = va_arg(v, long); va_end(v); return r; }",
        "",
    );
    let (number, list) = (project.type_named("int"), project.parameter("join", 0));
    let mut draft = project.draft();
    let name = draft.object(project.unit.character, Form::Text, b"ab\0");
    let out = draft.zeroed(list, 1);
    draft.call("make", &[to(name)]).call("open_list", &[to(out)]);
    draft.call("join", &[Pointer::Result { call: 0 }, Pointer::Stored(out)].map(Given::Pointer));
    draft.check(Root::Result(0), &[Step::Index(0), Step::Field(0)], number, int(1));
    let next_name = [Step::Index(0), Step::Field(2), Step::Index(0), Step::Field(1)];
    draft.check(
        Root::Result(0),
        &next_name,
        project.parameter("make", 0),
        Expected::Text(b"x".to_vec()),
    );
    let mut variadic = project.draft();
    let extra = variadic.value(project.type_named("long"), Given::Int(-1));
    let variadic = variadic.call("last", &[Given::Int(1), Given::Object(extra)]).returns(int(-1));
    project.accept(&[draft.ends(Ending::Returns), variadic]).has(&[
        r#"    struct list *out = NULL;

    struct list *head = make("ab");
    open_list(&out);
    join(head, out);
    CHECK_INT(head->length, 1);
    CHECK_TEXT(head->next->name, "x");
"#,
        "last(1, (long)-1)",
    ]);
}

#[test]
fn nothing_clashes_with_the_names_of_the_unit() {
    let project = Project::new(
        "#define line 3
        #define count +
        #define CHECK_INT(x) x
        #define INT_MAX 7
        #define twice(x) 0
        typedef char size_t, status;
        enum { TEST, chaski_fail };
        static int alarm = 1;
        static int fork(void) { return alarm; }
        int dup2(void) { return fork(); }
        void *malloc(unsigned long n) { static char pool[8]; return pool + n; }
        inline int half(int x) { return x / 2; }
        int (twice)(int *p, int x) { return p || !malloc(1) ? 0 : half(x) * 2 + dup2(); }
        int main(int argc, char **argv) { if (argc > 1) return **argv; }",
        "",
    );
    let null = Given::Pointer(Pointer::Null);
    let twice = project
        .draft()
        .call("twice", &[null, Given::Int(i32::MAX.into())])
        .returns(int(i32::MAX.into()));
    let main = project.draft().call("main", &[Given::Int(0), null]).returns(int(0));
    let own = project.draft().call("dup2", &[]).returns(int(1));
    let suite = project.accept(&[twice, main, own]);
    suite.has(&["CHECK_INT_((twice)(0, 0x7fffffff), 0x7fffffff);", "CHECK_INT_(main(0, 0), 0);"]);
    let Verdict::Confirmed { labels, .. } = &suite.verdicts[2] else { panic!() };
    assert_eq!(labels.len(), 2, "a renamed function keeps its labels");
}
