//! Chooses the files that run along with a unit, and joins them to it.
//!
//! The user's stubs and the files named to link are always taken. The rest of a project is like a
//! library: a file is taken only if it defines a symbol that is still missing.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use chaski_front::{Seams, Source};
use chaski_ir::{Module, Symbol};
use chaski_model::unit::Unit;
use rayon::prelude::*;

use crate::Error;
use crate::compiler::{Compiler, Files};
use crate::layout::real_path;
use crate::symbols::{self, MAIN};

type Compiled = Result<Arc<Module>, Error>;
type Key = (PathBuf, Vec<OsString>);

#[derive(Default)]
pub(crate) struct Linker {
    stubs: Vec<PathBuf>,
    named: Vec<PathBuf>,
    /// Each file is compiled once for each set of flags that it gets.
    compiled: Mutex<HashMap<Key, Arc<OnceLock<Compiled>>>>,
    /// For each symbol, the files of the project that define it.
    definers: HashMap<String, Vec<Definer>>,
}

struct Definer {
    source: Arc<Source>,
    is_weak: bool,
    has_main: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Unit,
    Stubs,
    Named,
    Needed,
}

/// A unit's module while files are being added to it.
struct Linking<'a> {
    unit: &'a Source,
    module: Module,
    sources: Vec<Source>,
    /// The code of `sources`.
    parts: Vec<Arc<Module>>,
    seams: Vec<Option<Arc<Seams>>>,
    /// The real paths of the unit and of `sources`.
    taken: HashSet<PathBuf>,
    /// What is defined so far. A weak definition has no role.
    defined: HashMap<String, Option<Role>>,
    wanted: VecDeque<String>,
}

impl Linker {
    pub fn new(stubs: &[PathBuf], named: &[PathBuf]) -> Self {
        Self { stubs: stubs.into(), named: named.into(), ..Self::default() }
    }

    /// Compiles the files that are always linked, so that a bad one stops the run at once.
    pub fn check(&self, compiler: &Compiler, unit: &Source) -> Result<(), Error> {
        let files: Vec<_> = self.stubs.iter().chain(&self.named).collect();
        let compile =
            |path: &&PathBuf| self.compile(compiler, &compiler.project.source_beside(path, unit)?);
        files
            .par_iter()
            .map(compile)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|it| it.map(drop))
    }

    /// Finds out what each C file of the project defines. Gives those that do not compile.
    pub fn index(
        &mut self,
        compiler: &Compiler,
        is_cancelled: impl Fn() -> bool + Sync,
    ) -> Vec<PathBuf> {
        let project = &compiler.project;
        let sources: Vec<_> =
            project.files().filter_map(|path| project.source(path).ok()).collect();
        let compile = |source| {
            if is_cancelled() { Err(Error::cancelled()) } else { self.compile(compiler, source) }
        };
        let modules: Vec<_> = sources.par_iter().map(compile).collect();
        let mut failed = Vec::new();
        for (source, module) in sources.into_iter().map(Arc::new).zip(modules) {
            let Ok(module) = module else {
                failed.push(source.path.clone());
                continue;
            };
            let has_main = symbols::exports(&module).any(|export| export.name == MAIN);
            for export in symbols::exports(&module).filter(|export| export.name != MAIN) {
                let definer = Definer { source: source.clone(), is_weak: export.is_weak, has_main };
                self.definers.entry(export.name.to_owned()).or_default().push(definer);
            }
        }
        failed
    }

    /// Gives the whole module, and the files. Linked ones have the flags of their native builds.
    pub fn link(
        &self,
        compiler: &Compiler,
        source: &Source,
        unit: &Unit,
        module: Module,
    ) -> Result<(Module, Files), Error> {
        let mut linking = Linking::new(source, unit, module);
        for (paths, role) in [(&self.stubs, Role::Stubs), (&self.named, Role::Named)] {
            for path in paths {
                self.add(
                    compiler,
                    &mut linking,
                    compiler.project.source_beside(path, source)?,
                    role,
                )?;
            }
        }
        while let Some(name) = linking.wanted.pop_front() {
            if let Some(definer) =
                self.definer(&name, source).filter(|_| !linking.defined.contains_key(&name))
            {
                self.add(compiler, &mut linking, definer.clone(), Role::Needed)?;
            }
        }
        let Linking { module, sources: linked, parts: linked_code, seams: linked_seams, .. } =
            linking;
        Ok((
            module,
            Files {
                unit: source.clone(),
                origin: source.path.clone(),
                platform: compiler.project.platform(&source.path),
                linked,
                linked_code,
                linked_seams,
            },
        ))
    }

    /// One list of files serves every unit, so it may name the unit itself.
    fn add(
        &self,
        compiler: &Compiler,
        linking: &mut Linking,
        source: Source,
        role: Role,
    ) -> Result<(), Error> {
        if !linking.taken.insert(real_path(&source.path)) {
            return Ok(());
        }
        let module = self.compile(compiler, &source)?;
        linking.parts.push(module.clone());
        linking.seams.push(compiler.seams.of(&source));
        linking.add(Module::clone(&module), source, role)
    }

    /// A project may build several programs. A library's definition is preferred to a program's,
    /// and then the one in the nearest folder.
    fn definer(&self, name: &str, unit: &Source) -> Option<&Source> {
        let distance = |path: &Path| {
            let way = pathdiff::diff_paths(real_path(path), real_path(&unit.path));
            way.map(|way| way.components().count())
        };
        let definers = self.definers.get(name)?.iter();
        let best = definers.min_by_key(|it| (it.is_weak, it.has_main, distance(&it.source.path)));
        best.map(|definer| &*definer.source)
    }

    fn compile(&self, compiler: &Compiler, source: &Source) -> Compiled {
        let key = (real_path(&source.path), source.flags.clone());
        let cell = self
            .compiled
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        cell.get_or_init(|| compiler.compile_linked(source).map(Arc::new)).clone()
    }
}

