//! C++ beyond one run of `gen` on one file, which the files under `cases/cxx` test.

use serde_json::Value;

use crate::project::{Project, assert_all_covered, assert_contains, column, rows};
use crate::replay::{build, replay};

trials![
    the_guide_works,
    a_changed_value_fails_the_tests_of_both_runners,
    a_class_of_another_file_is_made_once_that_is_linked,
    an_existing_suite_is_measured_and_topped_up,
    methods_take_postconditions_and_goals,
    what_is_for_c_alone_is_refused,
];

const TURNSTILE: &str = include_str!("../../../../examples/turnstile.cpp");

const GAUGE_HEADER: &str = "namespace lab {
class Gauge {
public:
    explicit Gauge(int start);
    virtual ~Gauge();
    int read(int scale) const;
private:
    int level_;
};
}
";

const GAUGE: &str = "#include \"gauge.hpp\"
namespace lab {
Gauge::Gauge(int start) : level_(start & 15) {}
Gauge::~Gauge() {}
int Gauge::read(int scale) const
{
    if (scale == 3)
        return level_ + 100;
    return level_;
}
}
";

fn with_gauge(name: &str, text: &str) -> Project {
    Project::new(&[("gauge.hpp", GAUGE_HEADER), ("gauge.cpp", GAUGE), (name, text)])
}

fn having<'a>(result: &'a Value, status: &str) -> Vec<&'a Value> {
    rows(result, "objectives").iter().filter(|it| it["status"] == status).collect()
}

fn the_guide_works() {
    let project = Project::new(&[("turnstile.cpp", TURNSTILE)]);
    project.follow_guide(include_str!("../../../../docs/cxx.md"));
    assert_all_covered(&project.report());
    let tests = project.read("chaski-out/test_turnstile.cpp");
    assert_contains(&tests, "std::invalid_argument, \"the fare must be positive\")");
}

fn a_changed_value_fails_the_tests_of_both_runners() {
    let source =
        "#include <string>\nstd::string name(int n) { return n == 1 ? \"one\" : \"many\"; }\n";
    for framework in ["plain", "gtest"] {
        let project = Project::new(&[("a name.cpp", source)]);
        let arguments = format!("'a name.cpp' --framework {framework}");
        assert_all_covered(&project.generate(&arguments));
        project.write("a name.cpp", source.replace("many", "several"));
        let tests = project.shell("make -s -C chaski-out test 2>&1");
        assert_ne!(tests.status, 0);
        assert_contains(&tests.output, "is \"several\", expected \"many\"");
        let again = project.run(&format!("gen {arguments}"));
        assert_eq!(again.status, 1, "{}", again.errors);
    }
}

fn a_class_of_another_file_is_made_once_that_is_linked() {
    let user = "#include \"gauge.hpp\"\nint full(const lab::Gauge &it) { return it.read(0) == 9 ? 1 : 0; }\n";
    let project = with_gauge("user.cpp", user);
    let alone = project.generate("user.cpp -o alone");
    assert_eq!(having(&alone, "unknown").len(), 3);
    assert_contains(&column(&alone, "objectives", "reason")[0], "link the file");
    let linked = project.generate("user.cpp --link gauge.cpp");
    assert_all_covered(&linked);
    project.assert_suites_pass(&linked);
}

fn an_existing_suite_is_measured_and_topped_up() {
    let suite = "#include \"gauge.hpp\"\nint main() { return lab::Gauge(1).read(3) - 101; }\n";
    let project = with_gauge("suite.cpp", suite);
    build(&project, "chaski-cxx -O2 gauge.cpp suite.cpp -o suite");
    let replayed = replay(&project, "gauge.cpp -- ./suite").json();
    let missed = Vec::from_iter(having(&replayed, "unknown").into_iter().map(|it| &it["text"]));
    assert_eq!(missed, ["scale == 3 is false"]);
    let topped = project.generate("gauge.cpp");
    assert_all_covered(&topped);
    assert_eq!(project.read("chaski-out/test_gauge.cpp").matches("static void test_").count(), 1);
}

fn methods_take_postconditions_and_goals() {
    let project = with_gauge("unused.txt", "");
    let checked =
        project.run("check gauge.cpp -f read --steps 500000 --ensures 'result <= self.read(0)'");
    assert_contains(&checked.output, "scale = 3");
    let reached = project.run("reach gauge.cpp:8").success();
    assert_contains(&reached, "gauge.read(3)");
}

fn what_is_for_c_alone_is_refused() {
    let project = with_gauge("unused.txt", "");
    project.run("gen gauge.cpp --framework unity").assert_refused(&["C++", "Unity"]);
    project.run("gen gauge.cpp --stub 'lab::Gauge::read'").assert_refused(&["cannot be a stub"]);
    project.run("gen gauge.cpp -- -std=c++98").assert_refused(&["C++11"]);
}
