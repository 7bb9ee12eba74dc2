//! From files to a program that can be interpreted: a unit, its linked code, and library models.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use chaski_exec::library;
use chaski_front::{Analysed, Criteria, Source, Toolchain};
use chaski_ir::Module;
use chaski_model::objective::Location;
use chaski_model::record::Provenance;

use crate::Error;
use crate::layout::real_path;

/// What all the units of a run have in common.
pub(crate) struct Compiler {
    pub toolchain: Toolchain,
    pub criteria: Criteria,
    flags: Vec<OsString>,
    directory: PathBuf,
    linked: Vec<Linked>,
}

struct Linked {
    path: PathBuf,
    real_path: PathBuf,
    module: Module,
}

impl Compiler {
    /// Finds clang, and compiles the files to `link`.
    pub fn new(criteria: Criteria, flags: &[OsString], link: &[PathBuf]) -> Result<Self, Error> {
        let toolchain = Toolchain::find().map_err(Error::front)?;
        let directory = std::env::current_dir().map_err(|error| {
            Error::input(format_args!("cannot use the current folder: {error}"))
        })?;
        let mut compiler =
            Self { toolchain, criteria, flags: flags.to_vec(), directory, linked: Vec::new() };
        for path in link {
            let real_path = real_path(path);
            if compiler.linked.iter().all(|linked| linked.real_path != real_path) {
                let module =
                    chaski_front::compile_linked(&compiler.toolchain, &compiler.source(path));
                let module = module.map_err(Error::front)?;
                compiler.linked.push(Linked { path: path.clone(), real_path, module });
            }
        }
        Ok(compiler)
    }

    pub fn source(&self, path: &Path) -> Source {
        Source { path: path.into(), flags: self.flags.clone(), directory: self.directory.clone() }
    }

    pub fn analyse(&self, path: &Path) -> Result<Analysed, Error> {
        chaski_front::analyse(&self.toolchain, &self.source(path), &self.criteria)
            .map_err(Error::front)
    }

    /// Adds the linked code to the module of the unit at `path`, then the models that both need.
    pub fn link(&self, path: &Path, mut module: Module) -> Result<Module, Error> {
        for linked in self.linked_to(path) {
            module.link(linked.module.clone()).map_err(|error| {
                let (file, unit) = (linked.path.display(), path.display());
                Error::input(format_args!("cannot link {file} with {unit}: {error}"))
            })?;
        }
        if let Some(text) = library::source_for(&module.undefined_symbols()) {
            let models =
                chaski_front::compile_model(&self.toolchain, &text).map_err(Error::front)?;
            module.link(models).map_err(|error| {
                Error::internal(format_args!("cannot link the model of the C library: {error}"))
            })?;
        }
        Ok(module)
    }

    pub fn linked_sources(&self, unit: &Path) -> Vec<Source> {
        self.linked_to(unit).map(|linked| self.source(&linked.path)).collect()
    }

    /// One list of files serves every unit, so it may name the unit itself.
    fn linked_to(&self, unit: &Path) -> impl Iterator<Item = &Linked> {
        let unit = real_path(unit);
        self.linked.iter().filter(move |linked| linked.real_path != unit)
    }

    /// The IR has absolute paths. This spells a file as the user did, or else from where they are.
    pub fn respell(&self, unit: &Path, location: &mut Location) {
        let file = real_path(&location.file);
        let mut given = self.linked.iter().map(|linked| linked.path.as_path());
        let spelling = (real_path(unit) == file).then_some(unit);
        let spelling = spelling.or_else(|| given.find(|path| real_path(path) == file));
        if let Some(spelling) = spelling.or(file.strip_prefix(&self.directory).ok()) {
            location.file = spelling.into();
        }
    }

    pub fn provenance(&self, path: &Path, key: PathBuf, fingerprint: String) -> Provenance {
        let tools = [("chaski", env!("CARGO_PKG_VERSION")), ("clang", self.toolchain.version())];
        Provenance {
            key,
            source: path.into(),
            fingerprint,
            flags: self.flags.clone(),
            linked: self.linked_to(path).map(|linked| linked.path.clone()).collect(),
            tools: tools.map(|(name, version)| (name.into(), version.into())).into(),
        }
    }
}

/// The bytes of the line at `location`, if its file is there to read.
pub(crate) fn source_line(location: &Location) -> Option<Vec<u8>> {
    let file = std::fs::read(&location.file).ok()?;
    let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    let line = text.split(|&byte| byte == b'\n').nth(location.line.checked_sub(1)? as usize)?;
    Some(line.trim_ascii_end().to_vec())
}
