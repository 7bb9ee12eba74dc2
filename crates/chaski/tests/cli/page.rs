//! The HTML report, used in headless Chromium by the scripts in `tests/browser`.

use std::fs;
use std::path::Path;

use chaski_model::diagnosis::{Blocker, Remedy};
use chaski_model::evidence::Part;
use chaski_model::fault::FaultKind;
use chaski_model::findings::Guess;
use chaski_model::insight::Listing;
use chaski_model::objective::{Cause, Location};
use chaski_model::proof::{Method, Proof};
use chaski_model::record::*;
use chaski_model::tree::{Ending, Node, Tree};
use chaski_report::html::{self, SourceFile};
use serde_json::Value;

use crate::project::{Project, Ran, SIGN, rows};

trials![
    an_objective_leads_to_its_test_proof_or_diagnosis,
    the_tree_can_be_walked_folded_zoomed_and_coloured,
    markup_stays_text,
    statuses_are_on_the_right_lines_or_on_none,
    sources_are_found_from_any_folder,
    a_large_report_draws_only_what_is_in_sight,
];

const EVERY_STATUS: &str = "\
int both(int a, int b)
{
    if (a > 3 && b > 4)
        return 1;
    return 0;
}

int never(int x)
{
    if (x > 5)
        if (x < 2)
            return 1;
    return 0;
}

