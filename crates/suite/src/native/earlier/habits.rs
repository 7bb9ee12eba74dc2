//! Carries the names and pragmas of a test file over to the one that replaces it.

use std::collections::{HashMap, HashSet};

use chaski_model::case::TestCase;
use chaski_model::test::Test;

use crate::Native;
use crate::layout::Kind;
use crate::print::{Compiler, Scope};

/// What a new file keeps of the one that it replaces.
#[derive(Default)]
pub(in crate::native) struct Habits {
    names: HashMap<TestCase, String>,
}

impl Habits {
    /// A test keeps its name unless that tells of an outcome which it no longer has.
    pub fn names(&self, scope: &Scope, tests: &[Test]) -> Vec<String> {
        let mut taken = HashSet::new();
        let kept = Vec::from_iter(tests.iter().map(|test| {
            let earlier = self.names.get(&test.case)?;
            let plain = scope.names(std::slice::from_ref(test)).pop()?;
            let rest = earlier.strip_prefix(&plain)?;
            let is_true =
                rest.is_empty() || rest.starts_with('_') && !rest.starts_with("_returns_");
            (is_true && scope.own(earlier) == *earlier && taken.insert(earlier.clone()))
                .then_some(earlier)
        }));
        let fresh = scope.names(tests);
        let wished = HashSet::<_>::from_iter(&fresh);
        let name = |(kept, fresh): (Option<&String>, &String)| match kept {
            Some(name) => name.clone(),
            None if taken.insert(fresh.clone()) => fresh.clone(),
            None => (2..)
                .map(|number| format!("{fresh}_case_{number}"))
                .find(|it| !wished.contains(it) && scope.own(it) == *it && taken.insert(it.clone()))
                .unwrap_or_default(),
        };
        kept.into_iter().zip(&fresh).map(name).collect()
    }
}

impl Native<'_> {
    /// Gives these inputs the names that they had, and turns off the warnings that the earlier
    /// files do: the compiler that drew one may not be on this machine.
    pub fn follow_earlier(&mut self, names: HashMap<TestCase, String>) {
        self.earlier = Habits { names };
        for kind in [Kind::Tests, Kind::Faults] {
            let text = std::fs::read(self.layout.folder.join(self.layout.file_name(kind)));
            let text = String::from_utf8_lossy(&text.unwrap_or_default()).into_owned();
            let heading = text.lines().take_while(|line| !line.starts_with("static "));
            let silenced = heading.filter_map(|line| {
                let (name, option) =
                    line.strip_prefix("#pragma ")?.split_once(" diagnostic ignored ")?;
                let compiler =
                    [Compiler::Clang, Compiler::Gcc].into_iter().find(|it| it.name() == name)?;
                Some((compiler, option.trim_matches('"').to_owned()))
            });
            self.lessons.silence(kind, silenced.collect());
        }
    }
}
