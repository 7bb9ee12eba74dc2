//! The objects of linked files. The units of a project link much the same files, so they share them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use chaski_front::Source;
use tempfile::TempPath;

use super::compilers;
use crate::Error;
use crate::layout::locate;

/// The compiler, the folder that it runs in, the file, and all the flags.
type Key = (PathBuf, PathBuf, PathBuf, Vec<OsString>);

/// Its files are removed when it is dropped.
#[derive(Default)]
pub struct ObjectCache {
    objects: Mutex<HashMap<Key, Arc<Mutex<Option<TempPath>>>>>,
}

impl ObjectCache {
    /// Compiles the file unless that has been done in the same way.
    pub(super) fn object(
        &self,
        compiler: &Path,
        source: &Source,
        options: &[&str],
    ) -> Result<PathBuf, Error> {
        let flags = source.flags.iter().cloned().chain(options.iter().map(OsString::from));
        let key = (compiler.into(), source.directory.clone(), locate(source)?, flags.collect());
        let slot = self
            .objects
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(object) = &*slot {
            return Ok(object.to_path_buf());
        }
        let object = tempfile::Builder::new().prefix("chaski-").suffix(".o").tempfile();
        let object =
            object.map_err(Error::io("create a file in", &std::env::temp_dir()))?.into_temp_path();
        compilers::compile_object(compiler, source, options, &object)?;
        Ok(slot.insert(object).to_path_buf())
    }
}
