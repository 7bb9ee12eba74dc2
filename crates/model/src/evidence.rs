//! Which tests fired which labels of an objective. Generated and replayed tests add up here.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::objective::Cause;
use crate::outline::Outline;
use crate::proof::Proof;
use crate::record::{ObjectiveRecord, Outcome, Premises, TestOrigin, TestRecord, UnitRecord};

/// One of the labels of an objective, and a test of each origin that fired it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// As [`crate::objective::Label::vector`].
    pub vector: String,
    /// As [`crate::objective::Label::outcome`]. Results of earlier releases have none.
    #[serde(default)]
    pub outcome: Option<bool>,
    pub generated: Option<String>,
    pub replayed: Option<String>,
}

/// What a program of the user's own suite has fired in one source file, in all its runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub name: String,
    /// For each function that it entered, objectives by id, each with the place of a fired label
    /// among [`crate::objective::Objective::labels`].
    pub fired: BTreeMap<String, BTreeSet<(String, u32)>>,
    /// The functions as it was built with them: [`crate::outline::FunctionOutline::expanded`].
    pub builds: BTreeSet<u64>,
}

/// The first replay that fired each part of each objective.
pub fn first_to_fire(replays: &[Replay]) -> HashMap<(&str, u32), &str> {
    let hits = replays.iter().rev().flat_map(|replay| {
        let fired = replay.fired.values().flatten();
        fired.map(|(id, part)| ((id.as_str(), *part), replay.name.as_str()))
    });
    hits.collect()
}

impl Part {
    pub fn test(&self, origin: TestOrigin) -> Option<&String> {
        match origin {
            TestOrigin::Generated => self.generated.as_ref(),
            TestOrigin::Replayed => self.replayed.as_ref(),
        }
    }

    pub fn any_test(&self) -> Option<&String> {
        self.replayed.as_ref().or(self.generated.as_ref())
    }
}

impl ObjectiveRecord {
    /// Whether the tests of one origin meet it without the others.
    pub fn is_met_by(&self, origin: TestOrigin) -> bool {
        let is_covered = matches!(self.outcome, Outcome::Covered { .. });
        // A database of the first release has no parts, and no replays.
        self.tests(|part| part.test(origin)).is_some()
            || is_covered && self.ways.is_empty() && origin == TestOrigin::Generated
    }

    /// The parts of the way to meet it that lacks the fewest.
    pub fn nearest_way(&self) -> impl Iterator<Item = &Part> {
        let lacking =
            |way: &&Vec<u32>| self.along(way).filter(|it| it.any_test().is_none()).count();
        self.ways.iter().min_by_key(lacking).into_iter().flat_map(|way| self.along(way))
    }

    fn along(&self, way: &[u32]) -> impl Iterator<Item = &Part> {
        way.iter().filter_map(|part| self.parts.get(*part as usize))
    }

    /// Those of the first way that `pick` has a test for each part of.
    fn tests<'a>(
        &'a self,
        pick: impl Fn(&'a Part) -> Option<&'a String>,
    ) -> Option<Vec<&'a String>> {
        self.ways.iter().find_map(|way| self.along(way).map(&pick).collect())
    }

    fn settle(&mut self, reproducers: &HashSet<&String>) {
        let passes = |test: &&String| !reproducers.contains(test);
        let generated = self.tests(|part| part.generated.as_ref().filter(passes));
        let replayed = self.tests(|part| part.replayed.as_ref());
        let apart = generated.into_iter().chain(replayed).reduce(|a, b| [a, b].concat());
        let passing = apart.or_else(|| self.tests(|part| part.any_test().filter(passes)));
        let on_fault_path = passing.is_none();
        if let Some(mut tests) = passing.or_else(|| self.tests(Part::any_test)) {
            let mut seen = HashSet::new();
            tests.retain(|test| seen.insert(*test));
            let tests = tests.into_iter().cloned().collect();
            let proof = self.take_proof();
            self.outcome = Outcome::Covered { tests, on_fault_path };
            proof.into_iter().for_each(|proof| self.add_proof(proof));
        } else if matches!(self.outcome, Outcome::Covered { .. }) && !self.ways.is_empty() {
            self.reset("the replay that covered it has been forgotten");
            self.overturned.take().into_iter().for_each(|proof| self.add_proof(proof));
        }
    }

    /// Its proof, whether or not a test has overturned it.
    pub fn proof(&self) -> Option<&Proof> {
        match &self.outcome {
            Outcome::Uncoverable(proof) => Some(proof),
            _ => self.overturned.as_ref(),
        }
    }

    /// A native run outweighs a proof. One that ends in a fault is no news, as proofs leave those out.
    pub fn add_proof(&mut self, proof: Proof) {
        match self.outcome {
            Outcome::Covered { on_fault_path: true, .. } => {}
            Outcome::Covered { .. } => self.overturned = Some(proof),
            _ => self.outcome = Outcome::Uncoverable(proof),
        }
    }

    fn take_proof(&mut self) -> Option<Proof> {
        let proof = self.proof().cloned();
        if let Outcome::Uncoverable(_) = self.outcome {
            self.reset("its proof was for other code, flags or entry points; run `chaski prove`");
        }
        self.overturned = None;
        proof
    }

    fn reset(&mut self, reason: &str) {
        self.outcome = Outcome::Unknown { cause: Cause::Budget, reason: reason.into() };
    }
}