impl<'a> Linking<'a> {
    fn new(source: &'a Source, unit: &Unit, module: Module) -> Self {
        let mut linking = Self {
            unit: source,
            module: Module::default(),
            sources: Vec::new(),
            parts: Vec::new(),
            seams: Vec::new(),
            taken: [real_path(&source.path)].into(),
            defined: HashMap::new(),
            wanted: VecDeque::new(),
        };
        linking.note(&module, roots(unit, &module), Role::Unit);
        Self { module, ..linking }
    }

    fn note(&mut self, module: &Module, roots: Vec<Symbol>, role: Role) {
        for export in symbols::exports(module) {
            let known = self.defined.entry(export.name.to_owned()).or_default();
            *known = known.or((!export.is_weak).then_some(role));
        }
        let reached = module.reachable(roots.into_iter().chain(symbols::hooks(module)));
        let missing = reached.into_iter().filter(|it| symbols::definition(module, *it).is_none());
        self.wanted.extend(missing.map(|symbol| module.name(symbol).to_owned()));
    }

    /// A definition that must give way gets another name, here and by a macro in the native build.
    fn add(&mut self, mut module: Module, mut source: Source, role: Role) -> Result<(), Error> {
        let (spare, kept): (Vec<_>, Vec<_>) = symbols::exports(&module).partition(|export| {
            let rival =
                self.defined.get(export.name).copied().flatten().filter(|_| !export.is_weak);
            // Only where the user has asked for both is a second definition an error.
            export.name == MAIN
                || rival.is_some_and(|rival| {
                    role == Role::Needed || (rival == Role::Stubs) != (role == Role::Stubs)
                })
        });
        let [spare, kept] =
            [spare, kept].map(|exports| Vec::from_iter(exports.iter().map(|it| it.symbol)));
        for symbol in spare {
            let name = match symbol {
                Symbol::Function(id) => &mut module.functions[id].name,
                Symbol::Data(id) => &mut module.data[id].name,
            };
            let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
            let mut other =
                format!("{name}_of_{}", stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
            while self.defined.contains_key(&other) {
                other.push('_');
            }
            source.flags.push(format!("-D{name}={other}").into());
            *name = other;
        }
        self.note(&module, kept, role);
        self.module.link(module).map_err(|error| {
            let (file, unit) = (source.path.display(), self.unit.path.display());
            Error::input(format_args!("cannot link {file} with {unit}: {error}"))
        })?;
        self.sources.push(source);
        Ok(())
    }
}

/// All that the unit itself needs. Each function that its headers declare has a thunk, which alone
/// is no reason to link it.
fn roots(unit: &Unit, module: &Module) -> Vec<Symbol> {
    let hinted: Vec<_> =
        unit.hints.factories.values().flatten().chain(&unit.hints.set_up).collect();
    let idle =
        unit.functions.iter_enumerated().filter(|(id, it)| !it.is_defined && !hinted.contains(&id));
    let idle: HashSet<_> = idle.filter_map(|(_, function)| function.thunk.as_deref()).collect();
    let functions = module.functions.iter_enumerated();
    let functions = functions.filter(|(_, it)| it.is_defined() && !idle.contains(it.name.as_str()));
    let data = module.data.iter_enumerated().filter(|(_, data)| data.is_defined());
    functions
        .map(|(id, _)| Symbol::Function(id))
        .chain(data.map(|(id, _)| Symbol::Data(id)))
        .collect()
}
