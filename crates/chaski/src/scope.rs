//! Which functions of a unit are entry points, and which objectives are measured.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chaski_front::Analysed;
use chaski_ir::{Module, Origin, Symbol};
use chaski_model::cxx::{Syntax, plain_name};
use chaski_model::objective::Objective;
use chaski_model::types::Home;
use chaski_model::unit::{Function, FunctionId, Unit};
use glob::Pattern;

use crate::compiler::Compiler;
use crate::layout::real_path;
use crate::{Error, Options, symbols};

/// How alike, from 0 to 1, a name must be to be suggested.
const SUGGESTION_THRESHOLD: f64 = 0.7;

/// The globs of `-f` and `--exclude`.
pub(crate) struct Selection {
    functions: Vec<Pattern>,
    excluded: Vec<Pattern>,
    /// The folder of the configuration, or else the current one.
    root: PathBuf,
}

impl Selection {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let patterns =
            |globs: &[String]| globs.iter().map(|it| pattern(it)).collect::<Result<_, _>>();
        let root = options.config.as_ref().map_or(Path::new(""), |config| config.folder());
        let root = real_path(&Path::new(".").join(root));
        Ok(Self {
            functions: patterns(&options.functions)?,
            excluded: patterns(&options.exclude)?,
            root,
        })
    }

    /// A glob may match the file's name, or its path: as given, in full, or from the root.
    pub fn excludes_file(&self, file: &Path) -> bool {
        if self.excluded.is_empty() {
            return false;
        }
        let (real, name) = (real_path(file), Path::new(file.file_name().unwrap_or_default()));
        let paths = [
            file,
            file.strip_prefix(".").unwrap_or(file),
            &real,
            real.strip_prefix(&self.root).unwrap_or(name),
        ];
        paths.into_iter().chain([name]).any(|path| self.excludes_name(&path.to_string_lossy()))
    }

    fn excludes_name(&self, name: &str) -> bool {
        self.excluded.iter().any(|pattern| pattern.matches(name))
    }

    /// Fails if a glob of `-f` matches no function in any of the units.
    pub fn check(&self, units: &[&Unit]) -> Result<(), Error> {
        let functions = || units.iter().flat_map(|unit| &unit.functions);
        let is_unmatched =
            |pattern: &&Pattern| !functions().any(|it| is_callable(it) && selects(pattern, it));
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

    /// Whether `-f` names it. This holds before the function has its thunk too.
    pub fn names(&self, function: &Function) -> bool {
        self.functions.iter().any(|pattern| selects(pattern, function))
    }

    /// Whether `-f` and `--exclude` leave a function in, where no entry points are needed.
    pub fn measures(&self, name: &str) -> bool {
        let is_named = self.functions.iter().any(|pattern| matches_name(pattern, name));
        (is_named || self.functions.is_empty()) && !self.excludes_name(name)
    }

    /// Gives the entry points and the objectives that only `-f` leaves out, and leaves the unit with
    /// those to search for.
    pub fn narrow(
        &self,
        analysed: &mut Analysed,
        compiler: &Compiler,
    ) -> Result<(Vec<FunctionId>, Vec<Objective>), Error> {
        let (unit, entries) = (&analysed.unit, self.entries(&analysed.unit));
        // Linked code may call back into the unit.
        let linked = (!self.functions.is_empty())
            .then(|| compiler.link_files(unit, analysed.module.clone()))
            .transpose()?;
        let reached = linked.as_ref().map(|(module, _)| reachable(unit, module, &entries));
        let is_reached = Vec::from_iter(unit.functions.iter_enumerated().map(|(id, function)| {
            let mut symbols = unit
                .cxx
                .iter()
                .filter_map(|it| it.instances.get(&id))
                .flatten()
                .chain([&function.symbol]);
            reached.as_ref().is_none_or(|it| symbols.any(|symbol| it.contains(&**symbol)))
        }));
        let is_excluded =
            Vec::from_iter(unit.functions.iter().map(|it| it.is_defined && self.excludes(it)));
        let unit = &mut analysed.unit;
        unit.objectives.retain(|objective| !is_excluded[objective.function.index()]);
        let others =
            unit.objectives.raw.extract_if(.., |it| !is_reached[it.function.index()]).collect();
        let measured = HashSet::<_>::from_iter(
            unit.functions
                .iter_enumerated()
                .filter(|(id, _)| is_reached[id.index()] && !is_excluded[id.index()])
                .map(|(_, it)| &it.name),
        );
        unit.constant_conditions.retain(|condition| measured.contains(&condition.function));
        // In C++ each objective then says why no test can call its function.
        if entries.is_empty()
            && !unit.objectives.is_empty()
            && unit
                .cxx
                .as_ref()
                .is_none_or(|it| it.uncallable.is_empty() && it.templated.is_empty())
        {
            return Err(Error::input(format_args!(
                "{} has no function with external linkage to call; name entry points with -f, \
                 as in -f '*'",
                unit.source.display()
            )));
        }
        Ok((entries, others))
    }

    pub fn excludes(&self, function: &Function) -> bool {
        self.excluded.iter().any(|it| matches_name(it, &function.name))
            || self.excludes_file(&function.location.file)
    }

    fn entries(&self, unit: &Unit) -> Vec<FunctionId> {
        let is_header = unit.is_header();
        let class_of =
            |function: &Function| Some(plain_name(&function.name).rsplit_once("::")?.0.to_owned());
        // The public methods in a header may be the only way to the others in the source.
        let hidden = unit
            .functions
            .iter()
            .filter(|it| it.home == Home::Source && it.is_defined && it.thunk.is_none());
        let with_hidden = HashSet::<_>::from_iter(hidden.filter_map(class_of));
        let is_gateway = |it: &Function| {
            is_callable(it) && class_of(it).is_some_and(|class| with_hidden.contains(&class))
        };
        let is_field = |id| {
            unit.callable(id)
                .is_some_and(|it| matches!(it.syntax, Syntax::Read(_) | Syntax::Write(_)))
        };
        let is_entry = |function: &Function| {
            if !self.functions.is_empty() {
                return is_callable(function) && self.names(function);
            }
            let is_external = !function.is_static && !function.is_inline_only;
            (is_own(function) || is_gateway(function))
                && (is_external || is_header)
                && !self.excludes(function)
        };
        unit.functions
            .indices()
            .filter(|&id| is_entry(&unit.functions[id]) && !is_field(id))
            .collect()
    }
}

