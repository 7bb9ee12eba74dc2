//! The globs of `--stub`, and the seams that a run has cut into its files.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chaski_front::{Seams, Source};
use chaski_model::findings::Guess;
use chaski_model::types::Home;
use chaski_model::unit::Unit;
use glob::Pattern;

use crate::layout::real_path;
use crate::{Error, Options, scope, symbols};

type Cuts = HashMap<(PathBuf, Vec<OsString>), Arc<Seams>>;

pub(crate) struct SeamBook {
    globs: Vec<Pattern>,
    /// The names that `-f` gives in full. With `--stub '*'`, they are what is left to test.
    entries: Vec<String>,
    cuts: Mutex<Cuts>,
}

impl SeamBook {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let is_both =
            |name: &&String| options.functions.contains(name) && Pattern::escape(name) == **name;
        if let Some(name) = options.stub.iter().find(is_both) {
            return Err(Error::input(format_args!(
                "`{name}` cannot be both an entry point and a stub"
            )));
        } else if options.stub.iter().any(|name| name == symbols::MAIN) {
            return Err(Error::input("`main` cannot be a stub"));
        }
        let globs = options.stub.iter().map(|it| scope::pattern(it)).collect::<Result<_, _>>()?;
        Ok(Self { globs, entries: options.functions.clone(), cuts: Mutex::default() })
    }

    /// A function of a system header has to be named in full.
    pub fn stubs(&self, name: &str, home: Home) -> bool {
        let selects = |glob: &Pattern| {
            glob.as_str() == name || home != Home::SystemHeader && glob.matches(name)
        };
        self.globs.iter().any(selects)
            && name != symbols::MAIN
            && !self.entries.iter().any(|entry| entry == name)
    }

    /// Passes on what was made of `source`.
    pub fn record<T>(&self, source: &Source, (made, seams): (T, Option<Seams>)) -> T {
        self.cuts().extend(seams.map(|seams| (key(source), Arc::new(seams))));
        made
    }

    pub fn of(&self, source: &Source) -> Option<Arc<Seams>> {
        self.cuts().get(&key(source)).cloned()
    }

    /// Fails if a glob matches nothing. A function that has no body is a stub already, which will do.
    pub fn check(&self, units: &[&Unit]) -> Result<(), Error> {
        let cuts = self.cuts();
        let all = units.iter().flat_map(|unit| &unit.functions);
        let own = all.clone().filter(|it| it.home != Home::SystemHeader).map(|it| &it.name);
        let names = own.chain(cuts.values().flat_map(|seams| seams.stubbed.keys()));
        let names = BTreeSet::from_iter(names.map(String::as_str));
        let is_idle = |glob: &&Pattern| !names.iter().any(|name| glob.matches(name));
        let Some(glob) = self.globs.iter().find(is_idle).map(Pattern::as_str) else {
            return Ok(());
        };
        let hint = match scope::suggestion(glob, names.iter().copied()) {
            _ if all.clone().any(|it| it.name == glob) => "; it belongs to a library".to_owned(),
            Some((true, nearest)) => format!("; did you mean `{nearest}`?"),
            _ => String::new(),
        };
        Err(Error::input(format_args!("no function to stub matches `{glob}`{hint}")))
    }

    /// The user has not asked for these seams, and so is told.
    pub fn note(&self) -> Option<String> {
        let cuts = self.cuts();
        let places = cuts.values().flat_map(|seams| &seams.assembly).map(|it| it.owner.as_str());
        let places = Vec::from_iter(BTreeSet::from_iter(places));
        let more =
            if places.len() > 3 { format!(" and {} more", places.len() - 3) } else { "".into() };
        (!places.is_empty()).then(|| {
            format!(
                "what is for another processor is cut out of the tested code: {}{more}; the \
                 report's guesses tell what takes its place",
                places[..places.len().min(3)].join(", ")
            )
        })
    }

    fn cuts(&self) -> MutexGuard<'_, Cuts> {
        self.cuts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(source: &Source) -> (PathBuf, Vec<OsString>) {
    (real_path(&source.path), source.flags.clone())
}

pub(crate) fn guesses(seams: &Seams) -> impl Iterator<Item = Guess> {
    let stubs = seams.stubbed.keys().map(|name| Guess {
        owner: name.clone(),
        text: "a stub replaces its body, which is not measured".to_owned(),
    });
    stubs.chain(seams.assembly.iter().cloned())
}