impl UnitRecord {
    /// Brings the outcomes, and the list of replayed tests, into line with what has fired.
    pub fn settle(&mut self) {
        self.tests.retain(|test| test.origin == TestOrigin::Generated);
        self.tests.extend(self.replays.iter().map(|replay| TestRecord {
            name: replay.name.clone(),
            function: String::new(),
            origin: TestOrigin::Replayed,
            white_box: false,
            reproducer: false,
        }));
        let reproducers = self.tests.iter().filter(|it| it.reproducer).map(|it| &it.name).collect();
        let fired = first_to_fire(&self.replays);
        for objective in &mut self.objectives {
            for (part, place) in objective.parts.iter_mut().zip(0..) {
                part.replayed = fired.get(&(&objective.id, place)).map(|name| (*name).to_owned());
            }
            objective.settle(&reproducers);
        }
    }

    /// Forgets its proofs, unless they hold for `premises`.
    pub fn keep_proofs_for(&mut self, premises: Option<&Premises>) {
        if self.premises.take_if(|it| Some(&*it) != premises).is_some() {
            self.objectives.iter_mut().for_each(|objective| drop(objective.take_proof()));
        }
    }

    /// Makes this a record of the code that `now` outlines: it loses what the edits since can
    /// affect. Gives the functions that they can.
    pub fn follow_edits(&mut self, now: &Outline) -> BTreeSet<String> {
        if !self.outline.is_outdated_by(now) {
            return BTreeSet::new();
        }
        // A proof rests on all of the unit: a new function may call any other.
        self.keep_proofs_for(None);
        // Their lines may have moved.
        (self.insight.trees, self.insight.blockers) = Default::default();
        let before = std::mem::replace(&mut self.outline, now.clone());
        let edited = before.edited(now);
        let affected = &before.affected_by(&edited) | &now.affected_by(&edited);
        for replay in &mut self.replays {
            if edited.iter().any(|function| replay.fired.contains_key(function)) {
                let stale = replay.fired.iter_mut().filter(|it| affected.contains(it.0));
                stale.for_each(|(_, fired)| fired.clear());
            }
        }
        self.objectives.retain(|objective| !edited.contains(&objective.function));
        self.constant_conditions.retain(|condition| !edited.contains(&condition.function));
        self.faults.retain(|fault| !affected.contains(&fault.function));
        for condition in &mut self.constant_conditions {
            before.move_line(now, &condition.function, &mut condition.location.line);
        }
        for objective in &mut self.objectives {
            before.move_line(now, &objective.function, &mut objective.location.line);
            if affected.contains(&objective.function) {
                objective.parts.iter_mut().for_each(|part| part.generated = None);
                objective.interpreted = false;
                objective.reset("an edit may have affected it; run `chaski gen`");
            }
        }
        affected
    }

    /// Forgets what replays have fired in the functions that other flags have made other code of
    /// than `now` outlines, and gives those functions.
    pub fn forget_other_builds(&mut self, now: &Outline) -> BTreeSet<String> {
        let builds = BTreeSet::from_iter(self.replays.iter().flat_map(|it| it.builds.clone()));
        let mut forgotten = BTreeSet::new();
        for (function, fired) in self.replays.iter_mut().flat_map(|replay| &mut replay.fired) {
            let [stored, new] =
                [&self.outline, now].map(|it| it.functions.get(function).map(|it| it.expanded));
            if !fired.is_empty() && new.is_some_and(|it| new != stored || !builds.contains(&it)) {
                fired.clear();
                forgotten.insert(function.clone());
            }
        }
        forgotten
    }

    /// Adds the objectives and replays of another record of the same text. Call [`Self::settle`]
    /// afterwards.
    pub fn absorb(&mut self, other: Self) {
        let positions: HashMap<_, _> =
            self.objectives.iter().map(|it| it.id.clone()).zip(0..).collect();
        for new in other.objectives {
            let Some(&position) = positions.get(&new.id) else {
                self.objectives.push(new);
                continue;
            };
            let old: &mut ObjectiveRecord = &mut self.objectives[position];
            (old.location.line, old.location.column) = (new.location.line, new.location.column);
            match &old.outcome {
                _ if !old.ways.is_empty() => {}
                // Which test of a pair fired which part was not recorded.
                Outcome::Covered { .. } if new.parts.len() != 1 => {}
                outcome => {
                    (old.parts, old.ways) = (new.parts, new.ways);
                    if let Outcome::Covered { tests, .. } = outcome {
                        old.parts[0].generated = tests.first().cloned();
                    }
                }
            }
        }
        let known: HashSet<_> =
            self.constant_conditions.iter().map(|it| it.function.clone()).collect();
        let conditions = other.constant_conditions.into_iter();
        self.constant_conditions.extend(conditions.filter(|it| !known.contains(&it.function)));
        for (path, hash) in other.outline.files {
            self.outline.files.entry(path).or_insert(hash);
        }
        for (name, function) in other.outline.functions {
            self.outline.functions.entry(name).or_insert(function);
        }
        for Replay { name, fired, builds } in other.replays {
            let position = self.replays.partition_point(|replay| replay.name < name);
            if self.replays.get(position).is_none_or(|replay| replay.name != name) {
                self.replays.insert(position, Replay { name, ..Replay::default() });
            }
            self.replays[position].builds.extend(builds);
            for (function, hits) in fired {
                self.replays[position].fired.entry(function).or_default().extend(hits);
            }
        }
    }
}
