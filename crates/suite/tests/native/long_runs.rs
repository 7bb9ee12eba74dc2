//! A run that is too long to interpret is measured natively, and its test gets more time.

use std::time::Duration;

use chaski_model::test::{Confirm, Ending, Expected, Pace, Reading, Root, Test, Verdict};

use crate::draft::{Given, int};
use crate::project::Project;

const COUNTER: &str = "#include <assert.h>
    #include <limits.h>
    #include <stdio.h>
    #include <stdlib.h>
    int tick(void);
    double half = 1;
    short count(int rounds, int how) {
        int level = how == 5 ? INT_MAX : 0;
        for (; rounds > 0; rounds--) level++;
        if (how == 1) exit(1);
        if (how == 2) abort();
        assert(how != 3);
        while (how == 4) level ^= 1;
        while (how == 6) puts(\"on and on and on and on and on and on and on and on and on\");
        if (how == 7) puts(\"done\");
        half = level / 2.0 + tick() + tick();
        return -level;
    }";

fn counter() -> Project {
    let mut project = Project::new(COUNTER, "-std=c89");
    project.stub("tick");
    project
}

fn unmeasured(project: &Project, how: i128, limit: Duration) -> Test {
    let (mut draft, half) = (project.draft(), project.global("half"));
    let script = draft.stub("tick", &[Given::Int(0)]);
    draft.test.stub_calls.push((script, 0));
    let test = draft
        .call("count", &[Given::Int(5), Given::Int(how)])
        .check(Root::Global(half), &[], project.unit.globals[half].ty, float(0.0))
        .returns(int(0));
    Test { pace: Pace::Unmeasured(limit), ..test }
}

fn float(value: f64) -> Expected {
    Expected::Float { bits: value.to_bits().into(), approximate: false }
}

#[test]
fn what_is_measured_makes_a_test_that_is_confirmed() {
    let project = counter();
    let mut test = unmeasured(&project, 0, Duration::from_secs(60));
    let verdicts = project.native().unwrap().confirm(&[test.clone()]).unwrap();
    let [Verdict::Measured(seen)] = &verdicts[..] else { panic!("{verdicts:?}") };
    let half = Reading { before: 1f64.to_bits().into(), after: 2.5f64.to_bits().into() };
    assert_eq!(seen.readings, [half, Reading { before: 0, after: -5i128 as u128 }]);
    assert_eq!(
        (&seen.ending, seen.stub_calls[0].1, seen.has_printed),
        (&Ending::Returns, 2, false)
    );

    (test.checks[0].expected, test.checks[1].expected) = (float(2.5), int(-5));
    test.stub_calls.clone_from(&seen.stub_calls);
    // The quick probes of a long test must fire just as the usual ones do.
    for pace in [Pace::Short, Pace::Long] {
        let suite = project.accept(&[Test { pace, ..test.clone() }]);
        let Verdict::Confirmed { labels, .. } = &suite.verdicts[0] else { panic!() };
        assert_eq!(*labels, seen.labels);
        for piece in ["ALLOW_SECONDS(600);", "Slow: "] {
            assert_eq!(suite.text.contains(piece), pace == Pace::Long, "{}", suite.text);
        }
        assert!(!suite.text.contains("NOTE_"), "{}", suite.text);
    }
}

#[test]
fn an_ending_is_told_from_a_fault() {
    let project = counter();
    let mut native = project.native().unwrap();
    for (how, expected) in [
        (1, "Exits(1)"),
        (2, "Aborts"),
        (3, "its native run fails: Assertion"),
        (4, "did not end in time"),
        (5, "signed integer overflow"),
        (6, "writes too much"),
        (7, "has_printed: true"),
    ] {
        let limit = if how == 4 { Duration::from_millis(50) } else { Duration::from_secs(60) };
        let verdicts = native.confirm(&[unmeasured(&project, how, limit)]).unwrap();
        assert!(format!("{verdicts:?}").contains(expected), "{how}: {verdicts:?}");
    }
}
