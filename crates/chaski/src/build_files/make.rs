//! The Makefile. A user's text goes only into recipes, where a shell reads it, unless it is plain.

use std::ffi::OsStr;

use super::{Graph, Object, Program, Role, escaped, quoted};

const HEAD: &str = "#
#   make          builds the tests
#   make test     runs them
#   make faults   runs the reproducers, and fails while any fault is still there
#
# CC, CFLAGS, LDFLAGS and LDLIBS are yours to set.
";

/// make puts a variable of its command line into the environment.
const UNITY_DIR: &str = "\"$${UNITY_DIR:?set it to the folder of unity.c}\"";

const TARGETS: &str = "
RUN = status=0; for program in $^; do echo \"== $${program\\#\\#*/}\"; $$program || status=1; done; exit $$status

all: $(TESTS)

test: $(TESTS)
\t@$(RUN)

faults: $(FAULTS)
\t@$(RUN)

clean:
\trm -rf $(BUILD)

$(BUILD):
\tmkdir -p $@

.PHONY: all test faults clean always
";

/// The text, and a note for each file that make cannot build.
pub(super) fn text(graph: &Graph) -> (Vec<u8>, Vec<String>) {
    let list = |is_faults| -> String {
        let programs = graph.programs.iter().filter(|program| program.is_faults == is_faults);
        programs.map(|program| format!(" \\\n    $(BUILD)/{}", program.name)).collect()
    };
    let variables = [
        (Role::Unity, "# UNITY_DIR must name the folder of unity.c.\n"),
        (Role::Gtest, "# CXX and CXXFLAGS compile GoogleTest's side of the tests.\n"),
    ];
    let variables = String::from_iter(variables.iter().filter(|it| graph.has(it.0)).map(|it| it.1));
    let variables = variables
        + if graph.programs.iter().any(|it| graph.tests_cxx(it)) {
            "# So are CXX and CXXFLAGS, for C++.\n"
        } else {
            ""
        };
    let mut text = format!(
        "{HEAD}{variables}\nBUILD = .build\n\nTESTS ={}\n\nFAULTS ={}\n{TARGETS}",
        list(false),
        list(true)
    )
    .into_bytes();
    let mut notes = Vec::new();
    let links = graph
        .programs
        .iter()
        .map(|program| (link(graph, program), &graph.objects[program.objects[0]]));
    let checks =
        graph.programs.iter().filter_map(|it| Some((check(it)?, &graph.objects[it.objects[0]])));
    let compilations = graph.objects.iter().map(|it| (compile(it), it));
    for ((head, recipe), object) in links.chain(checks).chain(compilations) {
        text.extend(format!("\n{head}\n\t").bytes());
        if recipe.contains(&b'\n') {
            let problem = "make cannot express a line break in its path or flags; use CMake";
            notes.push(format!("{}: {problem}", object.file.display()));
            text.extend(format!("@echo '$@: {problem}' >&2; false").bytes());
        } else {
            text.extend(recipe);
        }
        text.push(b'\n');
    }
    text.extend(b"\n-include $(wildcard $(BUILD)/*.d)\n");
    notes.sort();
    notes.dedup();
    (text, notes)
}

/// The first line of a rule, and its recipe.
type Rule = (String, Vec<u8>);

fn link(graph: &Graph, program: &Program) -> Rule {
    let driver = if graph.tests_cxx(program) { "$(CXX) $(CXXFLAGS)" } else { "$(CC) $(CFLAGS)" };
    let objects =
        program.objects.iter().map(|at| format!(" $(BUILD)/{}.o", graph.objects[*at].name));
    let recipe =
        [driver.as_bytes(), b" $(LDFLAGS) -o $@ $^", &*words(&program.link_flags), b" $(LDLIBS)"];
    (format!("$(BUILD)/{}:{}", program.name, objects.collect::<String>()), recipe.concat())
}

/// It runs on every build, since a copy is stale whether its source is newer or older.
fn check(Program { name, check, .. }: &Program) -> Option<Rule> {
    let head = format!("$(BUILD)/{name}: | $(BUILD)/{name}.check\n$(BUILD)/{name}.check: always");
    Some((head, [b"@sh", &*words(&[check.as_ref()?])].concat()))
}

/// An object whose sources make cannot name is built every time.
fn compile(object: &Object) -> Rule {
    let (prerequisites, tracking) = match object.has_plain_paths {
        _ if object.role == Role::Unity => ("always".to_owned(), ""),
        true => (format!("{} Makefile", object.file.display()), " -MMD -MP"),
        false => ("always".to_owned(), ""),
    };
    let (compiler, flags) = match object.role {
        _ if object.is_cxx() => ("$(CXX)", "$(CXXFLAGS)".to_owned()),
        Role::UnityTests => ("$(CC)", format!("-isystem {UNITY_DIR} $(CFLAGS)")),
        _ => ("$(CC)", "$(CFLAGS)".to_owned()),
    };
    let file = match object.role {
        Role::Unity => format!(" {UNITY_DIR}/unity.c").into_bytes(),
        _ => words(&[&object.file]),
    };
    let options = format!(" {flags}{tracking} -c -o $@");
    let recipe = [compiler.as_bytes(), &words(&object.flags), options.as_bytes(), &file];
    (format!("$(BUILD)/{}.o: {prerequisites} | $(BUILD)", object.name), recipe.concat())
}

fn words(words: &[impl AsRef<OsStr>]) -> Vec<u8> {
    escaped(&quoted(words), b'$', "$$")
}