static int mix(int x)
{
    __asm__(\"rorl $3, %0\" : \"+r\"(x));
    return x;
}

int hidden(int x)
{
    if (x > 0) {
        x = mix(x);
        if (x == 1234567)
            return 1;
    }
    return 0;
}

int share(int parts)
{
    return 100 / parts;
}

int last(const char *bytes, unsigned length)
{
    return length ? bytes[length - 1] : 0;
}
";

#[track_caller]
fn browse(project: &Project, page: &str, script: &str, arguments: &[&str]) {
    project.write("report.html", page);
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser").join(script);
    Ran::of(project.command("node").arg(script).arg("report.html").args(arguments)).success();
}

fn page_of(project: &Project) -> String {
    project.run("report --format html").success()
}

fn an_objective_leads_to_its_test_proof_or_diagnosis() {
    let project = Project::new(&[("unit.c", EVERY_STATUS)]);
    let result = project.generate("unit.c -c function,branch,mcdc-unique");
    browse(&project, &page_of(&project), "evidence.js", &[&result.to_string()]);
}

fn the_tree_can_be_walked_folded_zoomed_and_coloured() {
    let source = include_str!("../../../../examples/cases/zero_divisor.c");
    let project = Project::new(&[("unit.c", source)]);
    project.generate("unit.c");
    browse(&project, &page_of(&project), "tree.js", &[]);
}

fn statuses_are_on_the_right_lines_or_on_none() {
    let text = "/* déjà\n   vu */\nint f(int x)\n{\n    if (x > 5 && x < 2)\n        return 1;\n    return 0;\n}\n";
    let odd = "sub folder/<b>&amp;\"#?.c";
    let project = Project::new(&[(odd, text), ("edited.c", text), ("gone.c", text)]);
    let windows = text.replace('\n', "\r\n");
    project.write("latin.c", Vec::from_iter(windows.chars().map(|it| it as u8)));
    project.write("marked.c", format!("\u{feff}{windows}"));
    project.run(&format!("prove latin.c marked.c '{odd}' edited.c gone.c")).success();
    project.write("edited.c", format!("\n{text}"));
    fs::remove_file(project.path("gone.c")).unwrap();
    browse(&project, &page_of(&project), "sources.js", &[]);
}

fn sources_are_found_from_any_folder() {
    let header = "static inline int share(int parts) { return 100 / parts; }\n";
    let source = format!("#include \"share.h\"\nint f(int n) {{ return share(n); }}\n{SIGN}");
    let project = Project::new(&[("src/unit.c", &source), ("include/share.h", header)]);
    project.generate("src/unit.c -- -Iinclude");
    let out = project.path("chaski-out");
    let texts = || {
        let page = chaski::Report::load(&out).unwrap().to_html_from(&out);
        let json = page.split("id=\"data\">").nth(1).unwrap().split("</script>").next().unwrap();
        let data: Value = serde_json::from_str(json).unwrap();
        Vec::from_iter(rows(&data, "files").iter().map(|it| it["text"].as_str().map(String::from)))
    };
    assert_eq!(texts(), [Some(source.clone()), Some(header.into())]);
    project.write("include/share.h", format!("\n{header}"));
    assert_eq!(texts(), [Some(source.clone()), None]);
}

fn objective(function: &str, location: Location, outcome: Outcome) -> ObjectiveRecord {
    ObjectiveRecord {
        justification: None,
        id: format!("{function}{}", location.line),
        criterion: "branch".into(),
        function: function.into(),
        location,
        text: function.into(),
        outcome,
        overturned: None,
        interpreted: false,
        parts: Vec::new(),
        ways: Vec::new(),
    }
}

fn invented_page(results: &Results, notes: &[String], source: &str) -> String {
    html::page(results, notes, &|_, name| {
        Ok(SourceFile { real_path: name.into(), bytes: source.into() })
    })
}

fn markup_stays_text() {
    let markup = "<!--<script></script><img src=x onerror=alert(1)>\"'&lt;{data}${x}";
    let word = || format!("{markup}\u{202e}\x1b[2J\0");
    let at = |line| Location { file: word().into(), line, column: 1 };
    let proof = Proof {
        reason: word(),
        method: Method::Solver,
        behind_fault: None,
        assumptions: vec![word()],
    };
    let outcomes = [
        Outcome::Covered { tests: vec![word()], on_fault_path: false },
        Outcome::Uncoverable(proof),
        Outcome::Unknown { cause: Cause::Solver, reason: word() },
    ];
    let objectives = outcomes.into_iter().zip(1..).map(|(outcome, line)| ObjectiveRecord {
        criterion: word(),
        parts: vec![Part { vector: word() + " is true", ..Part::default() }],
        ways: vec![vec![0]],
        ..objective(&word(), at(line), outcome)
    });
    let mut unit = UnitRecord { objectives: objectives.collect(), ..UnitRecord::default() };
    unit.provenance.source = word().into();
    unit.provenance.flags.push(word().into());
    unit.guesses.push(Guess { owner: word(), text: word() });
    unit.tests.push(TestRecord {
        name: word(),
        function: word(),
        origin: TestOrigin::Generated,
        white_box: false,
        reproducer: false,
    });
    unit.faults.push(FaultRecord {
        kind: FaultKind::OutOfBounds,
        location: at(4),
        function: word(),
        certain: true,
        test: Some(word()),
        source_line: Some(word().into()),
    });
    let options = vec!["--stub".into(), "a b;*".into()];
    unit.insight.blockers.push(Blocker {
        function: word(),
        file: word(),
        line: 3,
        text: word(),
        cause: Cause::Solver,
        reason: word(),
        evidence: vec![word()],
        remedies: vec![Remedy { text: word(), options, toml: word(), ..Remedy::default() }],
        objectives: vec![word() + "3"],
    });
    unit.insight.listings.insert(word(), Listing { text: word(), ..Listing::default() });
    let ending = Some(Ending::Returns { result: word() });
    let leaf = Node { parent: Some(0), line: 3, condition: word(), ending, ..Node::default() };
    let nodes = vec![Node::default(), Node { test: Some(word()), ..leaf }];
    unit.insight.trees.push(Tree { function: word(), file: word(), nodes, ..Tree::default() });
    let skipped = vec![Skipped { key: "".into(), source: word().into(), reason: word() }];
    let page = invented_page(
        &Results { units: vec![unit], skipped },
        &[word()],
        &(word() + "\n").repeat(4),
    );
    assert!(!page.contains(['\x1b', '\0', '\u{202e}']));
    browse(&Project::new(&[]), &page, "hostile.js", &[markup]);
}

fn a_large_report_draws_only_what_is_in_sight() {
    let objectives = (0..20_000).map(|index| {
        let location = Location { file: "a.c".into(), line: 10 * index + 1, column: 1 };
        let unknown = Outcome::Unknown { cause: Cause::Budget, reason: String::new() };
        objective(&format!("f{}", index / 10), location, unknown)
    });
    let nodes = (0..8191u32).map(|index| Node {
        parent: index.checked_sub(1).map(|it| it / 2),
        line: index + 1,
        condition: format!("x == {index}"),
        runs: 1,
        ending: (index >= 4095).then_some(Ending::Aborts),
        ..Node::default()
    });
    let mut unit = UnitRecord { objectives: objectives.collect(), ..UnitRecord::default() };
    unit.provenance.source = "a.c".into();
    let tree = Tree { function: "f0".into(), file: "a.c".into(), ..Tree::default() };
    unit.insight.trees.push(Tree { nodes: nodes.collect(), ..tree });
    let source = String::from_iter((1..=200_000).map(|line| format!("line {line}\n")));
    let page = invented_page(&Results { units: vec![unit], skipped: Vec::new() }, &[], &source);
    browse(&Project::new(&[]), &page, "large.js", &[]);
}
