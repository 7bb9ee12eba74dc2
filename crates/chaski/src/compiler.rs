//! From files to a program that can be interpreted: a unit, its linked code, and library models.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chaski_exec::library;
use chaski_front::{Analysed, Criteria, Direction, Platform, Seams, Source, Toolchain};
use chaski_ir::Module;
use chaski_model::objective::{Location, Status};
use chaski_model::record::{Premises, Provenance};
use chaski_model::unit::{FunctionId, Unit};
use chaski_suite::Copies;
use rayon::prelude::*;

use crate::config::Directions;
use crate::layout::real_path;
use crate::linker::Linker;
use crate::project::Project;
use crate::seams::SeamBook;
use crate::{Error, Options, without_mark};

/// What all the units of a run have in common.
pub(crate) struct Compiler {
    pub toolchain: Toolchain,
    pub criteria: Criteria,
    pub project: Project,
    pub directions: Directions,
    pub seams: SeamBook,
    linker: Linker,
}

/// A unit and the files that are linked with it.
#[derive(Clone)]
pub(crate) struct Files {
    pub unit: Source,
    /// The user's file, even once `unit` is one that wraps it.
    pub origin: PathBuf,
    /// None for this machine.
    pub platform: Option<Arc<Platform>>,
    pub linked: Vec<Source>,
    pub linked_code: Vec<Arc<Module>>,
    /// Of each linked file.
    pub linked_seams: Vec<Option<Arc<Seams>>>,
}

impl Compiler {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let (criteria, directions) = (options.chosen_criteria()?, Directions::new(options)?);
        let toolchain = Toolchain::find().map_err(Error::front)?;
        let project = Project::new(options, &toolchain)?;
        let linker = Linker::new(&options.stubs, &options.link);
        let seams = SeamBook::new(options)?;
        Ok(Self { toolchain, criteria, project, directions, seams, linker })
    }

    pub fn analyse(&self, path: &Path) -> Result<Analysed, Error> {
        let source = self.project.source(path)?;
        let analysed = self.analyse_directed(&source, &self.directions.list)?;
        if let Some(platform) = self.project.platform(path) {
            platform.check_layouts(&source, &analysed.unit).map_err(Error::front)?;
        }
        Ok(analysed)
    }

    pub fn analyse_directed(&self, source: &Source, list: &[Direction]) -> Result<Analysed, Error> {
        let Self { toolchain, criteria, seams, .. } = self;
        let stubs = |name: &str, home| seams.stubs(name, home);
        let seamed = Some(&stubs as chaski_front::Stubs).filter(|_| !source.is_cxx());
        let analysed = chaski_front::analyse_with_seams(toolchain, source, criteria, list, seamed)
            .map_err(Error::front)?;
        let mut defined =
            analysed.0.unit.functions.iter().filter(|it| it.is_defined && source.is_cxx());
        if let Some(function) = defined.find(|it| stubs(&it.name, it.home)) {
            return Err(Error::input(format_args!(
                "`{}` cannot be a stub, since {} is C++",
                function.name,
                source.path.display()
            )));
        }
        Ok(seams.record(source, analysed))
    }

    /// An outcome for each path, on all the cores of the current pool.
    pub fn analyse_all(
        &self,
        paths: &[PathBuf],
        options: &Options,
    ) -> Vec<Result<Analysed, Error>> {
        let analyse = |path: &PathBuf| options.go_on().and_then(|()| self.analyse(path));
        paths.par_iter().with_max_len(1).map(analyse).collect()
    }

    pub fn compile_linked(&self, source: &Source) -> Result<Module, Error> {
        let Self { toolchain, directions, seams, .. } = self;
        let stubs = |name: &str, home| seams.stubs(name, home);
        let module = chaski_front::compile_linked_with_seams(
            toolchain,
            source,
            &directions.list,
            Some(&stubs as chaski_front::Stubs).filter(|_| !source.is_cxx()),
        );
        Ok(seams.record(source, module.map_err(Error::front)?))
    }

    /// Compiles all that may be linked with `unit` and its like. Gives the files of the project
    /// that cannot be.
    pub fn prepare_linking(
        &mut self,
        unit: &Path,
        options: &Options,
    ) -> Result<Vec<PathBuf>, Error> {
        self.linker.check(self, &self.project.source(unit)?)?;
        let mut linker = std::mem::take(&mut self.linker);
        let failed = linker.index(self, || options.is_cancelled());
        self.linker = linker;
        options.go_on().map(|()| failed)
    }

    /// Adds the linked code to the module of a unit.
    pub fn link_files(&self, unit: &Unit, module: Module) -> Result<(Module, Files), Error> {
        self.linker.link(self, &self.project.source(&unit.source)?, unit, module)
    }

    /// Adds the linked code, and then the models that it and the unit need.
    pub fn link(&self, unit: &Unit, module: Module) -> Result<(Module, Files), Error> {
        let (module, files) = self.link_files(unit, module)?;
        let hosted = files.platform.is_none().then(|| library::hosted_models(unit, &module));
        Ok((self.add_models_with(module, &hosted.unwrap_or_default())?, files))
    }

    pub fn add_models(&self, module: Module) -> Result<Module, Error> {
        self.add_models_with(module, &[])
    }

    fn add_models_with(&self, mut module: Module, others: &[&str]) -> Result<Module, Error> {
        let of_c = |undefined: &[&str]| library::source_for(&[undefined, others].concat());
        for source_for in [&library::cxx_source_for as &dyn Fn(&[&str]) -> _, &of_c] {
            let Some(text) = source_for(&module.undefined_symbols()) else { continue };
            let models = chaski_front::compile_model(&self.toolchain, &text, module.pointer_size)
                .map_err(Error::front)?;
            module.link(models).map_err(|error| {
                Error::internal(format_args!("cannot link the model of the C library: {error}"))
            })?;
        }
        Ok(module)
    }

    /// Whether the user has named a macro whose failure is a fault.
    pub fn has_fault_assertions(&self) -> bool {
        self.directions.list.iter().any(|it| matches!(it, Direction::Assertion(it) if it.is_fault))
    }

    pub fn provenance(&self, files: &Files, key: PathBuf, fingerprint: String) -> Provenance {
        let tools = [("chaski", env!("CARGO_PKG_VERSION")), ("clang", self.toolchain.version())];
        let mut tools = Vec::from(tools.map(|(name, version)| (name.into(), version.into())));
        if let Some(platform) = &files.platform {
            let name = platform.compiler.file_name().unwrap_or_default().to_string_lossy();
            let flags = platform.real_flags.iter().map(|flag| format!(" {}", flag.display()));
            let target = platform.triple.clone() + &String::from_iter(flags);
            tools.extend([(name.into(), platform.version.clone()), ("target".into(), target)]);
            tools.dedup();
        }
        Provenance {
            key,
            source: files.unit.path.clone(),
            fingerprint,
            flags: files.unit.flags.clone(),
            linked: files.linked.iter().map(|linked| linked.path.clone()).collect(),
            tools,
        }
    }
}

