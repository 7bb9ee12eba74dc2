//! A processor other than this machine's, and its twin: flags that make a compiler for this machine
//! give C the same meaning. The twin is what is analysed, and what confirms tests on the host.

mod facts;
mod host;
mod layouts;
mod macros;
mod real;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use facts::Facts;
use real::Witness;

use crate::{Source, Toolchain};

/// SSE rounds each result to its type, as the interpreter does.
const I386: [&str; 3] = ["-m32", "-msse2", "-mfpmath=sse"];

/// newlib's headers call these, and the twin is linked with glibc.
const NEWLIB_ON_GLIBC: [&str; 2] = [
    "-D__errno=__errno_location",
    "-D__assert_func(file,line,function,text)=__assert_fail(text,file,line,function)",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Platform {
    /// As the compiler names it, such as `arm-none-eabi`.
    pub triple: String,
    /// The compiler that builds for the real thing.
    pub compiler: PathBuf,
    pub version: String,
    /// The flags of that compiler which choose the processor and its library.
    pub real_flags: Vec<OsString>,
    /// What stands in their place in the flags of a [`Source`]. Both gcc and clang take them.
    pub twin_flags: Vec<OsString>,
}

impl Platform {
    /// This machine, with 32-bit pointers.
    pub fn i386(toolchain: &Toolchain) -> Self {
        Self {
            triple: "i386-linux-gnu".to_owned(),
            compiler: toolchain.clang().to_owned(),
            version: toolchain.version().to_owned(),
            real_flags: I386.map(Into::into).into(),
            twin_flags: I386.map(Into::into).into(),
        }
    }

    /// Asks `compiler` what it builds for, given these flags, and checks that the twin gives the
    /// same answers. The error is a whole sentence.
    pub fn ask(toolchain: &Toolchain, compiler: &Path, flags: &[OsString]) -> Result<Self, String> {
        let real = Witness { program: compiler, flags };
        let (macros, triple) = (real.macros()?, real.word("-dumpmachine")?);
        let refuse = |why: String| format!("the target {triple} is not supported: {why}");
        let facts = Facts::of(&real)?;
        facts.obstacle().map_or(Ok(()), |why| Err(refuse(why)))?;

        let mut twin_flags = Vec::from_iter(facts.flags().into_iter().map(OsString::from));
        let own = Witness { program: toolchain.clang(), flags: &twin_flags }.macros()?;
        twin_flags.extend([format!("-D__CHASKI_TWIN__=\"{triple}\"").into()]);
        twin_flags.extend(macros::flags(&macros, &own).into_iter().map(Into::into));
        if !macros.contains_key("__linux__") {
            twin_flags.extend(NEWLIB_ON_GLIBC.map(Into::into));
        }
        let is_clang = macros.contains_key("__clang__");
        twin_flags.extend(header_flags(&real, is_clang, &facts).map_err(refuse)?);
        let twin = Facts::of(&Witness { program: toolchain.clang(), flags: &twin_flags })?;
        facts.difference(&twin).map_or(Ok(()), |why| Err(refuse(why)))?;
        let version = real.word("-dumpversion")?;
        Ok(Self {
            triple,
            compiler: compiler.into(),
            version,
            real_flags: flags.into(),
            twin_flags,
        })
    }

    /// `source` with the flags for [`Self::compiler`].
    pub fn real(&self, source: &Source) -> Source {
        let mut flags = source.flags.clone();
        let count = self.twin_flags.len();
        if let Some(at) = flags.windows(count).position(|run| run == self.twin_flags) {
            flags.splice(at..at + count, self.real_flags.iter().cloned());
        }
        Source { flags, ..source.clone() }
    }
}

/// The twin reads the headers of the real compiler, after all that the user names.
fn header_flags(real: &Witness, is_clang: bool, facts: &Facts) -> Result<Vec<OsString>, String> {
    let mut folders = real.include_folders()?;
    let each = |flag: &str, folders: Vec<PathBuf>| {
        Vec::from_iter(
            folders.into_iter().flat_map(|folder| [flag.into(), folder.into_os_string()]),
        )
    };
    if !is_clang {
        return Ok([vec!["-nostdinc".into()], each("-idirafter", folders)].concat());
    }
    // gcc cannot read clang's own headers, and those of this machine are not the target's.
    let resources = Path::new(&real.word("-print-resource-dir")?).canonicalize().ok();
    folders.retain(|folder| {
        resources.as_ref().is_none_or(|it| !folder.starts_with(it))
            && !["/usr/include", "/usr/local/include"].iter().any(|it| folder == Path::new(it))
    });
    match folders.is_empty() {
        false => Ok(each("-isystem", folders)),
        // The compiler's <stdint.h> then follows the macros, and the rest comes from this machine.
        true if facts.has_narrow_pointers() => {
            Ok(vec!["-U__STDC_HOSTED__".into(), "-D__STDC_HOSTED__=0".into()])
        }
        true => Err("clang has no C library for it; install its gcc, or give --sysroot".into()),
    }
}
