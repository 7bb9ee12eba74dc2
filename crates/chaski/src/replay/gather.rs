//! From recordings to records: which files are reported, and which objects are out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use chaski_model::objective::Cause;
use chaski_model::record::{Outcome, Provenance, UnitRecord};
use chaski_suite::recording::Recording;
use glob::Pattern;

use super::manifest::Manifest;
use super::variants::Variant;
use crate::layout::{self, real_path};
use crate::project::Move;
use crate::scope::{self, Selection};
use crate::{Error, Options};

pub(super) struct Gathered {
    here: PathBuf,
    /// The spelling of each source, by its canonical path. Without any, all files are reported.
    sources: BTreeMap<PathBuf, PathBuf>,
    selection: Selection,
    excluded: Vec<Pattern>,
    /// By the text of their manifests.
    objects: BTreeMap<Vec<u8>, Option<Object>>,
    /// For each file that has changed since they were built, the programs.
    stale: BTreeMap<PathBuf, BTreeSet<String>>,
    /// Programs with a manifest that this version cannot read.
    foreign: BTreeSet<String>,
}

/// Its manifest has only the files to report.
struct Object {
    manifest: Manifest,
    changed: BTreeSet<PathBuf>,
    /// Each program's name, and what it has fired.
    runs: Vec<(String, Vec<bool>)>,
}

impl Gathered {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let source = |path: &PathBuf| match path.canonicalize() {
            Ok(real) => Ok((real, path.clone())),
            Err(error) => {
                Err(Error::input(format_args!("cannot read {}: {error}", path.display())))
            }
        };
        Ok(Self {
            here: real_path(".".as_ref()),
            sources: options.sources.iter().map(source).collect::<Result<_, _>>()?,
            selection: Selection::new(options)?,
            excluded: Result::from_iter(options.exclude.iter().map(|it| scope::pattern(it)))?,
            objects: BTreeMap::new(),
            stale: BTreeMap::new(),
            foreign: BTreeSet::new(),
        })
    }

    pub fn add(&mut self, Recording { program, fired, manifest }: Recording) {
        let name = pathdiff::diff_paths(&program, &self.here).unwrap_or(program);
        let name = name.to_string_lossy().into_owned();
        let mut object = self.objects.remove(&manifest).unwrap_or_else(|| self.read(&manifest));
        if let Some(object) = &mut object {
            for file in &object.changed {
                self.stale.entry(self.spelling(file)).or_default().insert(name.clone());
            }
            object.runs.push((name, fired));
        } else {
            self.foreign.insert(name);
        }
        self.objects.insert(manifest, object);
    }

    fn read(&self, manifest: &[u8]) -> Option<Object> {
        let mut manifest: Manifest = serde_json::from_slice(manifest).ok()?;
        let mut changed = BTreeSet::new();
        manifest.files.retain(|file| {
            let path = Path::new(&file.path);
            let is_wanted = path.exists()
                && (self.sources.is_empty() || self.sources.contains_key(path))
                && !self.selection.excludes_file(&self.spelling(path));
            let change = is_wanted.then(|| chaski_front::changed_file(path, &file.outline));
            changed.extend(change.clone().flatten());
            change == Some(None)
        });
        Some(Object { manifest, changed, runs: Vec::new() })
    }

    /// As the user has given it, or else from the current folder if it is in there.
    fn spelling(&self, real: &Path) -> PathBuf {
        let given = self.sources.get(real).map(PathBuf::as_path);
        given.or(real.strip_prefix(&self.here).ok()).unwrap_or(real).to_owned()
    }

    fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.objects.values().flatten().map(|object| &object.manifest)
    }

    pub fn notes(&self) -> Vec<String> {
        let list = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join(", ");
        let stale = self.stale.iter().map(|(file, programs)| {
            let (file, programs) = (file.display(), list(programs));
            format!("{file} has changed, so objects built from it are left out; rebuild {programs}")
        });
        let foreign = (!self.foreign.is_empty()).then(|| {
            format!("objects of another chaski are left out; rebuild {}", list(&self.foreign))
        });
        let seen: BTreeSet<_> =
            self.manifests().flat_map(|it| &it.files).map(|it| Path::new(&it.path)).collect();
        let unseen = self.sources.iter().filter(|(real, given)| {
            !seen.contains(real.as_path())
                && !self.selection.excludes_file(given)
                && !self.stale.contains_key(*given)
        });
        let unseen = unseen.map(|(_, given)| {
            format!("no program that ran has up-to-date probes for {}", given.display())
        });
        stale.chain(foreign).chain(unseen).collect()
    }

    pub fn why_nothing(&self) -> Option<&'static str> {
        if self.objects.is_empty() {
            Some(
                "the command ran nothing that chaski-cc has built. Rebuild from clean with it, as \
                 in `make clean; make CC=chaski-cc` or `cmake -DCMAKE_C_COMPILER=chaski-cc`, and \
                 let the tests inherit CHASKI_REPLAY from the environment.",
            )
        } else if self.manifests().any(|manifest| !manifest.files.is_empty()) {
            None
        } else if self.stale.is_empty() && self.foreign.is_empty() {
            Some("the command ran no code of the sources that exist and are not excluded.")
        } else {
            Some("all that the command ran is out of date; rebuild it with chaski-cc.")
        }
    }

    /// `CHASKI_OUT` as the build had it, if it was the same wherever it was set.
    pub fn out_of_build(&self) -> Option<PathBuf> {
        let mut folders: BTreeSet<_> = self.manifests().flat_map(|it| &it.out).collect();
        folders.pop_first().filter(|_| folders.is_empty()).map(PathBuf::from)
    }

    /// One for each file of each object.
    pub fn into_variants(mut self, out: &Path) -> Vec<Variant> {
        let is_measured = |function: &str| !self.excluded.iter().any(|it| it.matches(function));
        let mut variants = Vec::new();
        for Object { manifest, runs, .. } in
            std::mem::take(&mut self.objects).into_values().flatten()
        {
            for mut file in manifest.files {
                let path = PathBuf::from(&file.path);
                let source = self.spelling(&path);
                for location in file.locations() {
                    let is_own = location.file.as_os_str().is_empty();
                    location.file = self.spelling(if is_own { &path } else { &location.file });
                }
                let replays = runs.iter().map(|(name, fired)| file.replay(name.clone(), fired));
                let replays = replays.filter(|replay| !replay.fired.is_empty()).collect();
                file.objectives.retain(|objective| is_measured(&objective.function));
                file.constant_conditions.retain(|condition| is_measured(&condition.function));
                for objective in &mut file.objectives {
                    let reason = "`chaski gen` has not searched for it".into();
                    objective.outcome = Outcome::Unknown { cause: Cause::Budget, reason };
                }
                let way = Move::new(manifest.directory.as_ref(), &self.here, &path);
                let record = UnitRecord {
                    provenance: Provenance {
                        key: layout::key(out, &path),
                        source,
                        fingerprint: manifest.fingerprint.clone(),
                        flags: way.flags(&manifest.flags),
                        linked: Vec::new(),
                        tools: manifest.tools.clone(),
                    },
                    objectives: file.objectives,
                    constant_conditions: file.constant_conditions,
                    outline: file.outline,
                    replays,
                    ..UnitRecord::default()
                };
                variants.push(Variant { record, is_included: file.is_included });
            }
        }
        variants
    }
}