impl Files {
    /// Where the copies go, if the unit has these seams.
    pub fn copies<'a>(&'a self, tests_folder: &Path, seams: Option<&'a Seams>) -> Copies<'a> {
        let linked = self.linked.iter().zip(self.linked_seams.iter().map(Option::as_deref));
        Copies::new(tests_folder, (&self.unit, seams), linked)
    }

    pub fn premises(&self, fingerprint: &str, unit: &Unit, entries: &[FunctionId]) -> Premises {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let hash = |code: &Arc<Module>| format!("{:016x}", hasher.hash_one(code.to_string()));
        Premises {
            fingerprint: fingerprint.into(),
            flags: self.unit.flags.iter().map(|flag| flag.to_string_lossy().into()).collect(),
            entries: entries.iter().map(|entry| unit.functions[*entry].name.clone()).collect(),
            linked: self.linked_code.iter().map(hash).collect(),
        }
    }

    pub fn respell_proofs<'a>(&self, statuses: impl IntoIterator<Item = &'a mut Status>) {
        for status in statuses {
            if let Status::Uncoverable(proof) = status
                && let Some(fault) = &mut proof.behind_fault
            {
                self.respell(&mut fault.location);
            }
        }
    }

    /// The IR has absolute paths. This spells a file as the user did, or else from where they are.
    pub fn respell(&self, location: &mut Location) {
        let file = real_path(&location.file);
        let mut given = [&self.unit].into_iter().chain(&self.linked).map(|it| it.path.as_path());
        let spelling = given.find(|path| real_path(path) == file);
        if let Some(spelling) = spelling.or(file.strip_prefix(&self.unit.directory).ok()) {
            location.file = spelling.into();
        }
    }
}

/// The bytes of the line at `location`, if its file is there to read.
pub(crate) fn source_line(location: &Location) -> Option<Vec<u8>> {
    let file = std::fs::read(&location.file).ok()?;
    let mut lines = without_mark(&file).split(|&byte| byte == b'\n');
    Some(lines.nth(location.line.checked_sub(1)? as usize)?.trim_ascii_end().to_vec())
}
