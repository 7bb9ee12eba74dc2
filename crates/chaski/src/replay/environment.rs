//! The environment variables through which a build, and `chaski replay`, direct chaski-cc.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use chaski_front::Source;

use crate::layout::real_path;
use crate::{Error, Options, config};

const OUT: &str = "CHASKI_OUT";
const CRITERIA: &str = "CHASKI_CRITERIA";
/// The path of the settings. If it is empty there are none.
const CONFIG: &str = "CHASKI_CONFIG";
/// Headers to measure, in the form of `PATH`.
const HEADERS: &str = "CHASKI_HEADERS";

pub(crate) fn out() -> Option<OsString> {
    env::var_os(OUT).filter(|out| !out.is_empty())
}

/// The settings for compiling `source`. A build may run outside the tree that they are in.
pub(crate) fn options(source: &Path) -> Result<Options, Error> {
    let above_source = || {
        let source = real_path(source);
        source.ancestors().map(|it| it.join(config::FILE_NAME)).find(|path| path.is_file())
    };
    let path = match env::var_os(CONFIG) {
        Some(path) => (!path.is_empty()).then(|| PathBuf::from(path)),
        None => config::find().or_else(above_source),
    };
    let mut options = path.map_or_else(|| Ok(Options::default()), Options::from_file)?;
    if let Some(list) = env::var_os(CRITERIA).filter(|list| !list.is_empty()) {
        options.criteria = vec![list.to_string_lossy().into_owned()];
    }
    options.sources.extend(env::var_os(HEADERS).iter().flat_map(env::split_paths));
    Ok(options)
}

/// Lets a build within `command` find chaski-cc, and gives it the same settings in any folder.
pub(super) fn pass_on(command: &mut Command, options: &Options, config: Option<&Path>) {
    if let Some(path) = config {
        let is_none = path.as_os_str().is_empty();
        command.env(CONFIG, if is_none { PathBuf::new() } else { real_path(path) });
    }
    let mut extend = |name: &str, more: Vec<PathBuf>| {
        let inherited = env::var_os(name);
        if let Ok(list) = env::join_paths(inherited.iter().flat_map(env::split_paths).chain(more)) {
            command.env(name, list);
        }
    };
    let headers = options.sources.iter().filter(|it| {
        it.extension().is_none_or(|it| it != "c")
            && (Source::is_header_path(it) || !Source::is_cxx_path(it))
    });
    extend(HEADERS, headers.map(|path| real_path(path)).collect());
    // Without a `PATH` there is a default one, which this would hide.
    if let (Some(_), Ok(chaski)) = (env::var_os("PATH"), env::current_exe()) {
        extend("PATH", chaski.parent().map(PathBuf::from).into_iter().collect());
    }
}
