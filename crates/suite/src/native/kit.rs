//! What tests for a framework are built with: the framework if it is installed, or else a stand-in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use chaski_front::Source;

use super::{Native, compilers};
use crate::{Error, Framework, UNITY_DIR, unity_flags};

const STAND_INS: [(&str, &str); 4] = [
    ("assertions.h", include_str!("../../runtime/stand_ins/assertions.h")),
    ("unity.h", include_str!("../../runtime/stand_ins/unity.h")),
    ("cmocka.h", include_str!("../../runtime/stand_ins/cmocka.h")),
    ("library.c", include_str!("../../runtime/stand_ins/library.c")),
];

#[derive(Clone, Default)]
pub(super) struct Kit {
    pub is_stand_in: bool,
    pub compile_flags: Vec<OsString>,
    /// Objects and libraries.
    pub link_flags: Vec<OsString>,
}

impl Kit {
    pub fn find(native: &Native) -> Result<Self, Error> {
        let framework = native.plan.framework;
        let folder = native.scratch.path().join("framework");
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        let installed = match framework {
            Framework::Plain | Framework::Bare => Some(Self::default()),
            Framework::Unity => Self::unity(native)?,
            Framework::Cmocka | Framework::Gtest => Self::library(native, &folder)?,
        };
        installed.map_or_else(|| Self::stand_in(native, &folder), Ok)
    }

    fn unity(native: &Native) -> Result<Option<Self>, Error> {
        let Some(folder) = env::var_os(UNITY_DIR).filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let folder = std::path::absolute(&folder).map_err(Error::io("find", folder.as_ref()))?;
        if !["unity.c", "unity.h"].iter().all(|name| folder.join(name).is_file()) {
            return Err(Error::NoUnity { folder });
        }
        let flags = unity_flags(&native.plan.source.flags);
        let source = Source { path: folder.join("unity.c"), flags, ..native.plan.source.clone() };
        let object = native.plan.objects.object(
            native.plan.toolchain.clang(),
            &source,
            &["-w", "-O0", "-fPIC"],
        )?;
        Ok(Some(Self::of(folder, object, false)))
    }

    fn library(native: &Native, folder: &Path) -> Result<Option<Self>, Error> {
        let framework = native.plan.framework;
        let (name, text) = match framework {
            Framework::Gtest => {
                ("probe.cpp", "#include <cstdint>\n#if __has_include(<gtest/gtest-spi.h>)")
            }
            _ => ("probe.c", "#if __has_include(<cmocka.h>)"),
        };
        let path = folder.join(name);
        fs::write(&path, format!("{text}\nint main(void) {{ return 0; }}\n#endif\n"))
            .map_err(Error::io("write", &path))?;
        let mut command = own_compiler(native);
        command.arg(&path).args(framework.libraries()).arg("-o").arg(folder.join("probe"));
        let link_flags = framework.libraries().iter().map(Into::into).collect();
        Ok(compilers::compile(command)?.succeeded.then(|| Self { link_flags, ..Self::default() }))
    }

    fn stand_in(native: &Native, folder: &Path) -> Result<Self, Error> {
        for (name, text) in STAND_INS {
            fs::write(folder.join(name), text).map_err(Error::io("write", &folder.join(name)))?;
        }
        let is_gtest = native.plan.framework == Framework::Gtest;
        let options = Vec::from_iter(is_gtest.then_some("-DCHASKI_GTEST"));
        let object = compile_own(native, &folder.join("library.c"), &options)?;
        Ok(Self::of(folder.to_owned(), object, true))
    }

    fn of(headers: PathBuf, object: PathBuf, is_stand_in: bool) -> Self {
        let compile_flags = vec!["-isystem".into(), headers.into()];
        Self { is_stand_in, compile_flags, link_flags: vec![object.into()] }
    }
}

/// For what is not the user's code, and shares only its word size.
fn own_compiler(native: &Native) -> std::process::Command {
    let source = native.plan.source;
    let word_size = source.flags.iter().filter(|flag| *flag == "-m32");
    compilers::command(native.plan.toolchain.clang(), source, word_size)
}

/// Compiles a C or C++ file of chaski's own, and gives the object beside it.
pub(super) fn compile_own(
    native: &Native,
    path: &Path,
    options: &[&str],
) -> Result<PathBuf, Error> {
    let object = path.with_extension("o");
    let mut command = own_compiler(native);
    command.args(options).args(["-w", "-fPIC", "-c"]).arg(path).arg("-o").arg(&object);
    let built = compilers::compile(command)?;
    let path = path.file_name().unwrap_or_default().into();
    if built.succeeded { Ok(object) } else { Err(Error::Build { path, message: built.output }) }
}

/// What the user should know of tests that were confirmed against a stand-in.
pub(super) fn note(framework: Framework) -> String {
    let remedy = match framework {
        Framework::Unity => format!("set {UNITY_DIR} to the folder of unity.c"),
        Framework::Cmocka => "install libcmocka-dev".to_owned(),
        _ => "install libgtest-dev and g++".to_owned(),
    };
    format!(
        "{} was not found, so the tests were confirmed against a stand-in for it; {remedy}",
        framework.title()
    )
}
