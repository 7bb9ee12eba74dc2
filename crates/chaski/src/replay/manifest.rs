//! What the probes of an object stand for. chaski-cc writes it into the object, as JSON.

use std::collections::BTreeMap;
use std::ffi::OsString;

use chaski_front::{Measured, MeasuredFile, Source, Toolchain};
use chaski_model::evidence::Replay;
use chaski_model::objective::{Cause, ConstantCondition, Location, Objective};
use chaski_model::outline::Outline;
use chaski_model::record::{ObjectiveRecord, Outcome};
use serde::{Deserialize, Serialize};

use crate::layout::real_path;

/// Paths are kept as `OsString`, which need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// `CHASKI_OUT`, as the build had it.
    pub out: Option<OsString>,
    pub directory: OsString,
    pub flags: Vec<OsString>,
    pub fingerprint: String,
    pub tools: Vec<(String, String)>,
    pub files: Vec<File>,
}

/// A location in the file itself has an empty path, and any other a canonical one.
#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    pub path: OsString,
    pub is_included: bool,
    pub objectives: Vec<ObjectiveRecord>,
    pub constant_conditions: Vec<ConstantCondition>,
    pub outline: Outline,
    /// For each objective, the probes of its parts.
    probes: Vec<Vec<usize>>,
    /// For each function, the probe of its entry.
    entries: BTreeMap<String, usize>,
}

impl Manifest {
    pub fn new(toolchain: &Toolchain, source: &Source, measured: &Measured) -> Self {
        let tools = [("chaski", env!("CARGO_PKG_VERSION")), ("clang", toolchain.version())];
        Self {
            out: super::environment::out(),
            directory: source.directory.clone().into(),
            flags: source.flags.clone(),
            fingerprint: measured.fingerprint.clone(),
            tools: tools.map(|(name, version)| (name.into(), version.into())).into(),
            files: measured.files.iter().map(|file| File::new(file, source)).collect(),
        }
    }
}

impl File {
    fn new(MeasuredFile { unit, entries, first_label }: &MeasuredFile, main: &Source) -> Self {
        let unsettled = Outcome::Unknown { cause: Cause::Budget, reason: String::new() };
        let record = |objective| ObjectiveRecord::new(unit, objective, unsettled.clone());
        let probes = |objective: &Objective| {
            objective.labels().iter().map(|label| first_label + label.index()).collect()
        };
        let names = unit.functions.iter().map(|function| function.name.clone());
        let mut file = Self {
            path: unit.source.clone().into(),
            is_included: unit.source != real_path(&main.path),
            objectives: unit.objectives.iter().map(record).collect(),
            constant_conditions: unit.constant_conditions.clone(),
            outline: unit.outline.clone(),
            probes: unit.objectives.iter().map(probes).collect(),
            entries: names.zip(entries.iter().copied()).collect(),
        };
        let mut spellings = BTreeMap::new();
        for location in file.locations() {
            let spelling = spellings.entry(location.file.clone()).or_insert_with_key(|path| {
                let real = real_path(path);
                let is_own = real == unit.source || !real.exists();
                if is_own { String::new() } else { real.to_string_lossy().into_owned() }
            });
            location.file = spelling.as_str().into();
        }
        file
    }

    pub fn locations(&mut self) -> impl Iterator<Item = &mut Location> {
        let constants = self.constant_conditions.iter_mut().map(|it| &mut it.location);
        self.objectives.iter_mut().map(|it| &mut it.location).chain(constants)
    }

    pub fn replay(&self, name: String, fired: &[bool]) -> Replay {
        let has_fired = |probe: usize| fired.get(probe) == Some(&true);
        let entered = self.entries.iter().filter(|(_, probe)| has_fired(**probe));
        let mut replay = Replay { name, ..Replay::default() };
        replay.fired.extend(entered.map(|(function, _)| (function.clone(), Default::default())));
        for (objective, probes) in self.objectives.iter().zip(&self.probes) {
            for (place, _) in (0..).zip(probes).filter(|(_, probe)| has_fired(**probe)) {
                let parts = replay.fired.entry(objective.function.clone()).or_default();
                parts.insert((objective.id.clone(), place));
            }
        }
        replay
    }
}