pub(crate) fn pattern(glob: &str) -> Result<Pattern, Error> {
    Pattern::new(glob)
        .map_err(|error| Error::input(format_args!("`{glob}` is not a glob: {}", error.msg)))
}

fn is_callable(function: &Function) -> bool {
    function.is_defined && function.thunk.is_some()
}

fn is_own(function: &Function) -> bool {
    is_callable(function) && function.home == Home::Source
}

/// A function that comes from an included header has to be named in full.
fn selects(pattern: &Pattern, function: &Function) -> bool {
    let name = &function.name;
    function.is_defined
        && ([name, &plain_name(name)].iter().any(|it| *it == pattern.as_str())
            || function.home == Home::Source && matches_name(pattern, name))
}

/// In C++ a name also stands for all its overloads and instances, and may leave out outer scopes.
fn matches_name(pattern: &Pattern, name: &str) -> bool {
    let plain = plain_name(name);
    let tails = plain.match_indices("::").map(|(at, _)| &plain[at + 2..]);
    pattern.as_str() == name
        || [name, &plain].into_iter().chain(tails).any(|it| pattern.matches(it))
}

fn unknown_function(name: &str, functions: &[&Function]) -> Error {
    let namesakes = functions.iter().filter(|function| function.name == name);
    if let Some(is_defined) = namesakes.map(|function| function.is_defined).max() {
        let problem = match is_defined {
            true => "has a type that no test can name",
            false => "is declared, but not defined in the sources",
        };
        return Error::input(format_args!("`{name}` {problem}"));
    }
    let candidates = functions.iter().filter(|function| is_callable(function));
    let hint = match suggestion(name, candidates.map(|function| function.name.as_str())) {
        Some((true, nearest)) => format!("; did you mean `{nearest}`?"),
        Some((false, nearest)) => format!("; the nearest name is `{nearest}`"),
        None => "; the sources define none".to_owned(),
    };
    Error::input(format_args!("no function matches `{name}`{hint}"))
}

/// Whether any of the names is close enough to be what was meant, and the nearest.
pub(crate) fn suggestion<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<(bool, &'a str)> {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let rated = known.into_iter().map(|other| (likeness(other), other));
    let (likeness, nearest) = rated.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((likeness >= SUGGESTION_THRESHOLD, nearest))
}

/// The symbols of the unit's functions that a call of an entry may get to.
fn reachable<'a>(unit: &Unit, module: &'a Module, entries: &[FunctionId]) -> HashSet<&'a str> {
    let roots = entries.iter().filter_map(|&id| module.function_named(&unit.functions[id].symbol));
    let is_open = |id: &FunctionId| {
        unit.functions[*id].parameters.iter().any(|it| unit.class_behind(it.ty).is_some())
    };
    let tables = module.virtual_tables().filter(|_| entries.iter().any(is_open));
    let mut reached = module.reachable(roots.map(Symbol::Function).chain(tables));
    let mut count = 0;
    while std::mem::replace(&mut count, reached.len()) < reached.len() {
        let stored = symbols::stored_in(module, &reached);
        reached = module.reachable(reached.into_iter().chain(stored));
    }
    let is_own = |symbol: &Symbol| matches!(symbol, Symbol::Function(id) if module.functions[*id].origin == Origin::Unit);
    reached.into_iter().filter(is_own).map(|symbol| module.name(symbol)).collect()
}
