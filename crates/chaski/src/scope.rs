//! Which functions of a unit are entry points, and which objectives are measured.

use std::collections::HashSet;
use std::path::Path;

use chaski_ir::{Constant, Contents, Module, Symbol};
use chaski_model::objective::{Cause, Objective};
use chaski_model::record::{ObjectiveRecord, Outcome};
use chaski_model::types::Home;
use chaski_model::unit::{Function, FunctionId, Unit};
use glob::Pattern;

use crate::{Error, Options};

const MAIN: &str = "main";

/// How alike, from 0 to 1, a name must be to be suggested.
const SUGGESTION_THRESHOLD: f64 = 0.7;

/// The globs of `-f` and `--exclude`.
pub(crate) struct Selection {
    functions: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

pub(crate) struct Scope {
    pub entries: Vec<FunctionId>,
    /// Objectives that count in reports, but that are not searched for.
    pub set_aside: Vec<ObjectiveRecord>,
}

impl Selection {
    pub fn new(options: &Options) -> Result<Self, Error> {
        Ok(Self { functions: patterns(&options.functions)?, excluded: patterns(&options.exclude)? })
    }

    /// A glob may match the path as it was given, or the file's name alone.
    pub fn excludes_file(&self, file: &Path) -> bool {
        let path = file.strip_prefix(".").unwrap_or(file);
        let spellings = [file.as_os_str(), path.as_os_str(), file.file_name().unwrap_or_default()];
        spellings.iter().any(|spelling| self.excludes_name(&spelling.to_string_lossy()))
    }

    fn excludes_name(&self, name: &str) -> bool {
        self.excluded.iter().any(|pattern| pattern.matches(name))
    }

    /// Fails if a glob of `-f` matches no function in any of the units.
    pub fn check(&self, units: &[&Unit]) -> Result<(), Error> {
        let functions = || units.iter().flat_map(|unit| &unit.functions);
        let is_unmatched = |pattern: &&Pattern| !functions().any(|it| selects(pattern, it));
        match self.functions.iter().find(is_unmatched) {
            None => Ok(()),
            Some(pattern) => {
                Err(unknown_function(pattern.as_str(), &functions().collect::<Vec<_>>()))
            }
        }
    }

    /// Whether `-f` leaves anything to do in this unit.
    pub fn wants(&self, unit: &Unit) -> bool {
        self.functions.is_empty() || unit.functions.iter().any(|function| self.names(function))
    }

    fn names(&self, function: &Function) -> bool {
        self.functions.iter().any(|pattern| selects(pattern, function))
    }

    /// Picks the entry points, and leaves the unit with only the objectives to search for.
    pub fn narrow(&self, unit: &mut Unit, module: &Module) -> Result<Scope, Error> {
        let entries = self.entries(unit);
        let reached = (!self.functions.is_empty()).then(|| reachable(unit, module, &entries));
        let (mut searched, mut set_aside) = (Vec::new(), Vec::new());
        for objective in std::mem::take(&mut unit.objectives) {
            let function = &unit.functions[objective.function];
            let is_reached = reached.as_ref().is_none_or(|it| it.contains(&*function.symbol));
            if !is_reached || self.excludes(function) {
                continue;
            }
            if function.name == MAIN && !entries.contains(&objective.function) {
                set_aside.push(of_uncalled_main(unit, &objective));
            } else {
                searched.push(objective);
            }
        }
        if entries.is_empty() && !searched.is_empty() {
            return Err(Error::input(format_args!(
                "{} has no function with external linkage to call; name entry points with -f, \
                 as in -f '*'",
                unit.source.display()
            )));
        }
        unit.objectives = searched.into();
        Ok(Scope { entries, set_aside })
    }

    fn excludes(&self, function: &Function) -> bool {
        self.excludes_name(&function.name) || self.excludes_file(&function.location.file)
    }

    fn entries(&self, unit: &Unit) -> Vec<FunctionId> {
        let is_header = unit.source.extension().is_some_and(|extension| extension == "h");
        let is_entry = |function: &Function| {
            if !self.functions.is_empty() {
                return self.names(function);
            }
            let is_external = !function.is_static && !function.is_inline_only;
            is_own(function) && (is_external || is_header) && !self.excludes(function)
        };
        let mut entries: Vec<_> =
            unit.functions.indices().filter(|&id| is_entry(&unit.functions[id])).collect();
        // Beside other entry points, a `main` is most often a demonstration or a self-test.
        if entries.len() > 1 && self.functions.iter().all(|pattern| pattern.as_str() != MAIN) {
            entries.retain(|&id| unit.functions[id].name != MAIN);
        }
        entries
    }
}

fn patterns(globs: &[String]) -> Result<Vec<Pattern>, Error> {
    let parse = |glob: &String| {
        Pattern::new(glob)
            .map_err(|error| Error::input(format_args!("`{glob}` is not a glob: {}", error.msg)))
    };
    globs.iter().map(parse).collect()
}

fn is_callable(function: &Function) -> bool {
    function.is_defined && function.thunk.is_some()
}

fn is_own(function: &Function) -> bool {
    is_callable(function) && function.home == Home::Source
}

/// A function that comes from an included header has to be named in full.
fn selects(pattern: &Pattern, function: &Function) -> bool {
    is_own(function) && pattern.matches(&function.name)
        || is_callable(function) && pattern.as_str() == function.name
}

fn unknown_function(name: &str, functions: &[&Function]) -> Error {
    if functions.iter().any(|function| function.name == name) {
        return Error::input(format_args!("`{name}` is declared, but not defined in the sources"));
    }
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let candidates = functions.iter().filter(|function| is_callable(function));
    let nearest = candidates
        .map(|function| (likeness(&function.name), &function.name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match nearest {
        Some((SUGGESTION_THRESHOLD.., nearest)) => format!("; did you mean `{nearest}`?"),
        Some((_, nearest)) => format!("; the nearest name is `{nearest}`"),
        None => "; the sources define none".to_owned(),
    };
    Error::input(format_args!("no function matches `{name}`{hint}"))
}

fn of_uncalled_main(unit: &Unit, objective: &Objective) -> ObjectiveRecord {
    let reason = "`main` is not called unless -f names it; `--exclude main` leaves it out".into();
    ObjectiveRecord::new(unit, objective, Outcome::Unknown { cause: Cause::Budget, reason })
}

/// The symbols of the functions that the entries refer to, directly or by way of code and data.
fn reachable<'a>(unit: &Unit, module: &'a Module, entries: &[FunctionId]) -> HashSet<&'a str> {
    let roots = entries.iter().filter_map(|&id| module.function_named(&unit.functions[id].symbol));
    let mut pending: Vec<_> = roots.map(Symbol::Function).collect();
    let (mut seen, mut names) = (HashSet::new(), HashSet::new());
    let address = |constant| match constant {
        Constant::Address { symbol, .. } => Some(symbol),
        _ => None,
    };
    while let Some(symbol) = pending.pop() {
        match symbol {
            _ if !seen.insert(symbol) => {}
            Symbol::Function(id) => {
                let function = &module.functions[id];
                names.insert(function.name.as_str());
                pending.extend(function.values.iter().filter_map(|value| address(value.constant?)));
            }
            Symbol::Data(id) => {
                if let Contents::Defined { relocations, .. } = &module.data[id].contents {
                    pending.extend(relocations.iter().filter_map(|entry| address(entry.1)));
                }
            }
        }
    }
    names
}
