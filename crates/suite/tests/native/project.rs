//! A unit in a temporary folder, with all that confirming its tests needs.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use chaski_front::{Criteria, Source, Toolchain};
use chaski_model::test::{Confirm, Test, Verdict};
use chaski_model::types::TypeId;
use chaski_model::unit::{FunctionId, GlobalId, Unit};
use chaski_suite::{Error, Native, Plan, Published};
use tempfile::TempDir;

pub struct Project {
    pub root: TempDir,
    pub unit: Unit,
    pub stubbed: Vec<FunctionId>,
    pub undefined_globals: Vec<GlobalId>,
    pub foreign_symbols: Vec<String>,
    pub tests_folder: PathBuf,
    toolchain: Toolchain,
    criteria: Criteria,
    source: Source,
    linked: Vec<Source>,
    objects: chaski_suite::ObjectCache,
}

impl Project {
    pub fn new(code: &str, flags: &str) -> Self {
        Self::at("unit.c", code, flags)
    }

    pub fn at(path: &str, code: &str, flags: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), code).unwrap();
        let flags = flags.split_whitespace().map(Into::into).collect();
        let source = Source { path: path.into(), flags, directory: root.path().to_owned() };
        let (toolchain, criteria) = (Toolchain::find().unwrap(), Criteria::default());
        Self {
            unit: chaski_front::analyse(&toolchain, &source, &criteria).unwrap().unit,
            stubbed: Vec::new(),
            undefined_globals: Vec::new(),
            foreign_symbols: Vec::new(),
            tests_folder: root.path().join("out"),
            linked: Vec::new(),
            objects: Default::default(),
            root,
            toolchain,
            criteria,
            source,
        }
    }

    pub fn link(&mut self, code: &str) {
        fs::write(self.root.path().join("linked.c"), code).unwrap();
        self.linked.push(Source { path: "linked.c".into(), ..self.source.clone() });
    }

    pub fn stub(&mut self, names: &str) {
        self.stubbed = names.split_whitespace().map(|name| self.function(name)).collect();
    }

    pub fn function(&self, name: &str) -> FunctionId {
        self.unit.function_named(name).unwrap_or_else(|| panic!("no function {name}"))
    }

    pub fn global(&self, name: &str) -> GlobalId {
        self.unit.globals.position(|global| global.name == name).unwrap()
    }

    pub fn parameter(&self, function: &str, position: usize) -> TypeId {
        self.unit.functions[self.function(function)].parameters[position].ty
    }

    pub fn pointee(&self, function: &str, position: usize) -> TypeId {
        self.unit.types.pointee(self.parameter(function, position)).unwrap()
    }

    pub fn type_named(&self, name: &str) -> TypeId {
        let types = &self.unit.types.types;
        types
            .position(|ty| ty.name.as_deref() == Some(name) && !ty.is_const && !ty.is_volatile)
            .unwrap()
    }

    pub fn native(&self) -> Result<Native<'_>, Error> {
        Native::new(Plan {
            toolchain: &self.toolchain,
            source: &self.source,
            linked: &self.linked,
            copies: None,
            objects: &self.objects,
            assertion_handlers: None,
            unit: &self.unit,
            criteria: &self.criteria,
            tests_folder: &self.tests_folder,
            stubbed: &self.stubbed,
            undefined_globals: &self.undefined_globals,
            foreign_symbols: &self.foreign_symbols,
            linked_allocations_can_fail: !self.linked.is_empty(),
            framework: Default::default(),
            platform: None,
            runner: None,
            jobs: 2,
        })
    }

    /// Confirms the tests, and publishes those that pass.
    pub fn confirm(&self, tests: &[Test]) -> Suite {
        let mut native = self.native().unwrap();
        let verdicts = native.confirm(tests).unwrap_or_else(|error| panic!("{error}"));
        let confirmed = verdicts.iter().zip(tests).filter_map(|(verdict, test)| match verdict {
            Verdict::Confirmed { name, .. } => Some((name.clone(), test.clone())),
            _ => None,
        });
        let published = native.publish(&confirmed.collect::<Vec<_>>()).unwrap();
        Suite { text: fs::read_to_string(&published.test_file).unwrap(), verdicts, published }
    }

    /// Expects every test to be confirmed, in a file that had to turn no warning off.
    pub fn accept(&self, tests: &[Test]) -> Suite {
        let suite = self.confirm(tests);
        assert_eq!(suite.reasons(), [""; 0], "\n{}", suite.text);
        assert!(!suite.text.contains("diagnostic ignored"), "{}", suite.text);
        suite
    }
}

pub struct Suite {
    pub verdicts: Vec<Verdict>,
    pub published: Published,
    pub text: String,
}

impl Suite {
    pub fn reasons(&self) -> Vec<&str> {
        let reasons = self.verdicts.iter().filter_map(|verdict| match verdict {
            Verdict::Rejected { reason } => Some(reason.as_str()),
            _ => None,
        });
        reasons.collect()
    }

    #[track_caller]
    pub fn has(&self, pieces: &[&str]) {
        for piece in pieces {
            assert!(self.text.contains(piece), "no `{piece}` in\n{}", self.text);
        }
    }
}

/// Runs a suite's command as one who measures coverage would: with the sanitizers, and counters in
/// a mapped file that outlive a crash. Gives the run, and whether that file was made.
pub fn measure(project: &Project, command: &str) -> (Output, bool) {
    let clang = format!(
        "'{}' -fsanitize=address,undefined -fno-sanitize-recover=all -fprofile-instr-generate \
         -fcoverage-mapping -mllvm -runtime-counter-relocation ",
        project.toolchain.clang().display()
    );
    let ran = shell(&format!(
        "export LLVM_PROFILE_FILE=counts%c; {}",
        command.replacen("cc ", &clang, 1)
    ));
    (ran, fs::metadata(project.root.path().join("counts")).is_ok_and(|file| file.len() > 0))
}

pub fn shell(command: &str) -> Output {
    Command::new("sh").args(["-c", command]).output().unwrap()
}
