//! One source of a build, as preprocessed C with probes, their runtime and their manifest.

use std::path::Path;
use std::time::SystemTime;

use chaski_front::{Criteria, Source, Toolchain};
use chaski_suite::recording;

use super::invocation::{Invocation, starts_with_any};
use crate::layout::real_path;
use crate::replay::manifest::Manifest;
use crate::{Error, Options};

/// Flags that do not bear on what the source means.
const BESIDE_THE_POINT: &str = "-o --output -c -S -M -Wp,-M --serialize-diagnostics -l -L -Wl, \
    -Xlinker -rpath -shared";

/// Those that code can ask about, with `__has_feature`.
const VISIBLE_SANITIZERS: [&str; 4] = ["address", "thread", "memory", "leak"];

/// There is none if the source defines no function.
pub(super) fn text(
    toolchain: &Toolchain,
    invocation: &Invocation,
    (path, language): (&Path, &str),
    options: &Options,
    criteria: &Criteria,
) -> Result<Option<Vec<u8>>, Error> {
    if invocation.flags().any(|flag| starts_with_any("-fopenmp", flag)) {
        return Err(Error::input("OpenMP is not supported"));
    }
    let start = SystemTime::now();
    let flags = invocation.flags_without(BESIDE_THE_POINT);
    let source = Source { path: path.into(), flags, directory: real_path(".".as_ref()) };
    let mut as_read = source.clone();
    if language != "c" {
        // The build's own choice of a checked library stands.
        as_read.flags.splice(..0, ["-x", language, "-U_GLIBCXX_ASSERTIONS"].map(Into::into));
    }
    // The front end drops `-fsanitize`. Code that makes way for a sanitizer must still see it.
    for name in VISIBLE_SANITIZERS.into_iter().filter(|name| has_sanitizer(invocation, name)) {
        as_read.flags.extend(["-Xclang".into(), format!("-fsanitize={name}").into()]);
    }
    // It drops `-O` too, with which glibc's macros would add conditions. Its inline bodies add none.
    if inlines(invocation) {
        as_read.flags.push("-D__USE_EXTERN_INLINES".into());
    }
    let headers = Vec::from_iter(options.sources.iter().map(|path| real_path(path)));
    let measured = chaski_front::measure(toolchain, &as_read, &headers, criteria);
    let measured = measured.map_err(Error::front)?;
    if measured.files.is_empty() {
        return Ok(None);
    }
    // The manifest would vouch for the new text, and the probes be in the old.
    let units = measured.files.iter().map(|file| &file.unit);
    let mut read =
        units.flat_map(|unit| unit.outline.files.keys().map(|it| unit.source.with_file_name(it)));
    let meanwhile = start..SystemTime::now();
    if read.any(|it| {
        it.metadata().and_then(|it| it.modified()).is_ok_and(|it| meanwhile.contains(&it))
    }) {
        return Err(Error::input("it was edited while it was being compiled"));
    }
    let manifest = serde_json::to_string(&Manifest::new(toolchain, &source, &measured));
    let runtime = recording::runtime(measured.probe_count, &manifest.map_err(Error::internal)?);
    let has_threads = has_sanitizer(invocation, "thread");
    let fire = if has_threads { recording::atomic_store } else { recording::store };
    Ok(Some(measured.into_text(&runtime, fire)))
}

fn inlines(invocation: &Invocation) -> bool {
    let level = invocation.flags().filter(|flag| starts_with_any("-O", flag)).last();
    level.is_some_and(|it| !starts_with_any("-O0 -Os -Oz", it)) && !invocation.has("-fno-inline")
}

fn has_sanitizer(invocation: &Invocation, name: &str) -> bool {
    let settings = invocation.flags().filter_map(|flag| {
        let (option, list) = flag[0].to_str()?.split_once('=')?;
        let is_about_it = matches!(option, "-fsanitize" | "-fno-sanitize")
            && list.split(',').any(|it| it == name || it == "all");
        is_about_it.then_some(option == "-fsanitize")
    });
    settings.last() == Some(true)
}
